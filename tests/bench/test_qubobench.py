import json
import shutil

from support import festival
from support.scripted import script

from qwright.bench.qubobench_scoring import score_runs, totals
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

    scores = score_runs(tmp_path / "data", tmp_path / "runs")
    assert [(s.problem, s.outcome, s.right) for s in scores] == [
        ("absent", "not run", False),
        ("right", "verified", True),
        ("wrong", "verified", False),
    ]
    expected = {"right with certificates": 1, "of them disputed": 1, "right cases disputed": 1}
    assert totals(scores).items() >= expected.items()
