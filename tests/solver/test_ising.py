import numpy as np
import pytest
from support.ising import random_cost

from qwright.solver.ising import Ising


def test_the_offset_survives():
    cost = Ising.from_qubo([2, -3], [[0, 4], [0, 0]], constant=7)
    assert cost == Ising((-2.0, 0.5), ((0, 1, 1.0),), 7.5)
    assert cost.diagonal.tolist() == [7, 9, 4, 10]


def test_the_diagonal_is_the_qubo_with_qubit_zero_lowest():
    random = np.random.default_rng(1)
    linear, quadratic = random.normal(size=6), random.normal(size=(6, 6))
    states = (np.arange(64)[:, None] >> np.arange(6)) & 1
    expected = [2 + linear @ x + x @ quadratic @ x for x in states]
    cost = Ising.from_qubo(linear, quadratic, 2)
    assert cost.diagonal == pytest.approx(expected)
    assert cost.to_operator().to_matrix().diagonal().real == pytest.approx(expected)
    assert cost.deviation == pytest.approx(np.std(expected))


def test_normalizing_gives_mean_zero_and_deviation_one():
    diagonal = random_cost(5).diagonal
    assert (diagonal.mean(), diagonal.std()) == pytest.approx((0, 1))


def test_a_flat_cost_stays_flat():
    assert not Ising((0.0, 0.0), offset=3).normalized().diagonal.any()


def test_bad_shapes_and_couplings_are_refused():
    with pytest.raises(ValueError, match=r"\(2,\) and \(3, 3\)"):
        Ising.from_qubo([1, 2], np.eye(3))
    with pytest.raises(ValueError, match=r"coupling \(1, 0\)"):
        Ising((1.0, 1.0), ((1, 0, 1.0),))
