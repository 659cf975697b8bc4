"""The selection as other runners take it, and their coverage reports that name no tests."""

import re
from xml.sax.saxutils import quoteattr

import pytest

from qwright.errors import InputError
from qwright.suites.readers import read_suite
from qwright.suites.selection import write_selection

JEST, VITEST = 'name="jest tests"', 'name="vitest tests"'
MAVEN = (
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    'xsi:noNamespaceSchemaLocation="surefire-test-report.xsd"'
)


def written(folder, file, root, kept, dropped):
    """The filter and its notes, for a report of these class names and names."""
    cases = "".join(
        f'<testcase classname={quoteattr(classname)} name={quoteattr(name)} time="1"/>'
        for classname, name in [*kept, *dropped]
    )
    (folder / "junit.xml").write_text(f"<testsuite {root}>{cases}</testsuite>", "utf-8")
    suite = read_suite([folder / "junit.xml"])
    notes = write_selection(folder, suite, list(suite.ids[: len(kept)]))
    return (folder / file).read_text("utf-8"), " ".join(notes)


def test_jest_skips_the_unselected_titles_and_no_others(tmp_path):
    kept = ["cart adds twice", "cart costs 5", "a.c", "cart Same"]
    dropped = ["cart adds", "cart costs $5 (a+b)* [x]? ^|\\d {2}", 'it\'s `x` "y"', "...", " top"]
    cases = [[(title, title) for title in titles] for titles in (kept, [*dropped, "cart SAME"])]
    pattern, notes = written(tmp_path, "jest-pattern.txt", JEST, *cases)
    titles = [*kept, *dropped, "top", "a new test"]
    assert [t for t in titles if re.search(pattern, t, re.IGNORECASE)] == [*kept, "a new test"]
    assert "also runs 1 unselected test," in notes
    assert "cart SAME" in notes


def test_jest_titles_from_a_template_are_not_trusted(tmp_path):
    cases = [("cart", "adds")], [("shop", "cart adds")]
    pattern, notes = written(tmp_path, "jest-pattern.txt", JEST, *cases)
    assert pattern == "^"
    assert "also runs 1 unselected test," in notes


def test_vitest_runs_a_title_in_both_files_if_one_is_selected(tmp_path):
    dropped = [("b.test.js", "cart > adds"), ("b.test.js", "cart > a > b")]
    kept = [("a.test.js", "cart > adds")]
    pattern, notes = written(tmp_path, "vitest-pattern.txt", VITEST, kept, dropped)
    assert re.search(pattern, "cart adds")
    assert not re.search(pattern, "cart a > b")
    assert "b.test.js.cart > adds" in notes


def test_vitest_skips_a_title_in_a_group_with_none_however_it_joins_them(tmp_path):
    dropped = [("a.test.js", "cart >  > adds"), ("a.test.js", " > top")]
    pattern, _ = written(tmp_path, "vitest-pattern.txt", VITEST, [], dropped)
    titles = ["cart  adds", "cart >  > adds", " top", " > top", "cart >adds"]
    assert [title for title in titles if re.search(pattern, title)] == ["cart >adds"]


def test_go_skips_level_by_level(tmp_path):
    kept = [("shop/a", "TestNew"), ("shop/a", "TestAdds")]
    dropped = [("shop/b", "TestNew"), ("shop/a", "TestAdd")]
    dropped += [("shop/a", "TestCost/$5_(a|b)"), ("shop/a", "TestCost/free")]
    pattern, notes = written(tmp_path, "go-skip.txt", "", kept, dropped)
    assert pattern == r"^(TestAdd)$|^(TestCost)$/^(\$5_\(a\|b\)|free)$"
    assert "shop/b.TestNew" in notes


def test_maven_excludes_whole_methods(tmp_path):
    kept = [("shop.CartTest", "some(int)[1]")]
    names = ["some(int)[2]", "many(int)[1]", "many(int)[2]", "adds, twice"]
    dropped = [*(("shop.CartTest", name) for name in names), ("shop.CartTest$Inner", "adds")]
    excludes, notes = written(tmp_path, "maven-excludes.txt", MAVEN, kept, dropped)
    assert excludes.splitlines() == [
        r"%regex[shop/CartTest\.class#many(\[.*)?]",
        r"%regex[shop/CartTest\$Inner\.class#adds(\[.*)?]",
    ]
    assert "also runs 2 unselected tests" in notes


def test_a_pattern_too_long_for_a_command_is_noted(tmp_path):
    dropped = [("a.test.js", f"{number} {'x' * 1000}") for number in range(130)]
    _, notes = written(tmp_path, "vitest-pattern.txt", VITEST, [], dropped)
    assert "too long for a command line" in notes


def test_an_earlier_filter_does_not_outlive_its_selection(tmp_path):
    written(tmp_path, "go-skip.txt", "", [], [("shop", "TestAdd")])
    _, notes = written(tmp_path, "selected.txt", "", [("tests.test_cart", "test_add")], [])
    assert not notes
    assert not (tmp_path / "go-skip.txt").exists()


@pytest.mark.parametrize(
    ("text", "kind", "advice"),
    [
        (b'{"/a.js": {"path": "/a.js", "statementMap": {}}}', "Istanbul", "Stryker"),
        (b'{"total": {"lines":{"total":2,"covered":1}}}', "Istanbul", "Stryker"),
        (b"TN:\nSF:src/a.ts\nDA:1,1\nend_of_record\n", "LCOV", "Stryker"),
        (b"SF:a.c\nDA:1,1\nend_of_record\n", "LCOV", "--test-name"),
        (
            b'<?xml version="1.0"?><coverage><class filename="a.py"/></coverage>',
            "Cob",
            "; give the .cov",
        ),
        (b'<coverage clover="3.2.0"><file name="a.jsx"/></coverage>', "Clover", "Stryker"),
        (b'<!DOCTYPE report PUBLIC "x" "report.dtd"><report name="a"/>', "JaCoCo", "PIT"),
        (b"\x01\xc0\xc0\x10\x07", "JaCoCo", "PIT"),
        (b"mode: set\nshop/a.go:3.20,5.2 1 1\n", "Go cover", "-coverprofile"),
    ],
)
def test_totals_are_refused_with_advice_for_their_tool(tmp_path, text, kind, advice):
    (tmp_path / "data").write_bytes(text)
    with pytest.raises(InputError, match=f"{kind}.*which test covers what.*{advice}"):
        read_suite([tmp_path / "data"])
