import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from support import festival
from support.festival import FORMULATION, PASS, SOURCE, TASK, fenced
from support.scripted import script

from qwright.agents.loop import AttemptsExhaustedError
from qwright.errors import InputError, RequirementError
from qwright.record.folder import read_record
from qwright.workflows.formulate import formulate

RUN = Path("run")
FORGETS_NEEDS = SOURCE.replace('in instance["needs"]', "in []")


@pytest.fixture
def go(monkeypatch, examples):
    """Formulate the festival example with some roles' replies changed; give result and model."""

    def run(cases=examples / "festival/cases.txt", settings=None, documents=False, **changed):
        if not documents:
            monkeypatch.setattr("qwright.report.writeup.write_up", lambda *_: [])
        model = script(monkeypatch, **festival.replies(**changed))
        problem = examples / "festival/problem.txt"
        return formulate(problem, cases, out=RUN, model=model.name, **(settings or {})), model

    return run


def ruling(case, finding, value, reason="By hand."):
    fields = {"case": case, "reason": reason, "model_solution_value": value, "finding": finding}
    return {"rulings": [fields]}


def with_case(number, **changed):
    cases = festival.cases()
    cases["cases"][number - 1] |= changed
    return cases


def statuses(result):
    return [case.status for case in result.cases]


def test_a_right_formulation_is_verified_and_delivered(go):
    result, model = go(documents=True)
    assert (result.verdict, result.exit_status(), result.rounds) == ("verified", 0, 1)
    assert [case.optimum for case in result.cases] == [1200, 1150, 675]
    assert {case.certificate.status for case in result.cases} == {"certified"}
    roles = "debugger parse judge formulizer judge coder writer"
    assert " ".join(role for role, _ in model.requests) == roles
    assert result.usage.tokens < 10_000
    assert all((RUN / name).stat().st_size for name in result.files)
    assert (RUN / "writeup.pdf").read_bytes().startswith(b"%PDF")
    assert "Money is short." in (RUN / "writeup.html").read_text()

    builder = runpy.run_path(str(RUN / "builder.py"))
    acts = [{"id": name, "fee": 2, "tickets": n} for name, n in [("P", 5), ("Q", 7), ("R", 6)]]
    unseen = {"budget": 4, "acts": acts, "shared": [["Q", "R", 3]], "needs": []}
    matrix, offset = builder["build_qubo"](unseen)
    best = min(np.ndindex((2,) * len(matrix)), key=lambda bits: bits @ matrix @ bits)
    assert best @ matrix @ best + offset == -12
    assert builder["decode"](unseen, best) == ["P", "Q"]


def test_errors_reach_their_roles_and_no_answer_does(go):
    secret = "Iris and Lark are right, with 675."
    result, model = go(
        judge=[{"faults": ["Say what is shared."]}, PASS, PASS, PASS],
        parse=[TASK, TASK],
        formulizer=[FORMULATION | {"constraints": FORMULATION["constraints"][:1]}, FORMULATION],
        coder=map(fenced, [SOURCE.replace('"fee"', '"cost"'), FORGETS_NEEDS, SOURCE]),
        referee=[ruling(3, "rule_missing", None, secret)],
    )
    assert (result.verdict, result.rounds) == ("verified", 2)
    assert "Say what is shared." in model.sent_to("parse")[1]
    assert "KeyError" in model.sent_to("coder")[1]
    assert "KeyError" not in "".join(model.sent_to("formulizer"))
    assert "allows a solution that the problem does not" in model.sent_to("formulizer")[1]
    answers = r'1200|1150|675|winter|are right|"Iris", ?"Lark"|"Echo", ?"Fern"|"Coda", ?"Dune"'
    for role, text in model.requests:
        sees_answers = role in ("debugger", "referee")
        assert bool(re.search(answers, text)) == sees_answers, role
        assert not (sees_answers and re.search(r"build_model|x\[|Σ", text)), role


@pytest.mark.parametrize(
    ("leak", "fault"),
    [
        ({"solution": 'such as ["Echo", "Fern"]'}, "quotes a case's solution"),
        ({"notes": ["The harbour sells 1150."]}, "mentions 1150"),
        ({"fields": festival.cases()["layout"]["fields"] | {"optimum": "int"}}, "like an answer"),
    ],
)
def test_a_layout_that_gives_an_answer_away_is_sent_back(go, leak, fault):
    leaky = festival.cases()
    leaky["layout"] |= leak
    _, model = go(debugger=[leaky, festival.cases()])
    assert fault in model.sent_to("debugger")[1]
    assert "1150" not in model.sent_to("coder")[0]


@pytest.mark.parametrize(
    ("wrong", "value", "found"),
    [
        ({"value": 1090, "solutions": [["Echo", "Gale"]]}, 1150, 1150),
        ({"value": 1300, "solutions": [["Echo", "Fern", "Hum"]]}, 1150, 1150),
        ({"value": None, "solutions": [], "infeasible": True}, 1150, 1150),
        ({"instance": festival.cases()["cases"][1]["instance"] | {"budget": -1}}, None, None),
    ],
    ids=["beaten", "over budget", "said to be infeasible", "infeasible"],
)
def test_a_wrong_case_is_disputed_and_the_model_left_alone(go, wrong, value, found):
    result, model = go(debugger=[with_case(2, **wrong)], referee=[ruling(2, "case_wrong", value)])
    assert (result.verdict, statuses(result)) == ("verified", ["passed", "disputed", "passed"])
    assert result.cases[1].optimum == found
    assert result.cases[1].solutions == ([["Echo", "Fern"]] if found else [])
    assert len(model.sent_to("formulizer")) == 1


@pytest.mark.parametrize(
    ("wrong", "value"),
    [({"value": 1090}, 1100), ({"value": 1090}, None), ({"value": 1300, "solutions": []}, 1150)],
    ids=["other arithmetic", "invalid witness", "no stated solution"],
)
def test_the_referee_s_word_alone_disputes_nothing(go, wrong, value):
    result, _ = go(
        debugger=[with_case(2, **wrong)],
        referee=[ruling(2, "case_wrong", value)],
        settings={"coding_attempts": 1},
    )
    assert (result.verdict, result.exit_status(), result.files) == ("failed", 1, [])
    assert not (RUN / "builder.py").exists()


def test_a_miscopied_case_goes_back_to_the_debugger(go):
    result, model = go(
        debugger=[with_case(2, value=1510), festival.cases()],
        referee=[ruling(2, "miscopied", 1150, "Digits swapped.")],
        coder=[fenced(SOURCE)] * 2,
    )
    assert statuses(result) == ["passed"] * 3
    assert "Digits swapped." in model.sent_to("debugger")[1]


@pytest.mark.parametrize(
    ("stated", "status", "remark"),
    [
        ({"value": None, "count": 1}, "passed", ""),
        ({"value": None, "solutions": [["Gale"]]}, "failed", "not among"),
        ({"value": None, "count": 2}, "failed", "counts 2"),
        ({"count": 2}, "passed", "counts 2"),
        ({"value": 1150.004}, "failed", ""),
    ],
)
def test_listed_solutions_decide_only_where_no_value_is_stated(go, stated, status, remark):
    settings = {"no_judge": True, "no_feedback": True}
    case = go(debugger=[with_case(2, **stated)], settings=settings)[0].cases[1]
    assert case.status == status
    assert remark in case.remark
    assert bool(remark) == bool(case.remark)


def test_with_no_cases_the_meaning_is_untested(go):
    result, _ = go(cases=None)
    assert (result.verdict, statuses(result)) == ("untested", ["untested"])
    assert result.cases[0].stated is None
    assert "no worked case has tested its meaning" in result.summary()[0][1]


def test_a_question_stops_the_run_only_when_no_case_can_settle_it(go, tmp_path):
    asks = TASK | {"questions": [{"kind": "ambiguous", "text": "Is the budget strict?"}]}
    assert "Left open: Is the budget strict?" in go(parse=[asks])[0].notes
    RUN.rename(tmp_path / "first")
    with pytest.raises(RequirementError, match="Is the budget strict"):
        go(cases=None, parse=[asks])


def test_json_cases_are_read_by_no_model_and_large_data_stays_out(go):
    cases = festival.cases()
    cases["cases"][0]["instance"]["shared"] += [["Aster", "Dune", 0]] * 50_000
    Path("cases.json").write_text(json.dumps({"format": 1, **cases}))
    result, model = go(cases="cases.json")
    assert result.verdict == "verified"
    assert model.sent_to("debugger") == []
    assert result.usage.tokens < 10_000


def test_a_failing_writer_loses_only_the_prose(go):
    result, _ = go(writer=["no"] * 3, documents=True)
    assert result.verdict == "verified"
    assert "no prose" in result.notes[0]
    assert {"builder.py", "writeup.pdf"} <= set(result.files)


def test_a_judge_that_is_never_satisfied_fails_the_run(go):
    with pytest.raises(AttemptsExhaustedError, match="Too vague"):
        go(parse=[TASK] * 3, judge=[{"faults": ["Too vague."]}] * 3)
    assert read_record(RUN).status == "failed"


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        (SOURCE.replace("return m\n", "return 3\n"), "must return a Model"),
        (SOURCE.replace("read_solution", "other"), "read_solution"),
        ("import socket\n" + SOURCE, "socket"),
    ],
    ids=["no model", "no reader", "forbidden import"],
)
def test_without_feedback_a_coding_error_is_final(go, source, fault):
    result, model = go(coder=[fenced(source)], settings={"no_feedback": True, "no_judge": True})
    assert result.verdict == "failed"
    assert fault in result.coding_error
    assert [role for role, _ in model.requests] == ["debugger", "parse", "formulizer", "coder"]


def test_the_pass_threshold(go):
    settings = {"pass_threshold": 0.6, "no_judge": True}
    result, _ = go(coder=[fenced(FORGETS_NEEDS)], settings=settings)
    assert (result.verdict, statuses(result)) == ("verified", ["passed", "passed", "failed"])


@pytest.mark.parametrize(("offset", "verdict"), [(-1000, "uncertified"), (0, "failed")])
def test_the_direct_baseline_is_tested_but_never_certified(go, offset, verdict):
    cases = festival.cases()
    del cases["cases"][1:]
    source = f"def build_qubo(instance):\n    return [[-200, 300], [0, -100]], {offset}\n"
    reply = '{"sense": "maximize"}\n' + fenced(source)
    result, model = go(debugger=[cases], direct=[reply], settings={"direct": True})
    assert result.verdict == verdict
    assert [role for role, _ in model.requests] == ["debugger", "direct"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", " ", "empty"),
        ("c.txt", "x" * 40_000, "give them as JSON"),
        ("c.json", "{,", "not JSON"),
        ("c.json", '{"format": 1, "cases": [{"instance": {}, "valeu": 1}]}', "valeu"),
        ("c.json", '{"format": 2, "cases": [{"instance": {}}]}', "format"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_cases_are_refused_before_any_request(go, name, content, message):
    Path(name).write_text(content)
    with pytest.raises(InputError, match=message):
        go(cases=name)
    assert not RUN.exists()


def test_one_agent_for_all_roles_would_see_the_answers(go):
    with pytest.raises(InputError, match="single_agent"):
        go(settings={"single_agent": True})


def test_by_hand_from_the_command_line_and_then_replayed(cli, examples):
    files = (examples / "festival/problem.txt", "--cases", examples / "festival/cases.txt")
    assert cli("formulate", *files).status == 2
    done, replies = cli("formulate", *files, "--model", "manual", "--out", RUN), festival.replies()
    while done.status == 4:
        request = max(RUN.glob("manual/*.request.txt"))
        reply = replies[request.name[4:].partition(".")[0]][0]
        text = reply if isinstance(reply, str) else f"Here:\n```json\n{json.dumps(reply)}\n```"
        request.with_name(request.name.replace("request", "reply")).write_text(text)
        done = cli("resume", RUN)
    assert done.status == 0
    assert "verified" in done.out
    again = cli("formulate", *files, "--model", f"replay:{RUN}", "--out", "again", "--json").json
    assert (again["verdict"], again["usage"]["requests"]) == ("verified", 7)
    assert Path("again/builder.py").read_text() == (RUN / "builder.py").read_text()
    assert read_record(Path("again")).stages[0].player == "replay of manual"
