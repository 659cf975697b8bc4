"""JSON in the shapes that people keep tables and coverage maps in."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from qwright.errors import InputError
from qwright.files import check_limit
from qwright.suites.readers.grids import Grid, cell_text
from qwright.suites.readers.headers import id_rank, names_time
from qwright.suites.readers.limits import MAX_CELLS
from qwright.suites.readers.matrices import name_kind
from qwright.suites.readers.sources import Incidence, incidence_of, quoted


def parse_json(path: Path, text: str) -> Any:
    """A JSON document, or the list of those in JSON Lines."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{path}: duplicate key {quoted(key)}; give each one entry")
        if isinstance(contexts := result.get("contexts"), dict):
            # coverage.py repeats each test's name for every line that it runs.
            for names in contexts.values():
                if isinstance(names, list):
                    names[:] = map(sys.intern, map(str, names))
        return result

    decoder = json.JSONDecoder(object_pairs_hook=unique)
    documents, position = [], 0
    try:
        while position < len(text):
            if text[position].isspace():
                position += 1
                continue
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path}: this JSON is nested too deeply or holds a huge number"
        ) from error
    return documents[0] if len(documents) == 1 else documents


def coverage_map(path: Path, data: Any) -> Incidence | None:
    """`{test: [items]}` or `{test: {file: [lines]}}`, if that is what the data is."""
    if not isinstance(data, dict) or not data or _is_by_column(data):
        return None
    if all(isinstance(files, dict) for files in data.values()):
        if not all("." in f and isinstance(v, list) for fs in data.values() for f, v in fs.items()):
            return None
        data = {
            test: [sys.intern(f"{file}:{line}") for file, lines in files.items() for line in lines]
            for test, files in data.items()
        }
    lists = [items for items in data.values() if isinstance(items, list)]
    if not lists or any(items and isinstance(items[0], dict | list) for items in lists):
        return None
    for test, items in data.items():
        if not isinstance(items, list) or not set(map(type, items)) <= {str, int, float}:
            raise InputError(f"{path}: {quoted(test)} must have a list of names or numbers")
    incidence = incidence_of(path, "", "", data)
    incidence.key, incidence.noun = name_kind(path, incidence.items)
    return incidence


def json_grid(path: Path, data: Any) -> Grid:
    """Records, rows, columns, or a map from id to record or number, as a grid."""
    records = _records(path, data)
    if records and all(isinstance(row, list) for row in records):
        rows = {n: [cell_text(cell) for cell in row] for n, row in enumerate(records, start=1)}
        rows = {number: row for number, row in rows.items() if any(row)}
        return Grid(str(path), list(rows.values()), list(rows))
    if not all(isinstance(record, dict) for record in records):
        records = [item if isinstance(item, dict) else {"id": item} for item in records]
    flat = [_flatten(record) for record in records]
    header = list(dict.fromkeys(key for record in flat for key in record))
    check_limit(path, len(header) * len(flat), MAX_CELLS, "cells")
    cells = (
        [header, *([record.get(key, "") for key in header] for record in flat)] if header else []
    )
    return Grid(str(path), cells, list(range(len(cells))), row_noun="record", header_first=True)


def _is_by_column(data: dict[str, Any]) -> bool:
    sizes = {len(v) if isinstance(v, list | dict) else -1 for v in data.values()}
    if len(data) < 2 or len(sizes) > 1 or -1 in sizes:
        return False
    return any(id_rank(key) is not None for key in data)


def _records(path: Path, data: Any) -> list[Any]:
    if isinstance(data, list):
        return data
    if not isinstance(data, dict):
        raise InputError(f"{path}: this JSON holds no table")
    if isinstance(data.get("columns"), list) and isinstance(data.get("data"), list):
        return [data["columns"], *data["data"]]
    tables = [k for k, v in data.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if tables := [key for key in tables if id_rank(key) is not None] or tables:
        if len(tables) > 1:
            raise InputError(f"{path}: holds several tables ({', '.join(tables[:5])}); keep one")
        return list(data[tables[0]])
    if _is_by_column(data):
        columns = {k: v if isinstance(v, dict) else dict(enumerate(v)) for k, v in data.items()}
        rows = dict.fromkeys(row for column in columns.values() for row in column)
        return [{name: column.get(row) for name, column in columns.items()} for row in rows]
    if all(isinstance(record, dict) for record in data.values()):
        if len(data) == 1 and (id_rank(key := next(iter(data))) is not None or names_time(key)):
            return _records(Path(key), data[key])
        return [{"id": key, **record} for key, record in data.items()]
    if any(isinstance(value, list | dict) for value in data.values()):
        raise InputError(f"{path}: this JSON holds no table; give a list of records")
    name = "time" if names_time(path.name) else "value"
    return [{"id": key, name: value} for key, value in data.items()]


def _flatten(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat = {}
    for key, value in zip(map(cell_text, record), record.values(), strict=True):
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{key}."))
        elif isinstance(value, list):
            # The closing mark tells a list of one number from a number.
            flat[prefix + key] = "".join(f"{cell_text(item)};" for item in value)
        else:
            flat[prefix + key] = cell_text(value)
    return flat
