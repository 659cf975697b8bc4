"""Faults of the machine and the moment: each ends in one true line, or is mended."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from support.small_suite import TEXT, best_selection, write_suite

from qwright.errors import InputError
from qwright.files import write_atomically
from qwright.record.folder import RunFolder, exclusively
from qwright.settings import load_settings


def start(out, data=()):
    """A run that was killed before its first stage."""
    return RunFolder.create(
        out,
        command="run",
        arguments={"text": TEXT, "data": [str(file.absolute()) for file in data]},
        inputs=data,
        settings=load_settings(solver="exact"),
    )


def test_of_runs_released_together_one_gets_the_folder():
    gate = Barrier(6)

    def race(_):
        gate.wait()
        try:
            return start("run")
        except InputError:
            return None

    with ThreadPoolExecutor(6) as pool:
        assert sum(run is not None for run in pool.map(race, range(6))) == 1


def test_a_run_under_way_cannot_be_resumed(cli):
    before = start("run").path.joinpath("record.json").read_bytes()
    with exclusively(Path("run")):
        ran = cli("resume", "run")
    assert (ran.status, ran.err) == (2, "run is in use by another run of Qwright.\n")
    assert Path("run/record.json").read_bytes() == before


def test_a_moved_project_resumes_and_a_lost_report_is_written(cli):
    Path("old/data").mkdir(parents=True)
    start("old/runs/first", [Path(shutil.move(write_suite(), "old/data"))])
    Path("old").rename("new")
    run = Path("new/runs/first")
    assert cli("resume", run, "--json").json["selected"] == best_selection()

    (run / "report.html").rename(run / ".report.html.7.partial")
    assert cli("resume", run).status == 0
    assert "cross_checked" in (run / "report.html").read_text()
    assert not list(run.rglob("*.partial"))


def test_a_write_that_fails_leaves_nothing():
    Path("taken/inside").mkdir(parents=True)
    with pytest.raises(InputError, match="Cannot write taken"):
        write_atomically(Path("taken"), "text")
    assert [path.name for path in Path().iterdir()] == ["taken"]


def test_an_unreadable_parent_of_the_folder_is_named(monkeypatch):
    # Permissions do not bind root, which CI may be.
    def denied(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "is_dir", denied)
    with pytest.raises(InputError, match="closed/run: permission denied"):
        start("closed/run")


@pytest.mark.parametrize("content", ["seed = " + "[" * 5000, "seed = " + "{a = " * 5000])
def test_deeply_nested_settings(content):
    Path("qwright.toml").write_text(content)
    with pytest.raises(InputError, match="nested too deeply"):
        load_settings()


def test_a_name_that_is_not_utf8(cli):
    name = os.fsdecode(b"caf\xe9.csv")
    ran = cli("run", "--text", TEXT, "--data", name, "--json")
    assert ran.status == 2
    assert ran.json["error"]["message"].startswith(r"caf\xe9.csv is not UTF-8")
    with pytest.raises(InputError, match="is not UTF-8"):
        start("run", [Path(name)])


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("fewest tests that keep all faults", "unverified"), (TEXT, "cross_checked")],
)
def test_all_of_the_faults_that_joined_is_no_green_verdict(text, verdict, cli):
    Path("kills.csv").write_text("test,mutant\nlogin,m1\nrenamed,m2\n")
    data = ["--data", write_suite(), "--data", "kills.csv"]
    result = cli("run", "--text", text, *data, "--solver", "exact", "--json").json
    assert result["verdict"] == verdict
    assert ("'renamed'" in result["reason"]) == (verdict == "unverified")
