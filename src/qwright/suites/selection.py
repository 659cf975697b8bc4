"""The files that carry a selection to a test runner."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from qwright.files import write_atomically

if TYPE_CHECKING:
    from qwright.suites.suite import Suite

SELECTED = "selected.txt"
CANDIDATES = "candidates.txt"


def write_selection(folder: str | Path, suite: "Suite", selected: Iterable[str]) -> None:
    """Write the selected ids, and all that they were chosen from, an id a line.

    Skipped tests are in neither file. Nothing is known of what they cover, so the pytest plugin
    treats them as new: where they no longer skip, they run.
    """
    for name, ids in ((CANDIDATES, suite.ids), (SELECTED, selected)):
        write_atomically(Path(folder, name), "".join(f"{test}\n" for test in ids))
