"""The requirement file: a Requirement as YAML or JSON, with times and shares as people write."""

import re
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from rapidfuzz import fuzz, process

from qwright.errors import InputError, RequirementError
from qwright.record.folder import SPEC_FILE
from qwright.suites.grounding import ground
from qwright.suites.naming import BOUNDS
from qwright.suites.requirement import (
    Condition,
    Constraint,
    Dependency,
    Group,
    Priority,
    Requirement,
    Term,
)
from qwright.suites.spec_amounts import read_value, write_value
from qwright.suites.suite import Suite, TimeUnit
from qwright.wording import listed
from qwright.yaml_file import load_yaml

FORMAT = 1
UNPLACED = "unplaced"

_ENTRIES: dict[str, type[BaseModel]] = {
    "terms": Term,
    "constraints": Constraint,
    "each_test": Condition,
    "include": Group,
    "exclude": Group,
    "dependencies": Dependency,
    "order": Priority,
}
_WORDS: dict[str, dict[str, str]] = {
    "op": {words: sign for sign, words in BOUNDS.items()},
    "sense": {"minimize": "min", "maximize": "max"},
}
_EVERY_TEST = [{"of": "count", "sense": "max"}]
_FAULTS_SHOWN = 4
_DRAFT = f"""\
# A draft, which does not run. Above `{UNPLACED}` is what was understood: check it. Write each
# entry of `{UNPLACED}` as a rule, or decide against it, and then delete the entry.
"""


def parse_spec(
    text: str, source: str, suite: Suite, time_unit: TimeUnit | None = None
) -> Requirement:
    """The requirement in the text of a file; `source` names it in errors."""
    if bare := re.search(r"(?m)^[^#\n]*?\bop: +(>=?)[\s,}]", text):
        raise InputError(f'{source}: ">" is a mark of YAML. Write "{bare[1]}" in quotation marks.')
    # As text, since YAML would read the id 007 as 7 and the time 1:30 as 90.
    content = load_yaml(text.encode(), Path(source), as_text=True)
    if not isinstance(content, dict):
        raise InputError(f"{source} holds no keys. A requirement file begins with `format: 1`.")
    content = {str(key): value for key, value in content.items() if value is not None}
    content.pop("$schema", None)
    if (version := content.pop("format", str(FORMAT))) not in (f"{FORMAT}", f"{FORMAT}.0"):
        raise InputError(f"{source}: format {version} is unknown; this release reads {FORMAT}.")
    if unplaced := content.pop(UNPLACED, None):
        entries = unplaced if isinstance(unplaced, list) else [unplaced]
        words = [
            entry.get("words", entry) if isinstance(entry, dict) else entry for entry in entries
        ]
        raise RequirementError(
            f"{source} is a draft. Under `{UNPLACED}` it still has {listed(map(repr, words), 4)}. "
            "Write each as a rule, or decide against it, and delete its entry.",
            draft=text,
        )
    if "terms" not in content and not content.keys().isdisjoint(["order", "shards"]):
        content["terms"] = _EVERY_TEST
    try:
        for key in _ENTRIES.keys() & content.keys():
            if isinstance(content[key], list):
                places = enumerate(content[key])
                content[key] = [_plain(e, key, at, suite, time_unit) for at, e in places]
        requirement = Requirement.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{source}: {_faults(error)}") from error
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
    try:
        ground(requirement, suite)
    except RequirementError as error:
        error.args, error.draft = (f"{source}: {error}",), text
        raise
    return requirement


def write_spec(requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None) -> str:
    """The YAML that `parse_spec` reads as this very requirement."""
    flag = f" --time-unit {time_unit}" if time_unit else ""
    command = f"# qwright run --spec {SPEC_FILE} --data FILE{flag}\n"
    return command + _yaml(
        _friendly(requirement.model_dump(exclude_defaults=True), suite, time_unit)
    )


def write_draft(words: str, question: str) -> str:
    """A draft in which nothing is understood."""
    return _DRAFT + _yaml({UNPLACED: [{"words": words.strip(), "question": question}]})


def partial_draft(
    understood: dict[str, Any],
    unplaced: list[tuple[str, str]],
    suite: Suite,
    time_unit: TimeUnit | None,
) -> str:
    """A draft of a requirement's understood keys, and of words that each leave a question."""
    open_ends = [{"words": words, "question": question} for words, question in unplaced]
    return _DRAFT + _yaml(_friendly(understood, suite, time_unit) | {UNPLACED: open_ends})


def spec_schema() -> dict[str, Any]:
    """The file's JSON Schema, for editors."""
    schema = Requirement.model_json_schema()
    for entry in schema["$defs"].values():
        for key, field in entry["properties"].items():
            if key in _WORDS:
                field["enum"] += list(_WORDS[key])
            if key == "value":
                entry["properties"][key] = {
                    "type": ["number", "string", "boolean"],
                    "description": "A number, a time such as 10 min, or a share such as 90%.",
                }
    schema["properties"] = {
        "format": {"const": FORMAT},
        **schema["properties"],
        UNPLACED: {"type": "array", "description": "Words to deal with before a draft can run."},
        "$schema": {"type": "string"},
    }
    schema["anyOf"] = [{"required": [key]} for key in ("terms", "order", "shards", UNPLACED)]
    del schema["required"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _plain(entry: Any, key: str, at: int, suite: Suite, time_unit: TimeUnit | None) -> Any:
    """An entry of a list as Requirement takes it; what is amiss otherwise is left to it."""
    if not isinstance(entry, dict):
        return entry
    entry = {name: value for name, value in entry.items() if value is not None}
    for name, words in _WORDS.items():
        if isinstance(entry.get(name), str):
            entry[name] = words.get(entry[name], entry[name])
    if isinstance(of := entry.get("of"), str) and isinstance(value := entry.get("value"), str):
        try:
            entry |= read_value(value, of, suite, time_unit, of_a_total=key == "constraints")
        except ValueError as error:
            raise ValueError(f"{key}[{at}].value: {error}") from error
        if entry.get("relative", False) not in (False, True, "false") and re.search(
            "[a-z]$", value
        ):
            raise ValueError(f"{key}[{at}].value: a time cannot be `relative`.")
    return entry


def _friendly(content: dict[str, Any], suite: Suite, time_unit: TimeUnit | None) -> dict[str, Any]:
    def entry(part: Any) -> Any:
        if not isinstance(part, dict):
            return part
        written = {name: value for name, value in part.items() if name != "relative"}
        if "op" in part:
            written["op"] = BOUNDS[part["op"]]
        if isinstance(part.get("value"), float):
            share = part.get("relative", False)
            written["value"] = write_value(part["value"], part["of"], suite, time_unit, share=share)
        return written

    return {k: list(map(entry, v)) if isinstance(v, list) else v for k, v in content.items()}


def _yaml(content: dict[str, Any]) -> str:
    whole = {"format": FORMAT, **content}
    return yaml.safe_dump(whole, sort_keys=False, allow_unicode=True, width=100)


def _faults(error: ValidationError) -> str:
    # An entry of `include` is an id or a group, and only the nearer of the two is worth telling.
    faults = [fault for fault in error.errors() if fault["loc"][2:3] != ("str",)]
    misspelt = {fault["loc"][:-1] for fault in faults if fault["type"] == "extra_forbidden"}
    shown = (
        _fault(fault)
        for fault in faults
        if not (fault["type"] in ("missing", "too_short") and fault["loc"][:-1] in misspelt)
    )
    return " ".join(list(dict.fromkeys(shown))[:_FAULTS_SHOWN])


def _fault(fault: ErrorDetails) -> str:
    path = [part for part in fault["loc"] if not re.search(r"\bGroup\b|^float$|^str$", str(part))]
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path).lstrip(".")
    holder = _ENTRIES.get(str(path[0]), Requirement) if len(path) > 1 else Requirement
    if fault["type"] == "extra_forbidden":
        keys = [*holder.model_fields, *["format"] * (holder is Requirement)]
        return f"{place} is no key. {_nearest(str(path[-1]), keys)}"
    if fault["type"] == "literal_error":
        choices = [
            *get_args(holder.model_fields[str(path[-1])].annotation),
            *_WORDS.get(str(path[-1]), ()),
        ]
        return f"{place} cannot be {fault['input']!r:.60}. {_nearest(str(fault['input']), choices)}"
    if fault["type"] == "missing":
        return f"{place} is missing."
    if fault["type"] == "model_type":
        keys = list(_ENTRIES[str(path[0])].model_fields)
        return f"{place} takes the keys {listed(keys)}, not {fault['input']!r:.60}."
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."


def _nearest(given: str, choices: list[str]) -> str:
    near = process.extractOne(given.casefold(), choices, scorer=fuzz.ratio, score_cutoff=50)
    offer = f"The choices are {listed(map(repr, choices), 20)}."
    return f"Is {near[0]!r} meant? {offer}" if near else offer
