import contextlib
import math
import signal
import threading
import time

import numpy as np
import pytest
from support import classic_models
from support.random_models import brute_force, random_model

from qwright.compiler.lowering import lower
from qwright.errors import InputError
from qwright.model import Model, covered, dot, square, total
from qwright.solver import classical
from qwright.solver.classical import anneal, genetic, greedy
from qwright.solver.classical_loops import Walk, flip, penalty_of
from qwright.verify.reference import solve_exactly

searches = pytest.mark.parametrize("solve", [anneal, genetic])


@pytest.fixture(autouse=True)
def _short_patience(monkeypatch):
    monkeypatch.setattr(classical, "PATIENCE", 10)
    monkeypatch.setattr(classical, "MOST_SWEEPS", 1024)


def test_a_walks_running_sums_follow_the_problem():
    rng = np.random.default_rng(0)
    for seed in range(60):
        problem = lower(random_model(seed)).problem
        walk = Walk.of(problem)
        objective = problem.rank(walk.bits)[1]
        for _ in range(8):
            objective += flip(walk, rng.integers(problem.size, size=3), True).sum()
            assert objective == pytest.approx(problem.rank(walk.bits)[1], abs=1e-9)
            assert (penalty_of(walk) > 0) == (problem.rank(walk.bits)[0] > 0)


@searches
def test_small_models_are_solved(solve):
    for seed in range(15):
        model = random_model(seed)
        optimum, optima = brute_force(model)
        values = solve(model, seed=1, seconds=60)
        assert model.violations(values) if optimum is None else tuple(values) in optima


def weighted_cover(tests=120, items=80):
    rng, model = np.random.default_rng(1), Model()
    run = model.binaries(map(str, range(tests)))
    sets = [set(rng.choice(items, 6).tolist()) for _ in run]
    model.minimize(dot(rng.uniform(1, 4, tests), run))
    model.require(covered(sets, run) >= 0.9 * items)
    return model


def short_tour():
    return classic_models.tour(6, seed=1)


# Annealing misses the cover's optimum: no single flip keeps a limit's slack bits right.
@pytest.mark.parametrize(
    ("solve", "build"), [(genetic, weighted_cover), (genetic, short_tour), (anneal, short_tour)]
)
def test_a_search_reaches_the_optimum_that_greed_misses(solve, build):
    model = build()
    values, greedy_values = solve(model, seed=0, seconds=60), greedy(model)
    optimum = solve_exactly(model, seconds=60).objective
    assert not model.violations(values)
    assert math.isclose(model.evaluate(values), optimum)
    assert model.violations(greedy_values) or model.evaluate(greedy_values) > optimum + 1e-6


def test_greed_fills_a_budget_by_value_for_money():
    model = Model()
    x = model.binaries(["a", "b", "c"])
    model.maximize(dot([10, 7, 7], x))
    model.require(dot([10, 5, 5], x) <= 10)
    assert greedy(model) == [0, 1, 1]


@searches
def test_the_seed_decides_the_answer(solve):
    model = classic_models.colouring(12)
    first = solve(model, seed=3, seconds=60)
    assert first == solve(model, seed=3, seconds=60)
    assert not model.violations(first)


@searches
def test_a_model_with_nothing_to_decide(solve):
    model = Model()
    model.integer("fixed", 4, 4)
    assert solve(model, seed=0, seconds=1) == [4]


def three_of(size):
    model = Model()
    model.minimize(square(total(model.binaries(map(str, range(size)))) - 3))
    return model


@searches
def test_no_time_still_gives_an_answer(solve):
    assert sum(solve(three_of(30), seed=0, seconds=0, use_all_time=True)) == 3


def test_annealing_refuses_a_qubo_that_the_ga_need_not_expand():
    with pytest.raises(InputError, match=r"31,996,000 couplings.* ga solvers take the model"):
        anneal(three_of(8000), seed=0, seconds=0)
    assert sum(genetic(three_of(8000), seed=0, seconds=0)) == 3


def test_ctrl_c_stops_the_annealer(monkeypatch):
    from dwave.samplers import SimulatedAnnealingSampler

    def swallowing(self, bqm, interrupt_function, **_):
        with contextlib.suppress(KeyboardInterrupt):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while not interrupt_function():
                time.sleep(0.01)

    monkeypatch.setattr(SimulatedAnnealingSampler, "sample", swallowing)
    model = Model()
    model.minimize(model.binaries(["bit"])[0])
    with pytest.raises(KeyboardInterrupt):
        anneal(model, 0, 600)
