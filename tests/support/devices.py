"""Small devices and costs for the tests of routing."""

import itertools

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

from qwright.device.calibration import Device
from qwright.device.packing import Qaoa
from qwright.solver.ising import Ising


def grid(rows, columns, gate="cz", errors=None):
    """Couplers have an error of 0.004 but for those in `errors`; ECR and CX point one way."""
    size = rows * columns
    pairs = [(q, q + 1) for q in range(size) if (q + 1) % columns]
    pairs += [(q, q + columns) for q in range(size - columns)]
    couplers = [(pair, (errors or {}).get(pair, 0.004), 1e-7) for pair in pairs]
    single = {
        name: [((q,), 0.0, seconds) for q in range(size)]
        for name, seconds in {"rz": 0, "sx": 2e-8, "x": 2e-8, "measure": 1e-6}.items()
    }
    return Device(name="grid", num_qubits=size, instructions=single | {gate: couplers})


def random_block(width, density, layers=1, seed=0):
    random = np.random.default_rng(seed)
    pairs = [p for p in itertools.combinations(range(width), 2) if random.random() < density]
    fields = random.normal(size=width) * random.integers(2, size=width)
    cost = Ising(tuple(fields.tolist()), tuple((i, j, random.normal()) for i, j in pairs))
    return Qaoa(cost, *random.uniform(-1, 1, (2, layers)).tolist())


def exact_chances(circuit):
    """Of each value of the classical bits, by Qiskit's statevector."""
    gates, measured = QuantumCircuit(circuit.qubits), {}
    for step in circuit.data:
        if step.name == "measure":
            measured[circuit.find_bit(step.clbits[0]).index] = circuit.find_bit(step.qubits[0])[0]
        else:
            gates.append(step)
    return Statevector(gates).probabilities([measured[bit] for bit in sorted(measured)])
