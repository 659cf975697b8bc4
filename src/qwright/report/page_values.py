"""Stored values as a reader wants to see them."""

from collections import deque
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from qwright.wording import number_text

Stored = TypeVar("Stored", bound=BaseModel)

SOURCE_CHARACTERS = 40_000
_ITEMS, _FIELDS, _CHARACTERS, _DEPTH = 8, 24, 6000, 6


def parsed(kind: type[Stored], stored: object) -> Stored | None:
    """Other commands store other things under the same names; those are shown plainly."""
    try:
        return kind.model_validate(stored)
    except ValidationError:
        return None


def source_text(path: Path) -> str | None:
    """The start of a program in the run's folder, if it is there."""
    return path.read_text("utf-8", "replace")[:SOURCE_CHARACTERS] if path.is_file() else None


def duration(seconds: float) -> str:
    """A stage's time, to a precision that means something."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def abridged(value: Any, depth: int = 0) -> Any:
    """An artifact cut to a size that can be read; its leaves become text."""
    if isinstance(value, dict) and value and depth < _DEPTH:
        fields = {key: abridged(item, depth + 1) for key, item in islice(value.items(), _FIELDS)}
        return fields | ({"…": f"{len(value) - _FIELDS:,} more"} if len(value) > _FIELDS else {})
    if isinstance(value, list) and value and depth < _DEPTH:
        shown = _ITEMS if depth < 2 else 3
        items = [abridged(item, depth + 1) for item in value[:shown]]
        items += [f"… {len(value) - shown:,} more"] if len(value) > shown else []
        short = all(isinstance(item, str) and len(item) < 24 for item in items)
        return ", ".join(items) if short else items
    if isinstance(value, dict | list):
        return "…" if value else "none"
    if isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "none"}[value]
    text = number_text(value) if isinstance(value, float) else str(value)
    return text if len(text) <= _CHARACTERS else text[:_CHARACTERS] + "…"


def find(stored: Any, key: str) -> Any:
    """The shallowest value under a key in nested JSON, earlier ones first."""
    queue = deque([stored])
    while queue:
        value = queue.popleft()
        if isinstance(value, dict) and value.get(key):
            return value[key]
        if isinstance(value, dict | list):
            children = value.values() if isinstance(value, dict) else value
            queue += (child for child in islice(children, 200) if isinstance(child, dict | list))
    return None
