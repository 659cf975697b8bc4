import itertools
import random

import numpy as np
import pytest
from scipy import sparse

from qwright.model import Model, covered, dot, maximum, minimum, square, total
from qwright.verify.reference import solve_exactly


def random_expression(rng, bits, numbers):
    def linear():
        return total(rng.choice([-2, -0.7, 0.3, 1, 3]) * x for x in rng.sample(bits + numbers, 3))

    def coverage():
        incidence = np.array([[rng.random() < 0.4 for _ in range(6)] for _ in bits])
        return covered(sparse.csr_array(incidence), bits, [rng.randint(-2, 3) for _ in range(6)])

    kinds = [
        linear,
        coverage,
        lambda: linear() * linear(),
        lambda: rng.choice(numbers) ** 2 * rng.choice(bits),
        lambda: square(linear() - 1),
        lambda: abs(linear() - 1),
        lambda: maximum([linear(), linear(), square(linear())]),
        lambda: minimum([linear(), abs(linear())]),
    ]
    return total(rng.choice([-1, 0.5, 2]) * kind() for kind in rng.sample(kinds, 2))


def random_model(rng):
    model = Model()
    bits = model.binaries(list("abcd"))
    numbers = [model.integer("m", -2, 2), model.integer("n", 1, 3)]
    rng.choice([model.minimize, model.maximize])(random_expression(rng, bits, numbers))
    for _ in range(rng.randint(0, 2)):
        expression = random_expression(rng, bits, numbers)
        side = expression.value([rng.randint(v.lower, v.upper) for v in model.variables])
        comparisons = [expression <= side - 1, expression >= side + 1, expression == side]
        model.require(rng.choice(comparisons), weight=rng.choice([None, None, 1.5]))
    return model


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_trying_everything(seed):
    model = random_model(random.Random(seed))
    ranges = [range(v.lower, v.upper + 1) for v in model.variables]
    feasible = [model.evaluate(x) for x in itertools.product(*ranges) if not model.violations(x)]

    reference = solve_exactly(model, 20)

    if not feasible:
        assert reference.status == "infeasible"
        return
    best = min(feasible) if model.sense == "minimize" else max(feasible)
    assert reference.proven
    assert reference.objective == pytest.approx(best, abs=1e-6)
    assert reference.bound == pytest.approx(best, abs=1e-4)
    assert not model.violations(reference.values)


def test_tiny_coefficients_still_decide():
    model = Model()
    x = model.binaries(list("abc"))
    model.minimize(dot([3e-10, 1e-10, 2e-10], x))
    model.require(dot([1e-8, 1e-8, 1e-8], x) >= 2e-8)
    assert solve_exactly(model, 5).values == [0, 1, 1]


def test_cp_sat_takes_a_model_too_large_to_linearize():
    model = Model()
    model.maximize(square(total(model.binaries(map(str, range(2000)))) - 3))
    reference = solve_exactly(model, 60)
    assert (reference.objective, reference.proven, reference.solver) == (1997**2, True, "CP-SAT")


def test_a_model_too_large_for_both_is_left_undecided_with_the_cause():
    model = Model()
    model.maximize(square(total(model.binaries(map(str, range(2000)))) / 7 - 3))
    reference = solve_exactly(model, 60)
    assert (reference.status, reference.bound, reference.proven) == ("unknown", None, False)
    assert reference.unproven_because == "the model has more than 300,000 products"


@pytest.mark.parametrize("seed", range(12))
def test_growing_a_core_reaches_the_same_optimum(seed, monkeypatch):
    model = random_model(random.Random(seed))
    whole = solve_exactly(model, 100)
    monkeypatch.setattr("qwright.verify.highs_search.FIRST_CORE", 1)
    monkeypatch.setattr("qwright.verify.highs_search.LARGE", 1)
    by_cores = solve_exactly(model, 100)
    assert by_cores.status == whole.status
    assert by_cores.objective == pytest.approx(whole.objective, abs=1e-6)
