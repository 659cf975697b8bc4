"""Shows that a circuit in a device's gates prepares the intended QAOA states, at any width.

The circuit is followed by the inverse of what was intended. Clifford gates are tracked exactly,
and every other rotation is kept as a rotation about a Pauli string at the circuit's start, where
it may cancel an earlier one. If none remains, and every measured qubit is back at zero, the two
are the same. Nothing is simulated, and the router is not asked where it put anything.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from qiskit import QuantumCircuit

from qwright.record.evidence import Check

_QUARTER_TURN = math.pi / 2
_ROUNDING = 1e-9
# Each gate as rotations, up to a global phase: their axes, a letter a qubit, and quarter turns.
_CLIFFORDS = {
    "x": [("X", 2)],
    "sx": [("X", 1)],
    "h": [("Z", 1), ("X", 1), ("Z", 1)],
    "cz": [("ZI", 1), ("IZ", 1), ("ZZ", -1)],
    "cx": [("ZI", 1), ("IX", 1), ("ZX", -1)],
    "ecr": [("ZX", 1), ("XI", 2)],
    "barrier": [],
}


class _Pauli(NamedTuple):
    """i^phase · X^x · Z^z, where x and z have a bit for each qubit."""

    x: int = 0
    z: int = 0
    phase: int = 0

    def times(self, other: "_Pauli", phase: int = 0) -> "_Pauli":
        phase += self.phase + other.phase + 2 * (self.z & other.x).bit_count()
        return _Pauli(self.x ^ other.x, self.z ^ other.z, phase % 4)

    @property
    def sign(self) -> int:
        return 1 if (self.phase - (self.x & self.z).bit_count()) % 4 == 0 else -1


class _DiffersError(Exception):
    pass


def check_routed(
    isa: QuantumCircuit, blocks: Sequence[tuple[Any, Sequence[float], Sequence[float]]]
) -> Check:
    """Whether the circuit's bits are those of these QAOA blocks, the first block's lowest.

    A block is a cost, with `fields` and `couplings`, and its gammas and betas.
    """
    tracker = _Tracker(isa.num_qubits)
    try:
        measured = tracker.follow(isa)
        if len(measured) != (wanted := sum(len(cost.fields) for cost, _, _ in blocks)):
            raise _DiffersError(f"it measures {len(measured)} bits, not {wanted}")
        remaining = iter(measured)
        for cost, gammas, betas in blocks:
            tracker.undo(cost, gammas, betas, [next(remaining) for _ in cost.fields])
        tracker.require_zeros(measured)
    except _DiffersError as error:
        detail = f"the routed circuit is not shown to be the intended one: {error}"
        return Check(name="routing", passed=False, detail=detail)
    detail = f"the routed circuit prepares the intended state on its {wanted} measured qubits"
    return Check(name="routing", passed=True, detail=detail)


class _Tracker:
    """The gates so far, as some rotations followed by one Clifford operator."""

    def __init__(self, qubits: int) -> None:
        # What each qubit's X and Z, as they are now, were before the Clifford operator.
        self._origin = {
            "X": [_Pauli(x=1 << qubit) for qubit in range(qubits)],
            "Z": [_Pauli(z=1 << qubit) for qubit in range(qubits)],
        }
        # Angles in order of time, by the axis's x and z, and how many earlier ones share it.
        self._rotations: dict[tuple[int, int, int], float] = {}
        self._sharing: dict[tuple[int, int], int] = defaultdict(int)

    def follow(self, isa: QuantumCircuit) -> list[int]:
        """Apply the circuit's gates, and return the qubit that each bit measures."""
        bit_of: dict[int, int] = {}
        for step in isa.data:
            qubits = [isa.find_bit(qubit).index for qubit in step.qubits]
            if step.name != "barrier" and not bit_of.keys().isdisjoint(qubits):
                raise _DiffersError(f"{step.name} follows a measurement")
            if step.name == "measure":
                bit_of[qubits[0]] = isa.find_bit(step.clbits[0]).index
            elif step.name in ("rz", "u1"):
                self._rotate("Z", qubits, float(step.params[0]))
            elif step.name in ("u2", "u3"):
                theta, phi, lam = [_QUARTER_TURN, *map(float, step.params)][-3:]
                turns = lam - _QUARTER_TURN, theta, phi + _QUARTER_TURN
                for axis, angle in zip("ZXZ", turns, strict=True):
                    self._rotate(axis, qubits, angle)
            else:
                self._clifford(step.name, qubits)
        if sorted(bit_of.values()) != list(range(isa.num_clbits)):
            raise _DiffersError("it does not measure one qubit into each bit")
        return sorted(bit_of, key=bit_of.__getitem__)

    def undo(
        self, cost: Any, gammas: Sequence[float], betas: Sequence[float], qubits: list[int]
    ) -> None:
        for gamma, beta in reversed(list(zip(gammas, betas, strict=True))):
            for qubit in qubits:
                self._rotate("X", [qubit], -2 * beta)
            for qubit, field in zip(qubits, cost.fields, strict=True):
                self._rotate("Z", [qubit], -2 * gamma * field)
            for i, j, weight in cost.couplings:
                self._rotate("ZZ", [qubits[i], qubits[j]], -2 * gamma * weight)
        for qubit in qubits:
            self._clifford("h", [qubit])

    def require_zeros(self, measured: Iterable[int]) -> None:
        # A rotation about a string of Zs only gives the initial state a phase.
        if left := sum(x != 0 for x, _, _ in self._rotations):
            raise _DiffersError(f"{left} rotations do not cancel")
        for bit, qubit in enumerate(measured):
            if (origin := self._origin["Z"][qubit]).x or origin.phase:
                raise _DiffersError(f"bit {bit} is in another state")

    def _clifford(self, name: str, qubits: list[int]) -> None:
        if name not in _CLIFFORDS:
            raise _DiffersError(f"it has the gate {name}, which this check does not know")
        for letters, turns in _CLIFFORDS[name]:
            self._turn(letters, qubits, turns)

    def _axis(self, letters: str, qubits: list[int]) -> _Pauli:
        axis = _Pauli()
        for letter, qubit in zip(letters, qubits, strict=True):
            axis = axis if letter == "I" else axis.times(self._origin[letter][qubit])
        return axis

    def _turn(self, letters: str, qubits: list[int], quarter_turns: int) -> None:
        """A quarter turn about P takes each Q that does not commute with it to i·P·Q."""
        axis = self._axis(letters, qubits)
        for letter, qubit in zip(letters, qubits, strict=True):
            if letter != "I":
                turned = self._origin["X" if letter == "Z" else "Z"]
                for _ in range(quarter_turns % 4):
                    turned[qubit] = axis.times(turned[qubit], phase=1)

    def _rotate(self, letters: str, qubits: list[int], angle: float) -> None:
        """exp(−i·angle·P/2): whole quarter turns are Clifford, and the rest is kept."""
        if not math.isfinite(angle):
            raise _DiffersError("an angle is not a finite number")
        axis = self._axis(letters, qubits)
        if abs(math.remainder(angle, _QUARTER_TURN)) > _ROUNDING:
            angle += axis.sign * self._take_back(axis.x, axis.z)
        turns = round(angle / _QUARTER_TURN)
        if abs(rest := angle - turns * _QUARTER_TURN) > _ROUNDING:
            self._rotations[axis.x, axis.z, self._sharing[axis.x, axis.z]] = axis.sign * rest
            self._sharing[axis.x, axis.z] += 1
        self._turn(letters, qubits, turns)

    def _take_back(self, x: int, z: int) -> float:
        """Remove the last rotation about this axis, if it commutes with all that followed it."""
        last = x, z, self._sharing[x, z] - 1
        if last in self._rotations:
            for later in reversed(self._rotations):
                if later == last:
                    self._sharing[x, z] -= 1
                    return self._rotations.pop(last)
                if (x & later[1] ^ z & later[0]).bit_count() % 2:
                    break
        return 0.0
