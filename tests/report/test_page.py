import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from qiskit import QuantumCircuit
from support.data_files import write
from support.kernels import FLAGS, RING, run_grover, run_vqe

import qwright
from qwright.errors import InputError, QwrightError, RequirementError, WaitingForReply
from qwright.listing import Listing
from qwright.listing.writing import listing_of
from qwright.record.answers import Answer
from qwright.record.folder import RunFolder
from qwright.record.results import RunResult
from qwright.record.schema import Result
from qwright.record.trace import Trace
from qwright.report.circuit_layout import draw_circuit
from qwright.report.page import write_report
from qwright.report.page_charts import progress
from qwright.settings import load_settings
from qwright.solver.runner import CircuitRunner
from qwright.suites.insight import build_insight
from qwright.suites.suite import Column, Suite
from qwright.workflows.application.observing import observe
from qwright.workflows.common import carry_out

HOSTILE = [
    "</script><script>document.title='hit'</script>",
    "<img src=x onerror=\"document.title='hit'\">",
    "<!--<script> {{ 7 * 7 }} &amp; \\u003c",
    "=cmd|' /C calc'!A0 " + "long" * 100,
]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A real run in which every hostile name is needed, for one hostile line each."""
    folder = tmp_path_factory.mktemp("report")
    covered = {name: ["shared", f"<b>{n}</b>"] for n, name in enumerate(HOSTILE)}
    covered |= {f"plain{n}": ["shared", f"own{n // 2}"] for n in range(40)}
    with (folder / "t.csv").open("w", newline="") as table:
        rows = ([name, number + 1] for number, name in enumerate(covered))
        csv.writer(table).writerows([["id", "time <i>"], *rows])
    data = [folder / "t.csv", write(folder / "c.json", covered)]
    text = "fewest tests that keep all coverage"
    result = qwright.run(text=text, data=data, out=folder / "run", start="cold", qubits=6)
    assert (result.verdict, result.objective) == ("cross_checked", 24)
    return folder / "run"


def altered(finished, change):
    record = json.loads((finished / "record.json").read_text())
    change(record)
    return write_report(write("altered/record.json", record).parent)


@pytest.mark.browser
def test_the_page_tells_the_whole_run(finished, visit):
    page = visit(finished)
    expect(page.locator("h1")).to_have_text("24 of 44 tests selected")
    expect(page.locator(".badge")).to_have_text("Checked against an exact solver")
    expect(page.locator("#requirement")).to_contain_text(re.compile("fewest tests.*Minimize", re.S))
    expect(page.locator("#totals")).to_contain_text("54.5% of 44")
    expect(page.locator(".chart text.mark").first).to_have_text("this selection")
    expect(page.locator(".chart text.level")).to_have_text("optimum 24")
    expect(page.locator("#circuit .gate.measure")).to_have_count(6)
    expect(page.locator(".checks")).to_contain_text("recomputed 24")
    page.locator(".flow a", has_text="parse").click()
    expect(page.locator("#stage-1")).to_be_visible()


@pytest.mark.browser
def test_the_table_searches_filters_sorts_and_pages(finished, visit):
    page = visit(finished)
    count, names = page.locator("#count"), page.locator("tbody td:first-child")
    page.click("#next")
    expect(count).to_have_text("16–24 of 24")
    page.select_option("#filter", "unmarked")
    expect(count).to_have_text("1–15 of 20")
    page.select_option("#filter", "all")
    page.get_by_role("button", name="time <i> (s)").click()
    expect(names.first).to_have_text("plain39")
    page.fill("#search", "<B>2")
    expect(names).to_have_text([HOSTILE[2]])
    expect(page.locator("tbody .detailed")).to_have_text("1<b>2</b>")


@pytest.mark.browser
def test_users_text_stays_text(finished, visit):
    def spoil(record):
        record["arguments"]["text"] = record["result"]["reason"] = HOSTILE[0]
        record["result"]["understood"] = record["result"]["notes"] = HOSTILE
        record["stages"][0]["artifact"] = dict.fromkeys(HOSTILE, HOSTILE)

    page = visit(altered(finished, spoil).parent)
    assert page.locator("tbody td:first-child").all_text_contents()[:4] == HOSTILE
    assert page.locator("blockquote").text_content() == HOSTILE[0]
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.title() == "24 of 44 tests selected · Qwright"


@pytest.mark.browser
def test_55_000_tests_stay_searchable(finished, visit):
    ids = tuple(f"tests/test_{n // 50}.py::test_case[{n}]" for n in range(55_000))
    suite = Suite(ids, {"time": Column((), np.arange(55_000) / 8, "s")})
    insight = build_insight(suite, None, ids[::2]).model_dump(mode="json")
    report = altered(finished, lambda record: record["stages"][-1].update(artifact=insight))
    assert report.stat().st_size < 4_000_000
    page = visit(report.parent)
    expect(page.locator("#count")).to_have_text("1–15 of 27,500")
    page.fill("#search", "[54998]")
    expect(page.locator("tbody td")).to_have_text([ids[54_998], "6,874.75"])


@pytest.mark.browser
def test_a_general_model_gets_a_table_of_its_solution(visit):
    model = "Maximize\n 5 a + 2 b\nSubject To\n one: a + b <= 1\nBinary\n a b\nEnd\n"
    qwright.solve(write("m.lp", model), out="run", solver="exact")
    page = visit("run")
    expect(page.locator("h1")).to_have_text("Objective 5")
    expect(page.locator("tbody td")).to_have_text(["a", "1"])
    expect(page.locator("#evidence")).to_contain_text("no circuit ran")
    expect(page.locator("#circuit")).to_have_count(0)
    expect(page.locator("main > section").first).to_have_id("table")


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        (lambda runner: run_vqe(RING, layers=1, runner=runner), ["Energy 0", "<title>ry("]),
        (lambda runner: run_grover(FLAGS, runner=runner), ["0 clauses broken", "of its 256 shots"]),
    ],
    ids=["vqe", "grover"],
)
def test_other_kernels_show_their_circuit(finished, outcome, expected):
    answer = Answer(objective=0, evidence=outcome(runner := CircuitRunner()))
    observe(answer, runner.log)

    def replace_kernel(record):
        record["stages"] = [s for s in record["stages"] if s["name"] == "combination"]
        record["stages"][0]["artifact"]["answer"] = answer.model_dump(mode="json")
        record["result"] |= {"solver": answer.evidence.kernel, "objective": 0, "totals": []}

    page = altered(finished, replace_kernel).read_text()
    assert all(text in page for text in [*expected, '<svg class="circuit"'])
    assert "block by block" not in page


def start(command):
    arguments = {"text": "the <words>"}
    return RunFolder.create(
        "run",
        command=command,
        arguments=arguments | {"data": []},
        inputs=[],
        settings=load_settings(),
    )


@pytest.mark.parametrize(
    ("error", "headline", "badge"),
    [
        (QwrightError("<why>"), "The run stopped", 'bad">Failed'),
        (InputError("<why>"), "The run stopped", 'bad">The input cannot'),
        (RequirementError("<why>", "infeasible"), "was not accepted", 'unsure">Nothing can meet'),
        (WaitingForReply("<why>"), "Waiting for a reply", 'unsure">Waiting'),
    ],
)
def test_a_run_that_stopped_says_where_and_why(error, headline, badge):
    def stop():
        raise error

    with pytest.raises(QwrightError):
        carry_out(start("run"), lambda run: run.stage("parse", Result, stop))
    page = Path("run/report.html").read_text()
    for expected in (headline, badge, "&lt;why&gt;", "the &lt;words&gt;", "No artifact"):
        assert expected in page


def test_any_other_command_gets_its_summary_and_circuit():
    class Drawn(Result):
        qasm: str = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\ncx q[0], q[1];\n'

        def summary(self):
            return [("Score", "0.93")]

    carry_out(start("circuit"), lambda run: run.finish(Drawn()))
    page = Path("run/report.html").read_text()
    assert '<dt>Score</dt><dd class="text">0.93</dd>' in page
    assert "<title>cx</title>" in page


@pytest.mark.parametrize("sign", [1, -1])
def test_progress_follows_the_best_feasible_value_in_either_sense(finished, sign):
    states = [(9, False), (5, True), (4, True), (7, True)]
    block = {"parent": -1, "bits": [0], "shots": 1, "accepted": "1"}
    trace = Trace(
        num_bits=1,
        start_kind="cold",
        fixed_by_presolve=0,
        components=1,
        start=[],
        start_objective=0,
        start_feasible=False,
        blocks=[{**block, "objective": sign * value, "feasible": ok} for value, ok in states],
        final=3,
        stopped_by="blocks",
    )
    stored = json.loads((finished / "record.json").read_text())["result"]
    chart = progress(trace, RunResult(**stored | {"objective": sign * 7}))
    assert chart.lines[0][0] == [(2, sign * 5), (4, sign * 5), (4, sign * 7), (4, sign * 7)]


def test_a_drawing_has_the_circuits_gates_in_order_on_their_wires():
    circuit = QuantumCircuit(11)
    circuit.h(10)
    circuit.rzz(0.5, 2, 10)
    circuit.ccx(0, 10, 2)
    circuit.measure_all()
    drawing = draw_circuit(Listing(**listing_of(circuit)))
    first, second, third, *measures = drawing.gates
    assert (first.label, first.boxes) == ("H", [10])
    assert (second.name, second.angles, second.dots) == ("rzz", "0.5", [2, 10])
    assert (third.label, third.dots, third.boxes) == ("X", [0, 10], [2])
    assert first.x < second.x < third.x < measures[0].x == measures[10].x
    assert draw_circuit("not a circuit") is None


@pytest.mark.browser
def test_the_page_owns_up_to_moves_off_the_scale_and_against_the_rules(finished, visit):
    def spoil(record):
        [stage] = [stage for stage in record["stages"] if stage["name"] == "combination"]
        blocks = stage["artifact"]["answer"]["evidence"]["trace"]["blocks"]
        blocks[:] = [block | {"feasible": False} for block in blocks if block["accepted"]]
        blocks[0]["objective"] = 1e6

    page = visit(altered(finished, spoil).parent)
    expect(page.locator("#evidence")).to_contain_text("Not drawn, being off the scale: 1 move.")
    expect(page.locator("#circuit .samples")).to_contain_text("passed through; it breaks a rule")
    expect(page.locator("#circuit .taken")).to_have_count(0)


def test_the_markdown_summary_keeps_users_text_as_text(finished):
    def spoil(record):
        record["summary"].append(["Note", "@team fixes #1 <b>*now*</b> [x](https://a.b)\n# Title"])

    summary = altered(finished, spoil).with_name("summary.md").read_text("utf-8")
    heading, _, verdict, *_, last = summary.splitlines()
    assert heading == "### Qwright: 24 of 44 tests selected"
    assert verdict == "✅ **Checked against an exact solver**"
    assert last.replace("\u2060", "|") == (
        r"- **Note:** @|team fixes #|1 \<b\>\*now\*\</b\> \[x\](https:|//a.b)<br>#| Title"
    )
