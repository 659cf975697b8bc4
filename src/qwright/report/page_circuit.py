"""Lays out a recorded circuit for drawing. It reads the text only, since Qiskit loads slowly."""

import re
from dataclasses import dataclass
from itertools import groupby

_MAX_GATES, _MAX_WIRES, _MAX_CHARACTERS = 700, 32, 200_000
_DEFINITION = re.compile(r"\bgate\s[^{}]*\{[^{}]*\}|//.*")
_STATEMENT = re.compile(r"(?:[\w\[\]]+ = )?(?:[^@]*@ )?(\w+)(?:\((.*)\))? (.*?)(?: -> .*)?")
_OPERAND = re.compile(r"\w+\[\d{1,6}\]|\$\d{1,6}")
_NOT_GATES = {"qubit", "bit", "qreg", "creg", "barrier", "input", "include"}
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


def draw_circuit(qasm: str) -> Drawing | None:
    """Each gate as far left as it can go; None where the text holds none that can be drawn."""
    operations = []
    for statement in _DEFINITION.sub("", qasm[:_MAX_CHARACTERS]).split(";"):
        match = _STATEMENT.fullmatch(" ".join(statement.split())[:600])
        if match and match[1] not in _NOT_GATES and (operands := _OPERAND.findall(match[3])):
            operations.append((match[1], match[2] or "", operands))
    used = {operand for _, _, operands in operations for operand in operands}
    if not 0 < len(used) <= _MAX_WIRES:
        return None
    wires = sorted(used, key=lambda wire: (wire.rstrip("0123456789]"), len(wire), wire))
    gates = [
        _gate(name, angles, [wires.index(operand) for operand in operands])
        for name, angles, operands in operations[:_MAX_GATES]
    ]
    return Drawing(wires, gates, _place(gates, len(wires)), len(operations) - len(gates))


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
