"""Asymmetric Ising costs, and what Qiskit says of their circuits."""

import numpy as np
from qiskit.quantum_info import Statevector

from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising


def random_cost(num_qubits, seed=0):
    random = np.random.default_rng(seed)
    linear = random.normal(size=num_qubits)
    return Ising.from_qubo(linear, random.normal(size=(num_qubits, num_qubits))).normalized()


def qiskit_state(cost, gammas, betas):
    return Statevector(qaoa_circuit(cost, gammas, betas).remove_final_measurements(inplace=False))
