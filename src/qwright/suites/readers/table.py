"""Finds the table in a grid: its header, and the rows that are data."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, takewhile

from qwright.errors import InputError
from qwright.suites.readers.cells import MISSING, UNIT_SECONDS, CellValue, read_cell
from qwright.suites.readers.columns import Cells
from qwright.suites.readers.grids import Grid
from qwright.suites.readers.headers import header_unit, id_rank, names_measure
from qwright.suites.readers.sources import quoted
from qwright.suites.suite import Column
from qwright.suites.units import name_words
from qwright.wording import counted

_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|average)( \(.*\))?:?", re.I)
_REMARK = re.compile(r"#(\s|$)|```")
_HEADER_SEARCH_ROWS = 40
_SUMMARY_ROWS = 3


@dataclass
class Table:
    """Named columns of cells."""

    grid: Grid
    cells: dict[str, Cells]
    numbers: list[int]
    # The first column's name, if it had none of its own.
    unnamed_first: str | None = None
    notes: list[str] = field(default_factory=list)

    def place(self, index: int) -> str:
        """The file and row of a data row, for a message."""
        return f"{self.grid.source}, {self.grid.row_noun} {self.numbers[index]}"

    def column(self, name: str) -> Column:
        """One column, with its numbers."""
        return self.cells[name].column(self.place, self._marks, self.grid.separator)

    def records(self) -> list[dict[str, str | int | float]]:
        """The rows by column name. In a numeric column, a missing value stays as its text."""
        columns = [self._values(name) for name in self.cells]
        return [dict(zip(self.cells, row, strict=True)) for row in zip(*columns, strict=True)]

    def _values(self, name: str) -> list[str | int | float]:
        column, readings = self.column(name), self.cells[name].readings
        if column.numbers is None or any(self._is_label(*pair) for pair in readings.items()):
            return list(column.cells)
        values: list[str | int | float] = []
        for cell, number in zip(column.cells, column.numbers.tolist(), strict=True):
            if not readings[cell]:
                values.append(cell)
            elif math.isnan(number):
                raise InputError(str(column.fault))
            elif cell.isdecimal() and float(cell) == number:
                values.append(int(cell))
            else:
                values.append(int(number) if number.is_integer() else number)
        return values

    def _is_label(self, cell: str, reading: CellValue | None) -> bool:
        """Text that a number would lose: a word, "007", a time of day, or the list "1,2"."""
        if reading is None:
            return not MISSING.fullmatch(cell)
        listed = math.isnan(reading.point) and self.grid.separator not in (";", "\t")
        return listed or reading.kind == "clock" or bool(re.fullmatch(r"0\d+", cell))

    @cached_property
    def _marks(self) -> set[str]:
        # Ids such as 1.1 and 1.2 say nothing about how numbers are written.
        measured = (cells for name, cells in self.cells.items() if id_rank(name) is None)
        return {mark for cells in measured for mark in cells.marks}


def find_table(grid: Grid) -> Table:
    """The table below any title rows, less its units row, remarks and totals."""
    if not grid.rows:
        raise InputError(f"{grid.source}: there is nothing in it")
    start = 0 if grid.header_first else _header_index(grid)
    header = grid.rows[start]
    notes = [f"{grid.source}: skipped {counted(start, 'row')} above the header."] if start else []
    body = dict(zip(grid.numbers[start + 1 :], grid.rows[start + 1 :], strict=True))
    units: list[str] = []
    if not grid.header_first:
        body = {number: row for number, row in body.items() if not _is_aside(row, header)}
        _check_widths(grid, header, body)
        if body and _is_units_row(next(iter(body.values()))):
            units = body.pop(next(iter(body)))
        notes += _drop_footnotes(grid, header, body) + _drop_summaries(grid, body)
    if not body:
        raise InputError(f"{grid.source}: there are no rows below the header")
    table = Table(grid, {}, list(body), notes=notes)
    for index in range(max(map(len, [header, *body.values()]))):
        cells = [_at(row, index) for row in body.values()]
        name = " ".join(_at(header, index).split())
        if not name and not any(cells):
            continue
        if not name:
            name = f"column {index + 1}"
            table.unnamed_first = table.unnamed_first if table.cells else name
        if name in table.cells:
            raise InputError(f"{grid.source}: two columns are named {quoted(name)}; rename one")
        unit = UNIT_SECONDS.get("".join(name_words(_at(units, index)))) or header_unit(name, header)
        table.cells[name] = Cells(name, cells, unit)
    return table


def _at(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


def _header_index(grid: Grid) -> int:
    rows = grid.rows[:_HEADER_SEARCH_ROWS]
    widest = max(sum(map(bool, row)) for row in rows)
    first = min(next(i for i, cell in enumerate(row) if cell) for row in rows[-3:])
    ranked: list[tuple[bool, int, bool, int]] = []
    data_rows = 0
    for index, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        wide = 2 * sum(map(bool, row[first + 1 :])) > widest - 1 or widest == 1
        if _may_be_header(row, first):
            below = grid.rows[index + 1] if index + 1 < len(grid.rows) else []
            known = any(id_rank(cell) is not None for cell in filled) + 2 * any(
                names_measure(name) and read_cell(cell)
                for name, cell in zip(row, below, strict=False)
            )
            ranked.append((wide, known, len(set(filled)) == len(filled), -index))
            data_rows = 0
        elif wide and (data_rows := data_rows + 1) > 2:
            break
    wide, known, _, index = max(ranked, default=(False, 0, False, 0))
    if not (wide or known):
        raise InputError(f"{grid.source}: found no header; name the columns in the first row")
    return -index


def _may_be_header(row: list[str], first: int) -> bool:
    """A header holds no numbers, unless they label the columns of a matrix."""
    numbers = [cell for cell in row if read_cell(cell)]
    if not numbers:
        return True
    corner = _at(row, first)
    if len(numbers) < 2 or not all(map(str.isdecimal, numbers)) or re.search(r"\d", corner):
        return False
    labels = list(map(int, numbers))
    if not corner or id_rank(corner) is not None:
        return len(set(labels)) == len(labels)
    return labels[0] > 0 and labels == list(range(labels[0], labels[0] + len(labels)))


def _is_aside(row: list[str], header: list[str]) -> bool:
    """A comment, a ruled line, or the header again where files were pasted together."""
    ruled = all(not cell or (len(cell) > 2 and not cell.strip("-=:")) for cell in row)
    return ruled or row == header or bool(_REMARK.match(row[0]) and not any(row[1:]))


def _check_widths(grid: Grid, header: list[str], body: dict[int, list[str]]) -> None:
    named = max(index for index, cell in enumerate(header) if cell) + 1
    for number, row in body.items():
        if len(row) > len(header) and any(row[named:]):
            raise InputError(
                f"{grid.source}, row {number}: {len(row)} cells under {named} column names; "
                f"put quotation marks around a value that holds {grid.separator!r}"
            )


def _is_units_row(row: list[str]) -> bool:
    units = ["".join(name_words(cell)) for cell in row if cell]
    bare = not row[0] or row[0].lower() in ("-", "unit", "units") or row[0][0] in "(["
    return bare and any(unit in UNIT_SECONDS for unit in units) and not any(map(read_cell, row))


def _drop_footnotes(grid: Grid, header: list[str], body: dict[int, list[str]]) -> list[str]:
    """Remove the sentences that stand alone below the table, after an empty row."""
    trailing = list(takewhile(lambda n: " " in body[n][0] and not any(body[n][1:]), reversed(body)))
    if not trailing or not any(header[1:]) or trailing[-1] - 1 in grid.numbers:
        return []
    return [f"{grid.source}: skipped row {n}, a note ({quoted(body.pop(n)[0])})." for n in trailing]


def _drop_summaries(grid: Grid, body: dict[int, list[str]]) -> list[str]:
    """Remove totals from the body's ends. A row that only looks like one is not guessed at."""
    labels: dict[int, str] = {}
    for numbers in (body, reversed(body)):
        for number in islice(numbers, _SUMMARY_ROWS):
            text = next((cell for cell in body[number] if cell and not read_cell(cell)), "")
            if not _SUMMARY.fullmatch(text):
                break
            labels[number] = text
    data = [row for number, row in body.items() if number not in labels]
    notes = []
    for number, label in labels.items():
        column = body[number].index(label)
        if not data or any(_at(row, column) == label for row in data):
            continue
        if _summarizes(body[number], data):
            del body[number]
            notes.append(f"{grid.source}: skipped row {number}, a summary ({quoted(label)}).")
        elif label[0].isupper() or "total" in label:
            raise InputError(
                f"{grid.source}, row {number}: {quoted(label)} looks like a summary, but does not "
                "match the other rows; delete it, or rename it if it is data"
            )
    return notes


def _summarizes(row: list[str], data: list[list[str]]) -> bool:
    """Whether at least half of a row's numbers are their columns' sums or means."""
    matches = []
    for index, cell in enumerate(row):
        if stated := read_cell(cell):
            readings = [reading for other in data if (reading := read_cell(_at(other, index)))]
            point, comma = sum(r.point for r in readings), sum(r.comma for r in readings)
            matches.append(
                any(
                    math.isclose(value * count, total, rel_tol=5e-3)
                    for value, total in ((stated.point, point), (stated.comma, comma))
                    for count in (1, len(readings))
                )
            )
    return 2 * sum(matches) >= len(matches)
