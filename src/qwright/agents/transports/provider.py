"""Hosted and local language models, through pydantic-ai."""

import logging
import os
import random
import re
import warnings
from itertools import count
from time import sleep
from typing import Literal

from anyio.from_thread import start_blocking_portal
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from qwright.agents.messages import Reply, Request, Tokens
from qwright.agents.plaintext import reply_text, request_text, with_tools_as_text
from qwright.agents.transcript import Asked
from qwright.agents.transports.faults import ProviderFault, fault_of, one_line
from qwright.agents.transports.wire import messages_of, reply_of
from qwright.errors import InputError, QwrightError
from qwright.record.folder import RunFolder
from qwright.settings import Settings

log = logging.getLogger(__name__)

LONGEST_WAIT = 60
_EXTRAS = ("google", "bedrock")

# What a request can do without, each with the words by which a server's refusal points at it.
Feature = Literal["tools", "raised limit", "older limit", "schema"]
_NAMED_BY: dict[Feature, str] = {
    "schema": r"schema|grammar|response_format|output_config",
    "tools": r"tool|function.?call",
    "raised limit": r"max\w*tokens|context",
    "older limit": r"max_tokens",
}


class Provider:
    """One request at a time; replies are validated by the caller, whatever the server promises."""

    def __init__(self, name: str, run: RunFolder) -> None:
        self._name, self._kind, self._run = name, name.partition(":")[0], run
        self._refused: set[Feature] = set()
        try:
            self._model = _client(name, run.settings)
        except Exception as error:  # Each provider's library has errors of its own.
            cause = one_line(error)
            if isinstance(error, ImportError) and self._kind in _EXTRAS:
                cause = f"install Qwright with its extra, as qwright[{self._kind}]."
            raise InputError(f"Cannot use the model {name}: {cause}") from None

    def player(self, role: str) -> str:
        return self._name

    def send(self, asked: Asked) -> tuple[Reply, Tokens]:
        request = asked.request
        # The clients tell of a setting that they drop by a warning.
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            response, features, tries = self._persist(request)
        reply, usage = reply_of(response, self._name), response.usage
        reply.tries, reply.limit = tries, self._limit(request, features)
        notes = []
        if any("temperature" in str(warning.message) for warning in warned):
            notes.append(f"The model {self._name} takes no temperature, so none was sent.")
        if request.tools and "tools" not in features:
            notes.append(f"The server of {self._name} refuses tools, so they went as text.")
        reply.note = " ".join(notes)
        if not usage.input_tokens:
            return reply, Tokens.estimate(request_text(request), reply_text(reply))
        return reply, Tokens(input=usage.input_tokens, output=usage.output_tokens)

    def _persist(self, request: Request) -> tuple[ModelResponse, set[Feature], int]:
        """Wait out the faults that pass, and leave out what the server refuses."""
        features, faults = self._features(request) - self._refused, list[str]()
        offered = set(features)
        for tries in count(1):
            try:
                # On a thread of its own, since a notebook's thread already runs an event loop.
                with start_blocking_portal() as portal:
                    response = portal.call(self._request, request, features)
            except Exception as error:
                # The original error is dropped: a server may quote the key in it.
                fault = fault_of(error)
            else:
                # Another role's schema may be simple enough.
                self._refused |= offered - features - {"schema"}
                return response, features, tries
            if blamed := _blamed(fault, features):
                features.remove(blamed)
                continue
            faults.append(fault.cause)
            self._wait(fault, tries, faults.count(fault.cause))
        raise AssertionError

    def _wait(self, fault: ProviderFault, tries: int, alike: int) -> None:
        """Sleep until the next try, or raise if there is to be none."""
        wait = min(2.0 ** min(alike - 1, 10), LONGEST_WAIT) * random.uniform(1, 1.25)
        wait = max(wait, fault.retry_after or 0)
        if alike < fault.most_tries and wait < self._seconds_left():
            log.info(f"{self._name} {fault.cause}; try {tries + 1} follows in {wait:.0f} s")
            sleep(wait)
            return
        how = f", after {tries} tries" if tries > 1 else ""
        if alike < fault.most_tries:
            how += f", and run_seconds allow no wait of {wait:.0f} s"
        raise QwrightError(f"The model {self._name} {fault.cause}{how}: {fault.detail}")

    def _seconds_left(self) -> float:
        return self._run.settings.run_seconds - self._run.elapsed()

    def _features(self, request: Request) -> set[Feature]:
        structured = self._model.profile.get("supports_json_schema_output", False)
        # Ollama reads only the limit's older name, and OpenAI refuses a request that has both.
        compatible = self._kind == "openai-chat" and "api.openai.com" not in str(
            self._model.base_url
        )
        wanted: dict[Feature, object] = {
            "tools": request.tools,
            "schema": structured and request.reply_schema,
            "raised limit": (request.reply_tokens or 0) > self._run.settings.reply_tokens,
            "older limit": compatible,
        }
        return {feature for feature, used in wanted.items() if used}

    def _limit(self, request: Request, features: set[Feature]) -> int:
        raised = request.reply_tokens if "raised limit" in features else None
        return raised or self._run.settings.reply_tokens

    async def _request(self, request: Request, features: set[Feature]) -> ModelResponse:
        settings = self._run.settings
        options = ModelSettings(
            max_tokens=self._limit(request, features),
            max_retries=0,
            timeout=settings.request_seconds,
            request_timeout=max(self._seconds_left(), 0.001),
            cache=True,
        )
        if settings.temperature is not None:
            options["temperature"] = settings.temperature
        if "older limit" in features:
            options["extra_body"] = {"max_tokens": options["max_tokens"]}
        if "tools" not in features:
            request = with_tools_as_text(request)
        parameters = ModelRequestParameters(
            function_tools=[
                ToolDefinition(
                    name=t.name, description=t.description, parameters_json_schema=t.parameters
                )
                for t in request.tools
            ]
        )
        if "schema" in features and request.reply_schema:
            # OpenAI holds a reply to a schema only in strict mode, which requires every field.
            strict = self._kind in ("openai", "azure") or None
            parameters.output_mode = "native"
            parameters.output_object = OutputObjectDefinition(
                request.reply_schema, name="answer", strict=strict
            )
        async with self._model as model:
            messages = list(messages_of(request, self._name, model.system))
            return await model_request(
                model, messages, model_settings=options, model_request_parameters=parameters
            )


def _blamed(fault: ProviderFault, features: set[Feature]) -> Feature | None:
    """The feature that a refusal names. One that names none may still be about the schema."""
    if not fault.about_request:
        return None
    for feature, words in _NAMED_BY.items():
        if feature in features and re.search(words, fault.detail, re.IGNORECASE):
            return feature
    vague = fault.most_tries == 1 and "context" not in fault.cause + fault.detail
    return "schema" if vague and "schema" in features else None


def _client(name: str, settings: Settings) -> Model:
    if not name.startswith("bedrock:"):
        return infer_model(name)
    # Bedrock takes its time limit and its number of tries only when the client is made.
    import boto3
    from botocore.config import Config
    from pydantic_ai.providers.bedrock import BedrockProvider

    config = Config(read_timeout=settings.request_seconds, retries={"total_max_attempts": 1})
    session = boto3.Session()
    if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and session.get_credentials() is None:
        raise InputError("set AWS_BEARER_TOKEN_BEDROCK, or give AWS credentials in any usual way.")
    client = session.client("bedrock-runtime", config=config)
    return infer_model(name, lambda _: BedrockProvider(bedrock_client=client))
