"""A solution as the tests to run, in order and in shards, and the files that carry it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from qwright.errors import QwrightError
from qwright.files import write_atomically
from qwright.pytest_plugin.shards import split
from qwright.suites.cheapest import cheapest_equal
from qwright.suites.groups import coverage_of, is_change, is_column, prerequisites, scopes
from qwright.suites.model import selected_in, shards_in
from qwright.suites.naming import amount_text
from qwright.suites.ordering import apfd, in_order
from qwright.suites.requirement import Requirement
from qwright.suites.runners import write_filters
from qwright.suites.suite import SECONDS, Suite, TimeUnit
from qwright.suites.totals import broken_rules, total_of
from qwright.suites.units import time_column, unit_of
from qwright.wording import counted, listed, share_text

SELECTED = "selected.txt"
CANDIDATES = "candidates.txt"
PLAN = "plan.json"


@dataclass
class Selection:
    """The tests to run, in the order in which they should."""

    tests: list[str]
    ordered: bool = False
    shards: list[list[str]] | None = None
    apfd: float | None = None
    # Pairs of a test and one that it needs.
    needs: list[tuple[str, str]] = field(default_factory=list)
    # Tests that the change reaches, and that are not selected.
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def arrange(
    requirement: Requirement, suite: Suite, values: Sequence[float], time_unit: TimeUnit | None
) -> Selection:
    """A feasible solution, made cheapest, ordered and split, and checked again from the data."""
    found, placed = selected_in(suite, values), shards_in(requirement, suite, values)
    needs = [(suite.ids[a], suite.ids[b]) for a, b in prerequisites(requirement, suite)]
    seconds = _seconds(suite, time_unit) if requirement.shards else {}
    fixtures = [(fixture.seconds, fixture.users) for fixture in suite.fixtures]

    def shards_of(tests: list[str]) -> list[list[str]] | None:
        """Even shards where they meet the limits, and else those that the search placed."""
        if not requirement.shards:
            return None
        times = {test: seconds.get(test, 1.0) for test in tests}
        even = split(times, requirement.shards, fixtures, needs)
        if placed and broken_rules(requirement, suite, tests, even):
            return split(times, requirement.shards, fixtures, needs, start=placed)
        return even

    def is_allowed(tests: list[str]) -> bool:
        return not broken_rules(requirement, suite, tests, shards_of(tests))

    cheapest = cheapest_equal(requirement, suite, found, is_allowed, time_unit)
    tests = in_order(requirement, suite, cheapest)
    ordered = bool(requirement.order or needs)
    selection = Selection(tests, ordered, shards_of(tests), needs=needs)
    if set(tests) != set(found):
        before, after = (_size(suite, some, time_unit) for some in (found, tests))
        selection.notes.append(
            f"The search chose {before}. A classical step then found {after} with the same score."
        )
    if selection.shards:
        sizes = listed((_size(suite, shard, time_unit) for shard in selection.shards), 16)
        selection.notes.append(f"The shards hold {sizes}.")
    if requirement.order:
        _rate_order(selection, requirement.order.by, suite)
    _name_left_out(selection, requirement, suite)
    if broken := broken_rules(requirement, suite, tests, selection.shards):
        raise QwrightError(f"The selection does not meet the requirement: {listed(broken, 4)}.")
    return selection


def write_selection(
    folder: str | Path,
    suite: Suite,
    selection: Selection | list[str],
    time_unit: TimeUnit | None = None,
) -> list[str]:
    """Write the selected ids and all that they were chosen from, an id a line, and the plan.

    Skipped tests are in neither list. Nothing is known of what they cover, so the pytest plugin
    treats them as new: where they no longer skip, they run. Other runners get a file of their own,
    and the notes on those are returned.
    """
    selection = Selection(selection) if isinstance(selection, list) else selection
    plan = {
        "format": 1,
        "ordered": selection.ordered,
        "shards": selection.shards,
        "needs": selection.needs,
        "left_out": selection.left_out,
        "seconds": _seconds(suite, time_unit),
        "fixtures": [{"seconds": f.seconds, "users": sorted(f.users)} for f in suite.fixtures],
    }
    write_atomically(Path(folder, PLAN), json.dumps(plan) + "\n")
    for name, ids in ((CANDIDATES, suite.ids), (SELECTED, selection.tests)):
        write_atomically(Path(folder, name), "".join(f"{test}\n" for test in ids))
    return write_filters(Path(folder), suite, selection.tests)


def _seconds(suite: Suite, time_unit: TimeUnit | None) -> dict[str, float]:
    if (name := time_column(suite, time_unit)) is None:
        return {}
    times = suite.column(name) * SECONDS[unit_of(name, suite, time_unit) or "s"]
    return dict(zip(suite.ids, times.tolist(), strict=True))


def _size(suite: Suite, tests: Sequence[str], time_unit: TimeUnit | None) -> str:
    if (name := time_column(suite, time_unit)) is None:
        return counted(len(tests), "test")
    time = amount_text(total_of(suite, name, tests), unit_of(name, suite, time_unit))
    return f"{counted(len(tests), 'test')} ({time})"


def _rate_order(selection: Selection, by: str, suite: Suite) -> None:
    of = "faults" if "faults" in suite.coverages else by
    selection.apfd = apfd(suite, of, selection.tests)
    unordered = apfd(suite, of, sorted(selection.tests, key=suite.rows.__getitem__))
    if selection.apfd is None or unordered is None:
        return
    if is_column(suite, of) or (coverage := coverage_of(suite, of)) is None:
        basis = f"each test's {of} stands for the faults that it finds"
    else:
        basis = f"the faults are the {coverage.noun} that the selection reaches"
    selection.notes.append(
        f"The order's APFD (average percentage of faults detected) is "
        f"{share_text(selection.apfd)}, against {share_text(unordered)} in the data's order. "
        f"Here {basis}"
        f"{', which the order was made from' if of == by else ''}."
    )


def _name_left_out(selection: Selection, requirement: Requirement, suite: Suite) -> None:
    changes = [part for part in requirement.totalled if is_change(suite, part.of)]
    affected = {
        suite.ids[row]: None
        for part in changes
        for scope in scopes(suite, part.of, part.under)
        if scope.matrix is not None
        for row in scope.rows[scope.matrix.sum(axis=1) > 0]
    }
    chosen = set(selection.tests)
    selection.left_out = [test for test in affected if test not in chosen]
    reaching = f"{counted(len(affected), 'test')} that the change reaches"
    if selection.left_out:
        selection.notes.append(
            f"Of the {reaching}, this leaves out {len(selection.left_out):,}, all listed in "
            f"{PLAN}: {listed(selection.left_out)}."
        )
    elif affected:
        selection.notes.append(f"Of the {reaching}, none is left out.")
