"""Delimited text and spreadsheets to rows of text."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path

from qwright.errors import InputError
from qwright.files import MAX_TEXT_BYTES, check_limit
from qwright.suites.readers.headers import id_rank, names_measure
from qwright.suites.readers.limits import MAX_CELLS

_SEPARATORS = "\t;,|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;]*\n', re.IGNORECASE)
_SHEET_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')


@dataclass
class Grid:
    """The rows that hold anything, each with the number that its user would know it by."""

    source: str
    rows: list[list[str]]
    numbers: list[int]
    separator: str = ""
    row_noun: str = "row"
    # JSON names its columns, so nothing has to be searched for.
    header_first: bool = False


def cell_text(value: object) -> str:
    """A typed cell as text that reads back as the same value."""
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no file could hold.
        return unicodedata.normalize("NFC", value.strip().encode(errors="replace").decode())
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.6f} s"
    return "" if value is None else str(value)


def delimited_grid(path: Path, text: str) -> Grid:
    """The rows of CSV or TSV text, whichever separator it uses."""
    declared = _DECLARED_SEPARATOR.match(text)
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda s: _fit(text, s))
    check_limit(path, text.count(separator) + text.count("\n"), MAX_CELLS, "cells")
    grid = Grid(str(path), [], [], separator)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, start=1):
            cells = [cell_text(cell) for cell in row]
            if any(cells) and not (declared and number == 1):
                grid.rows.append(cells)
                grid.numbers.append(number)
    except csv.Error as error:
        raise InputError(f"{path}, row {number + 1}: {error}; check its quotation marks") from error
    return grid


def _fit(text: str, separator: str) -> tuple[bool, int]:
    """Whether a separator gives a header that we know, and how many rows it splits alike."""
    lines = (line[:50_000] for line in islice(io.StringIO(text[:2_000_000]), 60))
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        # A single column is split by nothing; commas then show up as rows that are too long.
        return False, int(separator == ",") - 1
    width, alike = widths.most_common(1)[0]
    known = any(
        (len(row) > 1 and any(id_rank(cell) is not None for cell in row[:50]))
        or (len(row) == width and all(map(names_measure, row[1:])))
        for row in rows
    )
    return known, alike


def workbook_grids(path: Path) -> list[Grid]:
    """The rows of each visible sheet of an Excel or OpenDocument workbook."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_unpacked_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            grids = []
            for about in workbook.sheets_metadata:
                if (about.typ, about.visible) != (
                    SheetTypeEnum.WorkSheet,
                    SheetVisibleEnum.Visible,
                ):
                    continue
                sheet = workbook.get_sheet_by_name(about.name)
                check_limit(path, sheet.height * sheet.width, MAX_CELLS, "cells")
                grid = Grid(f"{path}, sheet {about.name!r}", [], [])
                for number, row in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
                    if any(cells := [cell_text(cell) for cell in row]):
                        grid.rows.append(cells)
                        grid.numbers.append(number)
                grids.append(grid)
            return grids
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{path}: not a workbook that can be read ({error}); if it is an archive, unpack it"
        ) from error


def _check_unpacked_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray far-off cell could fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(path, unpacked, 2 * MAX_TEXT_BYTES, "bytes when unpacked")
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as sheet:
                extent = _SHEET_EXTENT.search(sheet.read(4096))
            if extent:
                width = sum((c - 64) * 26**place for place, c in enumerate(extent[1][::-1]))
                noun = f"cells (a sheet reaches to {(extent[1] + extent[2]).decode()})"
                check_limit(path, width * int(extent[2]), 10 * MAX_CELLS, noun)
