"""The search's shortcuts against plain evaluation of the whole problem."""

import numpy as np
import pytest
from support.random_models import random_model
from support.sampling import KINDS, selection

from qwright.compiler.binary import lower
from qwright.compiler.program import Program
from qwright.model import Model, dot, square, total
from qwright.solver import block_cost
from qwright.solver.components import components
from qwright.solver.relaxation import relax
from qwright.solver.state import State, Walker
from qwright.solver.window import Window

MODELS = [random_model(seed) for seed in range(30)] + [selection(kind, 10) for kind in KINDS]


def somewhere(model):
    random, program = np.random.default_rng(0), Program.of(lower(model))
    state = State(program, random.random(program.num_bits) < 0.4)
    return state, random.uniform(0.5, 2, len(program.lower)), random


def changed(state, bits, setting):
    new = state.bits.copy()
    new[bits] = setting
    return State(state.program, new)


@pytest.mark.parametrize("model", MODELS)
def test_a_walker_knows_what_each_flip_does(model):
    state, weights, random = somewhere(model)
    walker = Walker(state, weights)
    for step in random.integers(len(state.bits), size=6):
        walker.flip(step)
        state = changed(state, step, walker.bits[step])
    for bit, effects in enumerate(zip(*walker.effects(), strict=True)):
        after = changed(state, bit, not state.bits[bit])
        rises = weights * (after.missed - state.missed)
        expected = (
            after.objective - state.objective,
            -rises[rises < 0].sum(),
            rises[rises > 0].sum(),
        )
        assert effects == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("model", MODELS)
def test_a_window_scores_samples_as_the_whole_problem_does(model):
    state, weights, random = somewhere(model)
    window = Window.of(state, random.permutation(len(state.bits))[:4])
    samples = np.arange(2 ** len(window.bits))
    changes, penalties = window.score(samples, weights)
    for sample in samples:
        after = changed(state, window.bits, window.setting(sample))
        assert changes[sample] == pytest.approx(after.objective - state.objective, abs=1e-9)
        assert penalties[sample] - penalties[window.current] == pytest.approx(
            weights @ (after.missed - state.missed), abs=1e-9
        )


@pytest.mark.parametrize("model", MODELS)
def test_the_relaxation_bounds_every_feasible_solution_with_its_reduced_costs(model):
    state, _, random = somewhere(model)
    relaxation, _ = relax(state.program, 10)
    for bits in random.random((200, len(state.bits))) < random.random((200, 1)):
        violation, objective = State(state.program, bits).rank
        if not violation:
            against = relaxation.reduced_costs @ (bits - relaxation.values)
            assert objective >= relaxation.bound + max(against, 0) - 1e-6


def test_a_dive_leaves_a_cover_nearly_whole():
    model = Model()
    take = model.binaries([f"t{i}" for i in range(31)])
    model.minimize(total(take))
    for first, second in zip(take, [*take[1:], take[0]], strict=True):
        model.require(first + second >= 1)
    relaxation, _ = relax(Program.of(lower(model)), 10)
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
    window = Window.of(state, np.arange(4))
    true = sum(window.score(np.arange(16), weights))
    cost = block_cost.block_cost(window, weights)
    assert cost.diagonal == pytest.approx((true - true.mean()) / true.std())


def test_the_lowest_state_of_a_block_meets_its_budget_without_slack_qubits():
    model = Model()
    bits = model.binaries(list("abcdef"))
    model.maximize(dot([9, 1, 8, 2, 7, 3], bits))
    model.require(total(bits) <= 3)
    window = Window.of(State(Program.of(lower(model)), np.zeros(6, bool)), np.arange(6))
    cost = block_cost.block_cost(window, np.array([10.0]))
    assert (cost.num_qubits, cost.diagonal.argmin()) == (6, 0b010101)


def test_products_squares_and_rows_each_join_a_component():
    model = Model()
    a, b, c, d, e, f, g = model.binaries(list("abcdefg"))
    model.minimize(a * b + square(c - 2 * d) + g)
    model.require(e + f >= 1)
    parts = components(Program.of(lower(model)))
    assert [part.tolist() for part in parts] == [[6], [0, 1], [2, 3], [4, 5]]
