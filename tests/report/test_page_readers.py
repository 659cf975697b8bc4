"""The questions that readers bring to a report, asked in a browser."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from scipy.sparse import csr_array
from support.data_files import write

import qwright
from qwright.record.estimate import JobEstimate
from qwright.record.folder import RunFolder, read_record
from qwright.record.schema import Result, Stage
from qwright.report.page import write_report
from qwright.settings import load_settings
from qwright.suites.insight import build_insight
from qwright.suites.suite import Coverage, Suite
from qwright.workflows.common import carry_out

pytestmark = pytest.mark.browser

# Each test's seconds, and its lines of shop/cart.py.
TESTS = {
    "wide": (3, range(1, 2001)),
    "rest": (3, range(2001, 3000)),
    "smoke": (1, [1]),
    "twin": (2, [5, 2005]),
    "costly": (50, [3000]),
    "barred": (1, [7]),
}
SPEC = {
    "terms": [{"of": "coverage", "sense": "max"}],
    "constraints": [{"of": "time", "op": "<=", "value": "7 s"}],
    "include": ["smoke"],
    "exclude": ["barred"],
    "shards": 2,
}


@pytest.fixture(scope="module")
def selection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a report")
    times = write(folder / "t.json", [{"id": t, "time": s} for t, (s, _) in TESTS.items()])
    lines = {test: {"shop/cart.py": list(lines)} for test, (_, lines) in TESTS.items()}
    data, spec = [times, write(folder / "c.json", lines)], write(folder / "spec.json", SPEC)
    qwright.run(spec=spec, data=data, out=folder / "run", solver="exact", tolerance=0.01, seed=3)
    return folder / "run"


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, examples):
    pytest.importorskip("qiskit_ibm_runtime")
    folder = tmp_path_factory.mktemp("circuit")
    qwright.circuit_check(examples / "circuits/h2.py", task="h2", out=folder / "check")
    how = {"backend": "fake_manila", "repeats": 2, "mitigate": True}
    qwright.circuit_deploy(folder / "check", out=folder / "sent", **how)
    return folder / "sent"


def test_each_test_has_its_reason_and_is_found_whatever_its_side(selection, visit):
    page = visit(selection)
    for test, reason in {
        "costly": "Adding it would break the rule “time <= 7 s”. No selected test reaches 1 of",
        "twin": "Its lines are all reached by",
        "barred": "Adding it would break the rule “never run barred”.",
        "smoke": "Leaving it out would break the rule “always run smoke”.",
        "wide": "Leaving it out would make the objective worse.",
    }.items():
        page.fill("#search", test)
        expect(page.locator("td.why")).to_contain_text(reason)


def test_a_line_finds_the_test_that_alone_reaches_it_kept_or_not(selection, visit):
    page = visit(selection)
    expect(page.locator("th.detailed")).to_have_text("lines that no other selected test reaches")
    for line, test in {"cart.py:2500": "rest", "shop/cart.py:3000": "costly"}.items():
        page.fill("#search", line)
        expect(page.locator("#table td:first-child")).to_have_text([test])
    expect(page.locator("td.detailed")).to_have_text("1shop/cart.py:3000")


def test_after_back_the_filter_and_the_rows_agree(selection, visit):
    page = visit(selection)
    page.select_option("#filter", "unmarked")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#filter")).to_have_value("unmarked")
    expect(page.locator("#table td:first-child")).to_have_text(["twin", "costly", "barred"])


def test_nearly_all_is_not_all_and_shards_are_shown(selection, visit):
    page = visit(selection)
    expect(page.locator("#totals")).to_contain_text("99.97% of 3,000")
    assert "2,999 lines (99.97%)" in dict(read_record(selection).summary)["Totals"]
    expect(page.locator("#shards")).to_contain_text("2 tests, 4 s")


def test_the_command_repeats_the_run(selection, visit, cli, monkeypatch):
    words = shlex.split(visit(selection).locator("#command").inner_text())
    for variable in words[: words.index("qwright")]:
        monkeypatch.setenv(*variable.split("=", 1))
    assert cli(*words[words.index("qwright") + 1 :], "--out", "again").status == 0
    first, again = read_record(selection), read_record(Path("again"))
    assert (again.settings, again.inputs) == (first.settings, first.inputs)


def test_a_change_is_shown_with_its_tests(selection, visit):
    reach = csr_array([[1, 0, 0], [1, 1, 0], [0, 0, 1]], dtype=bool)
    suite = Suite(("a", "b", "c"), change=Coverage(reach, ["m.py:4", "m.py:5", "n.py"], "changes"))
    record = json.loads((selection / "record.json").read_text())
    record["stages"][-1]["artifact"] = build_insight(suite, None, ["a", "c"]).model_dump()
    page = visit(write_report(write("run/record.json", record).parent).parent)
    expect(page.locator("#change dt")).to_have_text(["m.py:4–5", "n.py"])
    expect(page.locator("#change dd").first).to_have_text(
        "1 selected, of the 2 that reach it. No selected test reaches m.py:5."
    )


def test_a_circuits_page_has_its_request_checks_drawing_and_seed(deployment, visit):
    page = visit(deployment.with_name("check"))
    expect(page.locator("header")).to_contain_text("seed 42")
    expect(page.locator(".badge")).to_have_text("Every check passed")
    expect(page.locator("blockquote")).to_contain_text("ground")
    expect(page.locator(".checks dt", has_text="vqe.correlation")).to_contain_text("✓")
    expect(page.locator("#circuit .gate").first).to_be_visible()


def test_a_deployment_shows_its_error_its_jobs_and_its_qubits(deployment, visit):
    page, result = visit(deployment), read_record(deployment).result
    expect(page.locator(".badge.bad")).to_have_text("Outside the task's tolerance")
    expect(page.locator("#result")).to_contain_text("times the tolerance")
    expect(page.locator("#result")).to_contain_text(result["unit"])
    expect(page.locator("#spending tr", has_text="jobs").locator("td")).to_have_text(
        ["jobs", "2", "2"]
    )
    expect(page.locator("#jobs dt")).to_have_count(2)
    used = [f"qubit {qubit}" for qubit in result["size"]["physical_qubits"]]
    assert page.locator(".map .used title").all_text_contents() == used
    expect(page.locator("#command")).to_contain_text("--backend=fake_manila --repeats=2 --mitigate")


def test_a_search_on_a_device_shows_its_rounds_beside_the_estimate(visit):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/format-2/rounds", Path("rounds"))
    record = read_record(folder)
    # Only a real device is estimated first, and this run was on a fake one.
    most = JobEstimate(backend="fake_manila", jobs=3, circuits=6, shots=192, qpu_seconds=7.2)
    record.stages.append(
        Stage(name="estimate", player="script", status="done", artifact=dict(most))
    )
    RunFolder(folder, record).save()
    page = visit(write_report(folder).parent)
    expect(page.locator("#device h2").first).to_have_text("Rounds on fake_manila")
    assert page.locator("#spending tr:has(td)").all_inner_texts() == [
        "jobs\t3\t1",
        "circuits\t6\t2",
        "shots\t192\t64",
        "device seconds\t7\t–",
    ]
    expect(page.locator("#jobs dd")).to_have_text("2 circuits of 32 shots on 5 qubits")
    expect(page.locator(".map .used")).to_have_count(5)


def test_a_run_with_no_answer_says_so_and_leads_with_the_reference(visit, monkeypatch):
    monkeypatch.setattr("qwright.workflows.run.execute", lambda *_: "It crashed.")
    model = "Maximize\n 5 a + 2 b\nSubject To\n one: a + b <= 1\nBinary\n a b\nEnd\n"
    qwright.solve(write("m.lp", model), out="run", solver="exact")
    page = visit("run")
    expect(page.locator("h1")).to_have_text("No answer was found")
    expect(page.locator(".badge.bad")).to_have_text("Failed")
    expect(page.locator("main > section").first).to_contain_text("Its solution: a = 1")
    assert "every variable" not in Path("run/summary.md").read_text("utf-8")


def test_the_write_up_is_a_click_away(visit):
    class Formulated(Result):
        verdict: str = "untested"

        def summary(self):
            return [("Files", "writeup.html")]

    problem = write("problem.txt", "Choose.")
    run = RunFolder.create(
        "run", command="formulate", arguments={}, inputs=[problem], settings=load_settings()
    )
    run.write("writeup.html", "<title>Written up</title>")
    carry_out(run, lambda run: run.finish(Formulated()))
    page = visit("run")
    expect(page.locator(".badge")).to_have_text("Certified, but not tested on a worked case")
    page.get_by_role("link", name="The write-up").click()
    expect(page).to_have_title("Written up")
