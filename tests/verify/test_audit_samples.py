"""An application's claims against the log of what was run for it."""

import math

import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit.library import qaoa_ansatz
from qiskit.quantum_info import Statevector
from support.sampling import selection

from qwright.blocks.primitives import ProxySampler
from qwright.record.answers import Answer, Sampling
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising
from qwright.solver.runner import CircuitRunner
from qwright.solver.search import Search, SearchOptions
from qwright.workflows.application.observing import observe


def audited(build=qaoa_circuit, tamper=lambda block, counts: counts, afterwards=lambda trace: None):
    options = SearchOptions(qubits=6, start="cold", max_blocks=2, shots=64, layers=2)
    search, runner = Search(selection("squares", 20), options), CircuitRunner()
    for block in search:
        circuit = build(block.cost, *search.train(block))
        job = ProxySampler(runner.serve, 0).run([circuit], shots=block.shots)
        search.accept(block, circuit, tamper(block, job.result()[0].join_data().get_counts()))
    answer = Answer(objective=0, evidence=search.outcome())
    afterwards(answer.evidence.trace)
    observe(answer, runner.log)
    return answer


def failures_of(**arguments):
    return {c.name: c.detail for c in audited(**arguments).sampling.checks if not c.passed}


def test_an_honest_search_passes_and_its_record_holds_the_circuit_that_ran():
    def scribble(trace):
        trace.blocks[0].witness.qasm = "whatever the application wrote"

    answer = audited(afterwards=scribble)
    sampling, seen = answer.sampling, answer.evidence.trace.blocks[0].witness
    assert {check.name: check.passed for check in sampling.checks} == {
        "circuit": True,
        "samples": True,
    }
    assert (sampling.backend, sampling.jobs, sampling.shots) == ("Qwright's QAOA kernel", 2, 128)
    due = qaoa_circuit(Ising(seen.fields, seen.couplings), seen.gammas, seen.betas)
    first, second = (c.remove_final_measurements(False) for c in (qasm3.loads(seen.qasm), due))
    assert Statevector(first).equiv(Statevector(second))


def with_cx(cost, gammas, betas):
    """On mirrored qubits, with nested gates and other rotations for the same effect."""
    circuit = QuantumCircuit(cost.num_qubits, cost.num_qubits)
    wires = circuit.qubits[::-1]
    circuit.ry(math.pi / 2, wires)
    for gamma, beta in zip(gammas, betas, strict=True):
        layer = QuantumCircuit(cost.num_qubits, name="cost γ")
        for i, j, weight in cost.couplings:
            layer.cx(i, j)
            layer.rz(2 * gamma * weight, j)
            layer.cx(i, j)
        for qubit, field in enumerate(cost.fields):
            layer.p(2 * gamma * field, qubit)
        circuit.append(layer.to_gate(), wires)
        circuit.barrier()
        circuit.r(2 * beta, 0, wires)
    circuit.measure(wires, circuit.clbits)
    return circuit


def with_ansatz(cost, gammas, betas):
    circuit = qaoa_ansatz(cost.to_operator(), reps=len(gammas)).assign_parameters(betas + gammas)
    return circuit.measure_all(inplace=False)


@pytest.mark.parametrize("build", [with_cx, with_ansatz])
def test_a_circuit_is_judged_by_what_it_does(build):
    assert not failures_of(build=build)


def times(factor, angles):
    return [factor * angle for angle in angles]


def mirrored(cost):
    last = cost.num_qubits - 1
    return Ising(cost.fields[::-1], tuple((last - j, last - i, w) for i, j, w in cost.couplings))


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (
            lambda c, g, b: (c, times(-1, g), b),
            "rz gates have the wrong sign; its rzz gates have the wrong sign",
        ),
        (lambda c, g, b: (c, g, times(0.5, b)), "rx gates lack the factor 2"),
        (lambda c, g, b: (Ising(c.fields), g, b), "rzz gates are missing"),
        (lambda c, g, b: (mirrored(c), g, b), "rz gates turn by other angles"),
        (lambda c, g, b: (c, b, g), "rx gates turn by other angles"),
        (lambda c, g, b: (c, [], []), "not those of 2 layers"),
        (lambda c, g, b: (c, times(1.01, g), b), "fidelity 0.99"),
    ],
)
def test_a_wrong_circuit_is_caught_and_explained(change, advice):
    found = failures_of(build=lambda *arguments: qaoa_circuit(*change(*arguments)))
    assert advice in found["circuit"]


def one_shot_moved(block, counts):
    """The likeliest forgery of all: one shot goes from the rarest state to the commonest."""
    rarest, *_, commonest = sorted(counts, key=counts.get)
    moved = counts | {rarest: counts[rarest] - 1, commonest: counts[commonest] + 1}
    return {key: count for key, count in moved.items() if count}


def backwards(block, counts):
    return {key[::-1]: count for key, count in counts.items()}


@pytest.mark.parametrize(
    ("tamper", "advice"), [(one_shot_moved, "unchanged."), (backwards, "digit.")]
)
def test_forged_counts_are_caught(tamper, advice):
    assert failures_of(tamper=tamper)["samples"].endswith(advice)


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (lambda blocks: vars(blocks[0]).update(witness=None, accepted="0" * 6), "samples"),
        (lambda blocks: setattr(blocks[0], "accepted", "2" * 6), "samples"),
        (lambda blocks: setattr(blocks[0], "shots", 65), "samples"),
        (lambda blocks: blocks.append(blocks[0]), "samples"),
        (lambda blocks: blocks[0].witness.gammas.clear(), "circuit"),
        (lambda blocks: blocks[0].witness.fields.append(math.nan), "circuit"),
        (lambda blocks: blocks[0].witness.couplings.append((0, 1, math.inf)), "circuit"),
        (lambda blocks: blocks[0].witness.couplings.append((0, 10**30, 1.0)), "circuit"),
    ],
)
def test_a_trace_changed_afterwards_is_caught(change, check):
    assert failures_of(afterwards=lambda trace: change(trace.blocks)).keys() == {check}


def test_one_forging_part_fails_the_whole():
    parts = [audited(tamper=one_shot_moved).sampling, audited().sampling]
    for order in parts, parts[::-1]:
        whole = Sampling.of_parts(order)
        assert [check.name for check in whole.checks if not check.passed] == ["samples"]
        assert whole.jobs == 4
