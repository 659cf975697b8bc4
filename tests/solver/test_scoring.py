"""The search's shortcuts against plain evaluation of the whole problem."""

import numpy as np
import pytest
from support.random_models import random_model
from support.sampling import KINDS, selection

from qwright.compiler.lowering import lower
from qwright.model import Model, dot, square, total
from qwright.solver import block_cost
from qwright.solver.components import components
from qwright.solver.relaxation import relax
from qwright.solver.state import State, Walker
from qwright.solver.subproblem import Subproblem

MODELS = [random_model(seed) for seed in range(30)] + [selection(kind, 10) for kind in KINDS]


def somewhere(model):
    random, problem = np.random.default_rng(0), lower(model).problem
    state = State(problem, random.random(problem.size) < 0.4)
    return state, random.uniform(0.5, 2, len(problem.lower)), random


def changed(state, bits, setting):
    new = state.x.copy()
    new[bits] = setting
    return State(state.problem, new)


@pytest.mark.parametrize("model", MODELS)
def test_a_walker_knows_what_each_flip_does(model):
    state, weights, random = somewhere(model)
    walker = Walker(state, weights)
    for step in random.integers(len(state.x), size=6):
        walker.flip(step)
        state = changed(state, step, walker.bits[step])
    for bit, effects in enumerate(zip(*walker.effects(), strict=True)):
        after = changed(state, bit, not state.x[bit])
        rises = weights * (after.violations - state.violations)
        expected = (
            after.objective - state.objective,
            -rises[rises < 0].sum(),
            rises[rises > 0].sum(),
        )
        assert effects == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("model", MODELS)
def test_a_window_scores_samples_as_the_whole_problem_does(model):
    state, weights, random = somewhere(model)
    subproblem = Subproblem.of(state, random.permutation(len(state.x))[:4])
    samples = np.arange(2 ** len(subproblem.bits))
    changes, penalties = subproblem.score(samples, weights)
    for sample in samples:
        after = changed(state, subproblem.bits, subproblem.setting(sample))
        assert changes[sample] == pytest.approx(after.objective - state.objective, abs=1e-9)
        assert penalties[sample] - penalties[subproblem.current] == pytest.approx(
            weights @ (after.violations - state.violations), abs=1e-9
        )


@pytest.mark.parametrize("model", MODELS)
def test_the_relaxation_bounds_every_feasible_solution_with_its_reduced_costs(model):
    state, _, random = somewhere(model)
    relaxation, _ = relax(state.problem, 10)
    for bits in random.random((200, len(state.x))) < random.random((200, 1)):
        violation, objective = State(state.problem, bits).rank
        if not violation:
            against = relaxation.reduced_costs @ (bits - relaxation.values)
            assert objective >= relaxation.bound + max(against, 0) - 1e-6


def test_a_dive_leaves_a_cover_nearly_whole():
    model = Model()
    take = model.binaries([f"t{i}" for i in range(31)])
    model.minimize(total(take))
    for first, second in zip(take, [*take[1:], take[0]], strict=True):
        model.require(first + second >= 1)
    relaxation, _ = relax(lower(model).problem, 10)
    assert relaxation.values == pytest.approx([0.5] * 31)
    assert relaxation.bound == pytest.approx(15.5)
    assert set(relaxation.dived.round(6)) == {0, 1}


def test_quadratic_terms_and_two_bit_clauses_are_exact_in_a_blocks_cost(monkeypatch):
    monkeypatch.setattr(block_cost, "INERTIA", 0)
    model = Model()
    a, b, c, d = bits = model.binaries(list("abcd"))
    model.minimize(square(dot([1, -2, 3, 0.5], bits) - 1) + 3 * a * c - b)
    model.require(a + b >= 1)
    model.require(c + d <= 1)
    model.require(b <= d)
    state, weights, _ = somewhere(model)
    subproblem = Subproblem.of(state, np.arange(4))
    true = sum(subproblem.score(np.arange(16), weights))
    cost = block_cost.block_cost(subproblem, weights).as_ising()
    assert cost.diagonal == pytest.approx((true - true.mean()) / true.std())


def test_the_lowest_state_of_a_block_meets_its_budget_without_slack_qubits():
    model = Model()
    bits = model.binaries(list("abcdef"))
    model.maximize(dot([9, 1, 8, 2, 7, 3], bits))
    model.require(total(bits) <= 3)
    subproblem = Subproblem.of(State(lower(model).problem, np.zeros(6, bool)), np.arange(6))
    cost = block_cost.block_cost(subproblem, np.array([10.0])).as_ising()
    assert (cost.num_qubits, cost.diagonal.argmin()) == (6, 0b010101)


def test_products_squares_and_rows_each_join_a_component():
    model = Model()
    a, b, c, d, e, f, g = model.binaries(list("abcdefg"))
    model.minimize(a * b + square(c - 2 * d) + g)
    model.require(e + f >= 1)
    parts = components(lower(model).problem)
    assert [part.tolist() for part in parts] == [[6], [0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize("kind", KINDS)
def test_the_interior_point_for_long_rows_gives_the_simplexs_bound(kind, monkeypatch):
    problem = lower(selection(kind)).problem
    by_simplex, _ = relax(problem, 10)
    monkeypatch.setattr("qwright.solver.relaxation.LONGEST_FOR_SIMPLEX", 1)
    assert relax(problem, 10)[0].bound == pytest.approx(by_simplex.bound, rel=1e-5)
