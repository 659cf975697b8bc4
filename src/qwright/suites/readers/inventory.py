"""A table to tests: which column names them, and which columns say what they reach."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise

from qwright.errors import InputError
from qwright.files import check_limit
from qwright.pytest_plugin.identity import address, clean_id
from qwright.suites.readers import matrices
from qwright.suites.readers.headers import id_rank, names_measure
from qwright.suites.readers.limits import MAX_TESTS
from qwright.suites.readers.sources import Inventory, Sources, quoted
from qwright.suites.readers.table import Table
from qwright.suites.units import name_words

_SCOPES = {"classname": ".", "class": ".", "file": "::"}
_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d\d")


def add_table(table: Table, sources: Sources) -> None:
    """Add a table's tests, columns and matrices to what has been read."""
    sources.notes += table.notes
    if incidence := matrices.item_rows(table) or matrices.pair_rows(table):
        sources.incidences.append(incidence)
        return
    check_limit(table.grid.source, len(table.numbers), MAX_TESTS, "tests")
    known = {address(test) for inventory in sources.inventories for test in inventory.ids}
    known |= {address(test) for incidence in sources.incidences for test in incidence.tests}
    name = _id_column(table, known)
    if name is None and len(table.cells) == 1 and not next(iter(table.cells.values())).numeric:
        raise InputError(
            f"{table.grid.source}: found one column; separate them with commas or tabs"
        )
    if name is None:
        ids = [str(number + 1) for number in range(len(table.numbers))]
        sources.notes.append(
            f"{table.grid.source}: no column names the tests, so they are numbered from 1."
        )
    else:
        ids = _ids(table, name)
        if id_rank(name) is None and name != next(iter(table.cells)):
            sources.notes.append(f"{table.grid.source}: tests are named by column {quoted(name)}.")
    others = [other for other in table.cells if other != name]
    incidences, used = matrices.item_columns(table, ids, others)
    sources.incidences += incidences
    columns = {other: table.column(other) for other in others if other not in used}
    if columns or not incidences:
        sources.inventories.append(Inventory(table.grid.source, ids, columns))


def _id_column(table: Table, known: Set[str]) -> str | None:
    """The column that joins the other files best; failing that, the one best named for it."""
    ranks = {name: rank for name in table.cells if (rank := id_rank(name)) is not None}
    # "tests" over numbers is a count.
    ranks = {
        n: r
        for n, r in ranks.items()
        if not (table.cells[n].numeric and name_words(n)[-1][-1] == "s")
    }
    # One value in every row names a batch, not a test; and tests with ids may share a name.
    named = sorted(ranks, key=lambda name: (_is_constant(table, name), ranks[name]))
    if named and ranks[named[0]] == 1 and not _is_unique(table, named[0]):
        named.sort(key=lambda name: not _is_unique(table, name))
    texts = [name for name, cells in table.cells.items() if not (cells.numeric or name in ranks)]
    texts = [
        name
        for name in texts
        if not (names_measure(name) or _DATE.match(table.cells[name].cells[0]))
    ]
    first = next(iter(table.cells))
    counter = [first] if _counts_up(table.cells[first].cells) and not names_measure(first) else []
    if table.unnamed_first:
        likely = [*filter(lambda name: _is_unique(table, name), named), table.unnamed_first]
    elif named and not _is_constant(table, named[0]):
        likely = named
    else:
        likely = [*named[1:], *(n for n in texts if _is_unique(table, n)), *counter]
        likely = [name for name in likely if not _is_constant(table, name)]
        likely += named or [name for name in texts if name == first]

    def joined(name: str) -> int:
        return len(known & set(map(address, table.cells[name].readings))) if known else 0

    return max([*likely, *filter(joined, texts)], key=joined, default=None)


def _is_unique(table: Table, name: str) -> bool:
    return len(table.cells[name].readings) == len(table.numbers)


def _is_constant(table: Table, name: str) -> bool:
    return len(table.cells[name].readings) == 1 < len(table.numbers) and bool(
        table.cells[name].cells[0]
    )


def _counts_up(cells: Sequence[str]) -> bool:
    whole = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    return whole and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def _ids(table: Table, name: str) -> list[str]:
    ids = [clean_id(cell) for cell in table.cells[name].cells]
    if all(re.fullmatch(r"\d+\.0", test) for test in ids):
        ids = [test.removesuffix(".0") for test in ids]
    if len(set(ids)) < len(ids) and id_rank(name) in (1, 3) and all(ids):
        # A test's name need only be distinct within its class or file.
        for scope, joiner in _SCOPES.items():
            for cells in (
                c.cells for other, c in table.cells.items() if "".join(name_words(other)) == scope
            ):
                ids = [
                    clean_id(a + joiner + b) if a else b for a, b in zip(cells, ids, strict=True)
                ]
    seen: dict[str, int] = {}
    for index, test in enumerate(ids):
        if not test:
            raise InputError(f"{table.place(index)}: the test's id ({quoted(name)}) is empty")
        if seen.setdefault(test, index) != index:
            raise InputError(
                f"{table.place(index)}: duplicate id {quoted(test)}, first seen in "
                f"{table.grid.row_noun} {table.numbers[seen[test]]}; give each test one row"
            )
    return ids
