"""A data file that is not about tests, as the plain Python value that a builder is given."""

import json
import reprlib
from pathlib import Path
from typing import Any

from qwright.errors import InputError
from qwright.files import read_text
from qwright.suites.describe import preview
from qwright.suites.readers import read_table

TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

_OUTLINE = reprlib.Repr()
_OUTLINE.maxdict, _OUTLINE.maxlist, _OUTLINE.maxstring = 20, 3, 80


def read_data(path: Path) -> Any:
    """A table's rows as dicts, a JSON file's value, and any other file's text."""
    if path.suffix.lower() in TABLES:
        return read_table(path)
    text = read_text(path)
    if path.suffix.lower() != ".json":
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error


def describe_data(files: list[Path]) -> str:
    """The files as `read_data` gives them, in a size that does not grow with theirs."""
    return "\n".join(f"data[{i}], {_describe(file)}" for i, file in enumerate(files)) or "None."


def _describe(path: Path) -> str:
    if path.suffix.lower() in TABLES:
        return preview(path)
    content = read_data(path)
    if isinstance(content, str):
        return f"{path.name}: text of {len(content):,} characters. It begins:\n{content[:600]}"
    return f"{path.name}: JSON, shortened:\n{_OUTLINE.repr(content)[:2000]}"
