"""No proof rests on floating point where its tolerances are too coarse."""

from pathlib import Path

import pytest
from support.long_numbers import SETTINGS, Instance, false_claims
from support.sampling import run_search

from qwright.compiler.qubo import compile_model
from qwright.compiler.reading import read_model
from qwright.model import Model, dot
from qwright.verify.certificate import certify
from qwright.verify.reference import solve_exactly
from qwright.verify.verdict import weigh
from qwright.workflows.application.optimization import Optimization

FILES = Path(__file__).with_name("long_numbers")
OPTIMA = {"called-infeasible.lp": 3, "broken-row-accepted.lp": 38, "reference-gives-up.lp": 21}


def evidence_on(model, values, reference, tolerance=1e-3):
    problem = Optimization(model)
    return weigh(problem.examine(problem.answer(values), SETTINGS), reference, tolerance)


@pytest.mark.parametrize(("name", "optimum"), OPTIMA.items())
def test_near_ties_among_large_coefficients_are_decided(name, optimum):
    reference = solve_exactly(read_model(FILES / name), 60)
    assert (reference.objective, reference.proven, reference.solver) == (optimum, True, "CP-SAT")


@pytest.mark.parametrize("seed", range(28))
def test_nothing_untrue_is_said(seed):
    reference, _, claims = false_claims(Instance(seed))
    assert not claims
    assert reference.proven


@pytest.mark.parametrize("seed", range(720, 728))
def test_the_search_survives_long_numbers(seed):
    """Unscaled, the rows of seed 724 crash HiGHS's integer solver."""
    assert not false_claims(Instance(seed), lambda model: run_search(model, max_blocks=8).values)[2]


def test_a_large_optimum_is_proven_to_the_unit():
    model = Model()
    x = model.binaries("x" + str(i) for i in range(6))
    model.maximize(dot([10**14 + n for n in (3, 1, 4, 1, 5, 9)], x))
    model.require(dot([1] * 6, x) <= 2)
    reference = solve_exactly(model, 60)
    assert (reference.objective, reference.proven) == (2 * 10**14 + 14, True)
    assert evidence_on(model, [0, 0, 1, 0, 0, 1], reference, tolerance=0).verdict == "mismatch"


def test_a_row_too_long_for_64_bits_is_still_judged_exactly():
    model = Model()
    x, y = model.integer("x", 0, 10**4), model.integer("y", 0, 10**4)
    model.maximize(x + y)
    model.require((10**15 + 1) * x + (10**15 - 1) * y <= 3 * 10**15)
    model.require(y <= 1)
    assert solve_exactly(model, 60).objective == 2


def test_where_cp_sat_cannot_confirm_the_verdict_names_the_precision(monkeypatch):
    monkeypatch.setattr("qwright.verify.reference.MOST_ENTRIES", 0)
    model = read_model(FILES / "called-infeasible.lp")
    reference = solve_exactly(model, 60)
    evidence = evidence_on(model, [0, 0, 0, 1], reference)
    assert not reference.proven
    assert evidence.verdict == "unverified"
    assert "floating point is too coarse" in evidence.reason
    assert "reference_seconds" not in evidence.reason


def test_a_certificate_does_not_take_a_near_tie_for_an_optimum():
    def choice(costs):
        model = Model()
        model.minimize(dot(costs, model.one_hot(list("abc"))))
        return model

    true, swapped = [10**14, 10**14 + 1, 10**14 + 2], [10**14 + 1, 10**14, 10**14 + 2]
    assert certify(choice(true), compile_model(choice(swapped))).status == "refuted"
    assert certify(choice(true), compile_model(choice(true))).status == "certified"


@pytest.mark.parametrize(("tolerance", "shown"), [(1e-3, "0.100%"), (1e-6, "0.0001%")])
def test_a_small_tolerance_is_not_written_as_none(tolerance, shown):
    model = Model()
    model.maximize(model.binary("x"))
    assert (
        f"within {shown} of" in evidence_on(model, [1], solve_exactly(model, 60), tolerance).reason
    )
