"""Checking a VQE: the exact ground energy, and the energy of the circuit that it recorded."""

from typing import Any

import numpy as np
from qiskit.quantum_info import SparsePauliOp, Statevector
from scipy.sparse import eye_array
from scipy.sparse.linalg import ArpackError, eigsh

from qwright.listing.reading import final_state
from qwright.model.hamiltonian import PauliSum
from qwright.record.answers import Sampling
from qwright.record.evidence import Check, Reference
from qwright.record.kernels import VqeOutcome
from qwright.verify.verdict import Findings

MAX_DENSE_QUBITS = 10
# Entries of the sparse matrix: about a gigabyte.
MAX_ENTRIES = 2**25


def ground_energy(hamiltonian: PauliSum) -> Reference:
    """The lowest eigenvalue; its status is "unknown" where the matrix is too large."""
    dense = hamiltonian.num_qubits <= MAX_DENSE_QUBITS
    solver = "exact diagonalization" if dense else "Lanczos diagonalization"
    # Terms that flip the same qubits share their entries.
    flips = {tuple(letter in "XY" for letter in label) for label in hamiltonian.terms}
    if (len(flips) + 10) << hamiltonian.num_qubits > MAX_ENTRIES:
        return Reference(solver=solver, status="unknown")
    try:
        lowest = lowest_eigenvalue(_operator(hamiltonian).to_matrix(sparse=True, force_serial=True))
    except ArpackError:
        return Reference(solver=solver, status="unknown")
    return Reference(solver=solver, status="optimal", objective=lowest, bound=lowest, proven=True)


def examine_vqe(
    hamiltonian: PauliSum, outcome: VqeOutcome, ran: Sampling, reported: float
) -> Findings:
    """Recompute the `reported` energy from the circuit that ran, unless a device measured it."""
    if (circuit := ran.circuit) is None or circuit.qubits != hamiltonian.num_qubits:
        detail = f"no circuit of {hamiltonian.num_qubits} qubits ran at the answer's parameters"
        return Findings(1, reported, reported, Check(name="state", passed=False, detail=detail), [])
    energy = Statevector(final_state(circuit)).expectation_value(_operator(hamiltonian)).real
    state = Check(name="state", passed=True, detail="the recorded circuit was simulated again")
    if ran.measured and _operator(PauliSum(terms=ran.measured)).equiv(_operator(hamiltonian)):
        state.detail = f"the device measured a state whose noiseless energy is {energy:.10g}"
        energy = outcome.energy
    tuned = Check(
        name="variational",
        passed=bool(outcome.parameters) and outcome.evaluations > 1,
        detail=f"{len(outcome.parameters)} parameters, tuned in {outcome.evaluations} evaluations",
    )
    return Findings(1, reported, float(energy), state, [tuned])


def _operator(hamiltonian: PauliSum) -> SparsePauliOp:
    return SparsePauliOp.from_list(hamiltonian.terms.items())


def lowest_eigenvalue(matrix: Any) -> float:
    """Of a sparse Hermitian matrix."""
    size = matrix.shape[0]
    if size <= 2**MAX_DENSE_QUBITS:
        return float(np.linalg.eigvalsh(matrix.toarray())[0])
    # ARPACK starts inside the matrix's range, and so would miss an eigenvalue of zero.
    shift = 2 * abs(matrix).sum(axis=1).max() or 1.0
    start = np.random.default_rng(0).normal(size=size)
    shifted = matrix - shift * eye_array(size)
    return float(eigsh(shifted, 1, which="SA", v0=start, return_eigenvectors=False)[0] + shift)
