import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.small_suite import TESTS, TEXT, best_selection, write_suite

import qwright
from qwright.record.folder import read_record
from qwright.workflows.application import execution

ROLES = ["parse", "analysis", "blueprint", "encoding", "codegen", "review"]
ROLES += ["combination", "verification"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    suite = write_suite(folder / "suite.csv")
    return qwright.run(text=TEXT, data=suite, out=folder / "run", start="cold", max_blocks=6)


def rerun(result, *arguments):
    command = [sys.executable, Path(result.folder, "app", "main.py"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_a_cold_run_reaches_the_optimum_by_its_circuits(finished):
    assert finished.verdict == "cross_checked"
    assert finished.selected == best_selection()
    assert finished.objective == pytest.approx(0.69)
    assert finished.quantum.start_objective == 0
    assert finished.quantum.moves >= 1
    assert finished.usage.requests == 0


def test_the_folder_holds_what_the_contract_lists(finished):
    folder = Path(finished.folder)
    assert (folder / "selected.txt").read_text().splitlines() == finished.selected
    assert (folder / "transcript.jsonl").read_text() == ""
    assert "cross_checked" in (folder / "report.html").read_text()
    assert json.loads((folder / "record.json").read_text())["format"] == 1
    record = read_record(folder)
    assert [stage.name for stage in record.stages if stage.name in ROLES] == ROLES
    assert all(stage.artifact for stage in record.stages)
    assert len(record.inputs[0].sha256) == 64
    first = record.artifact("combination")["answer"]["evidence"]["trace"]["blocks"][0]
    assert first["witness"]["qasm"].startswith("OPENQASM 3")


def test_show_prints_the_summary_and_the_json_again(finished, cli):
    shown = cli("show", finished.folder)
    assert shown.status == 0
    for label in ("Understood", "Totals", "Start", "After blocks", "Optimum", "Gap", "Verdict"):
        assert label in shown.out
    assert cli("show", finished.folder, "--json").json == finished.model_dump(mode="json")


def test_the_application_reruns_on_new_data_without_checker_or_agents(finished, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    tomorrow = {**TESTS, "login": (30, 0.26), "new": (1, 0.5)}
    ran = rerun(finished, "--data", write_suite("new.csv", tomorrow), "--json", "--out", "next")
    assert json.loads(ran.stdout)["selected"] == best_selection(tomorrow)
    assert Path("next/selected.txt").read_text().splitlines() == best_selection(tomorrow)
    assert "qwright.solver.runner" in ran.stderr
    assert "qwright.verify" not in ran.stderr
    assert "qwright.agents" not in ran.stderr


def test_the_application_reports_bad_data_in_one_line(finished):
    Path("new.csv").write_text("id,time\na,1\n")
    ran = rerun(finished, "--data", "new.csv", "--json")
    assert (ran.returncode, json.loads(ran.stdout)["error"]["kind"]) == (2, "bad_input")
    assert "rate" in ran.stderr
    assert "Traceback" not in ran.stderr


def test_the_same_seed_gives_the_same_samples(finished):
    again = qwright.run(text=TEXT, data=write_suite(), start="cold", max_blocks=6)
    first, second = (read_record(Path(r.folder)).artifact("combination") for r in (finished, again))
    assert first == second


def test_the_bundled_example_is_improved_by_its_blocks(cli):
    result = cli("run", "--example", "--json").json
    assert result["verdict"] == "cross_checked"
    assert result["quantum"]["start_feasible"]
    assert result["objective"] > result["quantum"]["start_objective"] * 1.005
    assert {"objective", "bound", "solver", "proven"} <= result["reference"].keys()
    assert "solution" not in result


@pytest.mark.parametrize("solver", ["exact", "anneal", "ga"])
def test_a_classical_answer_is_called_classical(solver, cli):
    # The limit also covers compiling the solver's loops, and must never be what ends the search.
    flags = ["--solver", solver, "--sandbox-seconds=3600", "--out=run"]
    ran = cli("run", "--text", TEXT, "--data", write_suite(), *flags)
    result = qwright.show("run").model_dump()
    assert (ran.status, result["selected"], result["solver"]) == (0, best_selection(), solver)
    assert (result["quantum"]["blocks"], result["quantum"]["reproducible"]) == (0, True)
    assert "no circuit ran" in ran.out


@pytest.mark.parametrize("solver", ["anneal", "ga"])
def test_a_classical_solver_that_runs_out_of_time_says_so(solver):
    result = qwright.run(text=TEXT, data=write_suite(), solver=solver, sandbox_seconds=1e-9)
    assert (result.quantum.stopped_by, result.quantum.reproducible) == ("deadline", False)
    assert "stopped by the clock" in dict(result.summary())["Value"]


def test_disjoint_parts_are_merged_and_judged_whole():
    result = qwright.run(
        text=TEXT, data=write_suite(), decompose="disjoint", start="cold", qubits=4, workers=2
    )
    record = read_record(Path(result.folder))
    assert len(record.artifact("execution")["runs"]) == 2
    assert record.artifact("combination")["rule"] == "merge"
    assert all(check.passed for check in result.checks)
    assert 0 < sum(TESTS[test][0] for test in result.selected) <= 20


def test_a_model_file_gets_a_solution_and_no_selection(cli):
    Path("m.lp").write_text(
        "Maximize\n obj: 5 a + 2 b + 3 n + 1\nSubject To\n room: 3 a + b + 2 n <= 6\n"
        "Bounds\n 0 <= n <= 2\nBinary\n a b\nGeneral\n n\nEnd\n"
    )
    result = cli("solve", "m.lp", "--json", "--out", "run").json
    assert (result["verdict"], result["objective"]) == ("cross_checked", 11)
    assert result["solution"] == {"a": 1, "b": 1, "n": 1}
    assert "selected" not in result
    assert not Path("run/selected.txt").exists()


def test_an_infeasible_model_names_its_conflict(cli):
    Path("m.lp").write_text(
        "Minimize\n obj: a + b + c\nSubject To\n both: a + b >= 2\n idle: c <= 1\n"
        " one: a + b + c <= 1\nBinary\n a b c\nEnd\n"
    )
    ran = cli("solve", "m.lp")
    assert ran.status == 3
    assert "'both' and 'one'." in ran.err


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("Minimize time, and keep the flaky ones happy.", "ungrounded", "flaky"),
        ("Minimize time. Keep a total rate of at least 7.", "infeasible", "1.24"),
    ],
)
def test_a_requirement_that_cannot_be_met_stops_with_the_reason(text, kind, words, cli):
    ran = cli("run", "--text", text, "--data", write_suite(), "--json", "--out", "run")
    assert ran.status == 3
    assert ran.json["error"]["kind"] in (kind, "ambiguous")
    assert words in ran.json["error"]["message"]
    assert words in cli("show", "run").out


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (None, "suite.csv"),
        ("id,time,rate\n", "no rows"),
        ("id,time,rate\na,1,0.1\nb,slow,0.2\n", "row 3"),
        ("id,time,rate\na,1,0.1\nb,,0.2\n", "row 3"),
        ("id,time,rate\na,1,0.1\na,2,0.2\n", "'a'"),
        ("id,time,rate\na,1,0\nb,2,0\n", "sums to 0"),
    ],
)
def test_bad_input_gets_one_line(table, words, cli):
    if table:
        Path("suite.csv").write_text(table)
    text = "Minimize time. Keep at least 50% of the total rate."
    ran = cli("run", "--text", text, "--data", "suite.csv", "--json")
    assert ran.status == 2
    assert words in ran.json["error"]["message"]
    assert "\n" not in ran.json["error"]["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["run", "--text", " "],
        ["run", "--text", TEXT],
        ["run", "--qubits", "x"],
        ["show", "."],
    ],
)
def test_misuse_is_json_too(arguments, cli):
    ran = cli(*arguments, "--json")
    assert (ran.status, ran.json["error"]["kind"]) == (2, "bad_input")


def test_other_work_is_never_overwritten_but_a_refusal_may_be(cli):
    common = ["--data", write_suite(), "--solver", "exact", "--out", "run"]
    assert cli("run", "--text", "Make it nice.", *common).status == 3
    assert cli("run", "--text", TEXT, *common).status == 0
    before = Path("run/record.json").read_bytes()
    assert cli("run", "--text", TEXT, *common).status == 2
    assert Path("run/record.json").read_bytes() == before


def test_an_interrupted_run_shows_where_it_stopped_and_goes_on(monkeypatch, cli):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(execution, "solve_directly", interrupt)
        qwright.run(text=TEXT, data=write_suite(), out="run", solver="exact")
    assert "execution (interrupted)" in cli("show", "run").out

    write_suite(tests={"other": (1, 1)})
    assert "has changed" in cli("resume", "run").err
    write_suite()
    assert cli("resume", "run", "--json").json["selected"] == best_selection()


def test_flags_beat_variables_and_variables_beat_the_file(monkeypatch, cli):
    Path("qwright.toml").write_text('seed = 1\nqubits = 5\nsolver = "exact"\n')
    monkeypatch.setitem(os.environ, "QWRIGHT_SEED", "2")
    monkeypatch.setitem(os.environ, "QWRIGHT_QUBITS", "6")
    cli("run", "--text", TEXT, "--data", write_suite(), "--seed", "3", "--out", "run")
    settings = read_record(Path("run")).settings
    assert (settings["seed"], settings["qubits"], settings["solver"]) == (3, 6, "exact")


@pytest.mark.parametrize("content", ["qubit = 5", "seed = ", "format = 2", "qubits = 99"])
def test_a_bad_settings_file_is_named(content, cli):
    Path("qwright.toml").write_text(content)
    ran = cli("run", "--text", TEXT, "--data", write_suite())
    assert ran.status == 2
    assert content.split()[0] in ran.err or "qwright.toml" in ran.err


def test_the_summary_says_one_test_and_no_negative_zero(cli):
    Path("suite.csv").write_text("test,time\na,0\nb,2\n")
    text = "Minimize the total time with at least 1 test."
    shown = cli("run", "--text", text, "--data", "suite.csv", "--solver", "exact").out
    assert "count: 2 tests -> 1 test (50.0%)" in shown
    assert "-0" not in shown.partition("Folder")[0]
