import json
import math
from pathlib import Path

import pytest

from qwright import read_model
from qwright.model import Model, ModelError, dot, maximum
from qwright.model.bounds import infer_bounds

STORED = Path(__file__).parents[1] / "stored"


def ranges(model):
    return {name: (lower, upper) for name, lower, upper in model.variables}


def test_the_stored_sample_of_format_2():
    model = read_model(STORED / "format-2" / "model.json")
    assert [v.is_continuous for v in model.variables[:3]] == [True, False, False]
    assert ranges(model)["trucks"] == (0, math.inf)
    plan = {"tons": 7.5, "trucks": 2, "size": 1}
    assert (model.violations(plan), model.evaluate(plan)) == ([], 7.5 * 3 - 2 * 4 - 5)
    assert model.solution(model.ordered(plan)) == plan
    assert model.quantities(plan) == {"fees": 13}
    assert [v.name for v in model.violations(plan | {"tons": 8.01})] == ["load"]
    assert Model.from_json(model.to_json()).to_json() == model.to_json()


def test_the_oldest_format_that_suffices_is_written():
    model = Model()
    model.integer("n", -1, 4)
    assert json.loads(model.to_json())["format"] == 1
    model.continuous("share", 0, 1)
    assert json.loads(model.to_json())["format"] == 2
    assert not Model.from_json(model.to_json()).variables[1].is_binary


def test_only_a_continuous_variable_takes_a_fraction_or_a_solvers_tolerance():
    model = Model()
    x, n = model.continuous("x", 0, 1), model.integer("n")
    model.require(x * x + n == 1.25, "curve")
    assert model.violations([0.5000001, 1]) == []
    assert [v.name for v in model.violations([1.00001, 1])] == ["range of x", "curve"]
    with pytest.raises(ModelError, match="'n' must be a whole number"):
        model.evaluate([0.5, 0.5])


@pytest.mark.parametrize("size", [10**12, 10**15])
def test_whole_rows_are_judged_exactly(size):
    model = Model()
    a, b = model.integer("a", 0, 1001), model.integer("b", 0, 1001)
    difference = dot([size - 1, -size], [a, b])
    model.require(difference >= -1000, "row")
    model.require(size * a >= size * 1000, "large")
    model.minimize(difference)
    model = Model.from_json(model.to_json())
    assert model.violations([1000, 1000]) == []
    assert model.violations([1001, 1001]) == [("row", 1)]
    assert model.evaluate([1001, 1001]) == -1001


def test_bounds_follow_from_a_chain_of_rows():
    model = Model()
    n, x, free = model.integer("n"), model.continuous("x"), model.continuous("free", None)
    model.integer("alone")
    model.require(0.1 * n <= x)
    model.require(maximum(x, 2 * free) <= 0.3)
    model.require(free >= x - 2)
    model.require(n <= 1, weight=5)
    assert ranges(infer_bounds(model)) == {
        "n": (0, 3),
        "x": (0, 0.3),
        "free": (-2, pytest.approx(0.15)),
        "alone": (0, math.inf),
    }
    assert ranges(model)["n"] == (0, math.inf)


def test_a_cutoff_bounds_what_only_the_objective_holds_down():
    model = Model()
    a, b = model.integer("a"), model.integer("b")
    model.require(a + b >= 4)
    model.maximize(-2 * a - 5 * b)
    assert ranges(infer_bounds(model, cutoff=-11)) == {"a": (0, 5), "b": (0, 2)}
