"""One layer of QAOA on a ring of eight nodes."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

EDGES = [(node, (node + 1) % 8) for node in range(8)]

APPLICATION = "qaoa"
PROBLEM = {"num_qubits": 8, "edges": EDGES, "p": 1}
SEED = 42


def build_circuit() -> QuantumCircuit:
    gamma, beta = Parameter("gamma"), Parameter("beta")
    circuit = QuantumCircuit(8)
    circuit.h(range(8))
    for u, v in EDGES:
        circuit.rzz(2 * gamma, u, v)
    circuit.rx(2 * beta, range(8))
    return circuit
