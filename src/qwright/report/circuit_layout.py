"""Lays out a recorded circuit for drawing."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from qwright.listing import Listing

_MAX_GATES, _MAX_WIRES = 700, 32
# Qiskit's parser takes about a second over this many.
_MAX_PARSED = 10_000
_CONTROLLED = re.compile(r"(c+|mc)(x|y|z|p|h|rx|ry|rz|phase|u)(_\w+)?")


@dataclass
class Gate:
    """A gate's place: dots on some wires, joined to labelled boxes on others."""

    name: str
    angles: str
    label: str
    dots: list[int]
    boxes: list[int]
    x: int = 0

    @property
    def wires(self) -> list[int]:
        return self.dots + self.boxes

    @property
    def width(self) -> int:
        return max(24, 7 * len(self.label) + 8) if self.boxes else 7


@dataclass
class Drawing:
    wires: list[str]
    gates: list[Gate]
    width: int
    # Gates that are in the circuit but not drawn.
    omitted: int


def draw_circuit(circuit: Listing | str) -> Drawing | None:
    """Each gate as far left as it can go; None where there is none that can be drawn."""
    listing = _parsed(circuit) if isinstance(circuit, str) else circuit
    wires = sorted({qubit for _, on, _ in listing.steps for qubit in on})
    if not 0 < len(wires) <= _MAX_WIRES:
        return None
    gates = [
        _gate(name, ", ".join(listing.spelled(str(a)) for a in angles), list(map(wires.index, on)))
        for name, on, angles in listing.steps[:_MAX_GATES]
    ]
    names = [f"q[{wire}]" for wire in wires]
    return Drawing(names, gates, _place(gates, len(wires)), len(listing.steps) - len(gates))


def _parsed(qasm: str) -> Listing:
    """For a circuit that is on record as OpenQASM alone."""
    if len(qasm) <= _MAX_PARSED:
        from qiskit import qasm3

        from qwright.listing.writing import listing_of

        # The parser's errors have no common base, and a page does without its drawing.
        with suppress(Exception):
            return Listing.model_validate(listing_of(qasm3.loads(qasm)))
    return Listing(qubits=0, steps=[])


def _gate(name: str, angles: str, wires: list[int]) -> Gate:
    if name in ("rzz", "cz", "cp"):
        return Gate(name, angles, "", wires, [])
    if controlled := _CONTROLLED.fullmatch(name):
        return Gate(name, angles, controlled[2].upper(), wires[:-1], wires[-1:])
    return Gate(name, angles, "M" if name == "measure" else name[:12].upper(), [], wires)


def _place(gates: list[Gate], wires: int) -> int:
    """A run of one kind of gate starts in one column, so that the layers can be seen."""
    free = [0] * wires
    for _, same in groupby(gates, key=lambda gate: gate.name):
        run = list(same)
        if 2 * len(run) > wires:
            free = [max(free) + 2] * wires
        for gate in run:
            crossed = range(min(gate.wires), max(gate.wires) + 1)
            left = max(free[wire] for wire in crossed)
            gate.x = left + gate.width // 2
            for wire in crossed:
                free[wire] = left + gate.width + (4 if gate.boxes else 1)
    return max(free)
