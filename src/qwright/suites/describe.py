"""Data in a few lines, for a prompt: the size does not grow with the number of rows."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from qwright.errors import InputError
from qwright.files import read_text
from qwright.suites.readers.recognize import format_of, open_table
from qwright.suites.suite import Column, Suite
from qwright.wording import listed

_MAX_COLUMNS = 40
_MAX_MARKERS = 20
_SAMPLE_ROWS = 3


def describe(suite: Suite) -> str:
    """A suite's columns with their types and ranges, its coverage, and its first rows."""
    # Any table with ids reads as a suite, so whether these are tests is left to the reader.
    lines = [f"{len(suite.ids)} rows.", *_columns(suite.columns)]
    for key, coverage in suite.coverages.items():
        sizes = np.diff(coverage.matrix.indptr)
        lines.append(
            f"{_show(key)}: {len(coverage.items)} {coverage.noun}, {sizes.min()} to {sizes.max()} "
            "a test; each counts once however many selected tests reach it."
        )
    if suite.markers:
        lines.append(f"Markers: {listed(map(_show, sorted(suite.markers)), _MAX_MARKERS)}.")
    if suite.change:
        lines.append(f'"change": {len(suite.change.items)} places changed since the recording.')
    lines.append("First rows:")
    for row, test in enumerate(suite.ids[:_SAMPLE_ROWS]):
        cells = {name: column.cells[row] for name, column in suite.columns.items()}
        lines.append(f"{_show(test)}: {_row(cells)}")
    return "\n".join(lines)


def preview(path: str | Path) -> str:
    """A table's columns and first rows as `read_table` gives them, or another file's start."""
    path = Path(path)
    try:
        table = open_table(path)
    except InputError:
        if format_of(path) != "json":
            raise
        return f"{path.name}: JSON that is not a table. It begins:\n{read_text(path)[:800]}"
    columns = {name: table.column(name) for name in table.cells}
    rows = table.records()
    heading = f"{path.name}: {len(rows)} rows."
    return "\n".join([heading, *_columns(columns), "First rows:", *map(_row, rows[:_SAMPLE_ROWS])])


def _columns(columns: Mapping[str, Column]) -> list[str]:
    lines = [f"- {_show(name)}: {_summary(columns[name])}" for name in list(columns)[:_MAX_COLUMNS]]
    if len(columns) > _MAX_COLUMNS:
        lines.append(f"- and {len(columns) - _MAX_COLUMNS} more, up to {_show(list(columns)[-1])}")
    return ["Columns:", *lines] if lines else []


def _summary(column: Column) -> str:
    if column.numbers is None:
        return _text_summary(column.cells)
    known = column.numbers[~np.isnan(column.numbers)]
    kind = "whole numbers" if (known == known.round()).all() else "numbers"
    parts = [f"{kind} in {column.unit}" if column.unit else kind]
    if len(known):
        parts.append(f"{known.min():.6g} to {known.max():.6g}, sum {known.sum():.8g}")
    if unreadable := len(column.numbers) - len(known):
        parts.append(f"{unreadable} missing or unreadable")
    return ", ".join(parts)


def _text_summary(cells: Sequence[str]) -> str:
    counts = Counter(cells)
    common = ", ".join(_show(cell) for cell, _ in counts.most_common(5 if len(counts) < 20 else 2))
    return f"text, {len(counts)} distinct, such as {common}"


def _row(cells: Mapping[str, object]) -> str:
    shown = list(cells.items())[:_MAX_COLUMNS]
    return "{" + ", ".join(f"{_show(name)}: {_show(cell)}" for name, cell in shown) + "}"


def _show(value: object) -> str:
    if isinstance(value, str) and len(value) > 100:
        value = value[:99] + "…"
    return json.dumps(value, ensure_ascii=False)
