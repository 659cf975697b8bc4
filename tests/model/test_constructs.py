import operator
from itertools import product

import pytest
from support.random_models import brute_force

from qwright import certify, compile_model
from qwright.model import Model, ModelError, between, maximum

COMPARISONS = [operator.le, operator.lt, operator.eq, operator.ne, operator.ge, operator.gt]


def feasible(model):
    ranges = [range(v.lower, v.upper + 1) for v in model.variables]
    return {x for x in product(*ranges) if not model.violations(x)}


def test_between():
    model = Model()
    model.require(between(1, 2 * model.integer("n", -5, 5) + 3, 6))
    assert feasible(model) == {(-1,), (0,), (1,)}


@pytest.mark.parametrize("first", COMPARISONS)
@pytest.mark.parametrize("second", [*COMPARISONS, None])
def test_an_implication_from_a_comparison(first, second):
    model = Model()
    a, b, on = model.integer("a", 0, 3), model.integer("b", -1, 2), model.binary("on")
    model.implies(first(a + b, 2), second(b, 1) if second else on)
    assert feasible(model) == {
        (a, b, on)
        for a, b, on in product(range(4), range(-1, 3), (0, 1))
        if not first(a + b, 2) or (second(b, 1) if second else on)
    }


def test_implications_over_continuous_variables_with_no_bounds():
    model = Model()
    x, y, open_ = model.continuous("x"), model.continuous("y"), model.binary("open")
    model.implies(x > 0, open_, "setup")
    model.implies(x > 0, x >= 2.5, "batch")
    model.implies(open_, y == 1, "crew")
    points = [(0, 7, 0), (2.5, 1, 1), (3, 1, 0), (0.1, 1, 1), (0, 0.9, 1), (0, 1.1, 1)]
    broken = [[v.name for v in model.violations(point)] for point in points]
    assert broken == [[], [], ["setup"], ["batch"], ["crew"], ["crew"]]
    with pytest.raises(ModelError, match="must use < or >"):
        model.implies(x >= 1, open_)


def test_one_hot_and_permutation_over_labels():
    model = Model()
    color = model.one_hot("color", ["red", "blue"])
    at = model.permutation("at", ["Ann", "Bo"], ["am", "pm"])
    order = model.permutation("order", "AB")
    model.maximize(color["blue"] + at["Ann"]["pm"] + order["B"][0])
    [best] = brute_force(model)[1]
    chosen = [name for name, value in model.solution(best).items() if value]
    assert chosen == ["color[blue]", "at[Ann,pm]", "at[Bo,am]", "order[A,1]", "order[B,0]"]


def test_a_table_shares_its_helpers_and_keeps_them_out_of_the_solution():
    model = Model()
    crew, rush = model.integer("crew", 0, 9), model.binary("rush")
    days = model.lookup({1: 9, 2: 5, 4: 4 - 2 * rush}, crew)
    wage = model.lookup({1: 1, 2: 2, 4: 4}, crew)
    model.minimize(days + wage + 0.5 * rush)
    model.report("days", days)
    assert len(model.variables) == 5
    assert model.violations({"crew": 3, "rush": 0})[0].name == "crew is in the table"
    certificate = certify(model, qubo := compile_model(model))
    assert (certificate.status, certificate.solution) == ("certified", {"crew": 4, "rush": 1})
    assert model.quantities(certificate.solution) == {"days": 2}
    assert list(qubo.decoder.decode([0] * qubo.num_bits)) == ["crew", "rush"]


def test_ranked_goals_are_met_in_order():
    model = Model()
    a, b, c = (model.integer(name, 0, 4) for name in "abc")
    model.require(a + b + c <= 6)
    model.minimize(-100 * c, rank=3)
    model.minimize(maximum(0, 0.3 - 0.1 * a), rank=1, name="shortfall")
    model.maximize(b - c / 4, rank=2, name="gain")
    [best] = brute_force(model)[1]
    assert best == (3, 3, 0)
    assert Model.from_json(model.to_json()).copy().is_ranked
    assert model.quantities(best) == {"goal of rank 3": 0, "shortfall": 0, "gain": 3}


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda m, x: (m.minimize(x, rank=1), m.minimize(m.binary("b"), rank=2)), "step="),
        (
            lambda m, x: (m.minimize(m.binary("b"), rank=1), m.maximize(x, rank=2)),
            "'x' has no upper",
        ),
        (lambda m, x: (m.minimize(x), m.minimize(x, rank=2)), "give each a rank"),
        (lambda m, x: (m.minimize(x, rank=1), m.require(x >= 1, weight=2)), "Rank the amount"),
        (lambda m, x: m.lookup([1, 2], x), "whole numbers"),
        (lambda m, x: m.report(x, "x"), "name first"),
        (lambda m, x: m.permutation("p", "ab", "xyz"), "2 rows for 3 places"),
        (lambda m, x: m.require(x < 1), "margin"),
        (lambda m, x: between(0, 1, x), "two comparisons"),
    ],
)
def test_mistakes_are_explained(mistake, advice):
    model = Model()
    with pytest.raises(ModelError, match=advice):
        mistake(model, model.continuous("x"))


def test_empty_sums_are_zero():
    model = Model()
    x = model.binary("x")
    model.require(sum([]) <= 1)
    model.implies(x, sum([]) >= 1, "never")
    model.implies(sum([]) >= 1, x, "no matter")
    assert feasible(model) == {(0,)}
