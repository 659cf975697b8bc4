"""A parameterized circuit outside the sandbox, rebuilt from its listing and simulated by Qiskit."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

from qwright.listing import NOT_UNITARY, Listing, ListingError
from qwright.listing.angles import Angle, AngleError
from qwright.listing.reading import gate_of
from qwright.solver.vqe import Landscape

State = NDArray[np.complex128]
Values = Sequence[float] | NDArray[np.float64]

# Rounding leaves about 1e-15 an operation; a distance between states below this is no effect.
NEGLIGIBLE = 1e-6
_OUTSIDE_DOMAIN = 1e9


class FormulaGate(NamedTuple):
    name: str
    qubits: list[int]
    angles: list[Angle]

    @property
    def parameters(self) -> set[int]:
        return {index for angle in self.angles for index in angle.parameters}


class Ansatz:
    """The unitary part of a listing."""

    def __init__(self, listing: Listing) -> None:
        self.qubits, self.names = listing.qubits, listing.parameters
        self.gates = [
            self._validated(FormulaGate(name, qubits, [Angle(str(text)) for text in angles]))
            for name, qubits, angles in listing.steps
            if name not in NOT_UNITARY
        ]
        self.zero = np.zeros(len(self.names))

    def _validated(self, gate: FormulaGate) -> FormulaGate:
        gate_of(gate.name, gate.qubits, [0.0] * len(gate.angles), self.qubits)
        if any(index >= len(self.names) for index in gate.parameters):
            raise ListingError(f"{gate.name} has a parameter that the circuit does not declare")
        return gate

    def circuit(self, values: Values, only: Collection[int] | None = None) -> QuantumCircuit:
        """The bound circuit; with `only`, gates at other positions have their parameters zero."""
        circuit = QuantumCircuit(self.qubits)
        given, zero = [float(value) for value in values], self.zero.tolist()
        for position, gate in enumerate(self.gates):
            used = given if only is None or position in only else zero
            angles = [angle.at(used) for angle in gate.angles]
            operation = gate_of(gate.name, gate.qubits, angles, self.qubits)
            circuit.append(operation, gate.qubits, copy=False)
        return circuit

    def state(self, values: Values) -> State:
        return evolved(zero_state(self.qubits), self.circuit(values))

    def angles(self, values: Values) -> NDArray[np.float64]:
        given = [float(value) for value in values]
        return np.array([angle.at(given) for gate in self.gates for angle in gate.angles])

    @cached_property
    def units(self) -> NDArray[np.float64]:
        """The change in each parameter that turns its fastest gate by about one radian.

        Working in these units makes γ, 2γ and πγ/100 the same circuit to the optimizer and audit.
        """
        slopes = np.zeros(len(self.names))
        point, step = [0.25] * len(self.names), 1e-3
        for angle in (angle for gate in self.gates for angle in gate.angles):
            for index in angle.parameters:
                moved = [*point[:index], point[index] + step, *point[index + 1 :]]
                slopes[index] = max(slopes[index], abs(angle.at(moved) - angle.at(point)) / step)
        return 1 / np.where(slopes > NEGLIGIBLE, slopes, 1)

    def landscape(self, loss: Callable[[State], float]) -> Landscape:
        """The loss of the state, over parameters that are counted in `units`."""

        def height(point: NDArray[np.float64]) -> float:
            try:
                return loss(self.state(point * self.units))
            except AngleError:
                return _OUTSIDE_DOMAIN

        return Landscape(lambda points: [height(point) for point in points])

    def generic(self, random: np.random.Generator) -> NDArray[np.float64]:
        """Parameter values with nothing special about them, at which every angle is defined."""
        values = random.uniform(0.3, 2.8, len(self.names)) * self.units
        for _ in range(8):
            try:
                self.angles(values)
                break
            except AngleError:
                values /= 2
        return values


def zero_state(qubits: int) -> State:
    return np.eye(1, 2**qubits, dtype=complex).ravel()


def evolved(state: State, circuit: QuantumCircuit) -> State:
    return np.asarray(Statevector(state).evolve(circuit).data, dtype=complex)


def distance(first: State, second: State) -> float:
    """How far apart two states are, a global phase aside."""
    return float(np.linalg.norm(second - np.vdot(first, second) * first))


def entangled_qubits(state: State) -> list[int]:
    """The qubits whose own state is not pure."""
    qubits = range(len(state).bit_length() - 1)
    halves = (state.reshape(-1, 2, 2**q).swapaxes(0, 1).reshape(2, -1) for q in qubits)
    spectra = (np.linalg.svd(half, compute_uv=False) for half in halves)
    return [qubit for qubit, values in enumerate(spectra) if values[1:].sum() > NEGLIGIBLE]
