"""Circuits handed over as listings give what Qiskit gives for them directly."""

import json

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import Statevector, random_unitary
from support.ising import random_cost

from qwright.blocks import Job
from qwright.blocks.primitives import ProxySampler
from qwright.listing import Listing, ListingError
from qwright.listing.qaoa import recognize
from qwright.listing.reading import final_state
from qwright.listing.writing import listing_of
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.runner import CircuitRunner


def listed(circuit):
    return Listing.model_validate_json(json.dumps(listing_of(circuit)))


def test_every_kind_of_gate_keeps_its_effect():
    circuit, random = QuantumCircuit(5), np.random.default_rng(0)
    circuit.ry(0.7, circuit.qubits)
    for gate in get_standard_gate_name_mapping().values():
        if isinstance(gate, Gate):
            qubits = random.permutation(5)[: gate.num_qubits].tolist()
            circuit.append(gate.base_class(*random.random(len(gate.params))), qubits)
    circuit.mcp(0.3, [4, 1, 0], 2)
    circuit.mcp(0.4, [4, 1, 0], 2, ctrl_state=2)
    circuit.mcx([4, 1, 0], 2)
    circuit.mcx([4, 1, 0, 3], 2, ctrl_state=5)
    circuit.unitary(random_unitary(4, seed=1), [3, 0])
    impostor = QuantumCircuit(2, name="rzz")
    impostor.x(0)
    circuit.append(impostor, [1, 2])
    assert Statevector(final_state(listed(circuit))).equiv(Statevector(circuit))


def test_qaoa_is_recognized_with_the_distribution_that_it_has():
    listing = listed(qaoa_circuit(random_cost(5), [0.0, 0.9, -0.4], [0.3, -0.2, 0.1]))
    listing.steps[-5:] = listing.steps[-5:][::-1]
    found = recognize(listing)
    chances = qaoa_probabilities(Ising.from_layers(found).diagonal, found.gammas, found.betas)
    assert chances == pytest.approx(np.abs(final_state(listing)[0]) ** 2)


def test_no_changed_circuit_is_simulated_as_a_qaoa_that_it_is_not():
    steps = listed(qaoa_circuit(random_cost(3), [0.5, 0.9], [0.3, -0.2])).steps[:-3]
    ending, changed = [("measure", [qubit], []) for qubit in range(3)], []
    for place, (name, on, angles) in enumerate(steps):
        rest = steps[:place] + steps[place + 1 :]
        turned = name, on, [angle + 0.5 for angle in angles]
        changed += [rest, [*rest[:place], turned, *rest[place:]]]
        changed += [[*rest[:to], steps[place], *rest[to:]] for to in (0, place + 4, len(rest))]
    listings = [Listing(qubits=3, steps=steps + ending) for steps in changed]
    recognized = [(listing, found) for listing in listings if (found := recognize(listing))]
    assert 0 < len(recognized) < len(listings) / 2
    for listing, found in recognized:
        chances = qaoa_probabilities(Ising.from_layers(found).diagonal, found.gammas, found.betas)
        assert chances == pytest.approx(np.abs(final_state(listing)[0]) ** 2)


def test_registers_parameters_and_batches_come_back_in_qiskits_shapes():
    low, high, turn = ClassicalRegister(2, "low"), ClassicalRegister(1, "high"), Parameter("t")
    circuit = QuantumCircuit(QuantumRegister(3), low, high)
    circuit.rx(2 * turn, 2)
    circuit.x(0)
    circuit.measure([0, 2], [high[0], low[1]])
    sampler = Job([]).sampler()
    swept, single = sampler.run([(circuit, [[0], [np.pi / 2]], 5), (circuit, [0])]).result()
    assert [swept.data.low[i].get_counts() for i in (0, 1)] == [{"00": 5}, {"10": 5}]
    assert single.data.high.get_counts() == {"1": 1024}


def test_estimates_broadcast_as_qiskits_do():
    a, b, circuit = Parameter("a"), Parameter("b"), QuantumCircuit(2)
    circuit.ry(b, 0)
    circuit.crx(a * b + 1, 0, 1)
    fixed = circuit.assign_parameters([0.1, 0.2])
    points = np.random.default_rng(0).random((3, 2))
    pubs = [
        (circuit, [["ZI"], [{"IX": 2, "ZZ": 1}]], points),
        (circuit, "ZI", points[0]),
        (fixed, "IX"),
    ]
    results = (e.run(pubs).result() for e in (Job([]).estimator(), StatevectorEstimator()))
    for ours, theirs in zip(*results, strict=True):
        assert ours.data.evs.shape == theirs.data.evs.shape
        assert ours.data.evs == pytest.approx(theirs.data.evs)


def test_a_dynamic_circuit_runs_by_hand_but_is_not_handed_over():
    circuit = QuantumCircuit(1, 1)
    circuit.x(0)
    circuit.measure(0, 0)
    circuit.reset(0)
    assert Job([]).sampler().run([circuit], shots=3).result()[0].data.c.get_counts() == {"1": 3}
    with pytest.raises(ListingError, match="final measurements"):
        ProxySampler(CircuitRunner().serve, 0).run([circuit])


MEASURE = ["measure", [0], []]


@pytest.mark.parametrize(
    ("qubits", "steps", "shots", "message"),
    [
        (9, [MEASURE], 1, "limits allow 8"),
        (0, [MEASURE], 1, "no qubits"),
        (1, [], 1, "measures nothing"),
        (1, [MEASURE], 10**9, "too many"),
        (1, [MEASURE], 0, "greater than 0"),
        (1, [MEASURE, MEASURE], 1, "at most once"),
        (1, [MEASURE, ["x", [0], []]], 1, "measure is not a standard gate"),
        (1, [["x", [1], []], MEASURE], 1, "x is not a standard gate"),
        (1, [["rx", [0], ["p3"]], MEASURE], 1, "not a finite number"),
        (1, [["h", [0], []], ["rx", [0], [float("nan")]], MEASURE], 1, "not a finite number"),
    ],
)
def test_a_bad_circuit_gets_a_reason_and_is_not_run(qubits, steps, shots, message):
    runner, batch = CircuitRunner(max_qubits=8), [[{"qubits": qubits, "steps": steps}, shots]]
    assert message in json.loads(runner.serve(json.dumps({"samples": batch}).encode()))["error"]
    assert not runner.log.sampled
