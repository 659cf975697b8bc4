"""`run` with scripted replies in place of a language model, so that each path can be forced."""

import json
import re
from pathlib import Path

import pytest
from support.scripted import call, script
from support.small_suite import TESTS, TEXT, best_selection, write_suite

import qwright
from qwright.agents.stock_application import stock_application
from qwright.record.folder import read_record

SELECTION = {
    "terms": [{"of": "rate", "sense": "max"}],
    "constraints": [{"of": "time", "op": "<=", "value": 20}],
}
TASK = {
    "decisions": ["which tests run"],
    "sense": "maximize",
    "objective": "total rate",
    "about_tests": True,
    "selection": SELECTION,
    "quotes": [{"words": TEXT, "read_as": "most rate in 20 s"}],
}
KERNEL = {"kernel": "qaoa", "formulation": "qubo", "qubits": 8}
KERNEL |= {"quantum_part": "blocks", "classical_part": "the rest", "reason": "bits"}
STEPS = ["load", "build_model", "build_circuit", "sample", "decode"]
BLUEPRINT = {
    "nodes": [
        {"name": name, "kind": "quantum" if name == "sample" else "classical", "does": name}
        for name in STEPS
    ],
    "edges": [STEPS[i : i + 2] for i in range(4)],
    "feasibility": {"qubits": 8, "circuits": 5, "seconds": 5},
}
BUILDER = """\
def build_model(data):
    model = Model()
    run = model.binaries(data.ids)
    model.maximize(dot(data.column("rate"), run))
    model.require(dot(data.column("time"), run) <= 20, "budget")
    return model
"""
PROGRAM = stock_application([], BUILDER, about_tests=True)
DONE = {"summary": "written"}


def encoding(builder=BUILDER, plan='{"decomposition": "iterative", "combination": "merge"}'):
    return f"{plan}\n```python\nfrom qwright.model import Model, dot\n{builder}```"


def store(source):
    return [call("write_kernel_code", source=source), call("run_in_sandbox")]


def verdict(word):
    return [[call("verdict", verdict=word, reason="So I find.")]]


def run_scripted(monkeypatch, replies, tests=TESTS, out="run", **settings):
    usual = {
        "parse": [TASK],
        "analysis": [KERNEL],
        "blueprint": [BLUEPRINT],
        "encoding": [encoding()],
        "codegen": [store(PROGRAM), DONE],
        "review": [{"verdict": "accept"}],
        "verification": verdict("cross_checked"),
    }
    model = script(monkeypatch, **usual | replies)
    settings = {"start": "cold", "max_blocks": 4} | settings
    data = write_suite(tests=tests)
    return model, lambda: qwright.run(text=TEXT, data=data, out=out, model=model.name, **settings)


def test_each_role_repairs_from_its_own_feedback(monkeypatch):
    dropped = TASK | {"quotes": [{"words": "Maximize the total rate", "read_as": "goal"}]}
    cyclic = BLUEPRINT | {"edges": [*BLUEPRINT["edges"], ["decode", "load"]]}
    reading = ["read_environment_facts", "read_qiskit_cookbook", "read_blocks_api"]
    model, run = run_scripted(
        monkeypatch,
        {
            "parse": [dropped, TASK],
            "analysis": [KERNEL | {"kernel": "grover", "formulation": "cnf"}, KERNEL],
            "blueprint": [cyclic, BLUEPRINT],
            "encoding": [encoding(BUILDER.replace("<= 20", "<= 25")), encoding()],
            "codegen": [
                [call(tool) for tool in reading],
                [*store("import socket\n"), call("static_check")],
                store(PROGRAM.replace("circuit.rx(2 *", "circuit.rx(")),
                [*store(PROGRAM), call("compile_check")],
                DONE,
            ],
            "verification": [
                [call("read_code"), call("solve_instance_classically"), call("read_result_value")],
                *verdict("cross_checked"),
            ],
        },
    )

    result = run()

    assert (result.verdict, result.selected) == ("cross_checked", best_selection())
    assert "within 20 seconds" in model.sent_to("parse")[1].rpartition("No quote")[2]
    assert "only qaoa solves" in model.sent_to("analysis")[1]
    assert "has a cycle" in model.sent_to("blueprint")[1]
    assert "though it breaks the task's 'time <= 20 s'" in model.sent_to("encoding")[1]
    conversation = model.sent_to("codegen")[-1]
    for feedback in ("qiskit-aer", ".accept(", "importing socket is not allowed", "is not QAOA"):
        assert feedback in conversation
    assert re.search(r"Passed.\nIts answer is worth 0\.\d+, and is feasible", conversation)
    assert '"proven":true' in model.sent_to("verification")[1]
    assert Path("run/app/main.py").read_text() == PROGRAM
    assert result.usage.requests == len(model.requests)


FREE_TASK = TASK | {"selection": None, "constraints": [{"text": "At most 20 seconds in all."}]}
NO_BUDGET = re.sub(r".*require.*\n", "", BUILDER)
# The stock program and an exact solver, where neither is what is tested.
QUICK = {"solver": "exact", "models": {"codegen": "rules"}}
NO_CODE = QUICK | {"models": {"encoding": "rules", "codegen": "rules"}}
REVISE = {"verdict": "revise", "findings": ["The budget is missing."]}


def assert_barred(result, words):
    assert (result.verdict, result.exit_status()) == ("off_spec", 1)
    assert any(words in note for note in result.notes), result.notes
    assert not Path("run/selected.txt").exists()


def test_a_finding_that_stays_open_reaches_verification_and_the_user(monkeypatch):
    slack = encoding(BUILDER.replace("<= 20", "<= 20 + 24"))
    replies = {"parse": [FREE_TASK], "encoding": [slack] * 2, "review": [REVISE] * 2}
    model, run = run_scripted(monkeypatch, replies, **QUICK)
    assert_barred(run(), "The budget is missing.")
    assert "The budget is missing." in model.sent_to("review")[1]
    assert "The budget is missing." in model.sent_to("verification")[0]


def test_a_finding_in_the_builder_goes_back_to_encoding(monkeypatch):
    replies = {
        "parse": [FREE_TASK],
        "encoding": [encoding(BUILDER.replace("<= 20", "<= 20 + 24")), encoding()],
        "review": [REVISE | {"mend": "builder"}, {"verdict": "accept"}],
    }
    model, run = run_scripted(monkeypatch, replies, **QUICK)
    result = run()
    assert (result.verdict, result.selected) == ("cross_checked", best_selection())
    assert "The budget is missing." in model.sent_to("encoding")[1]
    assert "Review no longer finds this: The budget is missing." in result.notes


def test_a_builder_that_drops_a_limit_is_caught_with_no_reviewer(monkeypatch):
    replies = {"parse": [FREE_TASK], "encoding": [encoding(NO_BUDGET)] * 2}
    _, run = run_scripted(monkeypatch, replies, no_review=True, **QUICK)
    assert_barred(run(), "'20 seconds'")


def test_parse_cannot_drop_a_limit_by_quoting_the_whole_text(monkeypatch):
    dropped = TASK | {"selection": SELECTION | {"constraints": []}}
    model, run = run_scripted(monkeypatch, {"parse": [dropped] * 2}, **NO_CODE)
    assert_barred(run(), "'20 seconds'")
    assert "'20 seconds'" in model.sent_to("parse")[1]


def test_a_classical_answer_does_not_hide_an_application_that_crashes(monkeypatch):
    crashing = PROGRAM.replace("def main(job):", "def main(job):\n    1 / 0")
    replies = {"codegen": [store(crashing), DONE]}
    _, run = run_scripted(monkeypatch, replies, solver="exact", attempts=1)
    assert_barred(run(), "ZeroDivisionError")


def test_no_circuit_is_wider_than_analysis_declared(monkeypatch):
    ruled = dict.fromkeys(["encoding", "codegen"], "rules")
    _, run = run_scripted(monkeypatch, {"analysis": [KERNEL | {"qubits": 3}]}, models=ruled)
    assert run().quantum.max_qubits == 3


def test_verification_can_object_to_an_answer_that_the_checks_pass(monkeypatch):
    objects = [[call("verdict", verdict="unverified", reason="Wrong unit.", wrong_problem=True)]]
    _, run = run_scripted(monkeypatch, {"verification": objects}, **NO_CODE)
    result = run()
    assert (result.verdict, result.reason, result.exit_status()) == ("mismatch", "Wrong unit.", 1)


def test_a_stub_goes_back_although_the_reviewer_accepts_it(monkeypatch):
    stub = re.sub(r"return \[test for.*", "pass", PROGRAM)
    replies = {"codegen": [[call("write_kernel_code", source=stub)], DONE]}
    _, run = run_scripted(monkeypatch, replies, review_rounds=1, attempts=1)
    assert run().verdict == "failed"
    assert read_record(Path("run")).artifact("review")["findings"] == ["`decode` is a stub."]


def test_the_agent_cannot_raise_the_verdict(monkeypatch):
    boastful = PROGRAM.replace("best.objective,", "best.objective + 1,")
    replies = {"codegen": [store(boastful), DONE]}
    model, run = run_scripted(monkeypatch, replies, attempts=1, no_review=True)
    result = run()
    assert (result.verdict, result.exit_status()) == ("mismatch", 1)
    assert not model.sent_to("review")


def test_the_agent_can_lower_the_verdict(monkeypatch):
    _, run = run_scripted(monkeypatch, {"verification": verdict("off_spec")}, **NO_CODE)
    result = run()
    assert (result.verdict, result.reason, result.exit_status()) == ("off_spec", "So I find.", 1)


def test_an_agent_combines_only_where_the_rule_needs_one(monkeypatch):
    plan = '{"decomposition":"iterative","combination":"agent","repeats":2,"preference":"tidy"}'
    choices = [{"candidate": 7, "reason": "?"}, {"candidate": 1, "reason": "Tidier."}]
    replies = {"encoding": [encoding(plan=plan)], "combination": choices}
    _, run = run_scripted(monkeypatch, replies, models={"codegen": "rules"})
    assert run().verdict == "cross_checked"
    combined = read_record(Path("run")).artifact("combination")
    assert (combined["rule"], combined["reason"], len(combined["values"])) == (
        "agent",
        "Tidier.",
        2,
    )


def test_a_question_stops_the_run(monkeypatch):
    asking = TASK | {"questions": [{"kind": "ungrounded", "text": "Which tests are flaky?"}]}
    _, run = run_scripted(monkeypatch, {"parse": [asking]})
    with pytest.raises(qwright.RequirementError, match="Which tests are flaky") as stopped:
        run()
    assert stopped.value.kind == "ungrounded"


def test_a_budget_stops_the_run_and_resume_pays_for_nothing_twice(monkeypatch):
    model, run = run_scripted(monkeypatch, {}, max_requests=2, solver="exact")
    with pytest.raises(qwright.QwrightError, match="max_requests"):
        run()
    assert qwright.show("run").model_dump()["stage"] == "blueprint"
    assert qwright.resume("run", max_requests=20).verdict == "cross_checked"
    assert len(model.sent_to("parse")) == 1


def test_prompts_do_not_grow_with_the_data(monkeypatch):
    sizes = []
    for count in (50, 50_000):
        tests = {f"case{n}": (n % 7 + 1, n % 11) for n in range(count)}
        model, run = run_scripted(monkeypatch, {}, tests, f"run{count}", max_requests=1)
        monkeypatch.setattr("qwright.workflows.run.build_and_verify", lambda *_: None)
        run()
        sizes.append(len(model.sent_to("parse")[0]))
    assert 0 <= sizes[1] - sizes[0] < 20


def players(folder="run"):
    return {stage.name: stage.player for stage in read_record(Path(folder)).stages}


def test_the_rules_can_be_given_any_role(monkeypatch):
    ruled = dict.fromkeys(["parse", "encoding", "codegen", "verification"], "rules")
    model, run = run_scripted(monkeypatch, {}, models=ruled, solver="exact")
    assert run().selected == best_selection()
    assert [role for role, _ in model.requests] == ["analysis", "review"]
    assert (players()["blueprint"], players()["review"]) == ("rules", "scripted")


def test_the_rules_refuse_a_role_that_is_beyond_them(monkeypatch):
    general = {"parse": [TASK | {"about_tests": False, "selection": None}]}
    _, run = run_scripted(monkeypatch, general, models={"encoding": "rules"})
    with pytest.raises(qwright.InputError, match="let a model play encoding"):
        run()


MIX = "Mix oats at $3 a kg and rye at $2, in at most 4 sacks of 25 kg. Make 62.5 kg, half oats."
MIX_TASK = {"decisions": ["kg, sacks"], "sense": "minimize", "objective": "cost"}
MIX_TASK |= {"assumptions": ["Sacks are whole."]}
MIX_BUILDER = """\
def build_model(data):
    model = Model()
    oats, rye, sacks = model.continuous("oats"), model.continuous("rye"), model.integer("n", 0, 4)
    model.require(oats + rye >= 62.5, "amount")
    model.require(oats >= rye, "half")
    model.require(oats + rye <= 25 * sacks, "sacks")
    model.report("weight", oats + rye)
    model.minimize(3 * oats + 2 * rye)
    return model
"""


def run_mix(monkeypatch, builders=(MIX_BUILDER,), **settings):
    model, _ = run_scripted(monkeypatch, {"parse": [MIX_TASK], "encoding": map(encoding, builders)})
    return model, lambda: qwright.run(text=MIX, out="run", model=model.name, **settings)


def test_a_word_problem_may_have_continuous_variables_and_assumptions(monkeypatch):
    impossible = MIX_BUILDER.replace("25 * sacks", "sacks / 25")
    model, run = run_mix(monkeypatch, [impossible, MIX_BUILDER], **QUICK)
    result = run()
    assert (result.verdict, result.objective) == ("cross_checked", pytest.approx(156.25))
    assert "Assumed: Sacks are whole." in result.understood
    assert "suite" not in model.sent_to("parse")[0]
    assert "The exact solver says" in model.sent_to("encoding")[1]
    assert "oats=31.25" in model.sent_to("review")[0]
    assert '"weight":62.5' in model.sent_to("verification")[0]


def test_a_table_that_turns_out_to_hold_tests_is_read_again(monkeypatch):
    Path("jobs.csv").write_text("id,rate\na,1\nb,2\n")
    plain = {"terms": SELECTION["terms"]}
    read = TASK | {"selection": plain, "quotes": [{"words": "Most rate", "read_as": "goal"}]}
    model = script(monkeypatch, parse=[MIX_TASK | {"about_tests": True}, read])
    monkeypatch.setattr("qwright.workflows.run.build_and_verify", lambda *given: given[-1])
    brief = qwright.run(text="Most rate", data="jobs.csv", model=model.name)
    assert ["selection" in request for request in model.sent_to("parse")] == [False, True]
    assert brief.model.names == ["a", "b"]


@pytest.mark.parametrize(("given", "start"), [(None, "cold"), ("relaxation", "relaxation")])
def test_the_application_follows_analysis_unless_the_user_chose(given, start, monkeypatch):
    replies = {"analysis": [KERNEL | {"start": "cold", "moves": ["flip"], "qubits": 5}]}
    _, run = run_scripted(monkeypatch, replies, start=given, **NO_CODE)
    run()
    options = json.loads(Path("run/app/settings.json").read_text())
    assert (options["start"], options["moves"], options["max_qubits"]) == (start, ["flip"], 5)


def test_lean_asks_once_for_a_test_requirement(monkeypatch, cli):
    model = script(monkeypatch, parse=[TASK])
    given = ["--text", TEXT, "--data", write_suite(), "--model", model.name, "--solver", "exact"]
    result = cli("run", *given, "--lean", "--json").json
    assert (result["verdict"], result["selected"]) == ("cross_checked", best_selection())
    assert [role for role, _ in model.requests] == ["parse"]
    assert result["usage"]["input_tokens"] < 2500


def test_lean_has_any_other_model_written_and_reviewed_and_its_application_runs(monkeypatch):
    general = {"decisions": ["which run"], "sense": "maximize", "objective": "rate"}
    builder = BUILDER.replace("data.ids", '[row["id"] for row in data[0]]')
    builder = re.sub(r'data.column\(("\w+")\)', r"[row[\1] for row in data[0]]", builder)
    replies = {"parse": [general | {"about_tests": False}], "encoding": [encoding(builder)]}
    model, run = run_scripted(monkeypatch, replies, lean=True)
    result = run()
    assert (result.verdict, result.objective) == ("cross_checked", pytest.approx(0.69))
    assert [role for role, _ in model.requests] == ["parse", "encoding", "review"]
    assert result.quantum.moves > 0


def test_lean_leaves_a_hamiltonian_to_the_model(monkeypatch):
    spins = MIX_TASK | {"about_hamiltonian": True}
    model = script(monkeypatch, parse=[spins], analysis=[KERNEL | {"kernel": "none"}])
    with pytest.raises(qwright.QwrightError, match="No quantum kernel"):
        qwright.run(text="The ground energy of X + Z.", model=model.name, lean=True)
