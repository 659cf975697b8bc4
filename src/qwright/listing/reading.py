"""From an untrusted listing back to a Qiskit circuit, and to its state."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Gate, ParameterVector
from qiskit.circuit.library import MCPhaseGate, MCXGate, get_standard_gate_name_mapping

from qwright.listing import Listing, ListingError
from qwright.listing.angles import Angle

_GATES = get_standard_gate_name_mapping()
# Aer 0.18 leaves the parameters of these at zero, whatever values it is given.
_CONTROLLED = ["crx", "cry", "crz", "cp", "cu", "cu1", "cu3", "mcphase"]


def gate_of(name: str, qubits: list[int], angles: Sequence[Any], width: int) -> Gate:
    """The gate of a step in a circuit of that width."""
    known = _GATES.get(name)
    if len(qubits) == len(set(qubits)) and all(0 <= qubit < width for qubit in qubits):
        if (name, len(angles)) == ("mcphase", 1) and len(qubits) > 1:
            return MCPhaseGate(angles[0], len(qubits) - 1)
        if (name, len(angles)) == ("mcx", 0) and len(qubits) > 1:
            return MCXGate(len(qubits) - 1)
        shape = len(qubits), len(angles)
        if isinstance(known, Gate) and shape == (known.num_qubits, len(known.params)):
            return known.base_class(*angles)
    raise ListingError(f"{name[:40]} is not a standard gate on the circuit's qubits")


def template(listing: Listing) -> tuple[QuantumCircuit, list[Angle]]:
    """The circuit with a parameter in the place of each formula, and those formulas."""
    formulas = [Angle(a) for _, _, angles in listing.steps for a in angles if isinstance(a, str)]
    slots, measured = iter(ParameterVector("angle", len(formulas))), listing.measured
    if len(set(measured)) < len(measured) or not all(0 <= q < listing.qubits for q in measured):
        raise ListingError("it must measure qubits of its own, each at most once")
    circuit = QuantumCircuit(listing.qubits, len(measured))
    # Any measurement before these last steps is refused, as it is no gate.
    for name, qubits, angles in listing.steps[: len(listing.steps) - len(measured)]:
        if not all(isinstance(angle, str) or math.isfinite(angle) for angle in angles):
            raise ListingError("an angle is not a finite number")
        given = [next(slots) if isinstance(angle, str) else angle for angle in angles]
        circuit.append(gate_of(name, qubits, given, listing.qubits), qubits, copy=False)
    if formulas and circuit.count_ops().keys() & set(_CONTROLLED):
        circuit = circuit.decompose(_CONTROLLED, reps=3)
    if measured:
        circuit.measure(measured, circuit.clbits)
    return circuit, formulas


def bound(listing: Listing, values: Sequence[float]) -> Listing:
    """The listing with these values for its parameters."""
    steps = [
        (name, qubits, [Angle(a).at(values) if isinstance(a, str) else a for a in angles])
        for name, qubits, angles in listing.steps
    ]
    return Listing(qubits=listing.qubits, steps=steps)


def circuit_of(listing: Listing) -> QuantumCircuit:
    """Of a listing that has no parameters."""
    return template(bound(listing, []))[0]


def final_state(listing: Listing) -> NDArray[np.complex128]:
    """The amplitudes before measurement, with a column for each outcome of the measured qubits."""
    from qiskit_aer import AerSimulator

    simulator, circuit = AerSimulator(method="statevector"), circuit_of(listing)
    circuit.remove_final_measurements()
    if not circuit.count_ops().keys() <= set(simulator.configuration().basis_gates):
        circuit = transpile(circuit, simulator, optimization_level=0)
    circuit.save_statevector()
    state = np.asarray(simulator.run(circuit, shots=1).result().get_statevector())
    width, read = listing.qubits, listing.measured
    order = read + [qubit for qubit in range(width) if qubit not in read]
    axes = [width - 1 - qubit for qubit in reversed(order)]
    return state.reshape([2] * width).transpose(axes).reshape(-1, 2 ** len(read))
