"""What a result says of the reference, where that is better or has proven nothing."""

import json
from pathlib import Path

import pytest
from support.small_suite import TEXT, best_selection, write_suite

import qwright
from qwright.model import Model, dot
from qwright.record.evidence import Reference
from qwright.workflows.application import optimization

POOR = [1, 0, 0]


def solve(model, **settings):
    Path("model.json").write_text(model.to_json())
    return qwright.solve("model.json", out="run", **settings)


@pytest.fixture
def choice(monkeypatch):
    """Its optimum is 100, and the solver 'ga' is made to answer 90."""
    monkeypatch.setattr("qwright.solver.classical.genetic", lambda *_: POOR)
    model = Model()
    x = model.one_hot(list("abc"))
    model.maximize(dot([90, 100, 80], x))
    model.report("weight", dot([1, 2, 3], x))
    return model


@pytest.fixture
def no_proof(monkeypatch):
    known = {"objective": 80, "bound": 150, "values": [0, 0, 1], "unproven_because": "it was hard"}
    unproven = Reference(solver="HiGHS", status="feasible", **known)
    monkeypatch.setattr(optimization, "solve_exactly", lambda *_: unproven)


def test_a_better_reference_leads_the_summary_with_its_solution(choice):
    result = solve(choice, solver="ga")
    label, text = result.summary()[0]
    assert label == "Better solution"
    assert "found the optimum, 100; this run's answer has 90" in text
    assert "b = 1" in text
    assert (result.solution, result.quantities) == ({"a": 1, "b": 0, "c": 0}, {"weight": 1})
    assert result.reference.quantities == {"weight": 2}
    saved = json.loads(Path("run/reference.json").read_text())
    assert saved["solution"] == result.reference.solution == {"a": 0, "b": 1, "c": 0}


def test_a_better_selection_is_ready_for_a_test_runner(monkeypatch):
    monkeypatch.setattr("qwright.solver.classical.genetic", lambda m, *_: [0] * len(m.variables))
    result = qwright.run(text=TEXT, data=write_suite(), out="run", solver="ga")
    assert result.selected == []
    assert Path("run/reference/selected.txt").read_text().splitlines() == best_selection()
    assert "reference/selected.txt" in result.summary()[0][1]


@pytest.mark.parametrize(
    ("known", "verdict", "said"),
    [
        (100, "mismatch", "10% better"),
        (90, "unverified", "as good as"),
        (200, "unverified", "hard"),
    ],
)
def test_a_best_known_value_can_lower_a_verdict_only(choice, no_proof, known, verdict, said):
    result = solve(choice, solver="ga", best_known=known)
    rows = dict(result.summary())
    assert result.verdict == verdict
    assert said in result.reason
    assert rows["Gap"] == "at most 40.0000%"
    assert "Better solution" not in rows
    assert ("Best known" in rows) == (known <= 150)
    assert any("was not used" in note for note in result.notes) == (known > 150)


def test_the_command_line_takes_a_best_known_value(choice, no_proof, cli):
    Path("model.json").write_text(choice.to_json())
    shown = cli("solve", "model.json", "--solver=ga", "--best-known=100").out
    assert "100, as you gave it; the answer differs by -10.000%" in shown
    assert "the best known value is 10% better" in shown


def test_run_takes_a_best_known_value_too(cli):
    given = ["--text", TEXT, "--data", write_suite(), "--solver=exact", "--json"]
    assert cli("run", *given, "--best-known=0.5").json["reference"]["best_known"] == 0.5
    assert cli("run", *given, "--best-known=nan").status == 2


def test_a_run_with_no_answer_states_no_solution(choice, monkeypatch):
    monkeypatch.setattr("qwright.workflows.run.execute", lambda *_: "It crashed.")
    result = solve(choice, solver="ga")
    rows = dict(result.summary())
    assert (result.verdict, result.solution, "Solution" in rows) == ("failed", {}, False)
    assert "this run has no usable answer" in rows["Better solution"]


def test_a_lower_goal_is_not_lost_in_the_tolerance(monkeypatch):
    monkeypatch.setattr("qwright.solver.classical.genetic", lambda *_: POOR)
    model = Model()
    x = model.one_hot(list("abc"))
    model.maximize(dot([5000, 5000, 1], x), rank=1)
    model.maximize(dot([1, 2, 3], x), rank=2)
    assert solve(model, solver="ga").verdict == "mismatch"


def test_an_objective_without_limit_is_a_question():
    model = Model()
    model.maximize(model.continuous("x") + model.binary("y"))
    with pytest.raises(qwright.RequirementError, match="without limit") as raised:
        solve(model)
    assert raised.value.kind == "unbounded"


def test_a_model_with_no_discrete_variable_is_solved_classically_and_says_so():
    model = Model()
    x, y = model.continuous("x"), model.continuous("y")
    model.require(2 * x + y <= 4)
    model.require(x + 3 * y <= 6)
    model.maximize(x + y + model.integer("constant", 1, 1))
    result = solve(model)
    assert (result.verdict, result.solver, result.quantum.blocks) == ("cross_checked", "exact", 0)
    assert result.solution == pytest.approx({"x": 1.2, "y": 1.6, "constant": 1})
    assert "no circuit was needed" in dict(result.summary())["Note"]
