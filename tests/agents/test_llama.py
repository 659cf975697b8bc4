"""A real llama-server, with a model too small to succeed. `.ci/install-llama` sets it up."""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from pydantic import BaseModel

from qwright.agents.loop import AttemptsExhaustedError, BudgetError
from qwright.agents.messages import Prompt, Reply, Request, ToolCall, ToolResult, Turn
from qwright.agents.tools import Toolbox
from qwright.agents.transcript import Asked, Transcript
from qwright.agents.transports.connect import connect
from qwright.record.folder import read_record

pytestmark = [
    pytest.mark.llama,
    pytest.mark.skipif(
        not {"LLAMA_SERVER", "LLAMA_MODEL"} <= os.environ.keys(),
        reason="LLAMA_SERVER and LLAMA_MODEL are not set: see .ci/install-llama",
    ),
]
MODEL = "openai-chat:smol"
SETTINGS = {"model": MODEL, "temperature": 0, "reply_tokens": 32}


@pytest.fixture(scope="module")
def llama_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --threads 1 --jinja"
    command = [os.environ["LLAMA_SERVER"], "--model", os.environ["LLAMA_MODEL"], *options.split()]
    url, direct = f"http://127.0.0.1:{port}", build_opener(ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                with suppress(OSError), direct.open(f"{url}/health", timeout=1):
                    break
                assert server.poll() is None, "llama-server did not start"
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def _use_llama(llama_url, monkeypatch, _no_outside_settings):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{llama_url}/v1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


class Capital(BaseModel):
    city: str


def look_up(country: str) -> str:
    """Give a country's capital."""
    return "Paris"


def test_a_request_with_tools_is_answered_and_counted_by_the_server(ask):
    with suppress(AttemptsExhaustedError, BudgetError):
        ask(Capital, SETTINGS | {"max_requests": 2}, "The capital of France?", tools=[look_up])
    usage = read_record(ask.folder).usage
    assert usage.input_tokens > 50
    assert usage.output_tokens > 0
    assert not usage.estimated


def test_a_tool_call_and_its_result_are_accepted(ask):
    call = ToolCall(name="look_up", arguments={"country": "France"}, id="call_0")
    request = Request(
        instructions="Answer briefly.",
        tools=Toolbox([look_up]).specs,
        history=[Turn(prompt=Prompt(text="The capital of France?"), reply=Reply(calls=[call]))],
        prompt=Prompt(results=[ToolResult(name="look_up", text="Paris", id="call_0")]),
    )
    asked = Asked(stage="ask", occurrence=0, role="writer", turn=1, number=2, request=request)
    reply, tokens = connect(MODEL, ask.open(**SETTINGS)).send(asked)
    assert reply.text or reply.calls
    assert not tokens.estimated


def test_a_run_fails_cleanly_and_is_recorded(cli, monkeypatch):
    Path("tests.csv").write_text("id,time,rate\na,3,0.5\nb,2,0.1\nc,4,0.4\n")
    for name, value in (SETTINGS | {"attempts": 2}).items():
        monkeypatch.setenv(f"QWRIGHT_{name.upper()}", str(value))
    text = "Maximize the failure rate within 5 seconds."
    done = cli("run", "--text", text, "--data", "tests.csv", "--out", "run", "--json")
    record = read_record(Path("run"))
    assert done.status == record.exit_status == 1
    assert "parse role gave no acceptable reply in 2 attempts" in record.error.message
    assert record.error.message in json.dumps(done.json)
    assert "Traceback" not in done.err
    replies = Transcript(Path("run/transcript.jsonl")).replies.values()
    assert [(entry.player, entry.tokens.estimated) for entry in replies] == [(MODEL, False)] * 2
