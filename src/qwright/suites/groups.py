"""The tests and items that a rule speaks of, found in the data at hand."""

import operator
import posixpath
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from scipy.sparse import csr_array

from qwright.errors import RequirementError
from qwright.suites.paths import items_under, places, test_files, tests_under
from qwright.suites.requirement import (
    CHANGE,
    COUNT,
    SHARD,
    Comparison,
    Condition,
    Group,
    Requirement,
)
from qwright.suites.suite import Coverage, Suite
from qwright.wording import listed

Rows = NDArray[np.intp]

COMPARE: dict[Comparison, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


@dataclass(frozen=True, eq=False)
class Scope:
    """The tests that a total is taken over; for coverage, also which of them reaches what."""

    label: str
    rows: Rows
    matrix: csr_array | None = None


def is_change(suite: Suite, of: str) -> bool:
    """Whether a quantity is the score of a change, and not a column of that name."""
    return of == CHANGE and of not in suite.columns


def is_column(suite: Suite, of: str) -> bool:
    """Whether a quantity is a column's sum."""
    return of != COUNT and of not in suite.coverages and not is_change(suite, of)


def coverage_of(suite: Suite, of: str, under: str | None = None) -> Coverage | None:
    """The items that a quantity counts. Lines that `under` names are taken to have changed."""
    if not is_change(suite, of):
        return suite.coverages.get(of)
    if changed := suite.coverages.get("coverage") if under else suite.change:
        return changed
    raise RequirementError(
        "The data does not say what has changed. Give a folder from `pytest --qwright-record`, or "
        "per-test line coverage with the changed path as `under`.",
        "ungrounded",
    )


def scopes(suite: Suite, of: str, under: str | None = None, per: str | None = None) -> list[Scope]:
    """One scope, or one for each group that `per` names."""
    every, coverage = np.arange(len(suite.ids)), coverage_of(suite, of, under)
    if under is None and per in (None, SHARD):
        return [Scope("", every, coverage.matrix if coverage else None)]
    members: Sequence[int] = range(len(coverage.items) if coverage else len(every))
    if under:
        members = items_under(under, coverage) if coverage else tests_under(under, suite)
        if not members:
            raise RequirementError(nothing_under(under, suite, coverage), "ungrounded")
    groups = {"": list(members)}
    if per is not None and per != SHARD:
        groups, labels = {}, _labels(per, suite, coverage)
        for member in members:
            for label in filter(None, labels[member]):
                groups.setdefault(label, []).append(member)
        if not groups:
            raise RequirementError(f"The data names no {per} to group by.", "ungrounded")
    if coverage is None:
        return [Scope(label, np.array(rows)) for label, rows in groups.items()]
    by_item, found = coverage.matrix.tocsc(), []
    for label, items in groups.items():
        rows = np.unique((part := by_item[:, items]).indices)
        found.append(Scope(label, rows, part.tocsr()[rows]))
    return found


def nothing_under(path: str, suite: Suite, coverage: Coverage | None) -> str:
    """The question to ask about a path that fits no test, or no covered item."""
    files = {file for file, _ in places(coverage)} if coverage else set(test_files(suite))
    known = sorted(files - {""} or suite.ids)
    nearest = process.extractOne(path, known, score_cutoff=70)
    hint = f"The nearest is {nearest[0]!r}." if nearest else f"Its paths look like {known[0]!r}."
    return f"No test {'covers anything' if coverage else 'lies'} under {path!r}. {hint}"


def _labels(per: str, suite: Suite, coverage: Coverage | None) -> list[Sequence[str]]:
    """For each item, or else each test, the groups that it belongs to."""
    if coverage is None and per in suite.columns:
        return [[cell.strip()] for cell in suite.text(per)]
    if per in ("file", "folder"):
        files = [file for file, _ in places(coverage)] if coverage else test_files(suite)
        return [
            [file if per == "file" else file and (posixpath.dirname(file) or ".")] for file in files
        ]
    if coverage is None and per == "marker":
        return [[name for name, ids in suite.markers.items() if test in ids] for test in suite.ids]
    offer = ["file", "folder", *([] if coverage else ["marker", SHARD, *suite.text_columns])]
    raise RequirementError(
        f"A limit cannot hold per {per!r}. This one can per {listed(map(repr, offer), 12)}.",
        "ungrounded",
    )


def members(tests: str | Group, suite: Suite) -> list[int]:
    """The positions of a group's tests, or of the one with this id if the data has it."""
    if isinstance(tests, str):
        return [suite.rows[tests]] if tests in suite.rows else []
    rows = set(range(len(suite.ids)))
    if tests.path:
        rows &= set(tests_under(tests.path, suite))
    if tests.marker:
        rows &= set(rows_of(suite.markers.get(tests.marker, ()), suite))
    if tests.covers:
        known = [suite.coverages.get("coverage"), suite.coverages.get("branches"), suite.opened]
        reaching = (c.matrix[:, items_under(tests.covers, c)].nonzero()[0] for c in known if c)
        rows &= {row for some in reaching for row in some.tolist()}
    if tests.of and isinstance(tests.value, str):
        wanted, cells = tests.value.strip().casefold(), suite.text(tests.of)
        rows = {row for row in rows if cells[row].strip().casefold() == wanted}
    elif tests.of:
        rows &= set(np.flatnonzero(COMPARE[tests.op](suite.column(tests.of), tests.value)).tolist())
    return sorted(rows)


def rows_of(ids: Iterable[str], suite: Suite) -> list[int]:
    """The positions, in order, of those of these tests that the data has."""
    return sorted(suite.rows[test] for test in ids if test in suite.rows)


def barred_rows(condition: Condition, suite: Suite) -> list[int]:
    """The positions of the tests that a limit on single tests rules out."""
    allowed = COMPARE[condition.op](suite.column(condition.of), condition.value)
    return [int(row) for row in np.flatnonzero(~allowed)]


def prerequisites(requirement: Requirement, suite: Suite) -> list[tuple[int, int]]:
    """The position of each test that needs another, with that of the other."""
    pairs: dict[tuple[int, int], None] = {}
    for rule in requirement.dependencies:
        tests, needed = tests_under(rule.test, suite), tests_under(rule.needs, suite)
        if tests and not needed:
            raise RequirementError(nothing_under(rule.needs, suite, None), "ungrounded")
        # Where one path holds the other, the rule is about the rest of it.
        tests = sorted(set(tests) - set(needed)) or tests
        needed = sorted(set(needed) - set(tests))
        pairs |= {(test, first): None for test in tests for first in needed}
    return list(pairs)


def likenesses(suite: Suite, under: str | None = None) -> list[Rows]:
    """Ways to sort the tests into kinds, which a change is scored by: each test's kind in each.

    All are alike; those that run the same lines of the changed files; the parameters of one
    function; and no two.
    """
    traces: list[Hashable] = [0] * len(suite.ids)
    if (lines := suite.coverages.get("coverage")) and (
        changed := coverage_of(suite, CHANGE, under)
    ):
        found = places(changed)
        files = {found[at][0] for at in (items_under(under, lines) if under else range(len(found)))}
        near = [at for at, (file, _) in enumerate(places(lines)) if file in files]
        matrix = (lines.matrix[:, near] if near else lines.matrix).sorted_indices()
        traces = [row.tobytes() for row in np.split(matrix.indices, matrix.indptr[1:-1])]
    functions = [test.partition("[")[0] for test in suite.ids]
    return [_numbered(kinds) for kinds in ([0] * len(traces), traces, functions, suite.ids)]


def _numbered(kinds: Iterable[Hashable]) -> Rows:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(kind, len(numbers)) for kind in kinds], dtype=np.intp)
