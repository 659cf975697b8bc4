"""What has changed since a recording, as items that tests can cover."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from qwright.files import read_text
from qwright.pytest_plugin.changes import cause_by_id, find_reach, reasons
from qwright.pytest_plugin.fingerprints import file_digest, head_of
from qwright.pytest_plugin.identity import split_node_id
from qwright.pytest_plugin.reach import Reach
from qwright.pytest_plugin.recording import ARCHIVE, CHANGE, Recording

# Places further than this from a change count together, as one item.
_STEPS_APART = 3


class Change(BaseModel):
    """The tests that reach each changed thing, as compared with the recording of this digest."""

    format: Literal[1] = 1
    recording: str
    items: dict[str, list[str]]


def find_change(folder: Path, recording: Recording) -> Change | None:
    """Compare the project's files with the recording, if they can be seen from here."""
    root = Path(os.path.normpath(folder.absolute() / recording.root))
    if not any(head_of(root / file) for file in {split_node_id(t)[0] for t in recording.tests}):
        return None
    reach, changed = find_reach(recording, root, most_steps=_STEPS_APART)
    items = defaultdict(list, _places(reach))
    edited = {name for _, name in reach.tests}
    for test, history in recording.tests.items():
        function = test.partition("[")[0].rpartition("::")[2]
        is_edited = function in edited and cause_by_id(reach, test)
        if is_edited or history.runs[-1].outcome == "failed":
            items[test].append(test)
        for start, cause in reach.prefixes.items():
            if test.startswith(start):
                items[start.removesuffix("::") or cause].append(test)
    # Where a data file reaches many tests, those that bear its name most likely come from it.
    affected = reasons(reach)
    for path in sorted(path for path in changed if not path.endswith(".py")):
        stem = Path(path).stem
        items[f"the tests named after {path}"] = [test for test in affected if stem in test]
    return Change(recording=file_digest(folder / ARCHIVE), items=items)


def saved_change(folder: Path) -> Change | None:
    """The change that an earlier look at the project left beside this very recording."""
    if not (folder / CHANGE).is_file():
        return None
    try:
        change = Change.model_validate_json(read_text(folder / CHANGE))
    except ValidationError:
        return None
    return change if change.recording == file_digest(folder / ARCHIVE) else None


def _places(reach: Reach) -> dict[str, list[str]]:
    """An item for each place nearest to a change, and one for all that lies beyond them."""
    nearest: dict[str, int] = {}
    for hit in reach.hits:
        nearest[hit.cause] = min(hit.steps, nearest.get(hit.cause, hit.steps))
    masks: dict[str, int] = defaultdict(int)
    for hit in reach.hits:
        is_near = hit.place and hit.steps == nearest[hit.cause] <= _STEPS_APART
        masks[hit.place if is_near else hit.cause] |= hit.mask
    return {item: reach.recording.tests_of(mask) for item, mask in masks.items()}
