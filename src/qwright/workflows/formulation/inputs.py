"""The problem's words and its worked cases, from files."""

import json
from pathlib import Path

from qwright.agents.debugger import Cases, CasesFile
from qwright.errors import InputError, validating
from qwright.files import read_text

# A model must write prose cases out again, within one reply.
LONGEST_PROSE = 30_000


def read_problem(path: Path) -> str:
    """Return the problem's text."""
    return _prose(path, read_text(path), "move its data into a --cases file")


def read_worked_cases(path: Path) -> Cases | str:
    """Return the cases of a file in our own JSON layout, and any other file's text."""
    text = read_text(path)
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        if path.suffix.lower() == ".json":
            raise InputError(f"{path} is not JSON: {error}") from error
        stored = None
    if not (isinstance(stored, dict) and stored.keys() >= {"format", "cases"}):
        return _prose(path, text, 'give them as JSON: {"format": 1, "cases": [{"instance": ...}]}')
    with validating(path):
        file = CasesFile.model_validate(stored)
    return Cases(layout=file.layout, cases=file.cases)


def _prose(path: Path, text: str, remedy: str) -> str:
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if len(text) > LONGEST_PROSE:
        raise InputError(f"{path} has {len(text):,} characters, over {LONGEST_PROSE:,}: {remedy}.")
    return text
