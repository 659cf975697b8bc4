"""From a Qiskit circuit to its listing. This runs inside the sandbox, and is not trusted."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import BoxOp, ControlFlowOp, ForLoopOp, Parameter, ParameterExpression
from qiskit.circuit.library import HamiltonianGate, MCPhaseGate, MCXGate, PauliEvolutionGate
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import SparsePauliOp

from qwright.listing import NOT_UNITARY, ListingError
from qwright.listing.angles import Angle, AngleError

_WITHOUT_EFFECT = ("barrier", "delay", "global_phase")


def listing_of(circuit: QuantumCircuit) -> dict[str, Any]:
    """The JSON of a Listing of gates, and then of measurements in the order of their bits."""
    slots = {parameter: index for index, parameter in enumerate(circuit.parameters)}
    steps: list[tuple[str, list[int], list[float | str]]] = []
    measured: set[int] = set()
    # Opened, a multi-controlled gate would be hundreds of others.
    for name, on, angles in standard_steps(circuit, range(circuit.num_qubits), True):
        if (name != "measure" and name in NOT_UNITARY) or not measured.isdisjoint(on):
            raise ListingError("a circuit may hold only gates, and then final measurements")
        if name == "measure":
            measured.update(on)
        else:
            steps.append((name, on, [_written(angle, slots) for angle in angles]))
    if len(reads := final_measurements(circuit)) != len(measured):
        raise ListingError("measure each qubit into a bit of its own, outside any subcircuit")
    steps += [("measure", [qubit], []) for _, qubit in reads]
    return {"qubits": circuit.num_qubits, "parameters": [p.name for p in slots], "steps": steps}


def final_measurements(circuit: QuantumCircuit) -> list[tuple[int, int]]:
    """Each classical bit that is written, in order, with its qubit."""
    steps = circuit.get_instructions("measure")
    reads = {
        circuit.find_bit(s.clbits[0]).index: circuit.find_bit(s.qubits[0]).index for s in steps
    }
    return sorted(reads.items())


def standard_steps(
    circuit: QuantumCircuit, qubits: Sequence[int], multi_controlled: bool = False
) -> Iterator[tuple[str, list[int], list[Any]]]:
    """A gate is known by what it does: one that merely bears a standard name is opened too."""
    places = dict(zip(circuit.qubits, qubits, strict=True))
    for step in circuit.data:
        on = [places[qubit] for qubit in step.qubits]
        whole = step.is_standard_gate() or (multi_controlled and _is_multi_controlled(step))
        if not whole and (definition := _definition(step.operation)) is not None:
            yield from standard_steps(definition, on, multi_controlled)
        elif step.is_control_flow():
            yield "classical control", on, []
        elif step.name not in _WITHOUT_EFFECT:
            yield step.name, on, step.params


def _is_multi_controlled(step: Any) -> bool:
    return step.name in ("mcphase", "mcx") and type(step.operation) in (MCPhaseGate, MCXGate)


def _written(angle: Any, slots: dict[Parameter, int]) -> float | str:
    return formula(angle, slots) if getattr(angle, "parameters", None) else float(angle)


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
        raise ListingError(f"{operation.name} has no form in standard gates") from None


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


def formula(angle: Any, slots: dict[Parameter, int]) -> str:
    """An angle as text, in which the parameter slots are called p0, p1 and so on."""
    if not isinstance(angle, ParameterExpression):
        return str(angle)
    if hidden := angle.parameters - slots.keys():
        name = min(parameter.name for parameter in hidden)
        raise ListingError(f"a gate's definition uses {name}, which the gate does not declare")
    if isinstance(angle, Parameter):
        return f"p{slots[angle]}"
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
        raise ListingError(f"the angle {angle} is ambiguous in writing; simplify its quotient")
    return text
