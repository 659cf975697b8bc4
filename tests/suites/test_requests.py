"""What test engineers ask for, against every subset of a small suite judged by plain Python."""

import itertools
import json
from dataclasses import replace

import pytest
from support.library_suite import (
    BOOK,
    DUE,
    FILM,
    FINES,
    HIGH,
    HOLIDAY,
    IDS,
    LOANS,
    LOW,
    OPEN,
    PAY,
    RENEW,
    RETURN,
    SERVER_SECONDS,
    TESTS,
    WEEK,
    incidence,
    library,
    lines_of,
)
from support.tables import numbers

from qwright.errors import InputError, RequirementError
from qwright.solver.search import Search, SearchOptions
from qwright.suites.conflicts import explain_infeasible
from qwright.suites.grounding import ground
from qwright.suites.model import build_model
from qwright.suites.ordering import apfd
from qwright.suites.readback import read_back
from qwright.suites.requirement import Requirement
from qwright.suites.selection import arrange, write_selection
from qwright.suites.suite import Suite
from qwright.suites.totals import broken_rules, objective_of, total_of
from qwright.verify.reference import solve_exactly

SUITE = library()
SUBSETS = [set(some) for size in range(11) for some in itertools.combinations(IDS, size)]


def seconds(tests):
    return round(
        sum(TESTS[t][0] for t in tests) + SERVER_SECONDS * bool({RENEW, PAY} & set(tests)), 9
    )


def lines(tests, folder=""):
    return {line for test in tests for line in lines_of(test) if line.startswith(folder)}


def fits_two_workers(tests, limit):
    halves = (
        set(some) for size in range(len(tests) + 1) for some in itertools.combinations(tests, size)
    )
    return seconds(tests) <= 2 * limit and any(
        max(seconds(half), seconds(tests - half)) <= limit for half in halves
    )


def goal(sense, of, **more):
    return {"terms": [{"of": of, "sense": sense, **more}]}


def limit(of, op, value, **more):
    return {"of": of, "op": op, "value": value, **more}


def keep(of, share=1, **more):
    return limit(of, ">=", share, relative=True, **more)


def requirement_of(*parts, **lists):
    return Requirement(**{key: value for part in parts for key, value in part.items()}, **lists)


FEWEST, FASTEST, WIDEST = goal("min", "count"), goal("min", "time"), goal("max", "coverage")
ALL_LINES = lines(IDS)
SCORES = {"count": len, "time": seconds, "coverage": lambda tests: -len(lines(tests))}
# A requirement, which subsets it allows, and a piece of its read-back.
REQUESTS = {
    "few tests, every branch": (
        requirement_of(FEWEST, constraints=[keep("branches")]),
        lambda s: len({branch for test in s for branch in TESTS[test][5]}) == 7,
        "covered branches is at least 100%",
    ),
    "what a file reaches": (
        requirement_of(FEWEST, include=[{"covers": FINES}]),
        lambda s: s >= {HOLIDAY, LOW, HIGH, RENEW, PAY},
        "Always run the tests that run lib/fines.py: 5 in this data",
    ),
    "what some lines reach": (
        requirement_of(FEWEST, include=[{"covers": f"{LOANS}:4-9"}]),
        lambda s: s >= {RETURN, RENEW},
        "that run lib/loans/desk.py:4-9: 2 in this data",
    ),
    "all of one package": (
        requirement_of(FASTEST, constraints=[keep("coverage", under="lib/loans/")]),
        lambda s: len(lines(s, "lib/loans/")) == 7,
        "covered lines under lib/loans/ is at least 100% of the whole suite's 7",
    ),
    "nothing flaky": (
        requirement_of(FASTEST, constraints=[keep("coverage")], exclude=[limit("flaky", ">", 0)]),
        lambda s: lines(s) == ALL_LINES and HIGH not in s,
        "Never run the tests whose flaky is more than 0: 1 in this data",
    ),
    "nothing that often fails": (
        requirement_of(
            FASTEST, constraints=[keep("coverage")], each_test=[limit("failure_rate", "<=", 0.2)]
        ),
        lambda s: lines(s) == ALL_LINES and not s & {RETURN, HIGH},
        "own failure_rate is at most 0.2, which rules out 2",
    ),
    "recent failures, then fill up": (
        requirement_of(
            WIDEST,
            constraints=[limit("time", "<=", 2.8)],
            include=[limit("failed_recently", "==", 1)],
        ),
        lambda s: RETURN in s and seconds(s) <= 2.8,
        "Always run the tests whose failed_recently is 1",
    ),
    "not that folder": (
        requirement_of(
            WIDEST, constraints=[limit("time", "<=", 3)], exclude=[{"path": "tests/web/"}]
        ),
        lambda s: seconds(s) <= 3 and not s & {RENEW, PAY},
        "Never run the tests under tests/web/: 2 in this data, found anew at each rerun.",
    ),
    "not that marker": (
        requirement_of(
            WIDEST, constraints=[limit("time", "<=", 3)], exclude=[{"marker": "browser"}]
        ),
        lambda s: seconds(s) <= 3 and not s & {RENEW, PAY},
        "Never run the tests that are marked browser",
    ),
    "one from each file": (
        requirement_of(
            FASTEST, constraints=[keep("coverage", 0.7), limit("count", ">=", 1, per="file")]
        ),
        lambda s: len(lines(s)) >= 7 and len({test.split("::")[0] for test in s}) == 4,
        "For each file (4 in this data: tests/test_desk.py, tests/test_due.py, tests/test_fines.py "
        "and tests/web/test_site.py), the number of tests is at least 1",
    ),
    "three from each team": (
        requirement_of(FASTEST, constraints=[limit("count", ">=", 3, per="team")]),
        lambda s: s >= {RENEW, PAY} and len(s) >= 5,
        "For each team (2 in this data: core and web), the number of tests is at least 3, "
        "or all that it has.",
    ),
    "wall time on workers": (
        requirement_of(WIDEST, constraints=[limit("time", "<=", 1.6, per="shard")], shards=2),
        lambda s: fits_two_workers(s, 1.6),
        "On each of 2 workers, the total time is at most 1.6 s",
    ),
    "a floor for each module": (
        requirement_of(FASTEST, constraints=[keep("coverage", 0.6, per="file")]),
        lambda s: all(len(lines(s, f)) >= 0.6 * len(lines(IDS, f)) for f in (LOANS, DUE, FINES)),
        "For each file (3 in this data: lib/fines.py, lib/loans/desk.py and lib/loans/due.py), "
        "the number of covered lines is at least 60% of what",
    ),
    "one test needs another": (
        requirement_of(
            FASTEST,
            constraints=[keep("coverage")],
            dependencies=[{"test": BOOK, "needs": OPEN}, {"test": "tests/web", "needs": LOW}],
        ),
        lambda s: (
            lines(s) == ALL_LINES
            and (BOOK not in s or OPEN in s)
            and (LOW in s or not s & {RENEW, PAY})
        ),
        f"{BOOK} runs only after {OPEN} has.",
    ),
    "every line twice": (
        requirement_of(FASTEST, constraints=[keep("coverage", times=2)]),
        lambda s: all(sum(line in lines_of(test) for test in s) >= 2 for line in ALL_LINES),
        "each by 2 selected tests or by all that reach it",
    ),
    "half the lines three times": (
        requirement_of(FASTEST, constraints=[keep("coverage", 0.5, times=3)]),
        lambda s: (
            sum(
                sum(line in lines_of(t) for t in s) >= min(3, sum(line in lines_of(t) for t in IDS))
                for line in ALL_LINES
            )
            >= 5
        ),
        "is at least 50% of the whole suite's 10: at least 5.",
    ),
}


def searched(model):
    search = Search(model, SearchOptions(qubits=8, max_blocks=60))
    for block in search:
        width = block.cost.num_qubits
        search.accept(block, None, {format(state, f"0{width}b"): 1 for state in range(2**width)})
    return search.outcome().values


def selection_for(requirement, suite=SUITE, solve=searched):
    ground(requirement, suite)
    return arrange(requirement, suite, solve(build_model(requirement, suite)), None)


@pytest.mark.parametrize(("requirement", "allows", "said"), REQUESTS.values(), ids=REQUESTS)
def test_a_request_is_said_back_checked_and_solved(requirement, allows, said):
    assert said in " ".join(read_back(requirement, SUITE))
    score = SCORES[requirement.terms[0].of]
    best = min((score(some), seconds(some)) for some in SUBSETS if allows(some))
    for some in SUBSETS[::13] if not requirement.shards else ():
        assert (not broken_rules(requirement, SUITE, some)) == allows(some), some
    tests = set(selection_for(requirement).tests)
    assert allows(tests)
    assert (score(tests), seconds(tests)) == best


def test_shards_are_even_and_pay_for_a_fixture_once_each():
    shards = selection_for(requirement_of(goal("max", "count"), shards=3)).shards
    assert sorted(test for shard in shards for test in shard) == sorted(IDS)
    assert max(map(seconds, shards)) == 3.3


def test_a_shard_that_is_too_long_or_parts_a_dependency_is_caught():
    requirement = requirement_of(
        WIDEST,
        constraints=[limit("time", "<=", 2.4, per="shard")],
        shards=2,
        dependencies=[{"test": BOOK, "needs": OPEN}],
    )
    assert broken_rules(requirement, SUITE, [OPEN, BOOK, PAY], [[OPEN, BOOK], [PAY]]) == []
    assert broken_rules(requirement, SUITE, [OPEN, BOOK, PAY], [[OPEN], [BOOK, PAY]]) == [
        f"{BOOK} runs without {OPEN}",
        "time is 2.7 in shard 2, which breaks time per shard <= 2.4 s",
    ]
    assert broken_rules(requirement, SUITE, [OPEN, PAY], [[OPEN], []])


def test_workers_are_filled_to_the_brim():
    suite = Suite(tuple("abcdefgh"), {"time": numbers([3, 3, 2, 2, 2, 4, 5, 7])})
    requirement = requirement_of(
        goal("max", "count"), constraints=[limit("time", "<=", 6, per="shard")], shards=2
    )
    assert sorted(selection_for(requirement, suite).shards) == [["a", "b"], ["c", "d", "e"]]


def test_the_likeliest_failures_run_first_but_after_what_they_need():
    requirement = requirement_of(
        goal("max", "count"),
        order={"by": "failure_rate"},
        dependencies=[{"test": RETURN, "needs": OPEN}],
    )
    selection = selection_for(requirement)
    # PAY follows RENEW, so that their server starts once.
    assert selection.tests == [HIGH, OPEN, RETURN, RENEW, PAY, BOOK, HOLIDAY, FILM, WEEK, LOW]
    places = 0.5 * 1 + 0.3 * 3 + 0.2 * 4 + 0.1 * 6 + 0.05 * 7
    assert selection.apfd == pytest.approx(1 - places / (10 * 1.15) + 1 / 20)
    assert "Order them so that the next test has the highest failure_rate." in read_back(
        requirement, SUITE
    )


def test_an_order_by_faults_takes_what_is_not_yet_found():
    faults = incidence([{"1", "2", "3"}, {"1", "2"}, {"4"}, set()], "mutants")
    suite = Suite(tuple("abcd"), {"time": numbers([9, 1, 1, 1])}, {"faults": faults})
    everything = goal("max", "count")
    assert selection_for(requirement_of(everything, order={"by": "faults"}), suite).tests == list(
        "acbd"
    )
    quick = selection_for(requirement_of(everything, order={"by": "faults", "per": "time"}), suite)
    assert quick.tests == list("bcad")
    assert quick.apfd == 1 - (1 + 1 + 3 + 2) / 16 + 1 / 8
    assert apfd(suite, "faults", ["d"]) is None


def test_a_change_is_scored_alike_by_the_model_and_from_the_data():
    for term in (goal("max", "change"), goal("max", "change", under=f"{LOANS}:2-4")):
        model = build_model(requirement := requirement_of(term), SUITE)
        for some in SUBSETS[::37]:
            bits = [int(test in some) for test in IDS]
            assert model.evaluate(bits) == pytest.approx(objective_of(requirement, SUITE, some))
    assert total_of(SUITE, "change", IDS) == 2


def test_a_test_that_differs_adds_more_to_a_change_than_a_twin():
    def score(*tests):
        return total_of(SUITE, "change", tests, f"{LOANS}:1")

    # Five tests reach the line, by four paths through the file, in four functions.
    assert score(BOOK) == pytest.approx((1 + 1 / 4 + 1 / 4 + 1 / 5) / 4)
    assert score(BOOK) < score(BOOK, FILM) < score(BOOK, OPEN)


def test_a_budget_for_a_change_names_the_affected_tests_that_it_leaves_out(tmp_path):
    selection = selection_for(
        requirement_of(goal("max", "change"), constraints=[limit("time", "<=", 1.2)])
    )
    assert selection.tests == [BOOK, WEEK, HIGH]
    assert selection.left_out == [FILM, RETURN, HOLIDAY, RENEW, PAY]
    assert "Of the 8 tests that the change reaches, this leaves out 5" in selection.notes[-1]
    write_selection(tmp_path, SUITE, selection)
    assert json.loads((tmp_path / "plan.json").read_text())["left_out"] == selection.left_out


def test_nothing_runs_for_no_change():
    suite = library(changed=())
    requirement = requirement_of(goal("max", "change"), constraints=[limit("time", "<=", 9)])
    assert arrange(requirement, suite, [1] * 3 + [0] * 7, None).tests == []
    assert "Nothing that a test reaches has changed" in " ".join(read_back(requirement, suite))


def test_tests_that_add_nothing_are_dropped_and_the_step_is_called_classical():
    selection = arrange(
        requirement_of(WIDEST, constraints=[limit("time", "<=", 60)]), SUITE, [1] * 10, None
    )
    assert selection.tests == [WEEK, LOW, RENEW]
    assert selection.notes == [
        "The search chose 10 tests (9.7 s). A classical step then found 3 tests (3 s) "
        "with the same score."
    ]


def test_the_cheapest_selection_still_fits_its_workers():
    lines = incidence([{"1", "2"}, {"1"}, {"2"}, {"2"}], "lines")
    suite = Suite(tuple("abcd"), {"time": numbers([3, 2, 1.5, 1.9])}, {"coverage": lines})
    requirement = requirement_of(
        WIDEST, constraints=[limit("time", "<=", 2, per="shard")], shards=3
    )
    placed = [0, 1, 1, 1, *[0, 1, 0, 0], *[0, 0, 1, 0], *[0, 0, 0, 1]]
    assert arrange(requirement, suite, placed, None).shards == [["b"], ["c"], []]


def test_a_fixture_counts_in_a_squared_share():
    terms = [{"of": "time", "sense": "min"}, {"of": "failure_rate", "sense": "max"}]
    requirement = Requirement(form="squared_shares", terms=terms)
    best = min(
        (seconds(s) / 9.7) ** 2 + (1 - sum(TESTS[t][1] for t in s) / 1.15) ** 2 for s in SUBSETS
    )
    assert solve_exactly(build_model(requirement, SUITE), 20).objective == pytest.approx(best)


@pytest.mark.parametrize(
    "group",
    [
        {"path": "tests/web"},
        {"path": "**/test_s*.py"},
        {"path": "test_site.py"},
        {"marker": "browser"},
        limit("team", "==", "Web"),
    ],
)
def test_a_group_takes_in_a_test_that_is_added_later(group):
    requirement = requirement_of(FEWEST, include=[group])
    assert selection_for(requirement, library(IDS[:-1])).tests == [RENEW]
    assert selection_for(requirement).tests == [RENEW, PAY]


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("tests/test_a.py", [0, 1]),
        ("tests\\test_a.py::test_x", [0]),
        ("com/shop", [3]),
        ("CartTest", [3]),
        ("tests/test_a*", [0, 1, 2]),
    ],
)
def test_a_path_finds_the_dotted_names_of_junit(path, found):
    ids = (
        "tests.test_a.test_x[1]",
        "tests.test_a.test_xy",
        "tests.test_ab.test_x",
        "com.shop.CartTest.total",
    )
    assert selection_for(requirement_of(FEWEST, include=[{"path": path}]), Suite(ids)).tests == [
        ids[n] for n in found
    ]


def test_a_required_folder_that_has_gone_stops_a_rerun_but_a_condition_may_fit_no_test():
    smaller = library(IDS[:3])
    build_model(
        requirement_of(FEWEST, include=[limit("flaky", ">", 0), {"marker": "browser"}]), smaller
    )
    with pytest.raises(InputError, match="the tests under tests/web must always run"):
        build_model(requirement_of(FEWEST, include=[{"path": "tests/web"}]), smaller)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"exclude": [{"path": "tests/test_fine.py"}]}, "The nearest is 'tests/test_fines.py'"),
        ({"exclude": ["tests/web"]}, "give it as a `path`"),
        ({"exclude": [{"marker": "browsers"}]}, "Is 'browser' meant"),
        ({"exclude": [limit("team", "==", "cores")]}, "Is 'core' meant"),
        ({"exclude": [limit("team", "<", "web")]}, "can only be equal"),
        ({"exclude": [limit("flaky", "==", "yes")]}, "holds numbers"),
        ({"include": [{"covers": f"{DUE}:70-80"}]}, "No test covers anything under"),
        ({"include": [{"path": "tests/web"}], "exclude": [PAY]}, "both always run and never"),
        ({"constraints": [keep("coverage", per="marker")]}, "can per 'file' and 'folder'"),
        ({"constraints": [limit("time", "<=", 1, per="shard")]}, "`shards` must say"),
        ({"constraints": [limit("time", ">=", 1, times=2)]}, "only a lower limit on a coverage"),
        ({"order": {"by": "failure"}}, "Is 'failure_rate' meant"),
        (
            {"dependencies": [{"test": LOW, "needs": HIGH}, {"test": HIGH, "needs": LOW}]},
            "need each other",
        ),
    ],
)
def test_a_rule_that_the_data_cannot_serve_is_refused(rules, message):
    with pytest.raises(RequirementError, match=message):
        ground(requirement_of(FEWEST, rules), SUITE)


def test_a_change_needs_a_recording_or_a_path():
    with pytest.raises(RequirementError, match="does not say what has changed"):
        ground(requirement_of(goal("max", "change")), replace(SUITE, change=None))


def test_a_conflict_names_groups_and_the_module_that_falls_short():
    requirement = requirement_of(
        FASTEST,
        constraints=[keep("coverage", per="file")],
        exclude=[{"marker": "browser"}, OPEN, limit("flaky", ">", 0)],
    )
    assert explain_infeasible(requirement, SUITE, lambda model: solve_exactly(model, 20)) == (
        "No selection meets all of these: coverage per file >= 100%; never run the tests that are "
        "marked browser and the tests whose flaky is more than 0. Even with every allowed test, "
        "coverage is 2 in lib/fines.py, which breaks coverage per file >= 100%. "
        "Which can be loosened?"
    )
