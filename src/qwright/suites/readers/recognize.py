"""Tells each file's format from its content, and loads only the reader that it needs."""

import re
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from qwright.errors import InputError
from qwright.files import check_limit, read_text, reading, require_utf8
from qwright.suites.readers import coverage_py, json_data, mutation
from qwright.suites.readers.grids import delimited_grid, workbook_grids
from qwright.suites.readers.headers import id_rank
from qwright.suites.readers.inventory import add_table
from qwright.suites.readers.lcov import add_lcov
from qwright.suites.readers.limits import MAX_FILES, MAX_STREAMED_BYTES
from qwright.suites.readers.recorded import add_recording, is_recording
from qwright.suites.readers.sources import Sources
from qwright.suites.readers.table import Table, find_table
from qwright.suites.readers.totals_only import refuse_totals
from qwright.wording import counted

Format = Literal["database", "workbook", "xml", "json", "lcov", "delimited"]
_SIGNATURES: dict[Format, bytes] = {
    "database": rb"SQLite format 3\0",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "xml": rb"\s*<[?!\w]|\xff\xfe<\0",
    "json": rb'\s*(```\w*\s*|//.*\s*)?(\{|\[\s*([\[\]{"\d]|$))',
    "lcov": rb"\s*(#.*\s+)*(TN|SF):",
}
_JUNIT_ROOTS = ("testsuites", "testsuite")


def format_of(path: Path) -> Format:
    """A file's format, by its first bytes."""
    with reading(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: not a regular file")
        check_limit(path, path.stat().st_size, MAX_STREAMED_BYTES, "bytes")
        with path.open("rb") as file:
            start = file.read(4096).removeprefix(b"\xef\xbb\xbf")
    return next((name for name, sign in _SIGNATURES.items() if re.match(sign, start)), "delimited")


def read_sources(paths: list[Path]) -> Sources:
    """Read every file, and the JUnit reports in every folder."""
    if not paths:
        raise InputError("no data: give a table, JUnit XML or coverage data with --data")
    sources = Sources()
    reports: list[Path] = []
    tables: list[Table] = []
    for path in {path.resolve(): path for path in paths}.values():
        with reading(path):
            if is_recording(path):
                add_recording(path, sources)
            elif path.is_dir():
                reports += _reports_in(path, sources.notes)
            elif _is_junit(path):
                reports.append(path)
            elif table := _read_file(path, sources):
                tables.append(table)
    if reports:
        from qwright.suites.readers.junit import read_junit

        distinct = {report.resolve(): report for report in reports}
        sources.inventories.append(read_junit(list(distinct.values()), sources.notes))
    # Tables come last, since the other files' ids show which column holds theirs.
    for table in tables:
        add_table(table, sources)
    return sources


def open_table(path: Path) -> Table:
    """The table in a CSV, TSV, JSON or spreadsheet file."""
    kind = format_of(path)
    if kind == "workbook":
        return _best_sheet(path)
    if kind == "json":
        return find_table(json_data.json_grid(path, json_data.parse_json(path, read_text(path))))
    if kind != "delimited":
        raise InputError(f"{path}: not a table; give CSV, TSV, JSON or a spreadsheet")
    return find_table(delimited_grid(path, read_text(path)))


def _xml_root(path: Path) -> str:
    from qwright.suites.readers.xml_data import root_tag

    return root_tag(path)


def _is_junit(path: Path) -> bool:
    return format_of(path) == "xml" and _xml_root(path) in _JUNIT_ROOTS


def _reports_in(folder: Path, notes: list[str]) -> list[Path]:
    entries = sorted(islice(folder.rglob("*"), MAX_FILES + 1))
    check_limit(folder, len(entries), MAX_FILES, "files")
    files = [path for path in entries if path.is_file()]
    pages = (".html", ".htm", ".svg")
    reports = [path for path in files if path.suffix.lower() not in pages and _is_junit(path)]
    require_utf8(*reports)
    if not reports:
        raise InputError(
            f"{folder}: the folder holds no JUnit XML, and is not itself a recording; "
            "name other files one by one"
        )
    if others := len(files) - len(reports):
        notes.append(
            f"{folder}: only JUnit XML is read from a folder; left {counted(others, 'file')}."
        )
    return reports


def _read_file(path: Path, sources: Sources) -> Table | None:
    """Add a file of coverage or mutants to the sources, or return the file's table."""
    refuse_totals(path)
    match format_of(path):
        case "database":
            coverage_py.add_database(path, sources)
        case "lcov":
            add_lcov(path, sources)
        case "json":
            return _read_json(path, json_data.parse_json(path, read_text(path)), sources)
        case "xml" if _xml_root(path) == "mutations":
            sources.incidences.append(mutation.read_pit(path, sources.notes))
        case "xml":
            raise InputError(f"{path}: not JUnit XML (its root is <{_xml_root(path)}>)")
        case _:
            return open_table(path)
    return None


def _read_json(path: Path, data: Any, sources: Sources) -> Table | None:
    try:
        if coverage_py.is_report(data):
            coverage_py.add_report(path, data, sources)
            return None
        if mutation.is_stryker_report(data):
            sources.incidences.append(mutation.read_stryker(path, data, sources.notes))
            return None
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{path}: the report is damaged ({error!r}); write it again") from error
    if incidence := json_data.coverage_map(path, data):
        sources.incidences.append(incidence)
        return None
    return find_table(json_data.json_grid(path, data))


def _best_sheet(path: Path) -> Table:
    """The first sheet with ids and numbers; failing that, the first that comes closest."""
    tables, errors = [], []
    for grid in workbook_grids(path):
        try:
            tables.append(find_table(grid))
        except InputError as error:
            errors.append((len(grid.rows), error))
    largest, failure = max(
        errors, key=lambda e: e[0], default=(0, InputError(f"{path}: no sheets"))
    )

    def likeness(table: Table) -> tuple[bool, bool, bool]:
        named = bool(table.unnamed_first) or any(id_rank(name) is not None for name in table.cells)
        return any(cells.numeric for cells in table.cells.values()), named, len(table.cells) > 1

    best = max(tables, key=likeness, default=None)
    # A sheet of notes must not stand in for data that could not be read.
    if best is None or (not all(likeness(best)) and largest > len(best.numbers)):
        raise failure
    if others := len(tables) - 1 + sum(bool(rows) for rows, _ in errors):
        best.notes.append(f"Read {best.grid.source}, and left {counted(others, 'other sheet')}.")
    return best
