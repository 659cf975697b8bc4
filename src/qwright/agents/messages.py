"""What passes between a role and its language model, whatever carries it."""

import math
from typing import NamedTuple

from pydantic import BaseModel, Field, JsonValue


class Place(NamedTuple):
    """Where a request falls in a run. It ignores wording, so a recording outlives a new prompt."""

    stage: str
    occurrence: int
    role: str
    turn: int


class ToolSpec(BaseModel):
    """A tool as the model sees it."""

    name: str
    description: str
    parameters: dict[str, JsonValue]


class ToolCall(BaseModel):
    """A call to a tool. It has an id where the provider's own tool protocol carried it."""

    name: str
    arguments: JsonValue = {}
    id: str | None = None


class ToolResult(BaseModel):
    """What a call gave."""

    name: str
    text: str
    id: str | None = None


class Prompt(BaseModel):
    """Qwright's side of one turn: words, or the results of the calls before it."""

    text: str = ""
    results: list[ToolResult] = []


class Reply(BaseModel):
    """The model's side of one turn."""

    text: str = ""
    calls: list[ToolCall] = []
    truncated: bool = False
    # What the transport has to tell the user of this reply.
    note: str = ""
    # Why the model declined to answer, if it did.
    refusal: str = ""
    # The response as its provider gave it and wants it back, under the name of the model.
    original: dict[str, JsonValue] = {}
    # Of that, transcripts from before `original` hold only the signed reasoning.
    reasoning: list[dict[str, JsonValue]] = []
    # How often a provider was sent the request, and the most tokens that it could reply with.
    tries: int = 1
    limit: int | None = None


class Turn(BaseModel):
    """An earlier prompt and its reply."""

    prompt: Prompt
    reply: Reply


class Request(BaseModel):
    """Everything that a model is sent for one reply."""

    instructions: str
    tools: list[ToolSpec] = []
    history: list[Turn] = []
    prompt: Prompt
    # These follow from the role and the settings of the day, so no transcript holds them.
    reply_schema: dict[str, JsonValue] | None = Field(default=None, exclude=True)
    reply_tokens: int | None = Field(default=None, exclude=True)


class Tokens(BaseModel):
    """The size of a request and its reply."""

    input: int
    output: int
    estimated: bool = False

    @classmethod
    def estimate(cls, request: str, reply: str) -> "Tokens":
        """Count four characters to a token, where no provider has counted."""
        return cls(
            input=math.ceil(len(request) / 4), output=math.ceil(len(reply) / 4), estimated=True
        )
