import cProfile
import json
import re
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.library_suite import library
from support.phrasings import outcome, phrasings, with_ids
from support.tables import TABLES, coverage, meaning, numbers

from qwright.errors import InputError, RequirementError
from qwright.suites.conflicts import explain_infeasible
from qwright.suites.grammar.quantities import Quantities
from qwright.suites.grammar.reader import GRAMMAR, read_requirement
from qwright.suites.grammar.refusals import example
from qwright.suites.readers import read_suite
from qwright.suites.requirement import Group, Requirement
from qwright.suites.spec import parse_spec, write_spec
from qwright.suites.suite import Column, Suite
from qwright.verify.reference import solve_exactly

PHRASINGS = list(phrasings())
UNDERSTOOD = [(table, text) for table, text, right in PHRASINGS if not isinstance(right, str)]
HISTORY = TABLES["history"]


@pytest.mark.parametrize(("table", "text", "right"), PHRASINGS, ids=[p[1] for p in PHRASINGS])
def test_a_phrasing_is_understood_or_refused_as_labelled(table, text, right):
    assert outcome(TABLES[table], text) == right


@settings(max_examples=200)
@given(
    st.sampled_from(UNDERSTOOD),
    st.sampled_from(
        [
            *("not", "never", "don't", "no", "except", "unless", "without", "on average"),
            *(
                ", and only the payment tests,",
                "on weekdays",
                ". Prefer stable tests.",
                "per shard",
            ),
        ]
    ),
    st.data(),
)
def test_inserted_words_never_leave_the_reading_silently_unchanged(phrasing, words, data):
    table, text = phrasing
    gaps = [0, len(text), *(space.start() for space in re.finditer(r"\s", text))]
    at = data.draw(st.sampled_from(gaps))
    try:
        changed = read_requirement(f"{text[:at]} {words} {text[at:]}", TABLES[table])
    except RequirementError:
        return
    told = any(words.strip(",. ") in note for note in changed.notes)
    assert told or with_ids(changed.requirement, TABLES[table]) != outcome(TABLES[table], text)


@settings(max_examples=80)
@given(
    st.sampled_from(list(TABLES)),
    st.lists(st.sampled_from([*sorted(GRAMMAR.words), "0", "1e999", "TC01", "time"]), max_size=6),
    st.text(max_size=3),
)
def test_any_text_is_read_or_refused_and_never_crashes(table, words, noise):
    result = outcome(TABLES[table], " ".join(["max tests,", *words, noise]))
    assert isinstance(result, Requirement) or result in ("ambiguous", "ungrounded", "infeasible")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("maximze rate in 10 min", '"maximze" is read as "maximize".'),
        ("max failure rate in 10 min", "\"failure rate\" is read as the column 'rate'."),
        (
            "Select tests for Atlas. Max rate in 9 min",
            '"Select tests for Atlas" is taken as a title',
        ),
        ("max rate in 9 min, skip TC01, it hangs", '"it hangs" is taken as a remark'),
        ("max rate in 9 min. Sorry, 8 min", '"8 min" replaces "in 9 min".'),
        ("max rate with 5 tests", '"with 5 tests" is read as an upper limit.'),
        ("max rate, cut the time by 5 min", "is counted from today's total."),
        ("Minimize the suite. Keep half the rate.", "is taken as the goal of the fewest tests"),
    ],
)
def test_each_liberty_is_noted(text, note):
    assert any(note in given for given in read_requirement(text, HISTORY).notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Max rate in 9 min, on Tuesdays only.", 'Cannot place "on Tuesdays only".* --model'),
        ("Max rate in 9 min, skip TC77", "no test 'TC77'"),
        ("Max rate, average time under 9 s", "not on averages"),
        ("Max rate in 9 min, skip TC09 to TC02", "does not go up"),
        ("Max rate (weight 0.7) in 9 min", "What is it weighed against?"),
        ("", "does not say what to minimize or maximize"),
    ],
)
def test_a_refusal_quotes_the_words_and_names_the_cause(text, message):
    with pytest.raises(RequirementError, match=message):
        read_requirement(text, HISTORY)


@pytest.mark.parametrize(
    "suite", [*TABLES.values(), Suite(("a",), {"time": numbers([2e6])}), Suite(("a",))]
)
def test_the_suggested_wording_is_understood_on_that_data(suite):
    assert read_requirement(example(Quantities(suite, None)), suite).requirement.constraints


@pytest.mark.parametrize(
    ("table", "text", "unit", "expected"),
    [
        ("history", "max rate in 2 h", "min", "max rate; time <= 120"),
        ("history", "max rate, time <= 500", "ms", "max rate; time <= 500"),
        ("export", "max risk in 2 s", "h", "max risk_score; Duration (ms) <= 2000"),
        ("numbered", "max coverage in 2 s", "ms", "max coverage; cost <= 2000"),
    ],
)
def test_times_are_converted_into_the_columns_unit(table, text, unit, expected):
    assert read_requirement(text, TABLES[table], unit).requirement == meaning(expected)


@pytest.mark.parametrize(
    ("rule", "include", "exclude"),
    [
        ("Always include everything in test_due.py.", [Group(path="tests/test_due.py")], []),
        ("Always run test_lend.", [Group(path="tests/test_desk.py::test_lend")], []),
        ("Never run anything under tests/web/.", [], [Group(path="tests/web/")]),
        (
            "Skip tests/test_d*.py and **/test_site.py",
            [],
            [Group(path="tests/test_d*.py"), Group(path="**/test_site.py")],
        ),
        ("Skip **TestCap**", [], [Group(path="tests/test_fines.py::TestCap")]),
        ("Leave out the tests marked browser.", [], [Group(marker="browser")]),
        ("No flaky tests.", [], [Group(of="flaky", value=1)]),
        ("Always run the tests that failed recently.", [Group(of="failed_recently", value=1)], []),
        ("Always run the tests where team is web.", [Group(of="team", value="web")], []),
    ],
)
def test_paths_markers_and_conditions_stay_rules(rule, include, exclude):
    read = read_requirement(f"Most covered lines in 4 s. {rule}", library()).requirement
    assert (read.include, read.exclude) == (include, exclude)


def test_a_column_named_count_is_not_taken_for_the_number_of_tests():
    suite = Suite(("a", "b"), {"count": numbers([3, 4]), "time": numbers([1, 2])})
    with pytest.raises(RequirementError, match="Rename the column"):
        read_requirement("max count in 2 s", suite)


def test_a_long_list_of_tests_is_read_and_a_longer_text_refused():
    suite = Suite(tuple(f"t{n}" for n in range(400)))
    text = f"most tests, never run {', '.join(suite.ids[1:])}"
    assert read_requirement(text, suite).requirement.exclude == list(suite.ids[1:])
    with pytest.raises(InputError, match="the limit is 20,000"):
        read_requirement(text * 10, suite)


@pytest.mark.parametrize(
    ("piece", "ending"),
    [("Never run t{}. ", ""), ("at most 5 tests, ", "ok"), ("()", ""), ("[", "")],
)
def test_ten_times_the_text_takes_about_ten_times_the_steps(piece, ending):
    suite = Suite(tuple(f"t{n}" for n in range(300)))

    def steps(repeats):
        text = "Most tests, never run t0. " + "".join(map(piece.format, range(repeats))) + ending
        with cProfile.Profile() as profile:
            outcome(suite, text)
        return sum(entry.callcount for entry in profile.getstats())

    steps(2)
    assert steps(200) < 11 * steps(20)


def test_brackets_within_brackets_are_refused():
    with pytest.raises(RequirementError, match="too many parts"):
        read_requirement(f"Max rate in 9 min. Skip {'[' * 2000}TC01{']' * 2000}", HISTORY)


def test_every_wording_in_the_manual_means_what_it_says_there():
    columns = {**HISTORY.columns, "priority": Column(["P0"] * 2 + ["P1"] * 58)}
    matrices = {"coverage": coverage(60, 90, "lines", 0), "faults": coverage(60, 9, "mutants", 1)}
    suite = Suite(HISTORY.ids, columns, matrices)
    page = (Path(__file__).parents[2] / "docs" / "requirements.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+?) \| `(.+?)` \|", page, re.MULTILINE)
    assert len(rows) == page.count("\n| ") - page.count("| Wording |")
    for text, label in rows:
        assert outcome(suite, text) == (meaning(label) if " " in label else label), text


def test_the_benchmark_requirements_are_read_exactly(shared_data):
    folder = shared_data / "requirements"
    for name, entry in json.loads((folder / "reference.json").read_text()).items():
        suite = read_suite([shared_data / file for file in entry["data"]])
        reading = read_requirement((folder / f"{name}.txt").read_text(), suite)
        assert reading.requirement == Requirement(**entry["meaning"]), name
        assert (
            parse_spec(write_spec(reading.requirement, suite), name, suite) == reading.requirement
        )


def test_the_benchmark_phrasings_are_understood_or_stopped_for_the_right_reason(shared_data):
    suite = read_suite([shared_data / "phrasings" / "suite.csv"])
    solve = partial(solve_exactly, seconds=10)
    for case in json.loads((shared_data / "phrasings" / "phrasings.json").read_text()):
        result = outcome(suite, case["text"])
        if isinstance(result, Requirement) and explain_infeasible(result, suite, solve):
            result = "infeasible"
        kind = case["kind"].replace("impossible", "infeasible")
        assert result == (Requirement(**case["meaning"]) if kind == "clear" else kind), case["text"]
