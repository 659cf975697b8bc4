"""Estimate the ground-state energy of a transverse-field Ising ring with a local Z field, by VQE."""

from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qwright import blocks


@blocks.step
def build_model(data):
    spins = 4
    terms = [("ZZ", [i, (i + 1) % spins], -1.0) for i in range(spins)]
    terms += [("X", [i], -0.8) for i in range(spins)]
    terms.append(("Z", [0], 0.3))
    return blocks.PauliSum.from_terms(spins, terms)


@blocks.step
def build_ansatz(hamiltonian):
    """Alternate RY layers with rings of CX gates; the Hamiltonian is real, so RY is enough."""
    n = hamiltonian.num_qubits
    layers = n
    angles = iter(ParameterVector("theta", n * (layers + 1)))
    ansatz = QuantumCircuit(n)
    for qubit in range(n):
        ansatz.ry(next(angles), qubit)
    for _ in range(layers):
        for qubit in range(n):
            ansatz.cx(qubit, (qubit + 1) % n)
        for qubit in range(n):
            ansatz.ry(next(angles), qubit)
    return ansatz


@blocks.step
def minimize_energy(job, ansatz, hamiltonian):
    """Tune the ansatz's angles to the lowest energy on the estimator."""
    return blocks.minimize_energy(ansatz, hamiltonian, job.estimator(), job.seed)


@blocks.step
def report_result(outcome):
    """Give the energy estimate and the angles that reach it."""
    return {"solution": outcome.parameters, "objective": outcome.energy, "evidence": outcome}


def main(job):
    hamiltonian = build_model(job.data())
    ansatz = build_ansatz(hamiltonian)
    outcome = minimize_energy(job, ansatz, hamiltonian)
    return report_result(outcome)


if __name__ == "__main__":
    blocks.run_application(main)
