"""The server, as a process on standard input and output, through the official client."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from support.small_suite import best_selection, write_suite

from qwright.errors import InputError
from qwright.mcp_server.jobs import ToolJobs
from qwright.mcp_server.readback import read_back
from qwright.mcp_server.replies import PAGE, reply
from qwright.model import Model, between, total
from qwright.record.folder import read_record

mcp = pytest.importorskip("mcp")

SPEC = {
    "terms": [{"of": "rate", "sense": "max"}],
    "constraints": [{"of": "time", "op": "<=", "value": "20 s"}],
}
BUILDER = """
from qwright.model import Model, dot

def build_model(data):
    m, rows = Model(), data[0]
    take = m.binaries(row["id"] for row in rows)
    m.require(dot([row["time"] for row in rows], take) <= 20, "budget")
    m.maximize(dot([row["rate"] for row in rows], take))
    return m
"""


def converse(talk):
    """With settings that would call a model and a device, if they reached the tools."""
    Path("qwright.toml").write_text('model = "manual"\n')
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "qwright", "mcp"], env={"QWRIGHT_MODEL": "manual"}
    )

    async def connect():
        async with mcp.Client(server) as client:
            await talk(client)

    write_suite()
    anyio.run(connect)


async def answer(client, tool, progress=None, **arguments):
    called = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not called.is_error, called.content
    return called.structured_content or called.content[0].text


async def refusal(client, tool, **arguments):
    called = await client.call_tool(tool, arguments)
    assert called.is_error
    return called.content[0].text


def test_an_agent_selects_tests():
    steps = []

    async def progress(_, __, message):
        steps.append(message)

    async def talk(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert "$ref" not in json.dumps(tools["select_tests"].input_schema)
        assert not any("yes" in tool.input_schema["properties"] for tool in tools.values())
        schema = await client.read_resource("qwright://requirement-schema")
        assert "constraints" in json.loads(schema.contents[0].text)["properties"]

        data = ["suite.csv"]
        assert "1 test. login" in await answer(client, "describe_data", files=data, find="log")
        found = await answer(client, "select_tests", progress, spec=SPEC, data=data, solver="exact")
        assert (found["verdict"], found["selected"]) == ("cross_checked", best_selection())
        assert "20 s" in " ".join(found["understood"])
        assert found["folder"].startswith("qwright-runs")
        assert await answer(client, "read_run", folder=found["folder"]) == found
        slow = await answer(
            client, "select_tests", spec=SPEC, data=data, solver="exact", time_unit="ms"
        )
        assert "milliseconds" in " ".join(slow["understood"])
        misspelt = {"term": SPEC["terms"]}
        assert "'terms' meant" in await refusal(client, "select_tests", spec=misspelt, data=data)

    converse(talk)
    assert steps


def test_an_agent_solves_a_builder_and_can_cancel(examples):
    async def talk(client):
        guide = await client.read_resource("qwright://modelling-guide")
        assert guide.contents[0].text == await answer(client, "read_guide", topic="modelling")
        model = {"builder": BUILDER, "data": ["suite.csv"]}
        solved = await answer(client, "solve_model", **model, solver="exact")
        assert list(solved["solution"]) == best_selection()
        goal, ranges, budget = solved["understood"]
        assert goal.startswith("Maximize ")
        assert ranges.startswith("Whole, from 0 to 1: ")
        assert budget.startswith("budget: ")
        assert budget.endswith(" <= 20")

        shutil.rmtree("qwright-runs")
        shutil.copy(examples / "models/workshop.lp", ".")
        with anyio.CancelScope() as scope:

            async def cancel(*_):
                scope.cancel()

            await answer(client, "solve_model", cancel, file="workshop.lp")
        [folder] = Path("qwright-runs").iterdir()
        with anyio.fail_after(60):
            while read_record(folder).status == "running":
                await anyio.sleep(0.1)
        assert read_record(folder).status == "interrupted"

    converse(talk)


CANCELLED_IN_A_FORK = """
import os, pathlib, signal
from qwright.mcp_server.jobs import main

signals = [signal.SIGTERM]
os.register_at_fork(before=lambda: signals and signal.raise_signal(signals.pop()))
main(pathlib.Path("request.json"), pathlib.Path("answer.json"))
"""


def test_a_cancellation_that_python_drops_comes_again(examples):
    shutil.copy(examples / "models/workshop.lp", ".")
    arguments = {"file": "workshop.lp", "builder": None, "data": []}
    Path("request.json").write_text(json.dumps([str(Path.cwd()), "solve", arguments]))
    subprocess.run([sys.executable, "-c", CANCELLED_IN_A_FORK], check=False)
    [folder] = Path("qwright-runs").iterdir()
    assert read_record(folder).status == "interrupted"


def test_a_model_is_said_back_with_its_numbers_and_stays_short():
    model = Model()
    crates, tons = model.integer("crates"), model.continuous("tons", 0, 2.5)
    model.minimize(1234567.5 * crates - tons)
    model.require(between(1, crates + tons, 9), "load")
    model.require(crates == 3, "load")
    model.require(2 * crates == 4, "wish", weight=7)
    assert read_back(model) == [
        "Minimize 1234567.5*crates + -1*tons",
        "Whole, from 0 to inf: crates",
        "Continuous, from 0 to 2.5: tons",
        "load (the first of 2): 1*crates + 1*tons >= 1 and <= 9",
        "wish: 2*crates == 4, or each unit costs 7",
    ]
    many = model.binaries(f"x{i}" for i in range(500))
    for limit in range(100):
        model.require(total(many) <= limit)
    assert read_back(model)[-1] == "And 90 further constraint names."
    assert len("".join(read_back(model))) < 4000


def test_compiling_estimating_and_checking_a_circuit(examples):
    pytest.importorskip("qiskit_ibm_runtime")
    jobs, data = ToolJobs(Path.cwd()), [str(write_suite())]
    compiled = jobs.compile(None, BUILDER, data, to="matrix")
    assert compiled.summary["Certificate"].startswith("Certified")
    assert Path(compiled.summary["Written"]).is_file()
    estimated = jobs.run(SPEC, data, backend="fake_manila", estimate=True)
    assert estimated.summary["Sent"] == "nothing"
    assert "20 s" in " ".join(estimated.understood)
    checked = jobs.check_circuit((examples / "circuits/h2.py").read_text(), "h2")
    assert checked.summary["Semantically valid"] == "yes"


@pytest.mark.parametrize("name", ["../secret.csv", "link.csv", "runs", "{outside}"])
def test_paths_stay_in_the_folder(name):
    secret, root = write_suite("secret.csv").resolve(), Path("served").resolve()
    (root / "runs").mkdir(parents=True)
    for link in ("link.csv", "runs/junit.xml"):
        (root / link).symlink_to(secret)
    with pytest.raises(InputError, match="leads outside the folder"):
        ToolJobs(root).describe_data([name.format(outside=secret)], None)


def test_a_long_selection_comes_in_pages():
    tests = [f"test_{n}" for n in range(PAGE + 3)]
    first, second = (reply({"selected": tests}, [], start) for start in (0, PAGE))
    assert (first.selected + second.selected, first.more, second.more) == (tests, 3, None)
