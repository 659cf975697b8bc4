"""What each provider's protocol needs, through its real client against a loopback server."""

import json
import sys
from typing import Literal

import pytest
from pydantic import BaseModel
from support.model_server import GOOGLE_SIGNATURE, KEY, Fails, Raw, Says

from qwright.agents.loop import Agents, AttemptsExhaustedError, RefusalError
from qwright.agents.replies import Code
from qwright.agents.transcript import Transcript
from qwright.errors import InputError, QwrightError

GOOD = Says('{"sense": "max"}')
LOOKS = Says("I will look.", calls=[("look", {"column": "a"})], reasoning="Let me see.")
CUT_OFF = Says(reasoning="Hmm, first", truncated=True)
LOCAL, OPENAI, ANTHROPIC = "openai-chat:local", "openai:gpt-6.1-sol", "anthropic:claude-sonnet-5-5"
GOOGLE, BEDROCK = (
    "google:gemini-3-pro-preview",
    "bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0",
)
EVERY = [LOCAL, OPENAI, ANTHROPIC, "ollama:qwen3", "azure:gpt-6.1-sol", GOOGLE, BEDROCK]


class Sense(BaseModel):
    sense: Literal["min", "max"]


def look(column: str) -> str:
    """Look."""
    return "It is a rate."


@pytest.fixture(autouse=True)
def _needs_its_extra(request, server):
    name = getattr(request.node, "callspec", None) and request.node.callspec.params.get("name")
    if library := {GOOGLE: "google.genai", BEDROCK: "boto3"}.get(name):
        pytest.importorskip(library)


def replies(ask):
    return [entry.reply for entry in Transcript(ask.folder / "transcript.jsonl").replies.values()]


def notes(ask):
    return " ".join(Agents(ask.run).notes())


@pytest.mark.parametrize("name", EVERY)
def test_every_provider_is_given_the_schema_and_the_limit(ask, server, name):
    server.steps = [Says('{"sense": "lowest"}'), GOOD]
    assert ask(Sense, {"model": name, "reply_tokens": 999}).sense == "max"
    sent = json.dumps(server.bodies[0])
    assert "enum" in sent
    assert ": 999" in sent
    assert ask.run.record.usage.input_tokens == 240
    assert KEY not in (ask.folder / "transcript.jsonl").read_text()


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        (OPENAI, ["signed", "rs_1", "msg_1", "fc_0"]),
        (ANTHROPIC, ["Let me see.", "signed", "I will look.", "call_0"]),
        (GOOGLE, ["I will look.", GOOGLE_SIGNATURE]),
        (BEDROCK, ["Let me see.", "signed", "I will look.", "call_0"]),
        ("openai-chat:deepseek-reasoner", ['"reasoning_content": "Let me see."']),
    ],
)
def test_a_tool_turn_goes_back_unchanged_and_in_order_also_after_a_resume(
    ask, server, name, wanted
):
    server.steps = [LOOKS, Fails(401), GOOD]
    with pytest.raises(QwrightError):
        ask(Sense, {"model": name}, tools=[look])
    ask(Sense, {}, tools=[look])
    assert server.bodies[1] == server.bodies[2]
    places = [json.dumps(server.bodies[2]).index(part) for part in wanted]
    assert places == sorted(places)


def test_another_model_is_not_sent_the_first_one_s_signatures(ask, server):
    server.steps = [LOOKS, Fails(401), GOOD]
    with pytest.raises(QwrightError):
        ask(Sense, {"model": ANTHROPIC}, tools=[look])
    ask(Sense, {"model": OPENAI}, tools=[look])
    assert "signed" not in json.dumps(server.bodies[2])
    assert "It is a rate." in json.dumps(server.bodies[2])


def test_a_waiting_tool_turn_of_an_older_transcript_keeps_its_signed_reasoning(ask, server):
    server.steps = [LOOKS, Fails(401), GOOD]
    with pytest.raises(QwrightError):
        ask(Sense, {"model": ANTHROPIC}, tools=[look])
    path = ask.folder / "transcript.jsonl"
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    for reply in (entries[1]["reply"], entries[2]["request"]["history"][0]["reply"]):
        reply["reasoning"] = reply.pop("original")[ANTHROPIC]["parts"][:1]
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    ask(Sense, {}, tools=[look])
    assert "signed" in json.dumps(server.bodies[2])


@pytest.mark.parametrize("field", [Code, dict[str, int]], ids=["code", "free keys"])
def test_no_schema_is_sent_that_would_hold_a_reply_back(ask, server, field):
    class Open(BaseModel):
        given: field | None = None

    server.steps = [Says("{}")]
    ask(Open, {"model": ANTHROPIC})
    assert "json_schema" not in json.dumps(server.bodies[0])


def test_a_refused_schema_is_left_out(ask, server, model):
    server.steps = [Fails(400, "unknown field"), GOOD]
    assert ask(Sense, model).sense == "max"
    assert ["json_schema" in json.dumps(body) for body in server.bodies] == [True, False]


def test_a_server_that_refuses_tools_gets_them_as_text_from_then_on(ask, server):
    vllm = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    server.steps = [Fails(400, vllm), Says('{"tool": "look", "arguments": {"column": "a"}}'), GOOD]
    assert ask(Sense, {"model": LOCAL}, tools=[look]).sense == "max"
    assert ["tools" in body for body in server.bodies] == [True, False, False]
    assert "# Tools" in json.dumps(server.bodies[1])
    assert "It is a rate." in json.dumps(server.bodies[2])
    assert "refuses tools" in notes(ask)


def test_the_limit_doubles_after_a_cut_and_a_resume_tries_again(ask, ask_elsewhere, server):
    server.steps = [CUT_OFF] * 3 + [GOOD]
    with pytest.raises(AttemptsExhaustedError, match="reply_tokens"):
        ask(Sense, {"model": LOCAL, "reply_tokens": 100})
    assert ask(Sense, {"model": "ollama:qwen3", "reply_tokens": 5000}).sense == "max"
    assert [body["max_tokens"] for body in server.bodies] == [100, 200, 400, 5000]
    assert ask_elsewhere(Sense, {"model": f"replay:{ask.folder}"}).sense == "max"


def test_a_raised_limit_stays_within_the_budget_and_what_the_server_takes(ask, server):
    server.steps = [CUT_OFF, Fails(400, "max_tokens: 1500 > 1000, the maximum"), GOOD]
    ask(Sense, {"model": ANTHROPIC, "reply_tokens": 1000, "max_tokens": 2000})
    first, raised, again = (body["max_tokens"] for body in server.bodies)
    assert first == again == 1000 < raised < 2000


@pytest.mark.parametrize("name", [LOCAL, ANTHROPIC, GOOGLE, BEDROCK])
def test_an_overloaded_server_is_waited_for_and_each_try_counted(ask, server, waits, name):
    server.steps = [Fails(529 if name == ANTHROPIC else 503)] * 8 + [GOOD]
    assert ask(Sense, {"model": name}).sense == "max"
    assert replies(ask)[0].tries == len(server.bodies) == 9
    assert waits[:6] == sorted(waits[:6])
    assert 180 <= sum(waits) <= 230


def test_a_wait_past_the_budget_is_not_begun(ask, server, waits):
    server.steps = [Fails(429, headers={"Retry-After": "3600"})]
    with pytest.raises(QwrightError, match="run_seconds allow no wait of 3600 s"):
        ask(Sense, {"model": LOCAL})
    assert waits == []


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (LOCAL, {"error": {"code": 502, "message": "upstream"}}),
        (LOCAL, {"choices": [{"finish_reason": "error", "error": {"code": 429}}]}),
        (OPENAI, {"status": "failed", "error": {"code": "server_error", "message": "oops"}}),
        (ANTHROPIC, {"type": "error", "error": {"type": "overloaded_error"}}),
    ],
)
def test_an_error_inside_a_200_is_retried(ask, server, name, body):
    server.steps = [Raw(json.dumps(body))] * (2 if name == ANTHROPIC else 4) + [GOOD]
    assert ask(Sense, {"model": name}).sense == "max"
    assert ask.run.record.usage.requests == 1


def test_a_lasting_error_inside_a_200_is_quoted(ask, server):
    server.steps = [Raw('{"error": {"code": 402, "message": "Add credits"}}')]
    with pytest.raises(QwrightError, match="Add credits"):
        ask(Sense, {"model": LOCAL})


@pytest.mark.parametrize("name", [LOCAL, OPENAI, ANTHROPIC, GOOGLE, BEDROCK])
def test_a_refusal_is_called_one_after_a_single_request(ask, server, name):
    server.steps = [Says(refusal="I will not."), GOOD]
    with pytest.raises(RefusalError, match="declined") as raised:
        ask(Sense, {"model": name})
    assert ("I will not." in str(raised.value)) == (name in (LOCAL, OPENAI))
    assert ask.run.record.usage.requests == len(server.bodies) == 1
    assert ask(Sense, {"model": LOCAL}).sense == "max"


@pytest.mark.parametrize("before", ['Like {"sense": ...}: ', 'Is it {"sense": "min"\n</think>\n'])
def test_thinking_before_the_answer_does_not_lose_it(ask, server, before):
    server.steps = [Says(before + GOOD.text)]
    assert ask(Sense, {"model": LOCAL}).sense == "max"


def test_a_compatible_server_gets_the_limit_by_both_names_unless_it_objects(ask, server):
    server.steps = [Fails(400, "Unsupported parameter: 'max_tokens'"), GOOD]
    ask(Sense, {"model": LOCAL, "reply_tokens": 999})
    limits = [(body.get("max_tokens"), body["max_completion_tokens"]) for body in server.bodies]
    assert limits == [(999, 999), (None, 999)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [OPENAI, ANTHROPIC])
def test_a_dropped_temperature_is_a_note(ask, server, name):
    server.steps = [GOOD]
    ask(Sense, {"model": name, "temperature": 0})
    assert "temperature" not in server.bodies[0]
    assert "takes no temperature" in notes(ask)


@pytest.mark.parametrize(("name", "mark"), [(ANTHROPIC, "cache_control"), (BEDROCK, "cachePoint")])
def test_prompt_caching_is_asked_for(ask, server, name, mark):
    server.steps = [GOOD]
    ask(Sense, {"model": name})
    assert mark in json.dumps(server.bodies[0])


def test_a_missing_extra_is_named(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(InputError, match=r"qwright\[bedrock\]"):
        ask(Sense, {"model": BEDROCK})
