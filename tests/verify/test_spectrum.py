import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3
from support.kernels import RING, run_vqe

from qwright.model.hamiltonian import PauliSum, heisenberg, transverse_field_ising
from qwright.verify.spectrum import examine_vqe, ground_energy
from qwright.verify.verdict import weigh


@pytest.mark.parametrize("size", [4, 12])
def test_the_critical_ising_ring_has_its_textbook_energy(size):
    ring = transverse_field_ising(size, 1, 1, [(i, (i + 1) % size) for i in range(size)])
    reference = ground_energy(ring)
    assert reference.proven
    assert reference.objective == pytest.approx(-2 / np.sin(np.pi / (2 * size)), abs=1e-9)


@pytest.mark.parametrize(
    ("terms", "lowest"),
    [([], 0), ([("", [], 1), ("Z", [3], 1)], 0), ([("Y", [0], 3), ("X", [0], 4)], -5)],
)
def test_degenerate_and_complex_matrices(terms, lowest):
    assert ground_energy(PauliSum.from_terms(11, terms)).objective == pytest.approx(
        lowest, abs=1e-9
    )


def test_a_matrix_too_large_is_not_built():
    assert ground_energy(heisenberg(40, 1)).status == "unknown"


@pytest.fixture(scope="module")
def outcome():
    return run_vqe(RING, starts=1)


def verdict(outcome, reported=None, max_qubits=24):
    findings = examine_vqe(RING, outcome, reported or outcome.energy, max_qubits)
    return weigh(findings, ground_energy(RING), 1e-3).verdict


def test_the_example_is_cross_checked(outcome):
    assert verdict(outcome) == "cross_checked"


def test_a_weak_ansatz_is_a_mismatch():
    assert verdict(run_vqe(RING, layers=0, starts=1)) == "mismatch"


def test_the_exact_energy_with_another_circuit_is_a_false_value(outcome):
    forged = outcome.model_copy(update={"qasm": qasm3.dumps(QuantumCircuit(4))})
    findings = examine_vqe(RING, forged, ground_energy(RING).objective, 24)
    assert findings.objective == pytest.approx(-3.7)
    assert not findings.value.passed


def test_a_state_that_was_not_tuned_is_off_spec(outcome):
    assert verdict(outcome.model_copy(update={"parameters": {}})) == "off_spec"


@pytest.mark.parametrize("qasm", ["", "qubit[3] q;", "qubit[5] q;"])
def test_an_unusable_circuit_fails(outcome, qasm):
    assert verdict(outcome.model_copy(update={"qasm": qasm})) == "failed"


def test_the_qubit_budget_is_held(outcome):
    assert verdict(outcome, max_qubits=3) == "failed"
