"""`--decompose none`: one circuit for the whole problem."""

import itertools

import pytest

import qwright
from qwright.model import Model
from qwright.solver.options import SearchOptions
from qwright.solver.polishing import QuboSamples
from qwright.solver.whole import WholeSearch, compare, replay


def ring_cut(size):
    model = Model()
    side = model.binaries([f"x{k}" for k in range(size)])
    model.maximize(sum(a + b - 2 * a * b for a, b in itertools.pairwise([*side, side[0]])))
    return model


def outcome_of(model, counts):
    search = WholeSearch(model, SearchOptions(layers=1))
    [block] = search
    search.train(block)
    search.accept(block, None, counts)
    return search.outcome()


def test_a_run_credits_the_circuit_and_the_polishing_apart():
    result = qwright.solve(ring_cut(28), decompose="none", shots=400)
    whole = result.quantum.whole
    assert result.verdict in ("cross_checked", "mismatch")
    assert (result.objective, result.quantum.max_qubits) == (whole.polished.best, 28)
    # One layer cuts three quarters of a ring's edges, and random bits half.
    assert (whole.predicted_mean, whole.exact) == (pytest.approx(21, abs=1e-3), True)
    assert whole.samples.mean == pytest.approx(21, abs=0.4)
    assert whole.random.mean == pytest.approx(14, abs=0.5)
    assert whole.polished.mean > whole.samples.mean
    assert whole.random_polished.mean > whole.random.mean + 2
    assert "after the same polishing" in dict(result.summary())["Random bits"]


def test_polishing_repairs_a_broken_constraint_and_is_said_to_have():
    model = Model()
    a, b, c = model.binaries(["a", "b", "c"])
    model.maximize(3 * a + 2 * b + c)
    model.require(a + b + c == 1)
    outcome = outcome_of(model, {"111": 3})
    whole = compare(model, outcome, seed=0)
    assert (outcome.values, whole.samples.best, whole.polished.best) == ([1, 0, 0], None, 3)
    assert (whole.samples.feasible_share, whole.polished.feasible_share) == (0, 1)
    assert "polished classically" in dict(whole.summary("3", None))["Value"]


def test_an_answer_that_the_samples_do_not_give_and_another_cost_are_caught():
    model = ring_cut(8)
    outcome = outcome_of(model, {"01010101": 5})
    assert (outcome.values, replay(model, outcome, outcome.values).passed) == ([1, 0] * 4, True)
    assert not replay(model, outcome, [0, 1] * 4).passed
    outcome.witness.couplings.pop()
    assert "not the model's QUBO" in replay(model, outcome, outcome.values).detail


def test_polishing_crosses_a_plateau():
    # No single flip cuts more of this ring's edges.
    assert outcome_of(ring_cut(8), {"00110011": 5}).objective == 8


def test_samples_are_read_with_bit_zero_last():
    assert QuboSamples(ring_cut(3)).bits({"001": 2}).tolist() == [[1, 0, 0]] * 2


def test_a_problem_too_wide_for_one_circuit_is_refused():
    with pytest.raises(qwright.InputError, match="needs 201 qubits"):
        qwright.solve(ring_cut(201), decompose="none")
