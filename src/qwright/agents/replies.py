"""Read a typed reply, or calls to tools, out of what a model wrote."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ValidationError, WithJsonSchema

from qwright.agents.messages import ToolCall, ToolSpec
from qwright.agents.schemas import CODE_MEDIA_TYPE, code_fields, schema_of
from qwright.errors import describe_invalid

# A field of a reply, or a parameter of a tool, that travels as a fenced block.
Code = Annotated[str, WithJsonSchema({"type": "string", "contentMediaType": CODE_MEDIA_TYPE})]

ReplyT = TypeVar("ReplyT", bound=BaseModel)
# A JSON object, or a block of code.
_Piece = dict[str, Any] | str

_FENCE = re.compile(
    r"(?<!`)(?P<fence>`{3,})[ \t]*(?P<language>[\w+-]*)[^\n`]*\n"
    r"(?P<body>.*?)(?P=fence)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_OBJECT_START = re.compile(r'\{\s*["}]')
# What stands before an object that is only a part of another.
_INSIDE = re.compile(r'(?:\[|"\s*:|[\]}".\d]\s*,)\s*\Z')
_PROSE_LANGUAGES = {"text", "console", "bash", "sh", "shell", "math", "latex"}
_MOST_FAULTS = 8


class MalformedReplyError(Exception):
    """The reply does not have the form asked for; the message goes back to the model."""


def read_reply(text: str, kind: type[ReplyT]) -> ReplyT:
    """Validate the last JSON object in the text, with its code fields from the fenced blocks."""
    if not text.strip():
        raise MalformedReplyError("The reply was empty.")
    schema = schema_of(kind)
    names = code_fields(schema)
    # A chat window's copy button gives the code without its fence.
    bare = _after_thinking(text)
    pieces = [bare] if names and _is_bare_code(bare) else _pieces(text)
    objects = [piece for piece in pieces if isinstance(piece, dict)]
    fitting = [item for item in objects if item.keys() & schema["properties"].keys()]
    blocks = [piece for piece in pieces if isinstance(piece, str)][-len(names) :] if names else []
    if not fitting and not blocks and objects != [{}]:
        wanted = "fenced block of code" if names else "JSON object with the fields asked for"
        raise MalformedReplyError(f"The reply holds no {wanted}.")
    fields = (fitting[-1] if fitting else {}) | dict(zip(names, blocks, strict=False))
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise MalformedReplyError(explain(error)) from error


def read_calls(text: str, tools: Sequence[ToolSpec]) -> list[ToolCall]:
    """Find calls written as text; a block of code belongs to the call before it."""
    code = {tool.name: code_fields(tool.parameters) for tool in tools}
    calls: list[ToolCall] = []
    arguments: dict[str, Any] = {}
    unfilled: list[str] = []
    for piece in _pieces(text) if tools and '"tool"' in text else ():
        if isinstance(piece, str):
            if unfilled:
                arguments[unfilled.pop(0)] = piece
                calls[-1].arguments = arguments
        elif isinstance(name := piece.get("tool"), str):
            given = piece.get("arguments", {k: v for k, v in piece.items() if k != "tool"})
            calls.append(ToolCall(name=name, arguments=given))
            arguments = given if isinstance(given, dict) else {}
            unfilled = [field for field in code.get(name, ()) if not arguments.get(field)]
    return calls


def explain(error: ValidationError) -> str:
    return describe_invalid(error, _MOST_FAULTS, "reply")


def _pieces(text: str) -> list[_Piece]:
    segments: list[tuple[str, Sequence[_Piece | MalformedReplyError]]] = [
        (kind, [dedent(body)] if kind == "code" else list(_objects(body)))
        for kind, body in _segments(_after_thinking(text).replace("\r\n", "\n"))
    ]
    # Once an object is fenced, braces in the prose around it are only prose.
    fenced = any(isinstance(p, dict) for kind, found in segments if kind == "json" for p in found)
    pieces: list[_Piece] = []
    broken = None
    for piece in (p for kind, found in segments if kind != "prose" or not fenced for p in found):
        if isinstance(piece, MalformedReplyError):
            broken = broken or piece
            continue
        pieces.append(piece)
        # Broken JSON before an object was a sketch. After the last, it may be the real answer.
        broken = None if isinstance(piece, dict) else broken
    if broken:
        raise broken
    return pieces


def _after_thinking(text: str) -> str:
    """Some chat templates open the tag themselves. One in quotes is a part of the answer."""
    thoughts, tag, answer = text.partition("</think>")
    quoted = thoughts.rpartition("\n")[2].count('"') % 2
    return answer if tag and (thoughts.lstrip().startswith("<think>") or not quoted) else text


def _segments(text: str) -> Iterator[tuple[str, str]]:
    position = 0
    for block in _FENCE.finditer(text):
        yield "prose", text[position : block.start()]
        language, body = block["language"].lower(), block["body"]
        if language.startswith("json") or body.lstrip().startswith("{"):
            yield "json", body
        elif language not in _PROSE_LANGUAGES:
            yield "code", body
        position = block.end()
    yield "prose", text[position:]


def _objects(text: str) -> Iterator[dict[str, Any] | MalformedReplyError]:
    decoder = json.JSONDecoder(strict=False)
    position, in_broken = 0, False
    while start := _OBJECT_START.search(text, position):
        if in_broken and _INSIDE.search(text, max(0, start.start() - 200), start.start()):
            position = start.end()
            continue
        try:
            found, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            near = text[max(0, error.pos - 30) : error.pos + 30]
            yield MalformedReplyError(f"The JSON is broken near {near!r}: {error.msg}.")
            position, in_broken = max(error.pos, start.end()), True
            continue
        except (RecursionError, ValueError) as error:
            raise MalformedReplyError("The JSON is too deep, or a number too long.") from error
        in_broken = False
        yield found


def _is_bare_code(text: str) -> bool:
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(isinstance(s, ast.FunctionDef | ast.Import | ast.ImportFrom) for s in statements)
