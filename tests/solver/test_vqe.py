import pytest
from qiskit import QuantumCircuit
from qiskit.circuit.library import real_amplitudes
from qiskit_aer.primitives import EstimatorV2
from support.kernels import RING, run_vqe

from qwright.errors import QwrightError
from qwright.model.hamiltonian import PauliSum, heisenberg
from qwright.solver.vqe import minimize_energy


@pytest.mark.parametrize("unit", [1, 1e-6, 1e6])
def test_two_spins_reach_the_singlet_in_any_unit(unit):
    outcome = run_vqe(heisenberg(2, unit), layers=1, starts=1)
    assert outcome.energy == pytest.approx(-3 * unit, rel=1e-6)
    assert outcome.energy < outcome.start_energy
    assert outcome.stopped_by == "converged"


def test_the_seed_repeats_a_run_and_the_budget_ends_it():
    outcome = run_vqe(RING, max_evaluations=100, seed=4)
    assert outcome == run_vqe(RING, max_evaluations=100, seed=4)
    assert outcome.stopped_by == "evaluations"
    assert 80 < outcome.evaluations <= 100


def test_a_deadline_still_leaves_an_outcome():
    outcome = run_vqe(RING, seconds=0)
    assert (outcome.stopped_by, outcome.energy) == ("deadline", outcome.start_energy)


def test_shot_noise_does_not_stall_the_optimizer():
    noisy = EstimatorV2(options={"default_precision": 0.01, "run_options": {"seed_simulator": 0}})
    hamiltonian = PauliSum(terms={"IZ": 1, "XI": 1})
    outcome = minimize_energy(real_amplitudes(2, reps=1), hamiltonian, noisy, starts=1)
    assert outcome.energy == pytest.approx(-2, abs=0.1)


@pytest.mark.parametrize(
    ("ansatz", "message"),
    [
        (real_amplitudes(3), "3 qubits, the Hamiltonian 4"),
        (QuantumCircuit(4), "unbound parameters"),
        (real_amplitudes(4).measure_all(inplace=False), "no measurements"),
    ],
)
def test_an_unfit_ansatz_is_refused(ansatz, message):
    with pytest.raises(QwrightError, match=message):
        minimize_energy(ansatz, RING, EstimatorV2())
