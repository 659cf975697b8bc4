import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from coverage import Coverage, CoverageData
from support.data_files import case, coverage_database, junit, reached, values, write

from qwright.errors import InputError
from qwright.suites.readers import coverage_py, read_suite

A, B = "tests/test_a.py::test_a", "tests/test_a.py::test_b"


def test_a_tests_phases_are_united_and_import_lines_are_free():
    odd = "t.py::test_ip[::1|run]"
    database = coverage_database(
        {
            "": {"m.py": [1, 2]},
            f"{odd}|setup": {"m.py": [2, 3]},
            f"{odd}|run": {"m.py": [4]},
            f"{odd}|teardown": {"m.py": [5]},
            "t.py::test_b|run": {"m.py": [4]},
        }
    )
    report = junit(*(case(n, classname="t") for n in ("test_ip[::1|run]", "test_b", "test_idle")))
    suite = read_suite([report, database])
    assert reached(suite) == {
        odd: {"m.py:3", "m.py:4", "m.py:5"},
        "t.py::test_b": {"m.py:4"},
        "t.py::test_idle": set(),
    }
    assert "always drops 1 test with no lines recorded at all" in suite.notes[-1]


@pytest.mark.parametrize(("lines_of_b", "damaged"), [([1, 2], False), ([2], True)])
def test_data_in_which_no_line_is_shared_is_flagged(lines_of_b, damaged):
    database = coverage_database({f"{A}|run": {"m.py": [1]}, f"{B}|run": {"m.py": lines_of_b}})
    suite = read_suite([junit(case("test_a", "9"), case("test_b", "1")), database])
    assert reached(suite)[B] == {f"m.py:{line}" for line in lines_of_b}
    assert any("no line is shared" in n and "ctrace" in n for n in suite.notes) == damaged


@pytest.mark.parametrize("arcs", [False, True])
def test_the_database_reads_as_coverage_py_reads_it(arcs):
    chance = random.Random(1)

    def items():
        lines = chance.sample(range(1, 3000), 30)
        return list(zip([-7, *lines], [*lines, -7], strict=True)) if arcs else lines

    contexts = {f"t.py::t{n}|run": {f: items() for f in ("a.py", "b.py")} for n in range(12)}
    suite = read_suite([coverage_database(contexts)])
    data = CoverageData()
    data.read()
    for test in suite.ids:
        data.set_query_context(f"{test}|run")
        files = data.measured_files()
        assert reached(suite)[test] == {f"{f}:{line}" for f in files for line in data.lines(f)}
        if arcs:
            jumps = {f"{f}:{a}->{b}" for f in files for a, b in data.arcs(f)}
            assert reached(suite, "branches")[test] == jumps
    data.close()
    assert len(suite.ids) == 12


def test_the_json_report_and_shards_read_as_one_database():
    source = str(write("m.py", "a = 1\nb = 2\nc = 3\n").resolve())
    contexts = {"": {source: [1]}, f"{A}|run": {source: [1, 2]}, f"{B}|run": {source: [2, 3]}}
    whole = coverage_database(contexts)
    coverage = Coverage()
    coverage.load()
    coverage.json_report(outfile="report.json", show_contexts=True)
    coverage.json_report(outfile="bare.json")
    shards = [coverage_database({c: contexts[c]}, f"shard{n}") for n, c in enumerate(contexts) if c]
    shards.append(coverage_database({"": {source: [1]}, f"{B}|setup": {source: [3]}}, "shard0"))
    for files in ([whole], ["report.json"], shards):
        assert reached(read_suite(files)) == {A: {"m.py:2"}, B: {"m.py:2", "m.py:3"}}
    with pytest.raises(InputError, match="coverage json --show-contexts"):
        read_suite(["bare.json"])


def test_a_static_context_and_the_tests_own_lines_are_set_aside():
    database = coverage_database(
        {
            "linux": {"m.py": [1]},
            f"linux|{A}|run": {"m.py": [1, 2], "tests/test_a.py": [5], "tests/conftest.py": [3]},
            f"linux|{B}|run": {"m.py": [2], "tests/test_a.py": [9]},
        }
    )
    assert reached(read_suite([database])) == {A: {"m.py:2"}, B: {"m.py:2"}}


def test_recorded_ids_correct_those_guessed_from_junit():
    report = junit(*(case(name, classname="v1.2.check.lower") for name in ("test_a", "test_b")))
    database = coverage_database({"v1.2/check.py::lower::test_a|run": {"m.py": [1]}})
    ids = read_suite([report, database]).ids
    assert ids == ("v1.2/check.py::lower::test_a", "v1.2/check.py::lower::test_b")


def test_function_contexts_join_unless_they_pool_parameters():
    database = coverage_database(
        {"test_a.test_a": {"m.py": [1]}, "test_a.test_b": {"m.py": [1, 2]}}
    )
    suite = read_suite([junit(case("test_a"), case("test_b")), database])
    assert reached(suite) == {A: {"m.py:1"}, B: {"m.py:1", "m.py:2"}}
    with pytest.raises(InputError, match=r"parametrized.*--cov-context=test"):
        read_suite([junit(case("test_a"), case("test_b[1]"), case("test_b[2]")), database])


def test_coverage_without_contexts_gets_the_command_that_records_them():
    with pytest.raises(InputError, match="COVERAGE_CORE=ctrace pytest --cov=PACKAGE --cov-context"):
        read_suite([coverage_database({"": {"m.py": [1]}})])


def test_no_database_is_ever_changed():
    ours = coverage_database({f"{A}|run": {"m.py": [1]}}, "odd #name?.db")
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("create table notes (text)")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert read_suite([ours]).ids == (A,)
    with pytest.raises(InputError, match=r"not a readable coverage\.py database"):
        read_suite(["other.db"])
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_too_much_coverage_is_refused(monkeypatch):
    monkeypatch.setattr(coverage_py, "MAX_COVERAGE_ENTRIES", 2)
    with pytest.raises(InputError, match="more than 2 coverage entries"):
        read_suite([coverage_database({f"{A}|run": {"m.py": [1, 2, 3]}})])


def test_lcov_with_test_names():
    trace = write(
        "trace.info",
        "TN:cart_adds\nSF:c.c\nDA:1,3\nDA:2,0\nBRDA:1,0,0,1\nBRDA:1,0,1,-\nend_of_record\n"
        "SF:d.c\nDA:7,1,md5\nend_of_record\nTN:other\nSF:c.c\nDA:2,1\nend_of_record\n",
    )
    suite = read_suite([write("t.csv", "id,time\ncart.adds,1\nother,2\n"), trace])
    assert reached(suite) == {"cart.adds": {"c.c:1", "d.c:7"}, "other": {"c.c:2"}}
    assert reached(suite, "branches") == {"cart.adds": {"c.c:1,0,0"}, "other": set()}
    with pytest.raises(InputError, match="--test-name"):
        read_suite([write("all.info", "TN:\nSF:c.c\nDA:1,3\nend_of_record\n")])


@pytest.mark.parametrize(
    "content",
    [
        "test,m1,m2,m3\na,1,1,0\nb,0,1,0\n",
        "test,m1,m2,m3\na,1.00,1E+00,0.00\nb,0.000e+00,1.000e+00,0\n",
        "test;m1;m2;m3\na;1,00;1,0;0,0\nb;0,00;1,0;0,0\n",
        "test;m1;m2;m3\na;x;X;\nb;;x;\n",
        "mutant,a,b\nm1,killed,survived\nm2,killed,killed\nm3,survived,survived\n",
        "test,mutant\na,m1\na,m2\na,m2\nb,m2\n",
        "mutant,test,killed\nm1,a,1\nm1,b,0\nm2,a,1\nm2,b,1\nm3,b,0\n",
        "id,faults\na,m1; m2\nb,m2\n",
        {"a": ["m1", "m2", "m2"], "b": ["m2"]},
        {"m1": ["a"], "m2": ["a", "b"], "m3": []},
        [{"id": "a", "bugs": ["m1", "m2"]}, {"id": "b", "bugs": ["m2"]}],
    ],
)
def test_a_fault_matrix_counts_each_fault_once(content):
    suite = read_suite([write("t.csv", "id,time\na,1\nb,2\n"), write("data", content)])
    assert reached(suite, "faults") == {"a": {"m1", "m2"}, "b": {"m2"}}
    assert (len(suite.coverages["faults"].items), suite.headers) == (2, ("time",))


def test_flags_stay_columns_and_a_bad_mark_is_named():
    suite = read_suite([write("t.csv", "id,fault,smoke\na,1,0\nb,0,1\n")])
    assert (suite.numeric_columns, suite.coverages) == (("fault", "smoke"), {})
    with pytest.raises(InputError, match="row 2: column 'm3' holds 'maybe'"):
        read_suite([write("t.csv", "test,m1,m2,m3\na,1,0,maybe\n")])
    with pytest.raises(InputError, match="column 'm3' holds '1,000'"):
        read_suite([write("t.csv", 'test,m1,m2,m3\na,1,0,"1,000"\n')])
    with pytest.raises(InputError, match=r"no test reaches any mutants$"):
        read_suite([write("t.csv", "test,mutant,killed\na,m1,no\na,m2,no\n")])


def test_stryker_and_pit_reports():
    stryker = {
        "schemaVersion": "1",
        "files": {"c.js": {"mutants": [{"id": "0", "killedBy": ["7"]}, {"id": "1"}]}},
        "testFiles": {"c.test.js": {"tests": [{"id": "7", "name": "adds"}]}},
    }
    assert reached(read_suite([write("r.json", stryker)]), "faults") == {"adds": {"c.js #0"}}
    pit = (
        "<mutations><mutation><sourceFile>C.java</sourceFile><lineNumber>4</lineNumber>"
        "<killingTests>p.T.[engine:junit-jupiter]/[class:p.T]/[method:a()]|p.T.b(p.T)"
        "</killingTests></mutation></mutations>"
    )
    report = junit(case("a()", classname="p.T"), case("b", classname="p.T"), suite="p.T")
    kills = reached(read_suite([report, write("m.xml", pit)]), "faults")
    assert kills == {"p.T.a()": {"C.java:4 #1"}, "p.T.b": {"C.java:4 #1"}}


def test_ids_that_do_not_join_are_reported_and_never_guessed():
    report = junit(case("test_x"), case("test_x", classname="tests.test_b"), case("test_y"))
    suite = read_suite([report, write("c.json", {"test_x": [1], "test_y": [2]})])
    assert list(reached(suite).values()) == [set(), set(), {"2"}]
    assert "c.json: 1 id not in junit.xml, and left out: 'test_x'." in suite.notes
    with pytest.raises(InputError, match=r"none of its tests \('z'\) is in junit.xml"):
        read_suite([report, write("c.json", {"z": [1]})])


def test_the_id_column_is_the_one_that_joins():
    table = write("t.csv", "id,script,time\n1,a,5\n2,b,6\n")
    suite = read_suite([table, write("c.json", {"a": {"m.py": [1]}, "b": {"m.py": [2]}})])
    assert values(suite, "time") == {"a": 5, "b": 6}
    assert reached(suite) == {"a": {"m.py:1"}, "b": {"m.py:2"}}


def test_clicks_recorded_suite(shared_data):
    folder = shared_data / "pytest" / "click"
    known = json.loads((folder / "answers.json").read_text())["data"]
    suite = read_suite([folder / "junit.xml", folder / "coverage.db"])
    assert (len(suite.ids), len(suite.skipped)) == (known["candidates"], known["skipped"])
    assert len(suite.coverages["coverage"].items) == known["lines_to_cover"]
    assert suite.column("time").sum() == pytest.approx(known["total_ms_floored"] / 1000)
    assert f"{known['candidates_without_context']} tests with no lines" in suite.notes[-1]
    assert read_suite([folder / "junit.xml"]).ids == suite.ids


def test_other_things_that_a_table_lists_are_not_counted_among_lines():
    table = 'id,branch,requirements,bugs,coverage\na,main,R1; R2,"1,2",0.5\nb,dev,R2,2,0.7\n'
    suite = read_suite([write("t.csv", table), write("c.json", {"a": [1], "b": [2]})])
    assert reached(suite) == {"a": {"1"}, "b": {"2"}}
    assert reached(suite, "requirements") == {"a": {"R1", "R2"}, "b": {"R2"}}
    assert reached(suite, "faults") == {"a": {"1", "2"}, "b": {"2"}}
    assert suite.headers == ("branch", "coverage column")


@pytest.mark.parametrize(
    ("recorded", "doubt"),
    [
        ({"a": [1], "b": [2], "gone": [3]}, "1 of its lines are in no share"),
        ({"a": [1, 2], "bee": [2]}, "may belong to candidates that have none"),
        ({"a": [1], "b": [2], "gone": [2]}, None),
    ],
)
def test_tests_that_do_not_join_put_all_the_lines_in_doubt(recorded, doubt):
    suite = read_suite([write("t.csv", "id,time\na,1\nb,2\n"), write("c.json", recorded)])
    unjoined = suite.coverages["coverage"].unjoined
    assert doubt in unjoined if doubt else unjoined is None


@pytest.mark.parametrize(
    ("first", "second", "lines"),
    [
        ("/ci/a/shop/m.py", "/ci/b/shop/m.py", 3),
        ("/ci/1/m.py", "/ci/2/m.py", 3),
        ("/home/me/work/src/m.py", r"D:\a\work\src\m.py", 3),
        ("shop/m.py", "/venv/site-packages/shop/m.py", 3),
        ("/repo/api/m.py", "/repo/web/m.py", 4),
        ("/repo/api/src/m.py", "/repo/web/src/m.py", 4),
        ("api/shop/m.py", "web/shop/m.py", 4),
        ("/ci/a/shop/m.py", "/ci/b/shop/n.py", 4),
    ],
)
def test_one_file_under_two_checkouts_counts_once(first, second, lines):
    shards = [
        coverage_database({f"{A}|run": {first: [1, 2]}}, "first"),
        coverage_database({f"{B}|run": {second: [2, 3]}}, "second"),
    ]
    suite = read_suite(shards)
    assert len(suite.coverages["coverage"].items) == lines
    assert any("same files of one project" in note for note in suite.notes) == (lines == 3)


@pytest.mark.parametrize(("package", "lines"), [("shop/", 3), ("", 4), ("src/", 4)])
def test_a_combined_database_may_hold_two_checkouts(package, lines):
    contexts = {
        f"{A}|run": {f"/ci/a/{package}m.py": [1, 2]},
        f"{B}|run": {f"/ci/b/{package}m.py": [2, 3]},
    }
    assert len(read_suite([coverage_database(contexts)]).coverages["coverage"].items) == lines


@pytest.mark.parametrize(("credited", "damaged"), [(2, True), (6, False)])
def test_lines_credited_once_for_each_worker_are_flagged(credited, damaged):
    contexts = {f"tests/test_a.py::test_{n}|run": {"m.py": [1, 2]} for n in range(credited)}
    report = junit(*(case(f"test_{n}") for n in range(6)))
    suite = read_suite([report, coverage_database(contexts)])
    assert any("sysmon" in note for note in suite.notes) == damaged
