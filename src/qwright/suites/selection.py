"""The files that carry a selection to a test runner."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from qwright.errors import InputError

if TYPE_CHECKING:
    from qwright.suites.suite import Suite

SELECTED = "selected.txt"
CANDIDATES = "candidates.txt"


def write_selection(folder: str | Path, suite: "Suite", selected: Iterable[str]) -> None:
    """Write the selected ids, and all that they were chosen from, an id a line.

    Skipped tests are in neither file. Nothing is known of what they cover, so the pytest plugin
    treats them as new: where they no longer skip, they run.
    """
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, ids in ((CANDIDATES, suite.ids), (SELECTED, selected)):
            partial = folder / f"{name}.partial"
            partial.write_text("".join(f"{test}\n" for test in ids), "utf-8", newline="\n")
            partial.replace(folder / name)
    except OSError as error:
        raise InputError(f"{folder}: cannot write the selection ({error.strerror})") from error
