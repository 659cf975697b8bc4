"""A test suite as read from the user's files: tests, their columns, and what each covers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from qwright.errors import InputError

TimeUnit = Literal["ms", "s", "min", "h"]
SECONDS: dict[TimeUnit, float] = {"ms": 0.001, "s": 1.0, "min": 60.0, "h": 3600.0}


@dataclass(frozen=True, eq=False)
class Column:
    """One value a test. A faulty cell matters only to a requirement that uses the column."""

    cells: Sequence[str]
    # None in a column of text; NaN where a cell of a numeric column cannot be read.
    numbers: NDArray[np.float64] | None = None
    unit: TimeUnit | None = None
    # Why the column cannot be used as numbers, naming the file and the row.
    fault: str | None = None


@dataclass(frozen=True, eq=False)
class Coverage:
    """Which test reaches which item: a boolean matrix, a row a test and a column an item."""

    matrix: csr_array
    items: Sequence[str]
    noun: str
    # Why "all" the items are in doubt: the file named tests that joined no candidate.
    unjoined: str | None = None


@dataclass(frozen=True)
class Fixture:
    """Setup that several tests share. Its time is paid once if any of them runs."""

    name: str
    seconds: float
    users: frozenset[str]
    scope: str = "session"


@dataclass(frozen=True, eq=False)
class Suite:
    """The candidate tests, in the order of the data."""

    ids: tuple[str, ...]
    columns: Mapping[str, Column] = field(default_factory=dict)
    # "coverage" for code, "faults" for a mutation or fault matrix. Every item has a test.
    coverages: dict[str, Coverage] = field(default_factory=dict)
    # What the user should be told about how the files were read.
    notes: list[str] = field(default_factory=list)
    # Tests that the data knows but that never ran, and so are not candidates.
    skipped: tuple[str, ...] = ()
    # The ids of the tests that carry each marker.
    markers: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The column "time" is then in seconds, and leaves their time out.
    fixtures: Sequence[Fixture] = ()
    # Which test reaches what has changed since the recording; None where that is not known.
    change: Coverage | None = None
    # Which test opens which file.
    opened: Coverage | None = None
    # For the tests of jest, vitest, Go and Maven: the runner, and the name that it knows.
    runner_names: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each test's position."""
        return {test: row for row, test in enumerate(self.ids)}

    def fixtures_of(self, column: str) -> Sequence[Fixture]:
        """The shared fixtures that add to a column's total."""
        return self.fixtures if column == "time" else ()

    @property
    def headers(self) -> tuple[str, ...]:
        """The names of all columns but the tests' ids."""
        return tuple(self.columns)

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """The columns that hold mostly numbers."""
        return tuple(name for name, column in self.columns.items() if column.numbers is not None)

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The columns that hold mostly text."""
        return tuple(name for name, column in self.columns.items() if column.numbers is None)

    def column(self, name: str) -> NDArray[np.float64]:
        """A column's numbers; text or an empty cell in it is an error."""
        column = self._find(name)
        if column.fault or column.numbers is None:
            raise InputError(column.fault or f"column {name!r} holds text, not numbers")
        return column.numbers

    def text(self, name: str) -> Sequence[str]:
        """A column's cells as they were written."""
        return self._find(name).cells

    def time_unit(self, name: str) -> TimeUnit | None:
        """The unit of time that a column's header or cells state, if any."""
        return self._find(name).unit

    def _find(self, name: str) -> Column:
        if name not in self.columns:
            known = ", ".join(map(repr, self.columns)) or "none"
            raise InputError(f"the data has no column {name!r}; its columns are: {known}")
        return self.columns[name]
