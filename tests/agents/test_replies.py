import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from qwright.agents.replies import Code, MalformedReplyError, read_reply
from qwright.agents.schemas import schema_of, sketch


class Rule(BaseModel):
    """Not for the model's eyes."""

    title: str
    op: Literal["<=", "=="] = "<="


class Plan(BaseModel):
    rules: list[Rule] = Field(description="all of them")
    weight: float | None = None


class Program(BaseModel):
    note: str = ""
    source: Code


PLAN = '{"rules": [{"title": "a {b}"}]}'
SOURCE = 'def f():\n    return {"note": "a\\n"}\n'


@pytest.mark.parametrize(
    "text",
    [
        PLAN,
        f"Here is the set {{1, 2}}:\n{PLAN}\nAnything else?",
        f'Not {{"this"}} but\n```json\n{PLAN}\n```',
        f"```\n{PLAN}\n```",
        f"```json\n{PLAN}```",
        f"```json\n{PLAN}",
        f"```json {PLAN} ```",
        f'<think>{{"rules": </think>{PLAN}',
        f'So it is {{"rules": []}} or {{"rules": [\n</think>\n\n{PLAN}',
        f'The form is {{"rules": [{{"title": ...}}, ...]}}, so: {PLAN}',
        f'```json\n{{"rules": [...]}}\n```\nFilled in:\n{PLAN}',
        '{"rules": [{"title": "a {b}"}], "x": "</think>", "y": {"z": 1}}',
        f'A draft: {{"rules": []}}. Better: {PLAN}',
    ],
)
def test_json_as_people_paste_it(text):
    assert read_reply(text, Plan).rules == [Rule(title="a {b}")]


@pytest.mark.parametrize(
    "text",
    [
        SOURCE,
        f"Here:\n```python\n{SOURCE}```\nRun it:\n```bash\npython f.py\n```",
        f"```py\nold = 1\n```\nor rather\n````python\n{SOURCE}````",
        json.dumps({"source": SOURCE}),
        "1. Code:\n" + "".join(f"   {line}\n" for line in f"```python\n{SOURCE}```".split("\n")),
    ],
)
def test_code_as_people_paste_it(text):
    assert read_reply(text, Program).source == SOURCE


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (" ", "empty"),
        ("I cannot.", "no JSON object"),
        ('{"rules": [{"title": "a"}', "JSON is broken"),
        (f'A draft: {PLAN}. Better: {{"rules": [', "JSON is broken"),
        ('{"weight": one, "inner": {"rules": []}}', "JSON is broken"),
        ('{"rules": [{"title": "a", "op": "<"}]}', "rules.0.op"),
        ('{"rules": ' + "[" * 100_000, "too deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_reply_names_its_fault(text, fault):
    with pytest.raises(MalformedReplyError, match=fault):
        read_reply(text, Plan)


@given(st.lists(st.sampled_from(["```", "json", "\n", "{", "}", '"source"', ":", "1", "\0"])))
def test_any_text_is_read_or_refused(parts):
    try:
        assert isinstance(read_reply("".join(parts), Program).source, str)
    except MalformedReplyError as error:
        assert str(error)  # noqa: PT017


def test_the_sketch_is_whole_and_short():
    assert sketch(schema_of(Plan)) == (
        '{\n "rules": [{"title": string, "op"?: "<="|"==" = "<="}, ...], // all of them\n'
        ' "weight"?: number|null,\n}'
    )
