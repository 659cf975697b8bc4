import numpy as np
import pytest
from support.kernels import RING, run_vqe

from qwright.listing.log import CircuitLog
from qwright.model.hamiltonian import PauliSum, heisenberg, transverse_field_ising
from qwright.solver.runner import CircuitRunner
from qwright.verify.audit_samples import audit_vqe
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


def observed(**options):
    runner = CircuitRunner()
    return run_vqe(RING, starts=1, runner=runner, **options), runner.log


@pytest.fixture(scope="module")
def honest():
    return observed()


def verdict(outcome, log, **forgery):
    outcome = outcome.model_copy(update=forgery)
    ran = audit_vqe(outcome, log)
    findings = examine_vqe(RING, outcome, ran, outcome.energy)
    findings.provenance.extend(ran.checks)
    return weigh(findings, ground_energy(RING), 1e-3).verdict


def test_the_example_is_cross_checked(honest):
    assert verdict(*honest) == "cross_checked"


def test_a_weak_ansatz_is_a_mismatch():
    assert verdict(*observed(layers=0)) == "mismatch"


def test_claims_that_the_estimator_never_made_are_caught(honest):
    outcome, _ = honest
    nudged = {name: angle + 1e-9 for name, angle in outcome.parameters.items()}
    assert verdict(*honest, energy=outcome.energy - 0.01) == "mismatch"
    assert verdict(*honest, energy=outcome.energy - 1e-9) == "off_spec"
    assert verdict(*honest, evaluations=outcome.evaluations + 1) == "off_spec"
    assert verdict(*honest, parameters=nudged) == "failed"
    assert verdict(outcome, CircuitLog()) == "failed"


def test_on_a_device_the_measured_energy_is_the_one_judged():
    runner = CircuitRunner("fake_manila")
    outcome = run_vqe(RING, runner=runner, starts=1)
    assert len(runner.device.sent) == 1
    assert -4.9 < outcome.energy < -3.5
    assert examine_vqe(RING, outcome, audit_vqe(outcome, runner.log), 0).objective == outcome.energy
    assert verdict(outcome, runner.log) == "mismatch"
    assert not examine_vqe(
        RING + RING, outcome, audit_vqe(outcome, runner.log), outcome.energy
    ).value.passed


def test_a_state_that_was_not_tuned_is_off_spec(honest):
    assert verdict(*honest, evaluations=1) == "off_spec"
