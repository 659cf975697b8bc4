"""Hosted and local language models, through pydantic-ai."""

import json
from collections.abc import Iterator

from anyio.from_thread import start_blocking_portal
from pydantic import JsonValue, TypeAdapter
from pydantic_ai import exceptions as faults
from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from qwright.agents.messages import Prompt, Reply, Request, Tokens, ToolCall
from qwright.agents.plaintext import prompt_text, reply_text, request_text
from qwright.agents.redaction import without_keys
from qwright.agents.transcript import Asked
from qwright.errors import InputError, QwrightError
from qwright.record.folder import RunFolder

# The clients wait between tries, as long as the server's Retry-After says.
RETRIES = 2

_REASONING = TypeAdapter(list[wire.ThinkingPart])
_CAUSES: tuple[tuple[type[Exception], str], ...] = (
    (faults.ModelAuthenticationError, "refused the API key"),
    (faults.ModelNotFoundError, "is not known to the server"),
    (faults.ModelQuotaExceededError, "has no quota left"),
    (faults.ModelRateLimitError, f"was still rate-limited after {RETRIES} retries"),
    (faults.ModelContextWindowExceededError, "has too small a context window for the request"),
    (faults.ModelRequestTimeout, "did not answer before run_seconds were spent"),
    (faults.ModelTimeoutError, f"timed out {RETRIES + 1} times (see request_seconds)"),
    (faults.ModelConnectionError, "could not be reached"),
    (faults.ModelServerError, f"still had a server error after {RETRIES} retries"),
    (faults.ModelUnavailableError, f"was still unavailable after {RETRIES} retries"),
    (faults.ModelHTTPError, "refused the request"),
    (faults.ContentFilterError, "withheld its reply"),
    (faults.UserError, "does not support the request"),
    (Exception, "answered outside its protocol (check the base URL)"),
)


class Provider:
    """One request at a time; replies are validated by the caller, whatever the server promises."""

    def __init__(self, name: str, run: RunFolder) -> None:
        self._name, self._run = name, run
        try:
            self._model = infer_model(name)
        except (faults.UserError, ImportError, ValueError) as error:
            raise InputError(f"Cannot use the model {name}: {_one_line(error)}") from None

    def player(self, role: str) -> str:
        return self._name

    def send(self, asked: Asked) -> tuple[Reply, Tokens]:
        request = asked.request
        try:
            # On a thread of its own, since a notebook's thread already runs an event loop.
            with start_blocking_portal() as portal:
                response = portal.call(self._request, request)
        except faults.ModelEmptyResponseError:
            return Reply(), Tokens.estimate(request_text(request), "")
        # The clients do not validate a response, so one of another shape is a TypeError.
        except (faults.AgentRunError, faults.UserError, TypeError, AttributeError) as error:
            cause = next(words for kind, words in _CAUSES if isinstance(error, kind))
            # The original error is dropped: a server may quote the key in it.
            raise QwrightError(f"The model {self._name} {cause}: {_one_line(error)}") from None
        reply, usage = _reply(response), response.usage
        if not usage.input_tokens:
            return reply, Tokens.estimate(request_text(request), reply_text(reply))
        return reply, Tokens(input=usage.input_tokens, output=usage.output_tokens)

    async def _request(self, request: Request) -> wire.ModelResponse:
        settings = self._run.settings
        options = ModelSettings(
            max_tokens=settings.reply_tokens,
            max_retries=RETRIES,
            timeout=settings.request_seconds,
            request_timeout=max(settings.run_seconds - self._run.elapsed(), 0.001),
        )
        if settings.temperature is not None:
            options["temperature"] = settings.temperature
        tools = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.parameters
            )
            for tool in request.tools
        ]
        async with self._model as model:
            return await model_request(
                model,
                list(_messages(request, model.system)),
                model_settings=options,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
            )


def _messages(request: Request, provider: str) -> Iterator[wire.ModelMessage]:
    # Providers reject a call that has no result, or no tools declared: those go as plain text.
    native = bool(request.tools)
    prompts = [*(turn.prompt for turn in request.history), request.prompt]
    for turn, following in zip(request.history, prompts[1:], strict=True):
        parts = _wire_reply(turn.reply, native and bool(following.results))
        yield _wire_prompt(turn.prompt, native, request.instructions)
        yield wire.ModelResponse(parts, provider_name=provider)
    yield _wire_prompt(request.prompt, native, request.instructions)


def _wire_prompt(prompt: Prompt, native: bool, instructions: str) -> wire.ModelRequest:
    parts: list[wire.ModelRequestPart] = [
        wire.ToolReturnPart(result.name, result.text, result.id)
        for result in prompt.results
        if native and result.id
    ]
    if text := prompt.text if parts else prompt_text(prompt):
        parts.append(wire.UserPromptPart(text))
    return wire.ModelRequest(parts, instructions=instructions)


def _wire_reply(reply: Reply, native: bool) -> list[wire.ModelResponsePart]:
    if not (native and reply.calls):
        return [wire.TextPart(reply_text(reply) or "(no text)")]
    calls = [
        wire.ToolCallPart(c.name, c.arguments if isinstance(c.arguments, dict) else {}, c.id or "")
        for c in reply.calls
    ]
    text = [wire.TextPart(reply.text)] if reply.text.strip() else []
    return [*_REASONING.validate_python(reply.reasoning), *text, *calls]


def _reply(response: wire.ModelResponse) -> Reply:
    truncated = response.finish_reason == "length"
    calls = [
        ToolCall(name=part.tool_name, arguments=_arguments(part), id=part.tool_call_id)
        for part in response.tool_calls
        if not truncated
    ]
    thoughts = [p for p in response.parts if isinstance(p, wire.ThinkingPart) and p.signature]
    return Reply(
        text=response.text or "",
        calls=calls,
        truncated=truncated,
        reasoning=_REASONING.dump_python(thoughts, mode="json") if calls else [],
    )


def _arguments(call: wire.ToolCallPart) -> JsonValue:
    try:
        arguments: JsonValue = json.loads(call.args_as_json_str())
    except ValueError:
        return str(call.args)
    return arguments


def _one_line(error: Exception) -> str:
    return " ".join(without_keys(str(error)).split())[:400]
