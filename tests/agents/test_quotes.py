import pytest
from support.small_suite import write_suite

from qwright.agents.brief import RunTask
from qwright.agents.quotes import UNTIED, loose_ends, set_aside, unquoted_words
from qwright.agents.stated_numbers import missing_from, numbers_in
from qwright.suites.readers import read_suite

GOAL = ("Most rate", ["terms[0]"])
LIMIT = ["constraints[0]"]


def task(quotes, *limits, **more):
    keys = ("of", "op", "value", "relative")
    selection = {
        "terms": [{"of": "rate", "sense": "max"}],
        "constraints": [dict(zip(keys, limit, strict=False)) for limit in limits],
    }
    return RunTask(
        decisions=[],
        sense="maximize",
        objective="",
        about_tests=True,
        selection=selection | more,
        quotes=[{"words": words, "read_as": "so", "became": became} for words, became in quotes],
    )


def faults(*arguments, **more):
    return " ".join(loose_ends(task(*arguments, **more), read_suite([write_suite()]), None))


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("time <= 600s", ("time", "<=", 600)),
        ("12.5 MINS MAX", ("time", "<=", 750)),
        ("within 1 hour 30 minutes", ("time", "<=", 5400)),
        ("within 1h30m", ("time", "<=", 5400)),
        ("a twenty-five minute budget", ("time", "<=", 1500)),
        ("10 min, I mean 600 s", ("time", "<=", 600)),
        ("time under 1,200", ("time", "<", 1200)),
        ("2) fewer than 10 tests", ("count", "<=", 9)),
        ("cut the time by 60%", ("time", "<=", 0.4, True)),
        ("atleast 70 precent", ("rate", ">=", 0.7, True)),
        ("at most 1/3 of the tests", ("count", "<=", 0.3333, True)),
        ("a quarter of the runtime", ("time", "<=", 0.25, True)),
    ],
)
@pytest.mark.parametrize("became", [LIMIT, None])
def test_a_right_reading_has_no_loose_end(words, limit, became):
    assert faults([GOAL, (words, became)], limit) == ""


@pytest.mark.parametrize(
    ("quotes", "limits", "words"),
    [
        ([("Most rate within 20 seconds", None)], [], "'20 seconds'"),
        ([("Most rate within 20 seconds", ["terms[0]"])], [], "'20 seconds'"),
        ([("Most rate within twenty seconds", ["terms[0]"])], [], "'twenty seconds'"),
        ([GOAL, ("within 20 seconds", LIMIT)], [], "only terms[0]"),
        ([GOAL, ("within 20 minutes", LIMIT)], [("time", "<=", 20)], "'20 minutes'"),
        ([GOAL, ("within 20 seconds", LIMIT)], [("count", "<=", 20)], "'20 seconds'"),
        ([GOAL, ("20 tests in 20 seconds", LIMIT)], [("time", "<=", 20)], "'20 "),
        ([GOAL], [("time", "<=", 20)], "No quotation became constraints[0]"),
        ([("Most rate, never login", ["terms[0]"])], [], "'login'"),
        ([("Most rate. Skip the flaky ones.", ["terms[0]"])], [], "quote each alone"),
        ([("Most rate. Skip the flaky ones.", None)], [], UNTIED),
    ],
)
def test_a_dropped_or_invented_clause_is_found(quotes, limits, words):
    assert words in faults(quotes, *limits)


def test_a_withdrawn_limit_is_said_back():
    quotes = [GOAL, ("in 10 minutes", []), ("no, 18 minutes", LIMIT)]
    assert faults(quotes, ("time", "<=", 1080)) == ""
    assert set_aside(task(quotes)) == ['Not used: "in 10 minutes" (so).']


def test_only_a_lists_numbering_may_go_unquoted():
    assert unquoted_words("1) Most rate\n2) in 3 s", task([GOAL]).quotes) == ["in", "3", "s"]


def test_a_builder_holds_a_number_in_any_usual_form():
    text = (
        "See Table 1-11 for P01. The budget is $7 million, at most 180 kg and 2 hours, "
        "under 35% waste, no more than 12,500 units."
    )
    source = "cost <= 7_000_000; minutes <= 120; waste <= 0.35; n <= 12500; x[0] + 1"
    assert [(n.words, n.limits) for n in missing_from(source, numbers_in(text))] == [
        ("180 kg", True)
    ]
