"""Simulating a trace's blocks again with Qiskit: their circuits, and their samples."""

import random
from collections.abc import Iterator
from functools import reduce

import numpy as np
from qiskit.circuit.library import RXGate
from qiskit.quantum_info import Operator, Statevector

from qwright.record.evidence import Check
from qwright.record.trace import Trace, Witness
from qwright.verify.qasm import MAX_WORK, Amplitudes, CircuitError, read_circuit
from qwright.verify.sampling import Floats, doubt, implausible

# In amplitudes times layers: two circuits and fifty samplings at 12 qubits and two layers.
CIRCUIT_BUDGET = 2 * 2**13
SAMPLE_BUDGET = 50 * 2**13
# A wrong circuit larger than this is not compared with the usual mistakes.
MAX_DIAGNOSED = 2**20
INFIDELITY = 1e-8

RECIPE = (
    "Apply h to every qubit; then in each layer rz(2*gamma*field, qubit) for the fields of "
    "block.cost, rzz(2*gamma*weight, i, j) for its couplings and rx(2*beta) on every qubit; then "
    "measure_all(). Use the angles of search.train(block) unchanged."
)


def check_circuits(trace: Trace) -> Check:
    """Whether the recorded circuits prepare the QAOA state of their block's cost and angles."""

    def outcome(passed: bool, detail: str) -> Check:
        return Check(name="circuit", passed=passed, detail=detail)

    witnesses = _witnesses(trace)
    for number, witness in witnesses.items():
        if not witness.gammas:
            return outcome(
                False, f"Block {number} has no angles: take them from search.train(block)."
            )
        if _work(witness) * len(witness.fields) > MAX_WORK / 10:
            return outcome(False, f"Block {number} is too large to simulate again.")
    recorded = _affordable({n: w for n, w in witnesses.items() if w.qasm}, CIRCUIT_BUDGET)
    if not recorded:
        return outcome(False, "No circuit was recorded: pass the one that ran to search.accept.")
    for number, witness in recorded.items():
        if fault := _circuit_fault(witness):
            return outcome(False, f"The circuit of block {number} is not QAOA: {fault}. {RECIPE}")
    return outcome(True, f"The {len(recorded)} recorded circuits read back prepare the QAOA state.")


def check_samples(trace: Trace, chain: set[int], chance: random.Random) -> Check:
    """Whether counts are plausible; the blocks in `chain`, which made the answer, come first."""
    witnesses = _witnesses(trace)
    order = sorted(witnesses, key=lambda number: (number not in chain, chance.random()))
    usable = (n for n in order if _work(witnesses[n]) * len(witnesses[n].fields) <= MAX_WORK / 10)
    chosen = _affordable({number: witnesses[number] for number in usable}, SAMPLE_BUDGET)
    doubts = {
        number: doubt(witness.counts, np.abs(_qaoa_state(witness)) ** 2)
        for number, witness in chosen.items()
    }
    if implausible(list(doubts.values()), len(trace.blocks)):
        worst = max(doubts, key=doubts.__getitem__)
        detail = (
            f"The counts of block {worst} are not plausible for QAOA with its cost and angles: "
            f"{doubts[worst].explanation}. Pass on the counts of a noiseless sampler unchanged."
        )
        return Check(name="samples", passed=False, detail=detail)
    detail = f"Simulated {len(doubts)} of {len(witnesses)} recorded samplings again"
    if not doubts:
        return Check(name="samples", passed=False, detail=f"{detail}.")
    return Check(name="samples", passed=True, detail=f"{detail}; their counts are plausible.")


def _witnesses(trace: Trace) -> dict[int, Witness]:
    return {number: block.witness for number, block in enumerate(trace.blocks) if block.witness}


def _work(witness: Witness) -> int:
    return max(len(witness.gammas), 2) << max(len(witness.fields), 12)


def _affordable(witnesses: dict[int, Witness], budget: int) -> dict[int, Witness]:
    """The first witness, and those after it until the budget is spent."""
    chosen = {}
    for number, witness in witnesses.items():
        chosen[number] = witness
        budget -= _work(witness)
        if budget <= 0:
            break
    return chosen


def _circuit_fault(witness: Witness) -> str | None:
    width = len(witness.fields)
    try:
        (state,) = read_circuit(witness.qasm or "", width).outcomes(width)
    except CircuitError as error:
        return str(error)

    def fidelity(other: Witness) -> float:
        return float(abs(np.vdot(_qaoa_state(other), state)) ** 2)

    if (found := fidelity(witness)) > 1 - INFIDELITY:
        return None
    for mistake, variant in _usual_mistakes(witness) if _work(witness) <= MAX_DIAGNOSED else ():
        if fidelity(variant) > 1 - INFIDELITY:
            return mistake
    return f"its state has fidelity {found:.8g} with that of the block's cost and angles"


def _usual_mistakes(witness: Witness) -> Iterator[tuple[str, Witness]]:
    def changed(**parts: object) -> Witness:
        return witness.model_copy(update=parts)

    def scaled(gates: list[str], factor: float) -> Witness:
        rz, rzz, rx = (factor if gate in gates else 1 for gate in ("rz", "rzz", "rx"))
        return changed(
            fields=[rz * field for field in witness.fields],
            couplings=[(i, j, rzz * weight) for i, j, weight in witness.couplings],
            betas=[rx * beta for beta in witness.betas],
        )

    yield "it has no layers", changed(gammas=[], betas=[])
    for factor, fault in [
        (-1, "have the wrong sign"),
        (0.5, "lack the factor 2 in their angles"),
        (2, "turn twice too far"),
        (0, "are missing"),
    ]:
        for gates in ["rz"], ["rzz"], ["rx"], ["rz", "rzz"], ["rz", "rzz", "rx"]:
            yield f"its {' and '.join(gates)} gates {fault}", scaled(gates, factor)
    last = len(witness.fields) - 1
    mirrored = [(last - i, last - j, weight) for i, j, weight in witness.couplings]
    yield "its qubits are reversed", changed(fields=witness.fields[::-1], couplings=mirrored)
    yield "gammas and betas are swapped", changed(gammas=witness.betas, betas=witness.gammas)
    yield "it has only the first layer", changed(gammas=witness.gammas[:1], betas=witness.betas[:1])
    yield (
        "each mixer comes before its cost layer",
        changed(gammas=[0, *witness.gammas], betas=[*witness.betas, 0]),
    )


def _qaoa_state(witness: Witness) -> Amplitudes:
    width, costs = len(witness.fields), _costs(witness)
    state = np.full(costs.size, costs.size**-0.5, complex)
    for gamma, beta in zip(witness.gammas, witness.betas, strict=True):
        vector = Statevector(state * np.exp(-1j * gamma * costs))
        # Four qubits at a time, because a call to Qiskit costs more than its arithmetic.
        for first in range(0, width, 4):
            qubits = list(range(first, min(first + 4, width)))
            mixer = reduce(np.kron, [RXGate(2 * beta).to_matrix()] * len(qubits))
            vector = vector.evolve(Operator(mixer), qubits)
        state = vector.data
    return state


def _costs(witness: Witness) -> Floats:
    """The cost of each state, as a table of the high half of the qubits by the low half."""
    width = len(witness.fields)
    fields, weights = np.array(witness.fields), np.zeros((width, width))
    for i, j, weight in witness.couplings:
        weights[max(i, j), min(i, j)] += weight
    split = width // 2
    spins, alone = [], []
    for half in slice(split, width), slice(0, split):
        count = half.stop - half.start
        z = 1 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
        spins.append(z)
        alone.append(z @ fields[half] + (z @ weights[half, half] * z).sum(axis=1))
    table: Floats = np.add.outer(*alone) + spins[0] @ weights[split:, :split] @ spins[1].T
    return table.ravel()
