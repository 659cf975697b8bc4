import json
from pathlib import Path

import pytest
from support.circuits import PROTOCOL, module, named_task
from support.scripted import script

import qwright

H2 = named_task("h2")
GOOD = module(H2, "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)")
PRODUCT = module(H2, "qc.x(0); qc.ry(theta, 1)")
BROKEN = "def build_circuit(:"


@pytest.fixture
def author(monkeypatch):
    def install(*sources):
        replies = [f"```python\n{source}\n```" if source else "" for source in sources]
        return script(monkeypatch, circuit_author=replies)

    return install


def test_interface_and_semantic_faults_are_repaired(author, cli):
    model = author(BROKEN, PRODUCT, GOOD)
    done = cli("circuit", "generate", "--task", "h2", "--model", model.name, "--out", "o", "--json")
    result = done.json
    assert (done.status, result["complete"], result["semantic_valid"]) == (0, True, True)
    assert (result["first_candidate_complete"], result["repairs"]) == (False, 2)
    assert result["usage"]["requests"] == 3
    assert result["agent_seconds"] > 0
    assert result["protocol"]["sha256"] == PROTOCOL.sha256
    assert Path("o/module.py").read_text().strip() == GOOD.strip()
    last = model.requests[-1][1]
    assert "[interface.syntax]" in last
    assert "[semantic.vqe.correlation]" in last
    assert "-1.857" not in last


def test_an_audit_afterwards_only_reports(author):
    model = author(PRODUCT)
    result = qwright.circuit_generate(task="h2", model=model.name, audit="after", protocol="none")
    assert (result.first_candidate_complete, result.repairs) == (True, 0)
    assert (result.semantic_valid, result.exit_status()) == (False, 0)
    assert result.diagnostics[0].clause == "semantic.vqe.correlation"
    assert "occupation" not in model.requests[0][1]


def test_arms_get_the_same_diagnostics(author):
    feedback = set()
    for arm in ("full", "none"):
        model = author(BROKEN, BROKEN)
        qwright.circuit_generate(task="h2", model=model.name, protocol=arm, submissions=2)
        feedback.add(model.requests[-1][1].partition("Your answer was not accepted")[2])
    (text,) = feedback
    assert "[interface.syntax]" in text


def test_five_submissions_end_in_a_result_that_keeps_the_best(author):
    model = author("", PRODUCT, BROKEN, BROKEN, BROKEN, GOOD)
    result = qwright.circuit_generate(task="h2", model=model.name, out="o")
    assert (result.complete, result.semantic_valid, result.exit_status()) == (True, False, 1)
    assert (result.first_candidate_complete, result.repairs, len(model.requests)) == (False, 4, 5)
    (stage,) = json.loads(Path("o/record.json").read_text())["stages"]
    assert len(stage["artifact"]["submissions"]) == 4


def test_a_run_without_any_module_is_a_result_too(author):
    result = qwright.circuit_generate(task="h2", model=author("").name, submissions=1)
    assert (result.complete, result.first_candidate_complete) == (False, False)


def test_generate_needs_a_model(cli):
    done = cli("circuit", "generate", "--task", "h2")
    assert (done.status, "--model" in done.err) == (2, True)


@pytest.mark.parametrize(("name", "valid"), [("feature_map.py", True), ("rank_one.py", False)])
def test_check_keeps_its_three_results_apart(cli, examples, name, valid):
    folder = examples / "circuits"
    done = cli("circuit", "check", folder / name, "--task", folder / "builds.yaml", "--json")
    assert (done.json["complete"], done.json["semantic_valid"]) == (True, valid)
    assert 0 <= done.json["metrics"]["accuracy"] <= 1
    assert done.status == (not valid)
