import csv
import json
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from support import study_jobs

from qwright.bench.publishing import publish
from qwright.bench.results import Plot, StudyTable
from qwright.bench.statistics import finished
from qwright.bench.study import Study
from qwright.errors import InputError


@pytest.fixture(autouse=True)
def _runs_find_their_jobs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(study_jobs.__file__).parents[1]))


def opened(model=None, repeats=1, inputs=(), **settings):
    study = Study("toy", model, repeats, settings)
    study.open("study", inputs)
    return study


def run(study, *endings):
    jobs = [study.job({"case": e}, "support.study_jobs:start", ending=e) for e in endings]
    return study.run([replace(job, resume="support.study_jobs:resume") for job in jobs])


def steps(case):
    return Path("study/runs", case, "steps").read_text().split()


def test_every_failure_is_a_row_and_an_interrupted_run_goes_on():
    endings = ("fine", "error", "killed", "refused", "interrupted")
    study = opened(workers=2)
    attempts = run(study, *endings)
    rows = [attempt.row({}) for attempt in attempts]
    assert [(row["case"], row["status"], row["error"]) for row in rows] == [
        ("fine", "done", ""),
        ("error", "failed", "It went wrong."),
        ("killed", "failed", "The run's process was killed by signal 9."),
        ("refused", "failed", "No such file."),
        ("interrupted", "interrupted", "KeyboardInterrupt()"),
    ]
    assert len(finished(rows)) == 4
    assert publish(study, attempts, [], []).exit_status() == 1

    result = publish(study, run(opened(workers=1), *endings), [], [])
    assert (result.runs, result.exit_status()) == ({"done": 2, "failed": 3}, 0)
    assert steps("fine") == steps("interrupted") == ["first", "second"]
    assert steps("error") == steps("killed") == ["first"]


def test_the_time_limit_ends_a_run_and_all_that_it_started():
    [attempt] = run(opened(run_seconds=5), "endless")
    assert (attempt.status, attempt.record.error.kind) == ("failed", "timeout")
    assert attempt.row({})["seconds"] == pytest.approx(5, abs=0.5)
    started = int(Path("study/runs/endless/pid").read_text())
    assert not psutil.pid_exists(started) or psutil.Process(started).status() == "zombie"


def test_a_folder_holds_one_study_only():
    Path("input").write_text("one")
    opened(inputs=[Path("input")])
    with pytest.raises(InputError, match="repeats is 1, and now it is 2"):
        opened(inputs=[Path("input")], repeats=2)
    with pytest.raises(InputError, match="seed is not set, and now it is 5"):
        opened(inputs=[Path("input")], seed=5)
    Path("input").write_text("two")
    with pytest.raises(InputError, match="SHA-256"):
        opened(inputs=[Path("input")])
    Path("study/study.json").rename("study/notes.txt")
    with pytest.raises(InputError, match="other work"):
        opened()


def test_labels_that_look_alike_get_folders_of_their_own():
    study = opened()
    folders = {study.job({"model": name}, "").folder for name in ("a:b", "a/b", "a-b", "../a:b")}
    assert [folder.parent for folder in folders] == [study.folder / "runs"] * 4


def test_only_an_arm_turns_an_ablation_on(monkeypatch):
    monkeypatch.setenv("QWRIGHT_NO_REVIEW", "true")
    monkeypatch.setenv("QWRIGHT_SHOTS", "99")
    assert opened().job({}, "").arguments == {"shots": 99, "model": None, "workers": 1}


def test_users_text_stays_text_in_spreadsheets_and_on_the_page():
    markup = "<script>alert(1)</script>$\\frac$"
    names = ["=1+1", "+1", "-1", " @SUM(A1)", "\t=1", markup]
    rows = [{"name": name, "value": -1.5} for name in names]
    plot = Plot(value="value", by=["name"], series=["name"])
    table = StudyTable(name="t", title="T", rows=rows, plot=plot)
    publish(opened(model=markup), [], [table], [(markup, markup)], [markup])

    with Path("study/tables/t.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *cells = csv.reader(file)
    assert cells == [[name if name == markup else f"'{name}", "-1.5"] for name in names]
    assert json.loads(Path("study/results.json").read_text())["tables"][0]["rows"] == rows
    page = Path("study/report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert page.count("<circle") == len(rows)
