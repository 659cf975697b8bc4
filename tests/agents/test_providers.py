"""The real provider clients, against a loopback server."""

import asyncio
import json
from typing import Literal

import pytest
from pydantic import BaseModel
from support.model_server import HANGS, HANGS_UP, KEY, Fails, Raw, Says

from qwright.agents.loop import AttemptsExhaustedError
from qwright.errors import InputError, QwrightError
from qwright.record.folder import RunFolder, read_record
from qwright.record.schema import Usage

GOOD = Says('{"sense": "max"}')


class Sense(BaseModel):
    sense: Literal["min", "max"]


class Limit(BaseModel):
    column: str
    at_most: float


def everything_stored(ask):
    return "".join(path.read_text() for path in ask.folder.rglob("*") if path.is_file())


def test_a_reply_is_counted_by_the_provider_and_the_key_is_not_stored(ask, server, model):
    server.steps = [GOOD]
    assert ask(Sense, model | {"reply_tokens": 999}, f"The key is {KEY}.").sense == "max"
    stage = read_record(ask.folder).stages[0]
    assert stage.player == model["model"]
    assert stage.usage == Usage(requests=1, input_tokens=120, output_tokens=7, estimated=False)
    body = server.bodies[0]
    assert 999 in body.values()
    assert json.dumps(body).count("You are the Writer") == 1
    assert KEY in json.dumps(server.headers)
    assert KEY not in json.dumps(body) + everything_stored(ask)


def test_temperature_is_sent_only_when_set(ask, ask_elsewhere, server):
    server.steps = [GOOD, GOOD]
    ask(Sense, {"model": "openai-chat:local", "temperature": 0})
    ask_elsewhere(Sense, {"model": "openai-chat:local"})
    assert [body.get("temperature") for body in server.bodies] == [0, None]


def test_tools_travel_natively_with_no_reference_in_their_schema(ask, server, model):
    def add_up(limits: list[Limit]) -> float:
        """Add the limits."""
        return sum(limit.at_most for limit in limits)

    limits = [{"column": "a", "at_most": 1000}, {"column": "b", "at_most": 234.5}]
    calls = [("add_up", {"limits": limits}), ("add_up", {"limits": "all"})]
    server.steps = [Says(calls=calls, reasoning="Let me add."), GOOD]
    ask(Sense, model, tools=[add_up])
    tools = json.dumps(server.bodies[0]["tools"])
    assert "at_most" in tools
    assert "$ref" not in tools
    second = json.dumps(server.bodies[1])
    assert "1234.5" in second
    assert "valid list" in second
    assert second.count("call_0") == second.count("call_1") == 2


def test_arguments_that_are_not_json_go_back_to_the_model(ask, server):
    def look(column: str) -> str:
        """Look."""
        return column

    server.steps = [Says(calls=[("look", '{"column": ')]), GOOD]
    ask(Sense, {"model": "openai-chat:local"}, tools=[look])
    assert "Error in the arguments" in json.dumps(server.bodies[1])


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (Says('{"sense": "lowest"}'), "'min' or 'max'"),
        (Says('{"sense": '), "JSON is broken"),
        (Says(), "empty"),
        (Says(reasoning="Hmm, first", truncated=True), "truncated"),
        (Says('{"sense": "min"} and so', truncated=True), "truncated"),
    ],
    ids=["outside the schema", "malformed", "empty", "all reasoning", "cut short"],
)
def test_a_bad_reply_is_retried_a_bounded_number_of_times(ask, server, model, bad, fault):
    server.steps = [bad, bad, GOOD]
    with pytest.raises(AttemptsExhaustedError, match=fault):
        ask(Sense, model, attempts=2)
    assert fault in json.dumps(server.bodies[1])
    assert (ask.folder / "transcript.jsonl").read_text().count('"kind":"reply"') == 2
    assert ask(Sense, {}, attempts=3).sense == "max"
    assert len(server.bodies) == 3


def test_passing_faults_are_retried_after_the_wait_asked_for(ask, server, model, waits):
    server.steps = [Fails(429, headers={"Retry-After": "7"}), Fails(500), GOOD]
    assert ask(Sense, model).sense == "max"
    assert waits[0] == 7
    assert ask.run.record.usage.requests == 1


@pytest.mark.parametrize(
    ("step", "tries", "cause"),
    [
        (Fails(429), 3, "rate-limited, after 3 tries, and run_seconds"),
        (Fails(500, "<html>\n" * 500), 3, "server error"),
        (Fails(503), 3, "after 3 tries"),
        (Fails(401, f"Incorrect API key: {KEY}"), 1, "refused the API key"),
        (Fails(404, "no such model"), 1, "no such model"),
        (Fails(400, "prompt is too long: maximum context length is 8 tokens"), 1, "context"),
        (HANGS_UP, 3, "could not be reached"),
    ],
    ids=["429", "500", "503", "401", "404", "400", "dropped"],
)
def test_a_lasting_fault_ends_in_one_line_and_can_be_resumed(
    ask, server, model, waits, monkeypatch, step, tries, cause
):
    server.steps = [step] * tries + [GOOD]
    # Every wait takes 749 of the run's 1,500 seconds.
    monkeypatch.setattr("qwright.agents.transports.provider.random.uniform", lambda *_: 1)
    monkeypatch.setattr(RunFolder, "elapsed", lambda _: 749 * len(waits))
    with pytest.raises(QwrightError, match=cause) as raised:
        ask(Sense, model)
    message = str(raised.value)
    assert len(server.bodies) == tries
    assert "\n" not in message
    assert len(message) < 600
    assert read_record(ask.folder).error.message == message
    assert KEY not in everything_stored(ask)
    assert ask(Sense, {"run_seconds": 3000}).sense == "max"


def test_a_silent_server_times_out(ask, server, model):
    server.steps = [HANGS] * 3
    with pytest.raises(QwrightError, match=r"timed out.* after 3 tries"):
        ask(Sense, model | {"request_seconds": 0.1})


def test_the_run_s_time_budget_ends_a_request(ask, server, monkeypatch):
    server.steps = [HANGS]
    monkeypatch.setattr("qwright.record.folder.RunFolder.elapsed", lambda _: 1499.9)
    with pytest.raises(QwrightError, match="run_seconds"):
        ask(Sense, {"model": "openai-chat:local"})


@pytest.mark.parametrize(
    "step",
    [Raw("<html>Log in</html>", "text/html"), Raw("{"), Raw("{}"), Raw('{"choices": []}')],
    ids=["page", "broken", "hollow", "no choice"],
)
def test_a_response_outside_the_protocol_is_one_clear_error(ask, server, model, step):
    server.steps = [step] * 9
    with pytest.raises(QwrightError, match=r"empty|protocol"):
        ask(Sense, model)
    assert read_record(ask.folder).status == "failed"


def test_a_missing_key_is_named_before_any_request(ask, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        ask(Sense, {"model": "anthropic:claude-sonnet-5-5"})
    assert server.bodies == []


def test_a_local_server_needs_no_key(ask, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.steps = [GOOD]
    assert ask(Sense, {"model": "openai-chat:local"}).sense == "max"


def test_an_unknown_provider_is_bad_input(ask):
    with pytest.raises(InputError, match="nobody:x"):
        ask(Sense, {"model": "nobody:x"})


def test_asking_from_inside_an_event_loop_as_a_notebook_does(ask, server):
    async def cell():
        return ask(Sense, {"model": "openai-chat:local"})

    server.steps = [GOOD]
    assert asyncio.run(cell()).sense == "max"
