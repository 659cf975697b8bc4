import json
from pathlib import Path

import pytest
from support.circuits import module, named_task
from support.festival import fenced
from support.scripted import script
from support.studies import cells

import qwright
from qwright.bench import protocol_tables
from qwright.circuits.selection import Appraisal

pytestmark = pytest.mark.usefixtures("in_process")

GIVENS = "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)"
PRODUCT = "qc.x(0); qc.ry(theta, 1)"


def h2(body):
    return fenced(module(named_task("h2"), body))


def test_arms_alternate_and_a_run_resumed_from_outside_is_picked_up(cli):
    command = ["bench", "protocol", "--model", "manual", "--task", "h2", "--repeats", 2]
    command += ["--arm", "full", "--arm", "none", "--out", "study", "--json"]
    first = cli(*command)
    assert (first.status, first.json["runs"]) == (4, {"waiting": 4})
    [runs] = first.json["tables"]
    assert [row["arm"] for row in runs["rows"]] == ["full", "none", "none", "full"]

    folder = Path("study/runs/h2.none.manual.1")
    settings = json.loads((folder / "record.json").read_text())["settings"]
    assert settings.items() >= {"protocol": "none", "audit": "after", "temperature": 0}.items()
    (folder / "manual/001-circuit_author.reply.txt").write_text(h2(PRODUCT))
    assert cli("resume", folder).status == 0
    again = cli(*command).json
    assert again["runs"] == {"waiting": 3, "done": 1}
    assert again["findings"] == [
        ["manual, none", "of 1: 1 complete, 1 at the first candidate, 0 semantically valid"]
    ]


def test_the_follow_up_measures_separate_trials_on_a_fake_backend(monkeypatch):
    pytest.importorskip("qiskit_ibm_runtime")
    nomination = {
        "appraisals": [dict.fromkeys(Appraisal.model_fields, "fair") | {"id": "run1"}],
        "nominees": [{"id": "run1", "reason": "short", "evidence": "qc.ry(theta, 1)"}],
    }
    replies = ["no code", h2(GIVENS)]
    model = script(monkeypatch, circuit_author=replies, circuit_selector=[nomination])
    result = qwright.bench_protocol(
        model=model.name, tasks="h2", arms="full", repeats=1, backends="fake_manila", submissions=1
    )
    assert cells(result, "rates", "passes", "runs", measure="complete") == [(0, 1)]
    assert cells(result, "hardware_runs", "step", "status") == [
        (step, "done") for step in ("trial", "selection", "deployment")
    ]
    [(kind, error, spread)] = cells(result, "hardware", "kind", "mean_absolute_error", "spread")
    assert kind == "noisy simulator"
    assert 0 < spread < error < 0.2


def test_a_real_device_needs_consent_before_any_run(cli):
    ran = cli("bench", "protocol", "--model", "manual", "--task", "h2", "--backend", "ibm_fez")
    assert (ran.status, Path("qwright-runs").exists()) == (2, False)
    assert "up to 12 circuits" in ran.err


def test_models_stand_side_by_side_and_pool_as_in_the_paper():
    rows = []
    for trial in range(120):
        # 24 trials complete only with the protocol, and one only without.
        for arm, complete in (("full", trial != 24), ("none", trial >= 24)):
            row = {"model": "ab"[trial % 2], "task": "t", "arm": arm, "repeat": trial // 2}
            row |= dict.fromkeys(protocol_tables.RATES) | {"status": "done", "complete": complete}
            rows.append(row | {"repairs": int(not complete), "seconds": 1.0, "tokens": 10})
    tables = {t.name: t.rows for t in protocol_tables.tables(rows, ["full", "none"])}
    rates = {(row["model"], row["arm"]): row["passes"] for row in tables["rates"]}
    assert (rates["a", "full"], rates["b", "none"], rates["all models", "full"]) == (59, 48, 119)
    pooled = {row["measure"]: row for row in tables["comparisons"] if row["model"] == "all models"}
    assert pooled.keys() == {"complete", "repairs", "seconds"}
    assert pooled["complete"]["p"] == pytest.approx(1.55e-6, abs=5e-9)
    assert (pooled["repairs"]["arm_lower"], pooled["seconds"]["p"]) == (24, None)
