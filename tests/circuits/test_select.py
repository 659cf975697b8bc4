from pathlib import Path

import pytest
from support.scripted import script

import qwright
from qwright.circuits.selection import Appraisal

GIVENS = "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)"


@pytest.fixture
def runs(checked):
    return [
        checked("product", "qc.x(0); qc.ry(theta, 1)"),
        checked("long", GIVENS + "; qc.cz(0, 1)" * 4),
        checked("short", GIVENS),
        checked("bound", "qc.x(0)"),
        checked("middling", GIVENS + "; qc.cz(0, 1)" * 2),
    ]


def reply(nominees, appraised=range(1, 6), evidence="qc.ry(theta, 1)"):
    criteria = dict.fromkeys(Appraisal.model_fields, "fair")
    return {
        "appraisals": [criteria | {"id": f"run{n}"} for n in appraised],
        "nominees": [{"id": f"run{n}", "reason": "short", "evidence": evidence} for n in nominees],
    }


def test_the_ranking_prefers_small_valid_circuits(cli, runs):
    result = cli("circuit", "select", *runs, "--json").json
    assert [nominee["folder"] for nominee in result["nominees"]] == ["short", "middling", "long"]
    assert (result["selector"], len(result["appraisals"])) == ("rules", 5)
    chosen = qwright.circuit_select(runs, model="manual", models={"circuit_selector": "rules"})
    assert (chosen.selector, chosen.nominees[0].folder) == ("rules", "short")


def test_the_validator_sends_each_kind_of_fault_back(monkeypatch, runs):
    faults = {
        "exactly once: run5": reply([2, 3, 5], appraised=range(1, 5)),
        "exactly 3 different runs": reply([2, 3, 3]),
        "no run called run9": reply([2, 3, 9]),
        "run1 did not succeed locally": reply([1, 2, 3]),
        "not a line of its source": reply([2, 3, 5], evidence="qc.rx(theta, 1)"),
    }
    model = script(monkeypatch, circuit_selector=[*faults.values(), reply([5, 2, 3])])
    result = qwright.circuit_select(runs, model=model.name, attempts=6)
    assert [nominee.folder for nominee in result.nominees] == ["middling", "long", "short"]
    for said, (_, request) in zip(faults, model.requests[1:], strict=True):
        assert said in request.rpartition("not accepted")[2]


def test_invalid_runs_count_only_when_the_audit_is_afterwards(runs):
    with pytest.raises(qwright.QwrightError, match="Only 3 of the 5 runs"):
        qwright.circuit_select(runs, count=4)
    assert qwright.circuit_select(runs, count=4, audit="after").nominees[-1].folder == "product"


def test_runs_must_be_distinct_unchanged_and_of_one_task(checked, runs):
    with pytest.raises(qwright.InputError, match="named twice"):
        qwright.circuit_select([*runs, "./short"])
    with pytest.raises(qwright.InputError, match="different tasks"):
        qwright.circuit_select([*runs, checked("ring", "pass", task="maxcut-ring8")])
    Path("short/module.py").write_text("")
    with pytest.raises(qwright.QwrightError, match="has changed"):
        qwright.circuit_select(runs)
