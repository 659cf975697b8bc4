"""A device's gates and their errors, as plain data that a run can keep."""

import json
import math
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.providers import BackendV2
from qiskit.transpiler import InstructionProperties, Target

from qwright.errors import InputError

CALIBRATION, DEVICE = "calibration.json", "device.json"
# IBM reports an error of 1 for a gate that it could not calibrate.
DEAD_ERROR = 0.5

_ONE_QUBIT = ("rz", "sx", "x", "u1", "u2", "u3", "measure")
_TWO_QUBIT = ("cz", "ecr", "cx")

Pair = tuple[int, int]


class CircuitSize(BaseModel):
    """What an ISA circuit takes. `fidelity` is the product over its two-qubit gates."""

    qubits: int
    two_qubit_gates: int
    two_qubit_depth: int
    fidelity: float
    seconds_a_shot: float


class Device(BaseModel):
    """For each instruction: the qubits that it acts on, its error there, and its seconds."""

    format: Literal[1] = 1
    name: str
    num_qubits: int
    instructions: dict[str, list[tuple[tuple[int, ...], float, float]]]

    @classmethod
    def of(cls, backend: BackendV2) -> Self:
        unknown = InstructionProperties()
        instructions = {
            name: [
                (qubits, (known or unknown).error or 0.0, (known or unknown).duration or 0.0)
                for qubits, known in places.items()
            ]
            for name, places in backend.target.items()
            if name in _ONE_QUBIT + _TWO_QUBIT
        }
        return cls(name=backend.name, num_qubits=backend.num_qubits, instructions=instructions)

    @cached_property
    def couplers(self) -> dict[Pair, float]:
        """The error of each coupler, lower qubit first. A dead qubit's couplers are dead too."""
        dead = {
            qubit
            for name in _ONE_QUBIT
            for (qubit,), error, _ in self.instructions.get(name, [])
            if error >= DEAD_ERROR
        }
        errors: dict[Pair, float] = {}
        for name in _TWO_QUBIT:
            for qubits, error, _ in self.instructions.get(name, []):
                pair = min(qubits), max(qubits)
                errors[pair] = max(errors.get(pair, 0.0), 1.0 if dead & set(pair) else error)
        return errors

    @cached_property
    def readout_errors(self) -> list[float]:
        errors = {qubit: error for (qubit,), error, _ in self.instructions["measure"]}
        return [errors.get(qubit, 1.0) for qubit in range(self.num_qubits)]

    @cached_property
    def target(self) -> Target:
        """The device as Qiskit's transpiler wants it, without its dead couplers."""
        target, gates = Target(num_qubits=self.num_qubits), get_standard_gate_name_mapping()
        for name, places in self.instructions.items():
            working = {
                qubits: InstructionProperties(seconds, error)
                for qubits, error, seconds in places
                if len(qubits) == 1 or self.couplers[min(qubits), max(qubits)] < DEAD_ERROR
            }
            target.add_instruction(gates[name], working)
        return target

    def transpiled(self, circuit: QuantumCircuit, seed: int = 0) -> QuantumCircuit:
        """Any circuit in the device's own gates, by Qiskit; QAOA does better with `pack`."""
        if circuit.num_qubits > self.num_qubits:
            raise InputError(
                f"the circuit needs {circuit.num_qubits} qubits, "
                f"but {self.name} has {self.num_qubits}"
            )
        return transpile(circuit, target=self.target, optimization_level=2, seed_transpiler=seed)

    def size(self, isa: QuantumCircuit) -> CircuitSize:
        places = acted_on(isa)
        errors = [self.couplers[place[0], place[1]] for place in places if len(place) == 2]
        return CircuitSize(
            qubits=len({qubit for place in places for qubit in place}),
            two_qubit_gates=len(errors),
            two_qubit_depth=isa.depth(lambda step: step.name in _TWO_QUBIT),
            fidelity=math.prod(1 - error for error in errors),
            seconds_a_shot=isa.estimate_duration(self.target),
        )


def acted_on(circuit: QuantumCircuit) -> list[list[int]]:
    """The qubits of each gate and measurement, in rising order."""
    steps = (step for step in circuit.data if step.name != "barrier")
    return [sorted(circuit.find_bit(qubit).index for qubit in step.qubits) for step in steps]


def calibration_snapshot(backend: BackendV2) -> str | None:
    """The backend's properties as it reports them now, as JSON; Aer has none."""
    properties = backend.properties() if hasattr(backend, "properties") else None
    if properties is None:
        return None
    return json.dumps({"format": 1, **properties.to_dict()}, default=str)
