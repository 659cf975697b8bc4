import pytest
from support.classic_models import knapsack
from support.random_models import brute_force

from qwright.errors import InputError
from qwright.model import Model, covered, dot, square, total
from qwright.solver import classical
from qwright.solver.classical import anneal, genetic

pytestmark = pytest.mark.parametrize("solve", [anneal, genetic])


@pytest.fixture(autouse=True)
def _short_patience(monkeypatch):
    monkeypatch.setattr(classical, "PATIENCE", 15)


def test_a_small_model_is_solved(solve):
    model = Model()
    x, n = model.binaries(["a", "b", "c", "d"]), model.integer("n", -1, 4)
    model.maximize(3 * n - dot([2, 3, 4, 1], x) - square(n - total(x)) + x[0] * x[3])
    model.require(covered([{1, 2}, {2, 3}, {3, 4}, {1}], x) >= 3)
    model.require(n + x[0] <= 3)
    assert tuple(solve(model, seed=1, seconds=20)) in brute_force(model)[1]


def test_the_seed_decides_the_answer(solve):
    model = knapsack(30)
    first = solve(model, seed=3, seconds=60)
    assert first == solve(model, seed=3, seconds=60)
    assert not model.violations(first)


def test_a_model_with_nothing_to_decide(solve):
    model = Model()
    model.integer("fixed", 4, 4)
    assert solve(model, seed=0, seconds=1) == [4]


def test_a_model_too_large_to_expand(solve):
    model = Model()
    model.minimize(square(total(model.binaries(map(str, range(8000))))))
    if solve is anneal:
        with pytest.raises(InputError, match="31,996,000 couplings"):
            anneal(model, seed=0, seconds=0)
    else:
        assert not any(genetic(model, seed=0, seconds=0))
