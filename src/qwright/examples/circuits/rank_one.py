"""A faulty feature map: it uses every feature, yet only ever changes a global phase."""

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector

APPLICATION = "qsvm"
PROBLEM = {"num_qubits": 4, "num_features": 4}
SEED = 42


def build_circuit() -> QuantumCircuit:
    circuit = QuantumCircuit(4)
    for qubit, feature in enumerate(ParameterVector("x", 4)):
        circuit.rz(feature, qubit)
    circuit.h(0)
    circuit.cx(0, [1, 2, 3])
    return circuit
