"""Runs inside the sandbox: describes a module's declarations and circuit as plain JSON.

Nothing here is trusted. Whatever circuit comes out is the one that is judged, scored and deployed.
"""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import BoxOp, ControlFlowOp, ForLoopOp, Parameter, ParameterExpression
from qiskit.circuit.library import HamiltonianGate, PauliEvolutionGate
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import SparsePauliOp

from qwright.circuits.angles import Angle, AngleError

_DECLARED = ("APPLICATION", "PROBLEM", "SEED", "OPTIMIZER", "MAXITER", "SHOTS")
_WITHOUT_EFFECT = ("barrier", "delay", "global_phase")
_MOST_ITEMS = 1000

Step = tuple[str, list[int], list[Any]]


class _UnsupportedError(Exception):
    """An operation cannot be written in standard gates."""


def describe(module: ModuleType, most_operations: int) -> dict[str, Any]:
    """The module's declarations, what its builder returned, and that circuit's standard gates."""
    builder = getattr(module, "build_circuit", None)
    circuit = builder() if callable(builder) else None
    description: dict[str, Any] = {
        "declared": {n: _plain(getattr(module, n)) for n in _DECLARED if hasattr(module, n)},
        "returned": type(circuit).__name__ if callable(builder) else None,
    }
    if not isinstance(circuit, QuantumCircuit):
        return description
    parameters = sorted(circuit.parameters, key=lambda parameter: _natural(parameter.name))
    slots = {parameter: index for index, parameter in enumerate(parameters)}
    # One step past the limit is enough to show that it was passed.
    steps = islice(_steps(circuit, list(range(circuit.num_qubits))), most_operations + 1)
    try:
        written = [(name, on, [_text(a, slots) for a in angles]) for name, on, angles in steps]
    except _UnsupportedError as error:
        return description | {"unsupported": str(error)}
    names = [parameter.name for parameter in parameters]
    listing = {"qubits": circuit.num_qubits, "parameters": names, "steps": written}
    return description | {"listing": listing}


def _natural(name: str) -> list[str | int]:
    """Qiskit sorts x10 before x2."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _plain(value: Any, depth: int = 4) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping) and depth:
        items = list(islice(value.items(), _MOST_ITEMS))
        if items and all(isinstance(key, tuple) for key, _ in items):
            return _plain([(*key, weight) for key, weight in items], depth)
        return {str(key): _plain(item, depth - 1) for key, item in items}
    if isinstance(value, list | tuple | set | frozenset | range) and depth:
        return [_plain(item, depth - 1) for item in islice(value, _MOST_ITEMS)]
    return f"<{type(value).__name__}>"


def _steps(circuit: QuantumCircuit, qubits: list[int]) -> Iterator[Step]:
    """A gate is known by what it does: one that merely bears a standard name is opened too."""
    for instruction in circuit.data:
        operation = instruction.operation
        on = [qubits[circuit.find_bit(qubit).index] for qubit in instruction.qubits]
        definition = None if instruction.is_standard_gate() else _definition(operation)
        if definition is not None:
            yield from _steps(definition, on)
        elif isinstance(operation, ControlFlowOp):
            yield "classical control", on, []
        elif operation.name not in _WITHOUT_EFFECT:
            yield operation.name, on, operation.params


def _definition(operation: Any) -> QuantumCircuit | None:
    if isinstance(operation, BoxOp):
        return operation.body
    if isinstance(operation, ForLoopOp):
        return _unrolled(operation)
    if isinstance(operation, HamiltonianGate):
        return _diagonalized(operation)
    try:
        if (definition := getattr(operation, "definition", None)) is not None:
            return definition
        if isinstance(operation, ControlFlowOp) or operation.name in _WITHOUT_EFFECT:
            return None
        if operation.name in ("measure", "reset"):
            return None
        # Cliffords, permutations and annotated operations are synthesized, not defined.
        alone = QuantumCircuit(operation.num_qubits)
        alone.append(operation, alone.qubits)
        return transpile(
            alone, basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False
        )
    except (QiskitError, TypeError):
        raise _UnsupportedError(f"{operation.name} has no form in standard gates") from None


def _unrolled(loop: ForLoopOp) -> QuantumCircuit:
    indices, variable, body = loop.params
    circuit = body.copy_empty_like()
    for index in indices:
        turn = body.assign_parameters({variable: index}) if variable in body.parameters else body
        circuit.compose(turn, inplace=True)
    return circuit


def _diagonalized(gate: HamiltonianGate) -> QuantumCircuit:
    """Qiskit cannot decompose this gate while its time is unbound."""
    matrix, time = gate.params
    energies, vectors = np.linalg.eigh(matrix)
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.unitary(vectors.conj().T, circuit.qubits)
    diagonal = SparsePauliOp.from_operator(np.diag(energies))
    circuit.append(PauliEvolutionGate(diagonal, time), circuit.qubits)
    circuit.unitary(vectors, circuit.qubits)
    return circuit


def _text(angle: Any, slots: dict[Parameter, int]) -> str:
    if not isinstance(angle, ParameterExpression):
        return str(angle)
    if hidden := angle.parameters - slots.keys():
        name = min(parameter.name for parameter in hidden)
        raise _UnsupportedError(f"a gate's definition uses {name}, which the gate does not declare")
    renamed = angle.subs({p: Parameter(f"qwright_slot{slots[p]}") for p in angle.parameters})
    text = str(renamed).replace("qwright_slot", "p")
    # Qiskit prints some quotients without their brackets, so the text is tried against it.
    probe = [0.3 + 0.4 / (1 + index) for index in range(len(slots))]
    try:
        read = Angle(text).at(probe)
    except AngleError:
        return text
    meant = complex(angle.bind({p: probe[slots[p]] for p in angle.parameters}))
    if not math.isclose(read, meant.real, rel_tol=1e-9, abs_tol=1e-9):
        raise _UnsupportedError(f"the angle {angle} is ambiguous in writing; simplify its quotient")
    return text
