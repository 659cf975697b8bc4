"""Moves on models with structure: permutations, integers, equalities and continuous variables."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from support import classic_models
from support.random_models import random_model
from support.sampling import run_search

from qwright.compiler.lowering import lower
from qwright.compiler.reading import read_model
from qwright.errors import InputError
from qwright.model import Model, dot, maximum, square, total
from qwright.solver import proposals
from qwright.solver.merge import merge_traces
from qwright.solver.search import Search
from qwright.solver.state import State
from qwright.solver.structure import permutations
from qwright.solver.trials import Trials
from qwright.verify.audit import audit_trace
from qwright.verify.reference import solve_exactly


def lot_sizing(demands=(30, 5, 40, 10, 25, 5, 35), setup=60):
    """The model, and its optimum by trying each set of periods that produce."""
    model, stock, costs = Model(), 0, []
    for period, demand in enumerate(demands):
        made, runs = model.continuous(f"made{period}"), model.binary(f"runs{period}")
        left = model.continuous(f"stock{period}")
        model.require(stock + made - demand == left)
        model.require(made <= sum(demands) * runs)
        stock, costs = left, [*costs, setup * runs + 1.5 * left]
    model.minimize(total(costs))
    best = math.inf
    for later in itertools.product([0, 1], repeat=len(demands) - 1):
        ages = itertools.accumulate(later, lambda age, runs: 0 if runs else age + 1, initial=0)
        best = min(best, setup * (1 + sum(later)) + 1.5 * np.dot(list(ages), demands))
    return model, best


def solved(model, best, **options):
    outcome = run_search(model, until=pytest.approx(best), **options)
    return (outcome.objective, outcome.feasible) == (pytest.approx(best), True)


def faults(model, outcome, cold=True):
    checks = audit_trace(model, outcome.trace, outcome.values, cold, max_qubits=12, seed=0)
    return " ".join(check.detail for check in checks if not check.passed)


@pytest.mark.parametrize(
    ("name", "best"),
    [("subsum9.json", 127), ("eq310.json", 47), ("wide13.json", 4127), ("wideq.lp", 40)],
)
def test_equations_and_wide_integers_reach_their_optimum(name, best):
    assert solved(read_model(Path(__file__).with_name("models") / name), best)


@pytest.mark.parametrize("start", ["relaxation", "cold"])
def test_a_linear_program_sets_the_continuous_variables(start):
    assert solved(*lot_sizing(), start=start)


def test_a_choice_is_judged_with_the_amounts_that_suit_it():
    """Haverly's pooling problem, with the pool's sulfur on a grid."""
    model = Model()
    pool = model.one_hot("sulfur", [1 + step / 4 for step in range(9)])
    sour, sweet = model.continuous("sour"), model.continuous("sweet")
    profit, drawn, sulfur = -6 * sour - 16 * sweet, 0, 0
    for demand, price, limit in (100, 9, 2.5), (200, 15, 1.5):
        mixed, bought = (model.continuous(f"{name}{price}", 0, demand) for name in "mb")
        content = total(share * chosen * mixed for share, chosen in pool.items())
        model.require(mixed + bought <= demand)
        model.require(content + 2 * bought <= limit * (mixed + bought))
        profit += price * (mixed + bought) - 10 * bought
        drawn, sulfur = drawn + mixed, sulfur + content
    model.require(sour + sweet == drawn)
    model.require(3 * sour + sweet == sulfur)
    model.maximize(profit)
    assert solved(model, 400)


def knapsacks_with_slack(weights, prices):
    """Two knapsacks of 8 items, each written as an equality with a slack in bits."""
    model, random, value = Model(), np.random.default_rng(0), 0
    items, sizes = model.binaries(list("abcdefgh")), random.integers(2, 9, (2, 8))
    for row, size in enumerate(sizes):
        slack = model.binaries(f"slack{row}_{place}" for place in range(len(weights)))
        model.require(dot(size, items) + dot(weights, slack) == 17)
        value += dot(prices, slack)
    model.maximize(value + dot(range(10, 18), items))
    return model


@pytest.mark.parametrize(
    ("weights", "prices", "following"),
    [
        ([1, 2, 4, 8], [0, 0, 0, 0], 8),
        ([3, 1, 2, 4], [6, 2, 4, 8], 8),
        ([-1, -2], [1, 2], 4),
        ([1, 2, 5], [0, 0, 0], 0),
        ([1, -2, 4], [0, 0, 0], 0),
        ([1, 2, 3], [1, 2, 9], 0),
    ],
)
@pytest.mark.parametrize("start", ["relaxation", "cold"])
def test_a_slack_written_in_bits_follows(weights, prices, following, start):
    model = knapsacks_with_slack(weights, prices)
    assert Trials(lower(model).problem).followers.sum() == following
    best = solve_exactly(model, 10).objective
    outcome = run_search(model, circuits=True, until=best, start=start)
    assert (outcome.objective, faults(model, outcome, start == "cold")) == (best, "")


def test_a_convex_objective_in_continuous_variables_is_kept_whole():
    model = Model()
    held = model.binaries(list("abcd"))
    shares = [model.continuous(f"share{i}", 0, 1) for i in range(4)]
    model.require(total(shares) == 1)
    model.require(total(held) <= 2)
    for share, is_held in zip(shares, held, strict=True):
        model.require(share <= is_held)
    model.minimize(total(risk * s * s for risk, s in zip([4, 1, 9, 2], shares, strict=True)))
    assert solved(model, 1 / (1 + 1 / 2), start="cold")


def test_what_no_linear_program_can_set_is_refused():
    model = Model()
    x, y = model.continuous("x", 0, 2), model.continuous("y", 0, 2)
    model.maximize(x * x + y + model.binary("b"))
    with pytest.raises(InputError, match="not convex"):
        Search(model)
    model.require(x * y <= 1)
    with pytest.raises(InputError, match=r"x\*y is not linear"):
        Search(model)


def test_integers_need_no_bounds():
    model = Model()
    a, b = model.integer("a", None), model.integer("b", None)
    model.require(a + 3 * b == 100_000)
    model.minimize(square(a - b))
    assert solved(model, 0)


def test_slacks_maxima_and_penalized_products_follow():
    model = Model()
    a, b, c, both = model.binaries(["a", "b", "c", "both"])
    slack = model.integer("slack", 0, 9)
    model.require(3 * a + 4 * b + 5 * c + slack == 9)
    penalty = 50 * (a * b - 2 * a * both - 2 * b * both + 3 * both)
    model.minimize(slack + maximum(a + 2 * b, 3 * c + model.binary("d")) + penalty - both * c)
    problem = lower(model, as_bits=False).problem
    trials = Trials(problem)
    assert trials.followers.tolist() == [False, False, False, True, True, False, True]
    start = State(problem, trials.settled(State(problem, np.zeros(7))))
    trials.move_to(start, np.ones(len(problem.lower)))
    flips = sparse.eye_array(7, format="csr")
    assert trials.applied(flips, np.array([0, 1])).tolist() == [1, 1, 0, 1, 2, 0, 3]


def test_a_permutation_is_found_in_shuffled_rows_and_its_reversals_keep_it():
    model, random = Model(), np.random.default_rng(0)
    model.one_hot("other", range(5))
    model.permutation("place", 5)
    random.shuffle(model.constraints)
    problem = lower(model).problem
    (found,) = permutations(problem)
    assert sorted(found.ravel()) == list(range(5, 30))
    x = np.append([1, 0, 0, 0, 0], np.eye(5))
    moves = proposals.reversals(found, x, random).toarray()
    assert {problem.rank(x + move)[0] for move in moves} == {0}
    assert {int(np.count_nonzero(move)) for move in moves} == {0, 4, 6, 8, 10}


@pytest.mark.parametrize("seed", range(30))
def test_subsets_of_moves_are_scored_as_the_whole_problem_scores_them(seed):
    problem, random = lower(random_model(seed), as_bits=False).problem, np.random.default_rng(0)
    trials = Trials(problem)
    state = State(problem, trials.settled(State(problem, problem.with_products(problem.low))))
    if problem.items.nnz or (trials.followers | (problem.low == problem.high)).all():
        return
    weights = np.full(len(problem.lower), 1e4)
    moves = proposals.chains(trials.move_to(state, weights), state, random)[:4]
    moves.data[trials.followers[moves.indices]] = 0
    subsets = np.array(list(itertools.product([0, 1], repeat=4)))
    scores = trials.score(moves, sparse.csr_array(subsets)).T
    for subset, (change, penalty, _) in zip(subsets, scores, strict=True):
        moved = (state.x + subset @ moves)[~trials.followers]
        within = (problem.low[~trials.followers] <= moved) & (
            moved <= problem.high[~trials.followers]
        )
        assert math.isfinite(change) == within.all()
        if within.all():
            after = State(problem, trials.applied(moves, np.flatnonzero(subset)))
            assert change == pytest.approx(after.objective - state.objective, abs=1e-8)
            assert penalty == pytest.approx(
                weights @ (after.violations - state.violations), abs=1e-6
            )


def test_only_the_kinds_that_were_asked_for_are_used():
    def kinds(*moves):
        return run_search(classic_models.tour(5), moves=moves, max_blocks=2).trace.move_kinds

    assert (kinds("flip"), kinds("reverse", "dive")) == (["flip"], ["reverse"])
    assert kinds("dive") == kinds() == ["chain", "reverse"]


def test_blocks_grow_to_the_budget_when_the_search_stalls(monkeypatch):
    monkeypatch.setattr("qwright.solver.schedule.LONG_PATIENCE", 20)
    model, random = Model(), np.random.default_rng(0)
    bits = model.binaries(f"x{i}" for i in range(12))
    model.minimize(total(random.normal() * a * b for a, b in itertools.combinations(bits, 2)))
    trace = run_search(model, start="cold", qubits=4, max_qubits=7, moves=["flip"]).trace
    assert sorted({len(block.bits) for block in trace.blocks}) == [4, 6, 7]


def test_a_stalled_search_drifts_along_a_plateau_of_couplings():
    model = Model()
    bits = model.binaries(f"x{i}" for i in range(14))
    model.maximize(total(a + b - 2 * a * b for a, b in itertools.combinations(bits, 2)))
    outcome = run_search(model, circuits=True, start="cold", qubits=6, max_blocks=80)
    objectives = [block.objective for block in outcome.trace.blocks]
    assert outcome.objective == 49
    assert outcome.trace.final > objectives.index(49) + 30
    assert faults(model, outcome) == ""


def test_a_solvers_first_point_is_credited_and_a_cold_start_has_none():
    model = Model()
    bits = model.binaries(f"x{i}" for i in range(14))
    weights = np.random.default_rng(0).integers(1000, 9000, 14)
    model.require(dot(weights, bits) == weights[::2].sum())
    model.minimize(dot(range(14), bits))
    warm, cold = (run_search(model, start=s, max_blocks=1).trace for s in ("relaxation", "cold"))
    assert (warm.start_by_solver, warm.start_feasible) == (True, True)
    assert (cold.start_by_solver, cold.start_feasible, cold.start) == (False, False, [])


@pytest.fixture(scope="module")
def planned():
    model, _ = lot_sizing()
    return model, run_search(model, circuits=True, start="cold", max_blocks=8)


def test_the_audit_replays_moves_and_so_does_a_merge(planned):
    model, outcome = planned
    assert outcome.feasible
    assert faults(model, outcome) == ""
    assert merge_traces(model, [outcome.trace]).values == outcome.values


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda b: b.followed.append((1, 1)), "only a move may change"),
        (lambda b: b.moves[0].append((0, 1)), "follows the others"),
        (lambda b: b.moves.pop(), "one move for each qubit"),
        (lambda b: [move.append((4, 5)) for move in b.moves], "another answer"),
        (lambda b: b.followed.append((0, 1234.5)), "breaks"),
    ],
)
def test_the_audit_catches_a_change_that_no_sample_made(planned, change, message):
    model, outcome = planned[0], planned[1].model_copy(deep=True)
    change(outcome.trace.blocks[outcome.trace.final])
    assert message in faults(model, outcome)


def test_a_warm_start_of_integers_is_not_cold():
    model, _ = lot_sizing()
    outcome = run_search(model, circuits=True, max_blocks=1)
    assert faults(model, outcome, cold=False) == ""
    assert "a cold start has none" in faults(model, outcome)
