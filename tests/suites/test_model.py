import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import TABLES, coverage, meaning, numbers

from qwright.errors import InputError, RequirementError
from qwright.suites.grounding import ground
from qwright.suites.model import build_model, selection_model
from qwright.suites.model_source import model_source
from qwright.suites.requirement import Condition, Constraint, Requirement, Term
from qwright.suites.suite import Column, Suite
from qwright.suites.totals import broken_rules, objective_of, total_of

AWKWARD = 'a "b"\n{c}\')  # \\'
COLUMNS = {
    "time": numbers([0.1, 0.2, 3, 4.5, 2]),
    "total": numbers([1, 0, 2, 2, 5]),
    AWKWARD: numbers([3, 1, 4, 1, 5]),
    "2 for": numbers([0.5, 0.25, 0, 1, 0.25]),
}
SUITE = Suite(("a", "b", AWKWARD, "7", "é"), COLUMNS, {"coverage": coverage(5, 10, "lines", 0)})
QUANTITIES = [*COLUMNS, "count", "coverage"]
OPS = st.sampled_from(["<=", ">=", "==", "<", ">"])


@st.composite
def requirements(draw):
    form = draw(st.sampled_from(["totals", "shares", "squared_shares"]))
    term = st.builds(
        Term,
        of=st.sampled_from(QUANTITIES[:-1] if form == "squared_shares" else QUANTITIES),
        sense=st.sampled_from(["min", "max"]),
        weight=st.sampled_from([1, 0.7, 1 / 3, 1000]),
    )
    limit = st.one_of(
        st.builds(
            Constraint,
            of=st.sampled_from(QUANTITIES),
            op=OPS,
            value=st.sampled_from(values),
            relative=st.just(relative),
        )
        for relative, values in [(True, [0, 0.3, 0.6, 1]), (False, [0.3, 2, 2.5, 5])]
    )
    condition = st.builds(Condition, of=st.sampled_from(list(COLUMNS)), op=OPS, value=st.just(2))
    ids = st.lists(st.sampled_from(SUITE.ids), max_size=2)
    return Requirement(
        form=form,
        terms=draw(st.lists(term, min_size=1, max_size=4)),
        constraints=draw(st.lists(limit, max_size=3)),
        each_test=draw(st.lists(condition, max_size=1)),
        include=draw(ids),
        exclude=draw(ids),
    )


def generated(requirement, suite):
    scope = {"selection_model": selection_model}
    exec(model_source(requirement), scope)
    return scope["build_model"]


@given(requirements())
def test_model_source_and_raw_totals_agree_on_every_selection(requirement):
    built, written = build_model(requirement, SUITE), generated(requirement, SUITE)(SUITE)
    assert built.names == written.names == list(SUITE.ids)
    assert built.sense == written.sense
    for bits in itertools.product([0, 1], repeat=len(SUITE.ids)):
        selected = list(itertools.compress(SUITE.ids, bits))
        value = pytest.approx(objective_of(requirement, SUITE, selected))
        assert built.evaluate(bits) == value
        assert written.evaluate(bits) == value
        missed = [violation.name for violation in built.violations(bits)]
        assert missed == [violation.name for violation in written.violations(bits)]
        assert bool(missed) == bool(broken_rules(requirement, SUITE, selected))


@pytest.mark.parametrize("op", ["<=", ">=", "==", "<", ">"])
@pytest.mark.parametrize("limit", ["count {} 29%", "count {} 7%", "count {} 29", "time {} 29%"])
def test_a_limit_that_is_met_exactly_is_met_unless_it_is_strict(limit, op):
    suite = Suite(tuple(map(str, range(100))), {"time": numbers([0.1] * 100)})
    requirement = meaning(f"min time; {limit.format(op)}")
    size = 7 if "7%" in limit else 29
    bits = [1] * size + [0] * (100 - size)
    strict = op in "<>"
    assert bool(broken_rules(requirement, suite, suite.ids[:size])) == strict
    assert bool(build_model(requirement, suite).violations(bits)) == strict
    assert bool(generated(requirement, suite)(suite).violations(bits)) == strict


@pytest.mark.parametrize(
    ("text", "value", "sense"),
    [
        ("max total *2; min time", 2 * 3 - 3.1, "maximize"),
        ("min time; max total *2", 3.1 - 2 * 3, "minimize"),
        ("shares; min count *0.5; max total *0.5", 0.5 * 0.4 + 0.5 * 0.7, "minimize"),
        ("squared_shares; min count; max total", 0.4**2 + 0.7**2, "minimize"),
    ],
)
def test_the_objective_is_in_the_users_sense(text, value, sense):
    assert objective_of(meaning(text), SUITE, ["a", AWKWARD]) == pytest.approx(value)
    assert build_model(meaning(text), SUITE).sense == sense


@pytest.mark.parametrize(
    ("limit", "costs", "met"),
    [
        ("cost <= 1000000000000000", [1e15, 5], False),
        ("cost < 2000000000", [1e9, 1e9 - 1], True),
        ("cost < 2000000000", [1e9, 1e9], False),
        ("cost <= 50%", [1e12, 2, 1e12], False),
    ],
)
def test_whole_numbers_are_judged_exactly(limit, costs, met):
    suite = Suite(tuple("abc"[: len(costs)]), {"cost": numbers(costs)})
    requirement = meaning(f"max count; {limit}")
    assert bool(broken_rules(requirement, suite, ["a", "b"])) != met
    assert bool(build_model(requirement, suite).violations([1, 1, 0][: len(costs)])) != met


def test_an_item_that_two_tests_cover_counts_once():
    assert [total_of(SUITE, of, SUITE.ids) for of in ("count", "coverage")] == [5, 10]


def test_constraints_have_readable_names():
    requirement = meaning("min count; time <= 600; rate >= 85%; each time < 90; +TC01; -TC02")
    assert [rule.name for rule in build_model(requirement, TABLES["history"]).constraints] == [
        "time <= 600 s",
        "rate >= 85%",
        "each test's time < 90 s",
        "always run TC01",
        "never run TC02",
    ]


def test_the_source_takes_shares_of_the_data_that_it_is_given():
    build = generated(meaning("max count; time <= 50%"), SUITE)
    [limit] = build(Suite(("x", "y"), {"time": numbers([10, 30])})).constraints
    assert limit.upper == 20


def test_a_required_test_that_has_gone_stops_a_rerun():
    build = generated(meaning("min time; +a; +b"), SUITE)
    with pytest.raises(InputError, match="b must always run, but this data has no such test"):
        build(Suite(("a",), {"time": numbers([1])}))


def test_an_excluded_test_that_has_gone_only_warns(capsys):
    model = generated(meaning("max time; -a; -b"), SUITE)(Suite(("a",), {"time": numbers([1])}))
    assert [rule.name for rule in model.constraints] == ["never run a"]
    assert "b must never run, but this data has no such test" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("min speed", "ungrounded", "no column 'speed'. It offers 'time', 'rate' and 'count'"),
        ("max coverage", "ungrounded", "no column 'coverage'"),
        ("max rate; each count < 3", "ungrounded", "no column 'count'"),
        ("min time; +tc01", "ungrounded", "no test 'tc01'. Is 'TC01' meant?"),
        ("min time; +TC01; +TC02; -TC02", "infeasible", "TC02 must both always run and never"),
        ("min time; rate >= 8000%", "ambiguous", "a share lies between 0 and 1"),
    ],
)
def test_ground_names_what_the_data_lacks(text, kind, message):
    with pytest.raises(RequirementError, match=message) as refusal:
        ground(meaning(text), TABLES["history"])
    assert refusal.value.kind == kind


def test_ground_refuses_squared_coverage():
    with pytest.raises(RequirementError, match="squared"):
        ground(meaning("squared_shares; max coverage; min count"), SUITE)


def test_only_a_used_column_must_be_sound():
    broken = Column(["1", ""], numbers([1, float("nan")]).numbers, fault="a.csv, row 3: empty")
    suite = Suite(("a", "b"), {"rate": numbers([0, 0]), "time": broken})
    ground(meaning("max rate; count <= 1"), suite)
    with pytest.raises(InputError, match="'rate' sums to 0"):
        ground(meaning("min count; rate >= 50%"), suite)
    with pytest.raises(InputError, match="row 3"):
        ground(meaning("min time"), suite)
