import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator
from support.ising import qiskit_state, random_cost

from qwright.solver.circuit import qaoa_circuit
from qwright.solver.kernel import qaoa_energy, qaoa_gradient, qaoa_probabilities
from qwright.solver.kernel_cache import compiled, warm
from qwright.solver.training import ramp, train

GAMMAS, BETAS = [0.4, -1.3, 7.0], [-0.6, 2.1, np.pi / 2]


@pytest.mark.parametrize("num_qubits", range(1, 14))
def test_the_kernel_equals_qiskit(num_qubits):
    cost = random_cost(num_qubits, seed=num_qubits)
    state = qiskit_state(cost, GAMMAS, BETAS)
    energy = state.expectation_value(cost.to_operator()).real
    assert qaoa_energy(cost.diagonal, GAMMAS, BETAS) == pytest.approx(energy, abs=1e-12)
    probabilities = qaoa_probabilities(cost.diagonal, GAMMAS, BETAS)
    assert np.abs(probabilities - state.probabilities()).max() < 1e-13


def test_threads_equal_aer_and_change_no_digit(monkeypatch):
    cost = random_cost(19)
    circuit = qaoa_circuit(cost, GAMMAS[:2], BETAS[:2]).remove_final_measurements(inplace=False)
    circuit.save_statevector()
    expected = Statevector(AerSimulator().run(circuit).result().get_statevector()).probabilities()
    energies = set()
    for threads in "1", "3":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found = qaoa_probabilities(cost.diagonal, GAMMAS[:2], BETAS[:2])
        assert np.abs(found - expected).max() < 1e-15
        energies.add(qaoa_energy(cost.diagonal, GAMMAS[:2], BETAS[:2]))
    assert list(energies) == [pytest.approx(expected @ cost.diagonal, abs=1e-10)]


def test_large_unnormalized_costs_keep_their_phase():
    cost = np.array([0.0, 123456.789])
    expected = (1 + np.sin(2 * 0.3) * np.sin(0.7 * cost[1])) / 2
    assert qaoa_probabilities(cost, [0.7], [0.3])[1] == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("num_qubits", [2, 7, 8, 9, 19])
def test_the_gradient_matches_finite_differences(num_qubits):
    diagonal = random_cost(num_qubits).diagonal
    angles = np.array([GAMMAS, BETAS])

    def mean(angles):
        return qaoa_probabilities(diagonal, *angles) @ diagonal

    steps = 1e-6 * np.eye(6).reshape(6, 2, 3)
    expected = [(mean(angles + step) - mean(angles - step)) / 2e-6 for step in steps]
    value, by_gamma, by_beta = qaoa_gradient(diagonal, *angles)
    assert value == pytest.approx(mean(angles))
    assert [*by_gamma, *by_beta] == pytest.approx(expected, abs=1e-7)


def test_any_real_array_serves_and_is_left_alone():
    expected = qaoa_energy([3, -1, 0, 2] * 32, [0.5], [0.2])
    frozen = np.array([3.0, -1, 0, 2] * 32)
    frozen.flags.writeable = False
    for diagonal in frozen, frozen.astype(np.float32), np.repeat(frozen, 2)[::2], frozen[:4]:
        assert qaoa_energy(diagonal, (0.5,), np.array([0.2])) == pytest.approx(expected)
    assert qaoa_energy(frozen, [], []) == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [0.1], [0.1]), r"2\^n entries"),
        (([], [0.1], [0.1]), r"2\^n entries"),
        ((np.eye(2), [0.1], [0.1]), r"shape \(2, 2\)"),
        (([1, 2], [0.1, 0.2], [0.1]), r"\(2,\) and \(1,\)"),
        (([1, 2], 0.1, 0.1), "one angle a layer"),
        (([1, 2j], [0.1], [0.1]), "must be real"),
        (([1, np.inf], [0.1], [0.1]), "finite"),
        (([1, 2], [np.nan], [0.1]), "finite"),
    ],
)
@pytest.mark.parametrize("function", [qaoa_energy, qaoa_probabilities, qaoa_gradient])
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


def test_training_improves_on_the_ramp_and_repeats():
    diagonal = random_cost(10).diagonal
    angles = train(diagonal, ramp(3))
    assert qaoa_energy(diagonal, *angles) < qaoa_energy(diagonal, *ramp(3)) < -1
    assert qaoa_probabilities(diagonal, *angles)[diagonal.argmin()] > 20 / diagonal.size
    assert train(diagonal, ramp(3)) == angles


def test_a_copy_of_the_warm_cache_spares_all_compiling(tmp_path):
    shutil.copytree(warm(), tmp_path / "copy")
    program = "from qwright.solver.kernel import compile_loops; compile_loops()"
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "copy"), "NUMBA_DEBUG_CACHE": "1"}
    log = subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings)
    assert b"data loaded" in log
    assert b"data saved" not in log


def test_an_unwritable_cache_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "file")
    assert warm() is None


def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)

    def double(number):
        return 2 * number

    assert compiled()(double)(1) == 2
    for pattern in ("*.nbc", "*.nbi"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:30])
        assert compiled()(double)(2) == 4
        assert (again := compiled()(double))(3) == 6
        assert again.stats.cache_hits
