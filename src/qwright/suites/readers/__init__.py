"""Users' files, recognized by their content, to a suite or to plain rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qwright.suites.suite import Suite


def read_suite(paths: Iterable[str | Path]) -> "Suite":
    """Read test results, tables and coverage data, and join them on the tests' ids."""
    from qwright.suites.readers.join import join
    from qwright.suites.readers.recognize import read_sources
    from qwright.suites.readers.recorded import with_recordings

    sources = read_sources([Path(path) for path in paths])
    suite = join(sources)
    return with_recordings(suite, sources.recordings) if sources.recordings else suite


def read_table(path: str | Path) -> list[dict[str, str | int | float]]:
    """The rows of a CSV, TSV, JSON or spreadsheet table by column name, numbers as numbers."""
    from qwright.suites.readers.recognize import open_table

    return open_table(Path(path)).records()
