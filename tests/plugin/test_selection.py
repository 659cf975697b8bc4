import subprocess
import sys
from pathlib import Path

import pytest
from coverage import CoverageData
from support.data_files import write
from support.pytest_project import make_project, passed_names, record, run_pytest

from qwright.suites.readers import read_suite
from qwright.suites.selection import write_selection

PRICE = "tests/test_shop.py::test_price"
ADDRESS = "tests/unit/test_label.py::test_label[::1]"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record(make_project(tmp_path_factory.mktemp("recorded")))


@pytest.fixture
def project(tmp_path, recorded):
    write_selection(tmp_path / "project" / "sel", read_suite(recorded), [PRICE, ADDRESS])
    return make_project(tmp_path / "project")


def select(project, *arguments, start="."):
    report = project / "ran.xml"
    options = [f"--qwright-select={project / 'sel'}", f"--junitxml={report}"]
    finished = run_pytest(project / start, *options, *arguments)
    return finished, passed_names(report) if report.exists() else None


def test_the_ids_read_are_pytests_own_even_from_junit_alone(recorded):
    listed = run_pytest(recorded[0].parent, "--collect-only", "-q").stdout.splitlines()
    for files in (recorded, recorded[:1]):
        suite = read_suite(files)
        assert {*suite.ids, *suite.skipped} == {line for line in listed if "::" in line}


@pytest.mark.parametrize("workers", [[], ["-p", "xdist", "-n", "2"]], ids=["alone", "xdist"])
def test_exact_ids_run_with_new_tests_and_stale_ones_are_named(project, workers):
    write(project / "tests" / "test_new.py", "def test_new():\n    pass\n")
    with (project / "sel" / "selected.txt").open("a") as selected:
        selected.write("tests/test_shop.py::test_gone\n")
    finished, passed = select(project, "-W", "error", *workers)
    assert (finished.returncode, passed) == (0, ["test_label[::1]", "test_new", "test_price"])
    assert "2 selected, 2 new (or skipped in the data), 9 left out" in finished.stdout
    assert "1 stale (selected, but not found):\n  tests/test_shop.py::test_gone" in finished.stdout


@pytest.mark.parametrize(
    ("start", "arguments", "expected"),
    [
        ("tests/unit", [], ["test_label[::1]"]),
        (".", ["--rootdir=tests", "-o", "pythonpath=.."], ["test_label[::1]", "test_price"]),
        ("..", ["--rootdir=.", "-o", "pythonpath=project"], ["test_label[::1]", "test_price"]),
        (".", ["-k", "label"], ["test_label[::1]"]),
        (".", [PRICE], ["test_price"]),
    ],
)
def test_another_folder_or_rootdir_or_filter(project, start, arguments, expected):
    finished, passed = select(project, *arguments, start=start)
    assert (finished.returncode, passed) == (0, expected)
    assert "stale" not in finished.stdout


@pytest.mark.parametrize(
    ("selected", "workers", "message"),
    [
        ("\n", [], "selects no tests"),
        (None, [], "cannot read selected.txt"),
        ("t1\nt2\n", [], "none of the selected tests exists"),
        ("t1\nt2\n", ["-p", "xdist", "-n", "1"], "none of the selected tests exists"),
    ],
)
def test_a_selection_that_would_run_nothing_is_refused(project, selected, workers, message):
    (project / "sel" / "selected.txt").unlink()
    if selected:
        write(project / "sel" / "selected.txt", selected)
    finished, passed = select(project, *workers)
    assert finished.returncode == pytest.ExitCode.USAGE_ERROR
    assert message in finished.stdout + finished.stderr
    assert not passed


def test_selected_tests_that_were_not_looked_for_are_not_stale(project):
    write(project / "sel" / "selected.txt", ADDRESS)
    finished, passed = select(project, "--ignore=tests/unit")
    assert (finished.returncode, passed) == (0, [])
    assert "stale" not in finished.stdout


def test_an_import_error_is_reported_as_pytest_reports_it(project):
    write(project / "shop.py", "import missing\n")
    finished, _ = select(project)
    assert finished.returncode == pytest.ExitCode.INTERRUPTED
    assert "stale" not in finished.stdout


def test_last_failed_tests_run_when_asked_for(project):
    write(project / ".pytest_cache/v/cache/lastfailed", f'{{"{PRICE}_bulk": true}}')
    finished, passed = select(project, "--lf")
    assert (finished.returncode, passed) == (0, ["test_price_bulk"])
    assert "stale" not in finished.stdout


def test_a_test_whose_parameter_id_changes_runs_under_its_new_id(project):
    write(project / "sel" / "selected.txt", "tests/unit/test_label.py::test_label[9f2c]")
    write(project / "sel" / "candidates.txt", PRICE)
    finished, passed = select(project, "-k", "words or price and not bulk and not Member")
    assert (finished.returncode, passed) == (0, ["test_label[two words]"])
    assert "stale" not in finished.stdout


@pytest.mark.parametrize("spelling", ["linux/{}", "{} (linux)"])
def test_ids_with_a_junit_prefix_or_a_qualifier_match(project, spelling):
    for file in (project / "sel").glob("*.txt"):
        write(file, "\n".join(map(spelling.format, file.read_text("utf-8").splitlines())))
    finished, passed = select(project)
    assert (finished.returncode, passed) == (0, ["test_label[::1]", "test_price"])


def test_the_plugin_imports_nothing_heavy():
    code = "import sys, qwright.pytest_plugin; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def covered_lines(project):
    data = CoverageData(project / ".coverage")
    data.read()
    lines = set(data.lines(str(project / "shop.py")))
    data.close()
    return lines


def test_from_a_recorded_suite_to_a_shorter_run_that_loses_no_line(cli, recorded, project):
    data = [argument for file in recorded for argument in ("--data", file)]
    text = "fewest tests that keep all covered lines"
    result = cli("run", "--text", text, *data, "--out", project / "fewest", "--json").json
    assert (result["verdict"], result["objective"]) == ("cross_checked", 7)

    fresh = record(project, "--qwright-select", "fewest")
    assert set(read_suite(fresh).ids) == set(result["selected"])
    assert covered_lines(project) == covered_lines(recorded[0].parent)

    # As in CI: the application selects again, from fresh data, with no language model.
    rerun = [sys.executable, project / "fewest" / "app" / "main.py", "--out", "again"]
    subprocess.run([*rerun, "--data", fresh[0], "--data", fresh[1]], check=True)
    assert set(Path("again/selected.txt").read_text().splitlines()) == set(result["selected"])
