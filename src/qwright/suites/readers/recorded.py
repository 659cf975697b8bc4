"""The folder that `pytest --qwright-record` writes."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from qwright.errors import InputError
from qwright.files import check_limit, write_atomically
from qwright.pytest_plugin.identity import split_node_id
from qwright.pytest_plugin.recording import ARCHIVE, CHANGE, History, Recording, RecordingError
from qwright.suites.readers.limits import MAX_COVERAGE_ENTRIES
from qwright.suites.readers.recorded_change import find_change, saved_change
from qwright.suites.readers.sources import Incidence, Inventory, Sources, boolean_matrix
from qwright.suites.suite import Column, Coverage, Fixture, Suite
from qwright.wording import counted

_RECENT_RUNS = 5
_LEAST_SECONDS = 1e-4


def is_recording(path: Path) -> bool:
    if path.name == ARCHIVE:
        raise InputError(f"{path}: give the recording's folder, {path.parent}")
    return os.path.isfile(path / ARCHIVE)  # noqa: PTH113 - Path.is_file raises if it may not look.


def save_changes(paths: Iterable[Path]) -> None:
    """Leave what has changed beside each recording: the sandbox sees it, but not the project."""
    for folder in filter(is_recording, paths):
        with _reading():
            change = find_change(folder, Recording.load(folder))
        if change and change != saved_change(folder):
            write_atomically(folder / CHANGE, change.model_dump_json())


def add_recording(folder: Path, sources: Sources) -> None:
    """Add the tests, with their columns, lines and branches."""
    with _reading():
        recording = sources.recordings[folder] = Recording.load(folder)
        tests = recording.tests
        ran = {test: each for test, each in tests.items() if each.runs[-1].outcome != "skipped"}
        if not ran:
            raise InputError(f"{folder}: no tests ran ({len(tests):,} skipped)")
        skipped = [test for test in tests if test not in ran]
        sources.inventories.append(
            Inventory(str(folder), list(ran), _columns(ran.values()), skipped)
        )
        # Every test alone covers its own body, so counting that would keep them all.
        own = {split_node_id(test)[0] for test in tests}
        paths = [p for p in recording.paths if p not in own and Path(p).name != "conftest.py"]
        lines = {f"{p}:{n}": mask for p in paths for n, mask in recording.module(p).lines.items()}
        jumps = {f"{p}:{a}->{b}": m for p in paths for (a, b), m in recording.branches(p).items()}
    for key, noun, masks in (("coverage", "lines", lines), ("branches", "branches", jumps)):
        free = frozenset(item for item, mask in masks.items() if mask & recording.outside)
        if len(free) < len(masks):
            matrix = _matrix(folder, list(ran.values()), list(masks.values()))
            sources.incidences.append(
                Incidence(str(folder), key, noun, list(ran), list(masks), matrix, free)
            )
    if skipped:
        sources.notes.append(f"Not candidates: {counted(len(skipped), 'skipped test')}.")
    if all(run.traced for history in ran.values() for run in history.runs):
        sources.notes.append(
            f"{folder}: times were taken under tracing and corrected by estimate; for true times, "
            "record once more with --qwright-untraced."
        )


def with_recordings(suite: Suite, recordings: Mapping[Path, Recording]) -> Suite:
    """The joined suite, with what only a recording knows: markers, fixtures, files and changes."""
    markers, users, opened, changed = (defaultdict[str, set[str]](set) for _ in range(4))
    fixtures: dict[str, History] = {}
    compared = True
    for folder, recording in recordings.items():
        for test, history in recording.tests.items():
            for marker in history.markers:
                markers[marker].add(test)
        fixtures |= recording.fixtures
        for name, tests in recording.fixture_users().items():
            users[name].update(tests)
        for key, read in recording.inputs.items():
            if key.startswith("file "):
                opened[key.removeprefix("file ")].update(recording.tests_of(read.mask))
        with _reading():
            change = find_change(folder, recording) or saved_change(folder)
        compared &= change is not None
        for item, tests in change.items.items() if change else ():
            changed[item].update(tests)
    known = suite.rows.keys()
    idle = (test for each in recordings.values() for test in each.tests if test not in known)
    shared = [
        Fixture(name, fixtures[name].seconds, frozenset(known & tests), fixtures[name].scope)
        for name, tests in users.items()
        if known & tests
    ]
    return replace(
        suite,
        skipped=tuple(dict.fromkeys([*suite.skipped, *idle])),
        markers={name: frozenset(known & tests) for name, tests in markers.items()},
        fixtures=shared,
        opened=_coverage(suite, opened, "files"),
        change=_coverage(suite, changed, "changes") if compared else None,
    )


def _columns(histories: Iterable[History]) -> dict[str, Column]:
    rows = []
    for history in histories:
        outcomes = [run.outcome for run in history.runs if run.outcome != "skipped"]
        bad = [outcome in ("failed", "flaky") for outcome in outcomes]
        seconds = max(history.seconds, _LEAST_SECONDS)
        rows.append((seconds, np.mean(bad), "flaky" in outcomes, any(bad[-_RECENT_RUNS:])))
    names = ("time", "failure_rate", "flaky", "failed_recently")
    return {
        name: Column([f"{value:g}" for value in values], values, "s" if name == "time" else None)
        for name, values in zip(names, np.array(rows, float).T.copy(), strict=True)
    }


def _matrix(folder: Path, tests: list[History], masks: list[int]) -> csr_array:
    """A row a test and a column a mask."""
    check_limit(folder, sum(map(int.bit_count, masks)), MAX_COVERAGE_ENTRIES, "coverage entries")
    owners = [owner for test in tests for owner in test.owners]
    width = max(max(owners), max(masks).bit_length()) // 8 + 1
    distinct = {mask: number for number, mask in enumerate(dict.fromkeys(masks))}
    bytes_ = (np.frombuffer(mask.to_bytes(width, "little"), np.uint8) for mask in distinct)
    bits = [np.flatnonzero(np.unpackbits(each, bitorder="little")) for each in bytes_]
    columns = np.repeat(np.arange(len(bits)), list(map(len, bits)))
    by_owner = boolean_matrix(np.concatenate(bits), columns, (8 * width, len(bits)))
    rows = np.repeat(np.arange(len(tests)), [len(test.owners) for test in tests])
    by_test = boolean_matrix(rows, owners, (len(tests), 8 * width)) @ by_owner
    return csr_array(by_test[:, [distinct[mask] for mask in masks]])


def _coverage(suite: Suite, tests_by_item: Mapping[str, set[str]], noun: str) -> Coverage:
    reached = {
        item: rows
        for item, tests in sorted(tests_by_item.items())
        if (rows := [suite.rows[test] for test in tests if test in suite.rows])
    }
    columns = np.repeat(np.arange(len(reached)), list(map(len, reached.values())))
    rows = [row for each in reached.values() for row in each]
    matrix = boolean_matrix(rows, columns, (len(suite.ids), len(reached)))
    matrix.sort_indices()
    return Coverage(matrix, list(reached), noun)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except RecordingError as error:
        raise InputError(str(error)) from error
