"""A feature map that turns each qubit by its feature, and each pair by their product."""

from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector

APPLICATION = "qsvm"
PROBLEM = {"num_qubits": 4, "num_features": 4}
SEED = 42


def build_circuit() -> QuantumCircuit:
    x = ParameterVector("x", 4)
    circuit = QuantumCircuit(4)
    for qubit in range(4):
        circuit.ry(x[qubit], qubit)
    for qubit in range(3):
        circuit.rzz(x[qubit] * x[qubit + 1] / pi, qubit, qubit + 1)
    return circuit
