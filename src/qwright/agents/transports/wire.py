"""Our requests and replies as pydantic-ai's messages, and back."""

import json
from collections.abc import Iterator

from pydantic import JsonValue, TypeAdapter
from pydantic_ai import messages as wire

from qwright.agents.messages import Prompt, Reply, Request, ToolCall
from qwright.agents.plaintext import prompt_text, reply_text
from qwright.agents.redaction import without_keys

_RESPONSE = TypeAdapter(wire.ModelResponse)
_REASONING = TypeAdapter(list[wire.ThinkingPart])
# What the clients look at when they send a response back. A URL may hold a password.
_KEPT = {"parts", "model_name", "provider_name", "canonical_system", "provider_response_id"}


def messages_of(request: Request, model: str, provider: str) -> Iterator[wire.ModelMessage]:
    """A model gets its own responses back as it gave them, and another model's rebuilt."""
    # Providers reject a call that has no result, or no tools declared: those go as plain text.
    native = bool(request.tools)
    prompts = [*(turn.prompt for turn in request.history), request.prompt]
    for turn, following in zip(request.history, prompts[1:], strict=True):
        reply, answered = turn.reply, native and bool(following.results)
        yield _message(turn.prompt, native, request.instructions)
        if model in reply.original and (answered or not reply.calls):
            yield _RESPONSE.validate_python(reply.original[model])
        else:
            yield wire.ModelResponse(_rebuilt(reply, answered), provider_name=provider)
    yield _message(request.prompt, native, request.instructions)


def reply_of(response: wire.ModelResponse, model: str) -> Reply:
    text = response.text or ""
    if response.finish_reason == "length":
        return Reply(text=text, truncated=True)
    if response.finish_reason == "content_filter":
        details = response.provider_details or {}
        said = details.get("refusal") or text or details.get("block_reason")
        return Reply(refusal=without_keys(str(said or "its provider's filter withheld the reply")))
    calls = [
        ToolCall(name=part.tool_name, arguments=_arguments(part), id=part.tool_call_id)
        for part in response.tool_calls
    ]
    if not (calls or text.strip()):
        return Reply()
    original = json.loads(without_keys(_RESPONSE.dump_json(response, include=_KEPT).decode()))
    return Reply(text=text, calls=calls, original={model: original})


def _message(prompt: Prompt, native: bool, instructions: str) -> wire.ModelRequest:
    parts: list[wire.ModelRequestPart] = [
        wire.ToolReturnPart(result.name, result.text, result.id)
        for result in prompt.results
        if native and result.id
    ]
    if text := prompt.text if parts else prompt_text(prompt):
        parts.append(wire.UserPromptPart(text))
    return wire.ModelRequest(parts, instructions=instructions)


def _rebuilt(reply: Reply, native: bool) -> list[wire.ModelResponsePart]:
    if not (native and reply.calls):
        return [wire.TextPart(reply_text(reply) or "(no text)")]
    calls = [
        wire.ToolCallPart(c.name, c.arguments if isinstance(c.arguments, dict) else {}, c.id or "")
        for c in reply.calls
    ]
    text = [wire.TextPart(reply.text)] if reply.text.strip() else []
    return [*_REASONING.validate_python(reply.reasoning), *text, *calls]


def _arguments(call: wire.ToolCallPart) -> JsonValue:
    try:
        arguments: JsonValue = json.loads(call.args_as_json_str())
    except ValueError:
        return str(call.args)
    return arguments
