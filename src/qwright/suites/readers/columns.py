"""A column of cells to numbers. What could be read in two ways is never guessed."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from qwright.suites.readers.cells import MISSING, CellValue, decimal_marks, read_cell
from qwright.suites.readers.headers import names_time
from qwright.suites.readers.sources import quoted
from qwright.suites.suite import SECONDS, Column, TimeUnit
from qwright.suites.units import name_words

_UNITS: dict[float | None, TimeUnit] = {size: unit for unit, size in SECONDS.items()}


class _UnreadableError(ValueError):
    """Why a cell gives no number, to follow the cell's place in a message."""


@dataclass
class Cells:
    """A column's cells, with every way to read each distinct one."""

    header: str
    cells: Sequence[str]
    # The seconds in the unit that the header states.
    stated_unit: float | None = None
    readings: dict[str, CellValue | None] = field(init=False)
    numeric: bool = field(init=False)

    def __post_init__(self) -> None:
        counts = Counter(self.cells)
        self.readings = {cell: read_cell(cell) for cell in counts}
        numbers = sum(counts[cell] for cell, reading in self.readings.items() if reading)
        missing = sum(count for cell, count in counts.items() if MISSING.fullmatch(cell))
        self.numeric = numbers > 0 and 2 * numbers >= len(self.cells) - missing

    @property
    def marks(self) -> set[str]:
        """The decimal marks that the column's numbers prove."""
        return decimal_marks(self.readings.values()) if self.numeric else set()

    def column(self, place: Callable[[int], str], file_marks: set[str], separator: str) -> Column:
        """The column; `place` names the file and row of a cell, for the first fault."""
        reader = _ColumnReader(self, self.marks or file_marks, separator)
        values, faults = {}, {}
        for cell, reading in self.readings.items():
            try:
                values[cell] = reader.number(cell, reading)
            except _UnreadableError as error:
                values[cell], faults[cell] = math.nan, str(error)
                if not self.numeric:
                    break
        fault = None
        if faults:
            cell, reason = next(iter(faults.items()))
            fault = f"{place(self.cells.index(cell))}: column {quoted(self.header)} {reason}"
        if not self.numeric:
            return Column(self.cells, fault=fault)
        numbers = np.array([values[cell] for cell in self.cells])
        return Column(self.cells, numbers, _UNITS.get(reader.unit), fault)


class _ColumnReader:
    """Settles each cell's reading by what the rest of its column shows."""

    def __init__(self, cells: Cells, marks: set[str], separator: str) -> None:
        self.marks, self.separator = marks, separator
        self.stated_unit = cells.stated_unit
        self.header = name_words(cells.header)
        readings = [reading for reading in cells.readings.values() if reading]
        self.kinds = {reading.kind for reading in readings} - {""}
        self.timed = bool(self.stated_unit or "time" in self.kinds or "clock" in self.kinds)
        # A lone "m" is minutes only among times.
        self.timed |= "m" in self.kinds and names_time(cells.header)
        written = {reading.unit for reading in readings if reading.kind}
        unit = self.stated_unit or (written.pop() if len(written) == 1 else 1.0)
        self.unit = (unit if unit in _UNITS else 1.0) if self.timed else None

    def number(self, cell: str, reading: CellValue | None) -> float:
        if not cell:
            raise _UnreadableError("is empty; fill it in or remove the row")
        if reading is None:
            raise _UnreadableError(f"holds {quoted(cell)}, which is not a number")
        value = self._settle_mark(cell, reading)
        if value < 0 and (self.unit or self.header in (["time"], ["duration"], ["runtime"])):
            raise _UnreadableError(f"holds {quoted(cell)}, a negative time")
        if self.unit:
            return self._time(cell, value, reading.kind, self.unit)
        if value and self.kinds and self.kinds != {reading.kind}:
            raise _UnreadableError(f"holds {quoted(cell)} among other units; use one throughout")
        return value / reading.unit

    def _settle_mark(self, cell: str, reading: CellValue) -> float:
        point, comma = reading.point, reading.comma
        if math.isnan(comma) or point == comma:
            return point
        if math.isnan(point):
            return comma
        if self.marks == {"."}:
            return point
        if self.marks == {","} and ("," in cell or self.separator in (";", "\t")):
            return comma
        if not self.marks and "," not in cell and self.separator != ";":
            return point
        low, high = sorted((point, comma), key=abs)
        raise _UnreadableError(
            f"holds {quoted(cell)}, which is ambiguous: it could be {low:g} or {high:g}; "
            f"write {low:.4f} or {high:.0f}"
        )

    def _time(self, cell: str, value: float, kind: str, unit: float) -> float:
        if kind == "clock" and self.header[-2:] != ["mm", "ss"]:
            if self.header[-2:] not in (["hh", "mm"], ["h", "mm"]):
                raise _UnreadableError(
                    f"holds {quoted(cell)}, which could be hours and minutes or minutes and "
                    "seconds; write hh:mm:ss, or end the header with (mm:ss) or (hh:mm)"
                )
            value *= 60
        if kind in ("time", "clock", "m"):
            # Rounding undoes the error of going through seconds.
            return float(f"{value / unit:.14g}")
        if kind or (value and not self.stated_unit):
            raise _UnreadableError(f"holds {quoted(cell)} among times; give it a unit of time")
        return value * ((self.stated_unit or unit) / unit)
