"""An order that finds faults early, and its APFD: the average percentage of faults detected."""

from collections.abc import Sequence

import numpy as np

from qwright.suites.groups import coverage_of, prerequisites, rows_of
from qwright.suites.requirement import Priority, Requirement
from qwright.suites.suite import Suite
from qwright.suites.tradeoff import greedy_cover

# Once all is covered, the rest are ordered as if nothing were, this many times over.
_ROUNDS = 10


def in_order(requirement: Requirement, suite: Suite, selected: Sequence[str]) -> list[str]:
    """The tests as they should run: by the stated priority, each after those that it needs."""
    rows = rows_of(selected, suite)
    if requirement.order:
        rows = _by_fixture(_by_priority(requirement.order, suite, rows), suite)
    needs: dict[int, list[int]] = {}
    for row, needed in prerequisites(requirement, suite):
        needs.setdefault(row, []).append(needed)
    placed: dict[int, None] = {}
    waiting, seen = rows[::-1], set()
    while waiting:
        if (row := waiting[-1]) in seen:
            placed.setdefault(waiting.pop())
        else:
            seen.add(row)
            waiting += [first for first in reversed(needs.get(row, ())) if first not in seen]
    return [suite.ids[row] for row in placed]


def apfd(suite: Suite, of: str, tests: Sequence[str]) -> float | None:
    """1 - (mean place of the test that first finds a fault - 1/2) / n; None if none is found.

    Each item of a coverage stands for a fault, and a column's value for a test's own faults.
    """
    rows = [suite.rows[test] for test in tests]
    if coverage := coverage_of(suite, of):
        by_item = coverage.matrix[rows].tocsc().sorted_indices()
        firsts = by_item.indices[by_item.indptr[:-1][np.diff(by_item.indptr) > 0]]
        found = np.bincount(firsts, minlength=len(rows)).astype(float)
    else:
        found = suite.column(of)[rows]
    if not found.any() or found.min() < 0:
        return None
    return float(1 - np.average(np.arange(len(rows)) + 0.5, weights=found) / len(rows))


def _by_priority(order: Priority, suite: Suite, rows: list[int]) -> list[int]:
    costs = np.maximum(suite.column(order.per), 1e-9) if order.per else np.ones(len(suite.ids))
    if (coverage := coverage_of(suite, order.by)) is None:
        worth = suite.column(order.by) / costs
        return sorted(rows, key=lambda row: -worth[row])
    ordered: dict[int, None] = {}
    for _ in range(_ROUNDS):
        rest = [row for row in rows if row not in ordered]
        picks = greedy_cover(costs[rest], coverage.matrix[rest]) if rest else {}
        ordered |= {rest[at]: None for at in picks}
    worth = np.diff(coverage.matrix.indptr) / costs
    return list(ordered | dict.fromkeys(sorted(rows, key=lambda row: -worth[row])))


def _by_fixture(rows: list[int], suite: Suite) -> list[int]:
    """Keep a slow fixture's users together, since it is set up again after any other test."""
    short_lived = [fixture for fixture in suite.fixtures if fixture.scope != "session"]
    usual = suite.column("time")[rows].mean() if short_lived and rows else 0
    place = {row: at for at, row in enumerate(rows)}
    keys: dict[int, list[int]] = {row: [] for row in rows}
    for fixture in sorted(short_lived, key=lambda fixture: -len(fixture.users)):
        users = [row for row in rows_of(fixture.users, suite) if row in place]
        first = min((place[row] for row in users), default=0)
        for row in users if fixture.seconds > usual else ():
            keys[row].append(first)
    return sorted(rows, key=lambda row: [*keys[row], place[row]])
