"""The parts of a Grover search: a phase oracle, a diffuser, and a schedule of iterations."""

import math
from collections.abc import Iterator, Mapping, Sequence

from qiskit import QuantumCircuit

from qwright.errors import QwrightError
from qwright.model.cnf import Cnf, negated
from qwright.record.kernels import GroverOutcome
from qwright.solver.circuit import to_qasm


def phase_oracle(cnf: Cnf) -> QuantumCircuit:
    """Flips the sign of satisfying states. Qubit i is variable i; the rest begin and end at 0.

    Those count the broken clauses in the Fourier basis, where adding 1 takes only phases and
    zero is the uniform state.
    """
    counting = QuantumCircuit(cnf.oracle_qubits)
    counter = range(len(cnf.variables), cnf.oracle_qubits)
    qubits = {name: qubit for qubit, name in enumerate(cnf.variables)}
    counting.h(counter)
    for clause in cnf.clauses:
        if any(negated(literal) in clause for literal in clause):
            continue
        controls = sorted({qubits[literal.removeprefix("~")] for literal in clause})
        positive = [qubit for qubit in controls if cnf.variables[qubit] in clause]
        for qubit in positive:
            counting.x(qubit)
        for place, qubit in enumerate(counter):
            _phase_on_ones(counting, math.pi / 2**place, [*controls, qubit])
        for qubit in positive:
            counting.x(qubit)
    return counting.compose(diffuser(len(counter)), counter).compose(counting.inverse())


def diffuser(num_qubits: int) -> QuantumCircuit:
    """Reflects about the uniform state; compose it onto the variables' qubits only."""
    circuit = QuantumCircuit(num_qubits)
    circuit.h(circuit.qubits)
    circuit.x(circuit.qubits)
    _phase_on_ones(circuit, math.pi, range(num_qubits))
    circuit.x(circuit.qubits)
    circuit.h(circuit.qubits)
    return circuit


def _phase_on_ones(circuit: QuantumCircuit, angle: float, qubits: Sequence[int]) -> None:
    *controls, target = qubits
    if controls:
        circuit.mcp(angle, controls, target)
    else:
        circuit.p(angle, target)


class GroverSearch:
    """Iterate to get iteration counts; give each circuit's samples to `accept`; read `outcome()`.

    The number of solutions is unknown, so the count doubles until half the shots satisfy the
    formula, or until it would suit a single solution.
    """

    def __init__(self, cnf: Cnf) -> None:
        self._cnf = cnf
        self._share = -1.0
        self._circuits = self._shots = 0
        self._best: tuple[int, QuantumCircuit, dict[str, int], str | None] | None = None

    def __iter__(self) -> Iterator[int]:
        most = math.floor(math.pi / 4 * math.sqrt(2 ** len(self._cnf.variables)))
        yield 0
        iterations = 0
        while iterations < most and self._share < 0.5:
            iterations = min(2 * iterations or 1, most)
            yield iterations

    def accept(self, iterations: int, circuit: QuantumCircuit, counts: Mapping[str, int]) -> None:
        """Test the samples against the clauses; the circuit measures variable i into bit i."""
        width = len(self._cnf.variables)
        if not counts or any(len(key) != width or key.strip("01") for key in counts):
            raise QwrightError(
                f"samples must have {width} bits: measure the variables' qubits, and no others, "
                "into one register"
            )
        hits = sorted(key for key in counts if not self._cnf.broken_clauses(self._decode(key)))
        shots = sum(counts.values())
        self._circuits, self._shots = self._circuits + 1, self._shots + shots
        share = sum(counts[key] for key in hits) / shots
        if share >= self._share:
            commonest = max(hits, key=counts.__getitem__, default=None)
            self._share, self._best = share, (iterations, circuit.copy(), dict(counts), commonest)

    def outcome(self) -> GroverOutcome:
        """The round in which most shots satisfied the formula, and its commonest solution."""
        if self._best is None:
            raise QwrightError("no circuit was sampled: call accept for each iteration count")
        iterations, circuit, counts, key = self._best
        return GroverOutcome(
            assignment=self._decode(key) if key else None,
            iterations=iterations,
            counts=counts,
            qasm=to_qasm(circuit),
            num_qubits=circuit.num_qubits,
            circuits=self._circuits,
            shots=self._shots,
        )

    def _decode(self, key: str) -> dict[str, int]:
        return dict(zip(self._cnf.variables, map(int, reversed(key)), strict=True))
