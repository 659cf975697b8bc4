"""One rotation between the Hartree-Fock state of H2 and its double excitation."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

APPLICATION = "vqe"
PROBLEM = {"num_qubits": 2}
SEED = 42


def build_circuit() -> QuantumCircuit:
    circuit = QuantumCircuit(2)
    circuit.x(0)
    circuit.ry(Parameter("theta"), 1)
    circuit.cx(1, 0)
    return circuit
