"""coverage.py's database and JSON report, recorded with a context for each test."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from qwright.errors import InputError
from qwright.files import check_limit
from qwright.pytest_plugin.identity import clean_id, split_node_id
from qwright.suites.readers.limits import MAX_COVERAGE_ENTRIES
from qwright.suites.readers.sources import (
    Incidence,
    Numbering,
    Sources,
    boolean_matrix,
    incidence_of,
    some,
)

if TYPE_CHECKING:
    from sqlite3 import Connection

RECORD_COMMAND = "COVERAGE_CORE=ctrace pytest --cov=PACKAGE --cov-context=test --junitxml=junit.xml"
_SCHEMA_VERSION = 7
_PHASE = re.compile(r"\|(setup|run|teardown)$")
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|tests\.py")
# A file and two line numbers are packed in one integer. Lines are negative at entries and exits.
_BITS = 21
_ZERO = 1 << (_BITS - 1)

_Batch = tuple[NDArray[np.int64], NDArray[np.int64]]


def add_database(path: Path, sources: Sources) -> None:
    """Read the documented schema in bulk; coverage.py's API needs a query a test and file."""
    import sqlite3

    # An immutable database is never locked, journalled or written to.
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as database:
            versions = [version for (version,) in database.execute("select * from coverage_schema")]
            if versions != [_SCHEMA_VERSION]:
                raise InputError(
                    f"{path}: coverage.py's schema {versions} is not known; "
                    "give the report of `coverage json --show-contexts` instead"
                )
            incidences = _read_database(path, database)
    except (sqlite3.Error, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a readable coverage.py database ({error})") from error
    _add(path, incidences, sources)


def is_report(data: Any) -> bool:
    """Whether parsed JSON is what `coverage json` writes."""
    return isinstance(data, dict) and all(isinstance(data.get(k), dict) for k in ("meta", "files"))


def add_report(path: Path, report: dict[str, Any], sources: Sources) -> None:
    """Read a JSON report, which has contexts for lines only."""
    contexts = {
        f"{file}:{line}": names
        for file, measured in report["files"].items()
        for line, names in measured.get("contexts", {}).items()
    }
    by_line = incidence_of(path, "coverage", "lines", contexts)
    lines = Incidence(
        path.name, "coverage", "lines", by_line.items, by_line.tests, by_line.matrix.T.tocsr()
    )
    if not contexts:
        raise InputError(
            f"{path}: the report has no contexts; record with `{RECORD_COMMAND}`, then give "
            ".coverage itself or the report of `coverage json --show-contexts`"
        )
    if report["meta"].get("branch_coverage"):
        sources.notes.append(f"{path}: a JSON report has no branches by test; .coverage has.")
    _add(path, [lines], sources)


def _read_database(path: Path, database: "Connection") -> list[Incidence]:
    files = dict(database.execute("select id, path from file").fetchall())
    contexts = dict(database.execute("select id, context from context order by id").fetchall())
    (arcs,) = database.execute("select count(*) from arc").fetchone()
    bitmaps = database.execute("select numbits from line_bits")
    entries = arcs + sum(int.from_bytes(bitmap).bit_count() for (bitmap,) in bitmaps)
    check_limit(path, entries, MAX_COVERAGE_ENTRIES, "coverage entries")
    batches = _arc_batches(database) if arcs else _line_batches(database)
    matrix, codes = _gather(batches, np.array(list(contexts), np.int64))
    mask = (1 << _BITS) - 1
    places = [
        (files[c >> 2 * _BITS], (c >> _BITS & mask) - _ZERO, (c & mask) - _ZERO) for c in codes
    ]
    names = list(contexts.values())
    if not arcs:
        labels = [f"{file}:{line}" for file, _, line in places]
        return [Incidence(path.name, "coverage", "lines", names, labels, matrix)]
    lines = Numbering[str]()
    ends = [
        (arc, lines[f"{file}:{line}"])
        for arc, (file, *pair) in enumerate(places)
        for line in pair
        if line > 0
    ]
    touches = boolean_matrix([a for a, _ in ends], [b for _, b in ends], (len(places), len(lines)))
    jumps = [f"{file}:{start}->{end}" for file, start, end in places]
    return [
        Incidence(path.name, "coverage", "lines", names, list(lines), matrix @ touches),
        Incidence(path.name, "branches", "branches", names, jumps, matrix),
    ]


def _line_batches(database: "Connection") -> Iterator[_Batch]:
    cursor = database.execute("select context_id, file_id, numbits from line_bits")
    while rows := cursor.fetchmany(10_000):
        contexts, files, bitmaps = zip(*rows, strict=True)
        starts = np.cumsum([0, *map(len, bitmaps)])
        data = np.frombuffer(b"".join(bitmaps), np.uint8)
        used = np.flatnonzero(data)
        byte, bit = np.nonzero(np.unpackbits(data[used, None], axis=1, bitorder="little"))
        row = (np.searchsorted(starts, used, side="right") - 1)[byte]
        lines = (used[byte] - starts[row]) * 8 + bit
        yield np.array(contexts)[row], (np.array(files)[row] << 2 * _BITS) + lines + _ZERO


def _arc_batches(database: "Connection") -> Iterator[_Batch]:
    code = f"(file_id << {2 * _BITS}) + ((fromno + {_ZERO}) << {_BITS}) + tono + {_ZERO}"
    cursor = database.execute(f"select context_id, {code} from arc")
    while rows := cursor.fetchmany(500_000):
        flat = np.fromiter(chain.from_iterable(rows), np.int64)
        yield flat[::2], flat[1::2]


def _gather(batches: Iterator[_Batch], contexts: NDArray[np.int64]) -> tuple[csr_array, list[int]]:
    """A matrix of contexts by the distinct codes, and those codes."""
    numbering = Numbering[int]()
    rows, columns = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for context_ids, codes in batches:
        distinct, inverse = np.unique(codes, return_inverse=True)
        rows.append(np.searchsorted(contexts, context_ids).astype(np.int32))
        columns.append(np.array([numbering[code] for code in distinct.tolist()], np.int32)[inverse])
    shape = len(contexts), len(numbering)
    return boolean_matrix(np.concatenate(rows), np.concatenate(columns), shape), list(numbering)


def _add(path: Path, incidences: list[Incidence], sources: Sources) -> None:
    """Turn contexts into tests, and set aside what no selection can gain or lose."""
    names = _test_names(path, incidences[0].tests)
    tests = [name for name in dict.fromkeys(names) if name]
    row_of = {name: row for row, name in enumerate(["", *tests])}
    unite = boolean_matrix([row_of[n] for n in names], range(len(names)), (len(row_of), len(names)))
    test_files = _test_files(tests, incidences[0].items)
    for incidence in incidences:
        matrix = unite @ incidence.matrix
        measured = [i for i, item in enumerate(incidence.items) if _file(item) not in test_files]
        incidence.free = frozenset(incidence.items[i] for i in matrix[:1].indices) - {
            item for item in incidence.items if _file(item) in test_files
        }
        incidence.tests, incidence.matrix = tests, matrix[1:][:, measured]
        incidence.items = [incidence.items[i] for i in measured]
    incidences[0].traced = True
    if test_files:
        shown = some(sorted(file.replace("\\", "/").rpartition("/")[2] for file in test_files))
        sources.notes.append(f"The tests' own lines do not count as coverage: {shown}.")
    sources.incidences += incidences


def _test_names(path: Path, contexts: list[str]) -> list[str]:
    """Each context's test, or "" for code that ran outside any test."""
    if not any(map(_PHASE.search, contexts)):
        if len(set(contexts) - {""}) < 2:
            raise InputError(
                f"{path}: the coverage data has no per-test contexts; record them with "
                f"`{RECORD_COMMAND}`"
            )
        return [clean_id(context) for context in contexts]
    # A static context stands alone at import time, and before each test's name.
    static = tuple(f"{context}|" for context in contexts if context and not _PHASE.search(context))
    names = []
    for context in contexts:
        name = _PHASE.sub("", context) if _PHASE.search(context) else ""
        names.append(clean_id(name.partition("|")[2] if name.startswith(static) else name))
    return names


def _file(item: str) -> str:
    return item.rpartition(":")[0]


def _test_files(tests: list[str], items: list[str]) -> set[str]:
    """Every test alone covers its own body, so counting that would keep them all."""
    holders = {split_node_id(test)[0].rpartition("/")[2] for test in tests}
    holders = {*filter(_TEST_FILE.fullmatch, holders), "conftest.py"}
    return {f for f in set(map(_file, items)) if re.split(r"[\\/]", f)[-1] in holders}
