from itertools import product

import numpy as np
import pytest
from support.random_models import random_model
from support.sampling import KINDS, selection

from qwright.compiler.lowering import lower
from qwright.compiler.presolve import Presolve
from qwright.model import Model, covered, dot, total

PROBLEMS = [p for seed in range(120) if (p := lower(random_model(seed)).problem).size <= 9]
PROBLEMS += [lower(selection(kind, 8, seed)).problem for kind in KINDS for seed in range(4)]


def settings(size):
    return [np.array(bits, bool) for bits in product([False, True], repeat=size)]


def presolved(model):
    return Presolve.apply(lower(model).problem)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_presolve_keeps_an_optimum_and_every_value(problem):
    reduction = Presolve.apply(problem)
    small, kept = reduction.problem, []
    for bits in settings(small.size):
        violation, objective = problem.rank(reduction.invert(bits))
        assert small.rank(bits)[1] == pytest.approx(objective)
        assert (small.rank(bits)[0] > 0) == (violation > 0)
        kept += [objective] * (not violation)
    values = [value for broken, value in map(problem.rank, settings(problem.size)) if not broken]
    assert min(kept, default=np.inf) == pytest.approx(min(values, default=np.inf))


def test_essential_dominated_and_equal_tests_are_settled():
    model = Model()
    run = model.binaries(["only", "wide", "narrow", "twin", "empty"])
    model.minimize(total(run))
    model.require(covered([{0}, {1, 2}, {1}, {1, 2}, set()], run) >= 3)
    reduction = presolved(model)
    assert reduction.problem.size == 0
    assert reduction.fixed.tolist() == [True, True, False, False, False]


def test_a_cheaper_test_is_not_dominated_by_a_wider_one():
    model = Model()
    run = model.binaries(list("abc"))
    model.minimize(dot([5, 1, 1], run))
    model.require(covered([{0, 1}, {0}, {1}], run) >= 2)
    assert {1, 2} <= set(presolved(model).free)


def test_subsets_are_exact_among_thousands_of_items():
    # Every item has its own set of tests, and test 0 differs from test 1 by a single item.
    patterns = (np.arange(1, 4096)[:, None] >> np.arange(12) & 1).astype(bool)
    patterns = patterns[(patterns[:, 0] <= patterns[:, 1]) | (np.arange(4095) == 4092)]
    for matrix, free in (patterns, 12), (patterns[patterns[:, 0] <= patterns[:, 1]], 11):
        model = Model()
        run = model.binaries(f"t{i}" for i in range(12))
        model.maximize(covered([set(np.flatnonzero(row).tolist()) for row in matrix.T], run))
        model.require(total(run) <= 2)
        assert presolved(model).problem.size == free


def test_a_limit_is_met_despite_rounding():
    model = Model()
    run = model.binaries(list("ab"))
    model.maximize(total(run))
    model.require(dot([0.1, 0.2], run) <= 0.3)
    assert presolved(model).fixed.all()
