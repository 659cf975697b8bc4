"""Which entries are one test, and which are none.

In reports/, the jest, vitest, Stryker and pytest files were written by those tools. The others are
model-written after public bug reports.
"""

from pathlib import Path

import pytest
from support.data_files import case, junit, reached, values, write

from qwright.suites.readers import read_suite

REPORTS = Path(__file__).with_name("reports")
FAILED = "<failure/>"


def read(*names):
    return read_suite([REPORTS / name for name in names])


def noted(suite, words):
    return any(words in note for note in suite.notes)


def report(*suites, name="junit.xml", root=""):
    """Each suite is its attributes, then its content."""
    body = "".join(f"<testsuite {head}>{''.join(rest)}</testsuite>" for head, *rest in suites)
    return write(name, f'<testsuites name="{root}">{body}</testsuites>')


@pytest.mark.parametrize(
    ("name", "tests"),
    [
        (
            "jest-same-title.xml",
            {
                "rejects an empty value (#1)": (0.112, 1),
                "rejects an empty value (#2)": (0.901, 0),
                "adds an item": (0.303, 0),
                "applies a coupon": (0.001, 0),
            },
        ),
        (
            "same-name-two-files.xml",
            {
                "Form.validates (admin/form.test.js)": (1, 1),
                "Form.validates (shop/form.test.js)": (9, 0),
            },
        ),
        (
            "two-modules",
            {"shop.SmokeTest.starts (core)": (1, 0), "shop.SmokeTest.starts (web)": (59, 0)},
        ),
        (
            "failed-class-setup",
            {
                "shop.CartTest.total": (1, 1 / 3),
                "shop.DbTest.saves": (40, 0),
                "shop.DbTest.loads": (40, 0),
            },
        ),
        ("go-failed-parent.xml", {"shop.TestStore": (30, 1), "shop.TestParse": (1, 0)}),
        ("skip-attributes.xml", {"A.b": (1, 0)}),
        (
            "surefire-flaky.xml",
            {
                "shop.CartTest.total": (1, 2 / 3),
                "shop.CartTest.empty": (1, 0),
                "shop.CartTest.broken": (1, 1),
            },
        ),
        (
            "pytest-interrupted.xml",
            {"tests/test_p.py::test_a": (0.009, 0), "tests/test_p.py::test_ab": (0.001, 0)},
        ),
    ],
)
def test_each_tests_time_and_failure_rate(name, tests):
    suite = read(name)
    pairs = zip(suite.column("time"), suite.column("failure_rate"), strict=True)
    assert dict(zip(suite.ids, pairs, strict=True)) == tests


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("two-modules", "2 tests share their names and were told apart"),
        ("failed-class-setup", "setup or teardown failed in 'shop.DbTest'"),
        ("failed-class-setup", "merged as runs of one test for 'shop.CartTest.total'"),
        ("go-failed-parent.xml", "one test with its subtests: 'TestStore'"),
        ("pytest-interrupted.xml", "interrupted"),
        ("jest-same-title.xml", "Shared setup is in no test's time"),
    ],
)
def test_the_user_is_told(name, words):
    assert noted(read(name), words)


@pytest.mark.parametrize(
    ("name", "test"),
    [
        ("surefire-flaky.xml", "shop.CartTest.total"),
        ("pytest-reruns.xml", "tests/test_a.py::test_flaky"),
    ],
)
def test_a_test_that_passed_its_third_attempt_is_flaky(name, test):
    suite = read(name)
    assert [each for each, flaky in values(suite, "flaky").items() if flaky] == [test]
    assert values(suite, "failure_rate")[test] == 2 / 3
    assert noted(suite, f"a retry passed: {test!r}")


def test_an_entry_after_a_failure_is_a_retry_but_in_jest_a_namesake():
    entries = ('name="p.T"', case("a", "1", "p.T", FAILED), case("a", "3", "p.T"))
    retried = read_suite([report(entries)])
    assert (values(retried, "time"), values(retried, "flaky")) == ({"p.T.a": 4}, {"p.T.a": 1})
    titled = read_suite([report(entries, root="jest tests")])
    assert values(titled, "time") == {"p.T.a (#1)": 1, "p.T.a (#2)": 3}


def browser(name):
    return f'<properties><property name="browser.fullName" value="{name}"/></properties>'


@pytest.mark.parametrize("one_file", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        (['name="cart"'], ['name="login"'], ["cart", "login"]),
        (['hostname="chromium"'], ['hostname="webkit"'], ["chromium", "webkit"]),
        (['file="a/x.js"'], ['file="b/x.js"'], ["a/x.js", "b/x.js"]),
        (["", browser("Firefox")], ["", browser("Safari")], ["Firefox", "Safari"]),
    ],
)
def test_namesakes_are_told_apart_by_their_suites(first, second, labels, one_file):
    suites = (*first, case("opens", "1", "Page")), (*second, case("opens", "9", "Page"))
    apart = [report(suite, name=f"{n}.xml") for n, suite in enumerate(suites)]
    suite = read_suite([report(*suites)] if one_file else apart)
    assert values(suite, "time") == {f"Page.opens ({labels[0]})": 1, f"Page.opens ({labels[1]})": 9}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('hostname="runner-ab"', 'hostname="runner-xy"'),
        ('name="Run 2026-01-05"', 'name="Run 2026-01-06"'),
        ('name="Chrome 120.0"', 'name="Chrome 121.0"'),
        ('file="/ci/1/a/x.js"', 'file="/home/me/a/x.js"'),
        ('file="a/x.js"', ""),
    ],
)
def test_what_changes_from_run_to_run_makes_no_second_test(first, second):
    runs = [
        report((head, case("opens", time, "Page")), name=f"{time}.xml")
        for head, time in ((first, "1"), (second, "3"))
    ]
    assert values(read_suite(runs), "time") == {"Page.opens": 2}


@pytest.mark.parametrize(
    ("folders", "shared", "tests"),
    [
        (["run-1", "run-2"], 1, 1),
        (["2026-01-05T10", "9fceb02d"], 1, 1),
        (["monday", "tuesday"], 1, 1),
        (["before", "after"], 6, 6),
        (["service1", "service2"], 1, 2),
        (["1/core", "1/web", "2/core", "2/web"], 2, 4),
    ],
)
def test_folders_are_runs_only_where_their_names_or_tests_show_it(folders, shared, tests):
    for folder in folders:
        junit(*(case(f"test_{n}") for n in range(shared)), name=f"all/{folder}/junit.xml")
    assert len(read_suite(["all"]).ids) == tests


def test_namesakes_keep_their_numbers_when_the_files_change_places():
    quick = ('name="undefined"', case("x", "1", "x"), case("y", "1", "y"))
    slow = ('name="undefined"', case("x", "9", "x"))
    runs = [report(quick, slow, name="1.xml"), report(slow, quick, name="2.xml")]
    assert values(read_suite(runs), "time") == {"x (#1)": 1, "x (#2)": 9, "y": 1}


def test_a_merged_pytest_report_holds_runs():
    runs = [(f'name="pytest" hostname="{h}"', case("test_x", t)) for h, t in ("a1", "b3")]
    suite = read_suite([report(*runs)])
    assert (suite.column("time").tolist(), suite.column("flaky").tolist()) == ([2], [0])


@pytest.mark.parametrize(
    "entry",
    [
        case("p.T", "0.1", "p.T", "<error/>"),
        case("initializationError", "0.1", "p.T", FAILED),
        case("&quot;before all&quot; hook for a", "0", "Cart", FAILED),
        case("TestMain", "0", "", FAILED),
        case("setUpClass (m.T)", "0", "", "<error/>"),
        "<error>no database</error>",
    ],
)
def test_a_failed_setup_is_no_test(entry):
    suite = read_suite([report(('name="p.T"', entry, case("a", "1", "p.T")))])
    assert suite.ids == ("p.T.a",)
    assert noted(suite, "setup or teardown failed")


def test_a_run_that_failed_in_setup_gives_no_time():
    broken = case("test_x", "0.01", inside='<error message="failed on setup with no db"/>')
    suite = read_suite([junit(broken), junit(case("test_x", "40"), name="later.xml")])
    assert (suite.column("time")[0], suite.column("failure_rate")[0]) == (40, 0.5)


@pytest.mark.parametrize(
    ("entries", "times"),
    [
        ({"TestA": "2.04", "TestA/x": "1", "TestA/y": "1"}, {"TestA/x": 1.02, "TestA/y": 1.02}),
        ({"TestA": "0", "TestA/x": "1", "TestA/y": "1"}, {"TestA/x": 1, "TestA/y": 1}),
        ({"TestA": "9", "TestA/x": "1", "TestA/x/z": "1"}, {"TestA": 9}),
        ({"TestA": "9", "TestA/x": "9", "TestA/x/z": "1"}, {"TestA/x": 9}),
    ],
)
def test_a_go_parents_own_time_is_never_lost(entries, times):
    cases = [case(name, time, "") for name, time in entries.items()]
    assert values(read_suite([junit(*cases, suite="shop")]), "time") == times


def test_a_fixture_may_hide_in_its_first_user():
    suite = read_suite([junit(case("test_first", "2.009"), case("test_second", "0.004"))])
    assert noted(
        suite, "shared setup to the first test that uses the fixture, perhaps 'test_first'"
    )
    assert read_suite([junit(case("test_first", "2"), case("test_second", "1"))]).notes == []


def test_junit_5_tests_join_their_mutants():
    suite = read("junit5-surefire.xml", "junit5-pit.xml")
    assert reached(suite, "faults") == {
        "shop.CalcTest.adds": {"Calc.java:2 #1"},
        "shop.CalcTest.subtracts(int)[1]": {"Calc.java:3 #2"},
        "shop.CalcTest.subtracts(int)[2]": {"Calc.java:3 #2"},
        "shop.CalcTest$Products.multiplies": {"Calc.java:4 #3"},
        "shop.CalcTest.divides(Path)": {"Calc.java:5 #4"},
    }
    assert suite.coverages["faults"].unjoined is None


def test_vitest_tests_join_their_mutants():
    assert reached(read("vitest.xml", "vitest-stryker.json"), "faults") == {
        "v/c.spec.js.calc > adds": {"v/c.js #0", "v/c.js #1"},
        "v/c.spec.js.calc > subtracts": {"v/c.js #2", "v/c.js #3"},
    }


def test_namesakes_in_a_stryker_report_stay_apart():
    files = ["a/c.spec.js", "b/c.spec.js"]
    stryker = {
        "schemaVersion": "1",
        "files": {"c.js": {"mutants": [{"id": f, "killedBy": [f]} for f in files]}},
        "testFiles": {f: {"tests": [{"id": f, "name": "calc adds"}]} for f in files},
    }
    tests = report(*((f'name="{f}"', case("calc &gt; adds", "1", f)) for f in files))
    kills = reached(read_suite([tests, write("m.json", stryker)]), "faults")
    assert kills == {f"{f}::calc adds": {f"c.js #{f}"} for f in files}
