import json
import math
import re
import subprocess
import sys
from fractions import Fraction
from importlib.resources import files
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from support.random_models import brute_force, random_model

from qwright.model import Model, ModelError, covered, dot, maximum, minimum, square, total


@pytest.fixture
def model():
    model = Model()
    model.binaries(["a", "b", "c"])
    model.integer("n", -2, 3)
    return model


def variables(model):
    return [model.variable(i) for i in range(len(model.variables))]


def assignments(model):
    return product(*(range(v.lower, v.upper + 1) for v in model.variables))


def test_the_empty_model():
    assert (Model().evaluate([]), Model().violations([])) == (0, [])


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b, c, n: sum([a, b, c]) - 2 * n + 1,
        lambda a, b, c, n: a * a * b - n * n * n / 4,
        lambda a, b, c, n: (a + 2 * b - n + 1) ** 2 * -3 + (a * b - n) ** 2 + n**0,
        lambda a, b, c, n: (a - n) ** 2 * (c + 1) + (b + n) ** 3,
        lambda a, b, c, n: abs(abs(n - a) - 2) * (1 - 2 * c),
        lambda a, b, c, n: (
            np.float32(0.5) * a + np.int64(2) * n - np.True_ * b + c * Fraction(1, 4)
        ),
        lambda a, b, c, n: np.dot(np.array([1.0, 2.0]), [a, n]) + math.prod([b, c]),
    ],
)
def test_expressions_compute_what_python_does(model, formula):
    expr = formula(*variables(model))
    low, high = expr.bounds()
    for values in assignments(model):
        assert expr.value(values) == pytest.approx(formula(*values))
        assert low <= formula(*values) <= high


@pytest.mark.parametrize(
    "rule",
    [
        lambda a, b, c, n: np.float64(1) >= a + n,
        lambda a, b, c, n: np.int64(1) == a + b,
        lambda a, b, c, n: a + n < 1.5,
        lambda a, b, c, n: a + 1 > n,
        lambda a, b, c, n: n != a + b,
        lambda a, b, c, n: sum([]) <= 1,
        lambda a, b, c, n: np.sum([]) >= 1,
    ],
)
def test_comparisons_hold_where_pythons_do(model, rule):
    model.require(rule(*variables(model)))
    for values in assignments(model):
        assert (not model.violations(values)) == rule(*values)


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda m, a, b, c, n: m.require(0 <= a + b <= 1), "one m.require"),
        (lambda m, a, b, c, n: 1 if a <= b else 0, "m.implies"),
        (lambda m, a, b, c, n: a and b, "`and`"),
        (lambda m, a, b, c, n: max(a, b), "maximum"),
        (lambda m, a, b, c, n: sum([a == 1, b == 1]), "not a number"),
        (lambda m, a, b, c, n: n * (a == 1), "not a number"),
        (lambda m, a, b, c, n: m.require(a + b), "one comparison"),
        (lambda m, a, b, c, n: m.require(0.5 * a < b), "whole coefficients"),
        (lambda m, a, b, c, n: a / n, "divided only by a number"),
        (lambda m, a, b, c, n: 1 / n, "divided only by a number"),
        (lambda m, a, b, c, n: ~a, "1 - x"),
        (lambda m, a, b, c, n: a * "3", "Expected a number"),
        (lambda m, a, b, c, n: a * math.inf, "inf"),
        (lambda m, a, b, c, n: m.minimize(a * 1e200 * 1e200), "too large"),
        (lambda m, a, b, c, n: n**0.5, "whole number"),
        (lambda m, a, b, c, n: abs(n) * abs(a - b), "integer variable"),
        (lambda m, a, b, c, n: dot([1], [a, b]), "1 coefficients for 2"),
        (lambda m, a, b, c, n: total({0: a}), "values"),
        (lambda m, a, b, c, n: covered([[1, 2], [3, 4]], [a, b]), "set"),
        (lambda m, a, b, c, n: covered([{1}], [n]), "binary"),
        (lambda m, a, b, c, n: m.clause([a, n]), "binary variable"),
        (lambda m, a, b, c, n: m.binary("a"), "already a variable named 'a'"),
        (lambda m, a, b, c, n: m.binaries(3), "list of names"),
        (lambda m, a, b, c, n: m.integer("k", 2, 1), "no whole value"),
        (lambda m, a, b, c, n: (m.minimize(a), m.maximize(b)), "already has an objective"),
        (lambda m, a, b, c, n: a + Model().binary("a"), "different models"),
        (lambda m, a, b, c, n: m.evaluate({"a": 1}), "variable 'b'"),
        (lambda m, a, b, c, n: m.evaluate([0.5, 0, 0, 0]), "whole number"),
    ],
)
def test_mistakes_are_explained(model, mistake, advice):
    with pytest.raises(ModelError, match=advice):
        mistake(model, *variables(model))


def test_adding_leaves_earlier_sums_alone(model):
    a, b, c, _ = variables(model)
    first = a + b
    second, third = first + c, first - a
    assert [len(expr.terms) for expr in (third, second, first, a)] == [1, 3, 2, 1]


def test_sum_copes_with_100_000_terms():
    assert len(sum(Model().binaries(map(str, range(100_000)))).terms) == 100_000


def test_long_squares_and_coverage_stay_factored():
    x = Model().binaries(map(str, range(5000)))
    expr = 2 * square(total(x) - 10) - covered(sparse.eye_array(5000), x)
    assert (len(expr.terms), len(expr.squares), len(expr.covers)) == (0, 1, 1)
    assert expr.value([1] * 7 + [0] * 4993) == 2 * 9 - 7


def test_coverage_counts_an_item_once(model):
    a, b, c, _ = variables(model)
    expr = covered([{"x", "y"}, {"y"}, set()], [a, b, c], {"x": 1, "y": 10})
    assert [expr.value([*bits, 0]) for bits in [(1, 1, 0), (0, 1, 1), (0, 0, 1)]] == [11, 10, 0]


def test_minimum_and_maximum(model):
    a, _, _, n = variables(model)
    assert (maximum(a, n, 0) - minimum([a, n])).value([1, 0, 0, -2]) == 3


def test_logic(model):
    a, b, c, n = variables(model)
    model.clause([a, 1 - b])
    model.implies(a, c)
    model.implies(1 - c, n == 2)
    model.implies(b == 1, n <= 0)
    model.implies(a == 0, n >= -1)
    for a, b, c, n in assignments(model):
        holds = (a or not b) and (c or not a) and (c or n == 2) and (not b or n <= 0)
        assert (not model.violations([a, b, c, n])) == bool(holds and (a or n >= -1))


def test_a_permutation_has_factorially_many_solutions():
    model = Model()
    model.permutation("at", 3)
    assert len(brute_force(model)[1]) == 6


def test_soft_constraints_worsen_the_objective_and_are_never_violations(model):
    *_, n = variables(model)
    model.maximize(n)
    model.require(n <= 1, weight=5)
    assert (model.evaluate([0, 0, 0, 3]), model.violations([0, 0, 0, 3])) == (3 - 2 * 5, [])


def test_violations_name_the_constraint_and_forgive_rounding(model):
    a, b, c, _ = variables(model)
    model.require(0.1 * a + 0.2 * b + c <= 0.3, "budget")
    assert model.violations([1, 1, 0, 0]) == []
    assert model.violations([1, 1, 1, 4]) == [("range of n", 1), ("budget", pytest.approx(1))]


@pytest.mark.parametrize("seed", range(40))
def test_json_keeps_the_meaning(seed):
    model = random_model(seed)
    loaded = Model.from_json(model.to_json())
    assert loaded.variables == model.variables
    for values in assignments(model):
        assert loaded.evaluate(values) == pytest.approx(model.evaluate(values))
        assert loaded.violations(values) == model.violations(values)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "format 3"),
        ({"sense": "to_json"}, "sense"),
        ({"objective": {"terms": [[1, -1]]}}, "-1 is not a number from 0 to 3"),
        ({"objective": {"terms": [[math.nan, 0]]}}, "nan"),
        ({"objective": {"term": []}}, "unknown part 'term'"),
        ({"variables": [{"name": "a"}]}, "'lower' is missing"),
        ({"constraints": 3}, "Not a Qwright model"),
    ],
)
def test_damaged_json_is_refused(model, change, message):
    with pytest.raises(ModelError, match=message):
        Model.from_json(json.dumps(json.loads(model.to_json()) | change))


def test_building_a_model_loads_no_heavy_library():
    code = "import sys, qwright.model; print({'numpy', 'scipy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_page_for_language_models_runs():
    page = (files("qwright.agents") / "knowledge" / "modelling.md").read_text(encoding="utf-8")
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], namespace)
    assert {"x[0]", "color[red]", "at[Ann,1]"} <= set(namespace["m"].names)
