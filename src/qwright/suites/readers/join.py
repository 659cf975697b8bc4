"""Joins what the files say about each test into one suite, and reports what did not join."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from qwright.errors import InputError
from qwright.files import check_limit
from qwright.pytest_plugin.identity import address, dotted_module, split_node_id
from qwright.suites.readers.checkouts import unify_checkouts
from qwright.suites.readers.coverage_py import RECORD_COMMAND
from qwright.suites.readers.limits import MAX_TESTS
from qwright.suites.readers.matching import match_ids
from qwright.suites.readers.matrices import name_kind
from qwright.suites.readers.sources import (
    Incidence,
    Inventory,
    Sources,
    boolean_matrix,
    quoted,
    some,
)
from qwright.suites.requirement import COUNT
from qwright.suites.suite import Column, Coverage, Suite
from qwright.wording import counted


def join(sources: Sources) -> Suite:
    """The candidates are the tests of the JUnit reports, or else of the longest table."""
    notes = sources.notes
    inventories = _stack(sources.inventories) or [_inventory_of(sources.incidences)]
    main = max(inventories, key=lambda inventory: (inventory.guessed_ids, len(inventory.ids)))
    check_limit(main.source, len(main.ids), MAX_TESTS, "tests")
    if not main.ids or "" in main.ids:
        raise InputError(f"{main.source}: {'a test has no id' if main.ids else 'no tests'}")
    columns = dict(main.columns)
    recorded: dict[int, str] = {}
    for inventory in inventories:
        if inventory is not main:
            places = _places(inventory.source, inventory.ids, main, recorded, notes)
            for name, column in inventory.columns.items():
                clashes = name.lower() in map(str.lower, columns)
                label = f"{name} ({Path(inventory.source).name})" if clashes else name
                columns[label] = _reorder(name, column, inventory, places, main)
    has_lines = any(incidence.noun == "lines" for incidence in sources.incidences)
    aligned: dict[str, list[Incidence]] = {}
    unjoined: dict[str, str] = {}
    for incidence in unify_checkouts([_by_test(i, main.ids) for i in sources.incidences], notes):
        # Requirements or other items must not be counted among lines.
        apart = incidence.key == "coverage" and incidence.noun != "lines" and has_lines
        key = incidence.noun if apart else incidence.key
        places = _places(incidence.source, incidence.tests, main, recorded, notes)
        aligned.setdefault(key, []).append(_align(incidence, places, len(main.ids)))
        if doubt := _unjoined(incidence, places, main):
            unjoined[key] = doubt
            notes.append(doubt)
    coverages = {
        key: replace(_unite(parts, main, notes), unjoined=unjoined.get(key))
        for key, parts in aligned.items()
    }
    taken = {COUNT, *coverages}
    columns = {f"{n} column" if n in taken else n: column for n, column in columns.items()}
    ids = _real_ids([*main.ids, *main.skipped], recorded) if main.guessed_ids else main.ids
    count = len(main.ids)
    real = dict(zip([*main.ids, *main.skipped], ids, strict=False))
    return Suite(
        tuple(ids[:count]),
        columns,
        coverages,
        list(dict.fromkeys(notes)),
        tuple(ids[count:]),
        runner_names={real[test]: name for test, name in main.runner_names.items()},
    )


def _stack(inventories: list[Inventory]) -> list[Inventory]:
    """Tables with the same columns are parts of one."""
    stacks: dict[object, Inventory] = {}
    for inventory in inventories:
        shape = inventory.guessed_ids, frozenset((n, c.unit) for n, c in inventory.columns.items())
        if (top := stacks.setdefault(shape, inventory)) is inventory:
            continue
        if shared := sorted(set(top.ids) & set(inventory.ids)):
            raise InputError(
                f"{inventory.source}: duplicate id {quoted(shared[0])}, which {top.source} also "
                "has, with the same columns; give each test once"
            )
        top.ids += inventory.ids
        for name, upper in top.columns.items():
            lower = inventory.columns[name]
            numbers = None
            if upper.numbers is not None and lower.numbers is not None:
                numbers = np.concatenate([upper.numbers, lower.numbers])
            cells = [*upper.cells, *lower.cells]
            top.columns[name] = Column(cells, numbers, upper.unit, upper.fault or lower.fault)
    return list(stacks.values())


def _inventory_of(incidences: list[Incidence]) -> Inventory:
    """With nothing but coverage, every test that it names is a candidate."""
    ids: dict[str, None] = {}
    for incidence in sorted(incidences, key=lambda each: each.key != "coverage"):
        places = match_ids(incidence.tests, list(ids))
        ids |= dict.fromkeys(t for t, at in zip(incidence.tests, places, strict=True) if at is None)
    return Inventory(incidences[0].source, sorted(ids, key=_natural), {})


def _places(
    source: str, names: list[str], main: Inventory, recorded: dict[int, str], notes: list[str]
) -> list[int | None]:
    """Each name's place among the candidates and skipped tests; real node ids are noted."""
    places = match_ids(names, [*main.ids, *main.skipped])
    strays = list(dict.fromkeys(n for n, at in zip(names, places, strict=True) if at is None))
    if strays:
        _refuse_pooled_contexts(source, strays, main)
    if len(strays) == len(set(names)):
        raise InputError(
            f"{source}: none of its tests ({some(names, 2)}) is in {main.source} "
            f"({some(main.ids, 2)}); both must name the tests alike"
        )
    if strays:
        notes.append(
            f"{source}: {counted(len(strays), 'id')} not in {main.source}, and left out: "
            f"{some(strays)}."
        )
    for name, at in zip(names, places, strict=True):
        if at is not None and re.match(r"[^\[]*\.\w+::", name):
            recorded.setdefault(at, name)
    return places


def _refuse_pooled_contexts(source: str, strays: list[str], main: Inventory) -> None:
    """coverage.py's own `test_function` contexts pool all the cases of a parametrized test."""
    functions = list({address(t).partition("[")[0] for t in main.ids if ".py::" in t and "[" in t})
    contexts = [name for name in strays if re.fullmatch(r"\w+(\.\w+)+", name)]
    for name, at in zip(contexts, match_ids(contexts, functions), strict=True):
        if at is not None:
            raise InputError(
                f"{source}: {quoted(name)} stands for all the cases of a parametrized test; "
                f"record them apart with `{RECORD_COMMAND}`"
            )


def _reorder(
    name: str, column: Column, inventory: Inventory, places: list[int | None], main: Inventory
) -> Column:
    rows = np.full(len(main.ids), -1)
    for row, at in enumerate(places):
        if at is not None and at < len(rows):
            rows[at] = row
    fault = column.fault
    if absent := [main.ids[at] for at in np.flatnonzero(rows < 0)]:
        fault = f"{inventory.source}: no row, and so no {quoted(name)}, for {some(absent)}"
    numbers = None if column.numbers is None else np.append(column.numbers, np.nan)[rows]
    return Column([column.cells[r] if r >= 0 else "" for r in rows], numbers, column.unit, fault)


def _by_test(incidence: Incidence, ids: list[str]) -> Incidence:
    """Turn round a map that lists the tests of each item."""
    known = set(ids)
    if not (
        incidence.items and known.isdisjoint(incidence.tests) and known >= set(incidence.items)
    ):
        return incidence
    key, noun = name_kind(Path(incidence.source), incidence.tests)
    matrix = incidence.matrix.T.tocsr()
    return Incidence(incidence.source, key, noun, incidence.items, incidence.tests, matrix)


def _align(incidence: Incidence, places: list[int | None], candidates: int) -> Incidence:
    """The incidence with a row for each candidate."""
    rows = {row: at for row, at in enumerate(places) if at is not None and at < candidates}
    gather = boolean_matrix(list(rows.values()), list(rows), (candidates, len(places)))
    return replace(incidence, matrix=gather @ incidence.matrix)


def _unjoined(incidence: Incidence, places: list[int | None], main: Inventory) -> str | None:
    """Tests that did not join matter if they alone reach something, or may be candidates."""
    sizes = np.diff(incidence.matrix.indptr)
    strays = [row for row, at in enumerate(places) if at is None and sizes[row]]
    if not strays:
        return None
    joined = [row for row, at in enumerate(places) if at is not None]
    only = set(_reached(incidence.matrix[strays])) - set(_reached(incidence.matrix[joined]))
    lost = {incidence.items[index] for index in only} - incidence.free
    if not lost and set(places) >= set(range(len(main.ids))):
        return None
    consequence = (
        f"{len(lost):,} of its {incidence.noun} are in no share"
        if lost
        else f"their {incidence.noun} may belong to candidates that have none"
    )
    return (
        f"{incidence.source} names tests that {main.source} does not "
        f"({some(incidence.tests[row] for row in strays)}), so {consequence}. "
        "Record both in one run, with the tests named alike."
    )


def _unite(parts: list[Incidence], main: Inventory, notes: list[str]) -> Coverage:
    """One matrix over the items that depend on the selection, in a fixed order."""
    noun = parts[0].noun
    free = frozenset().union(*(part.free for part in parts))
    listed = {part.items[index] for part in parts for index in _reached(part.matrix)} - free
    if not listed:
        beyond = ", beyond those run at import" if free else ""
        raise InputError(f"{parts[0].source}: no test reaches any {noun}{beyond}")
    items = sorted(listed, key=_natural)
    column_of = {item: index for index, item in enumerate(items)}
    matrix = csr_array((len(main.ids), len(items)), dtype=bool)
    for part in parts:
        kept = [index for index, item in enumerate(part.items) if item in column_of]
        targets = [column_of[part.items[index]] for index in kept]
        matrix += part.matrix @ boolean_matrix(kept, targets, (len(part.items), len(items)))
    matrix.sort_indices()
    if free:
        notes.append(f"{len(free):,} {noun} run at import, whatever is selected, and do not count.")
    if lost := {item for part in parts for item in part.items} - listed - free:
        notes.append(f"No candidate reaches {len(lost):,} of the {noun} listed; they do not count.")
    absent = int((np.sum([np.diff(part.matrix.indptr) for part in parts], axis=0) == 0).sum())
    if any(part.traced for part in parts) and _credited_once_a_worker(matrix):
        notes.append(
            f"{parts[0].source}: no line is shared by more than a few tests, so the data may be "
            "damaged (coverage.py's sysmon core credits a line only to its first test in each "
            f"process); record with `{RECORD_COMMAND}`."
        )
    if idle := int((np.diff(matrix.indptr) == 0).sum()):
        groups = [f"{counted(absent, 'test')} with no {noun} recorded at all"] if absent else []
        if idle > absent:
            groups.append(f"{counted(idle - absent, 'test')} with only {noun} that run at import")
        notes.append(f"Minimizing by {noun} always drops {' and '.join(groups)}.")
    return Coverage(matrix, _without_common_folder(items), noun)


def _credited_once_a_worker(matrix: csr_array) -> bool:
    """Then no line has more tests than there were workers, many have that, and many tests none."""
    shared_by, sizes = np.bincount(matrix.indices), np.diff(matrix.indptr)
    workers = shared_by.max()
    if workers == 1:
        return bool(np.count_nonzero(sizes) > 1 or len(sizes) > 2)
    at_most, idle = np.mean(shared_by == workers), np.mean(sizes == 0)
    return bool(2 * workers <= len(sizes) and min(at_most, idle) >= 0.2)


def _reached(matrix: csr_array) -> list[int]:
    reached = np.zeros(matrix.shape[1], bool)
    reached[matrix.indices] = True
    return [int(index) for index in np.flatnonzero(reached)]


def _natural(item: str) -> tuple[str, int, str]:
    stem = item.rstrip("0123456789")
    return stem, len(item), item


def _without_common_folder(items: list[str]) -> list[str]:
    """Absolute paths say where the tests ran, which the reader of a report does not need."""
    folder = re.match(r"(/|[A-Za-z]:[/\\])(.*[/\\])?", posixpath.commonprefix(items))
    return [item[folder.end() :] for item in items] if folder else items


def _real_ids(ids: list[str], recorded: dict[int, str]) -> list[str]:
    """Recorded node ids replace guesses, and show where the other tests' files end."""
    files = {dotted_module(f): f for f in {split_node_id(test)[0] for test in recorded.values()}}
    real = []
    for index, test in enumerate(ids):
        head, bracket, parameters = address(test).partition("[")
        parts = head.split(".")
        for length in range(len(parts) - 1, 0, -1):
            file = files.get(".".join(parts[:length]))
            if file and file != split_node_id(test)[0]:
                test = "::".join([file, *parts[length:]]) + bracket + parameters
            if file:
                break
        real.append(recorded.get(index, test))
    return real
