import json
import runpy
import shutil
from pathlib import Path

import pytest
from support import festival
from support.scripted import script
from support.studies import cells

import qwright
from qwright.workflows.formulate import formulate


def test_runs_are_scored_by_the_key_and_not_by_their_own_verdict(tmp_path, monkeypatch, examples):
    cases = festival.cases()
    cases["cases"][1]["value"] = 1090
    upheld = {"case": 2, "reason": "Sums.", "model_solution_value": 1150, "finding": "case_wrong"}
    model = script(
        monkeypatch, **festival.replies(debugger=[cases], referee=[{"rulings": [upheld]}])
    )
    files = (examples / "festival/problem.txt", examples / "festival/cases.txt")
    formulate(*files, out="runs/right", model=model.name)
    shutil.copytree("runs/right", "runs/wrong")
    for name, second in {"right": 1150, "wrong": 1090, "absent": 1150}.items():
        truths = [
            {"recomputed": value, "feasible": True, "agrees": value != 1150}
            for value in (1200, second, 675)
        ]
        (tmp_path / "data" / name).mkdir(parents=True)
        key = {"cases": truths, "published_agent_passed": False}
        (tmp_path / "data" / name / "key.json").write_text(json.dumps(key))

    scoring = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/qubobench_score.py"))
    scores = scoring["score_runs"](tmp_path / "data", tmp_path / "runs")
    assert [(s.problem, s.outcome, s.right) for s in scores] == [
        ("absent", "not run", False),
        ("right", "verified", True),
        ("wrong", "verified", False),
    ]
    expected = {"right with certificates": 1, "of them disputed": 1, "right cases disputed": 1}
    assert scoring["totals"](scores).items() >= expected.items()


def write_public_layout(examples, *names):
    for name in names:
        folder = Path("public/QuantumQUBO Agent/benchmarks", name)
        folder.mkdir(parents=True)
        shutil.copy(examples / "festival/problem.txt", folder / "prompt.txt")
        shutil.copy(examples / "festival/cases.txt", folder / "sample_cases.txt")


@pytest.mark.usefixtures("in_process")
def test_a_disputed_case_is_certified_but_fails_the_published_rule(monkeypatch, examples):
    write_public_layout(examples, "custom", "misstated", "unread")
    cases = festival.cases()
    cases["cases"] = [cases["cases"][0], cases["cases"][1] | {"value": 1090}]
    upheld = {"case": 2, "reason": "Sums.", "model_solution_value": 1150, "finding": "case_wrong"}
    replies = festival.replies(debugger=[cases, *["?"] * 3], referee=[{"rulings": [upheld]}])
    result = qwright.bench_qubobench(
        "public", model=script(monkeypatch, **replies).name, arms="full"
    )

    assert cells(result, "runs", "problem", "any_ground_state", "certificate", "failure") == [
        ("misstated", False, True, "disputed"),
        ("unread", False, False, "cases_unread"),
    ]
    assert cells(result, "accuracy", "measure", "percent") == [
        ("any_ground_state", 0),
        ("certificate", 50),
    ]


def test_replays_run_side_by_side_and_say_that_they_are_scripted(monkeypatch, examples):
    write_public_layout(examples, "festival", "second")
    folder, cases = Path("public/QuantumQUBO Agent/benchmarks/festival"), festival.cases()
    del cases["cases"][1:]
    key = {"cases": [{"recomputed": 1200, "feasible": True, "agrees": True}]}
    (folder / "key.json").write_text(json.dumps(key | {"published_agent_passed": True}))
    for name, energy in {"right": -1200, "wrong": -7}.items():
        source = f"def build_qubo(instance):\n    return [[{energy}]], 0\n"
        reply = '{"sense": "maximize"}\n' + festival.fenced(source)
        model = script(monkeypatch, debugger=[cases], direct=[reply]).name
        formulate(
            folder / "prompt.txt", folder / "sample_cases.txt", model=model, direct=True, out=name
        )

    models = ["replay:right", "replay:wrong"]
    result = qwright.bench_qubobench(folder.parent, model=models, first=1, arms="direct", workers=1)
    columns = ("model", "any_ground_state", "certificate", "right_by_key", "failure")
    assert cells(result, "runs", *columns, played_by="replay of scripted") == [
        ("replay:right", True, None, True, None),
        ("replay:wrong", False, None, False, "formulation_error"),
    ]
    assert "replay of scripted" in Path(result.folder, "report.html").read_text("utf-8")
