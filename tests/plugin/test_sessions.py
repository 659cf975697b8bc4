"""Whole pytest sessions that record, run what is affected, or run a shard."""

import json
import re

import pytest
from coverage import CoverageData
from support.data_files import write
from support.pytest_project import run_pytest
from support.recorded_project import edit, make_project

from qwright.pytest_plugin.changes import find_reach, reasons
from qwright.pytest_plugin.recording import ARCHIVE, Recording

AFFECTED = "--qwright-affected=rec"
SMALL, BULK = "tests/test_prices.py::test_small", "tests/test_prices.py::test_bulk"


def listed(finished):
    return [line for line in finished.stdout.splitlines() if re.match(r"tests/\S+::", line)]


def test_with_nothing_affected_nothing_is_imported_and_the_status_is_0(shop):
    finished = run_pytest(shop, AFFECTED)
    assert finished.returncode == 0
    assert "collected 0 items" in finished.stdout
    assert "qwright: 0 of 25 tests are affected" in finished.stdout


@pytest.mark.parametrize("workers", [[], ["-p", "xdist", "-n", "1"]], ids=["alone", "xdist"])
def test_each_test_runs_with_its_reason(shop, workers):
    edit(shop, "shop/prices.py", "-= 5", "-= 6")
    edit(shop, "tests/test_new.py", None, "def test_new():\n    pass\n")
    write(shop / ".pytest_cache/v/cache/lastfailed", '{"tests/test_world.py::test_file": true}')
    finished = run_pytest(shop, AFFECTED, "-v", "-p", "pytest_cov", "--cov=shop", *workers)
    assert finished.returncode == pytest.ExitCode.TESTS_FAILED
    assert dict(re.findall(r"^  \S+::test_(\w+): (.*)", finished.stdout, re.MULTILINE)) == {
        "bulk": "shop/prices.py:4 changed",
        "new": "the test is new",
        "file": "the test failed last time",
        "shell": "the project changed, and the test starts a process that cannot be followed",
    }


def test_a_named_test_always_runs(shop):
    finished = run_pytest(shop, AFFECTED, "-q", "--collect-only", SMALL, "tests/test_world.py")
    assert listed(finished) == [SMALL]


def test_a_damaged_recording_runs_everything(shop):
    write(shop / "rec" / ARCHIVE, "damaged")
    finished = run_pytest(shop, AFFECTED, "-q", "--collect-only")
    assert (finished.returncode, len(listed(finished))) == (0, 25)
    assert "record again" in finished.stdout


def test_recording_under_xdist_and_beside_pytest_cov_loses_nothing(tmp_path, recorded_shop):
    shop = make_project(tmp_path / "again")
    others = ["-p", "xdist", "-n", "2", "-p", "pytest_cov", "--cov=shop"]
    assert run_pytest(shop, "--qwright-record=rec", *others).returncode == 0
    recording = Recording.load(shop / "rec")
    assert list(recording.tests) == list(Recording.load(recorded_shop / "rec").tests)
    assert recording.tests_of(recording.module("shop/prices.py").lines[2]) == [SMALL, BULK]
    assert reasons(find_reach(recording, shop)[0]) == {}
    measured = CoverageData(shop / ".coverage")
    measured.read()
    assert sorted(measured.lines(str(shop / "shop/prices.py"))) == [1, 2, 3, 4, 5, 8, 9, 10]
    measured.close()


def test_an_untraced_run_adds_history_and_a_broken_run_loses_nothing(shop):
    edit(shop, "shop/prices.py", "-= 5", "-= 6")
    run_pytest(shop, "--qwright-record=rec", "--qwright-untraced", "tests/test_prices.py")
    edit(shop, "tests/test_prices.py", "import pytest", "import missing")
    assert "nothing was recorded" in run_pytest(shop, "--qwright-record=rec").stdout
    recording = Recording.load(shop / "rec")
    history = recording.tests[BULK]
    assert [(run.outcome, run.traced) for run in history.runs] == [
        ("passed", True),
        ("failed", False),
    ]
    assert history.seconds == history.runs[1].seconds
    assert "-= 5" in recording.module("shop/prices.py").source


def test_shards_share_out_every_test_by_time(shop):
    recording = Recording.load(shop / "rec")
    recording.tests[BULK].runs[0] = recording.tests[BULK].runs[0]._replace(seconds=1000.0)
    recording.save(shop / "rec")
    options = ["--qwright-times=rec", "-q", "--collect-only"]
    shards = [listed(run_pytest(shop, f"--qwright-shard={i}/2", *options)) for i in (1, 2)]
    assert [BULK] in shards
    assert sorted(shards[0] + shards[1]) == sorted(recording.tests)


def test_a_selection_runs_in_its_order_and_in_its_planned_shards(shop):
    tests = list(Recording.load(shop / "rec").tests)
    chosen = [tests[-1], BULK, tests[0], SMALL]
    write(shop / "sel/candidates.txt", "\n".join(tests))
    write(shop / "sel/selected.txt", "\n".join(chosen))
    plan = {"format": 1, "ordered": True, "shards": [[BULK], [tests[-1], tests[0], SMALL]]}
    write(shop / "sel/plan.json", json.dumps(plan))
    options = ["--qwright-select=sel", "--qwright-shard=2/2", "-q", "--collect-only"]
    assert listed(run_pytest(shop, *options)) == plan["shards"][1]


def test_a_shard_that_does_not_exist_is_refused(shop):
    finished = run_pytest(shop, "--qwright-shard=0/2")
    assert finished.returncode == pytest.ExitCode.USAGE_ERROR
    assert "I from 1 to N" in finished.stderr
