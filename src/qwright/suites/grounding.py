"""Checks that a requirement, from any source, speaks of things that the data holds."""

import sys
from collections.abc import Sequence

from rapidfuzz import process

from qwright.errors import InputError, RequirementError
from qwright.suites.requirement import COUNT, Requirement
from qwright.suites.suite import Suite
from qwright.suites.totals import is_counted, suite_total
from qwright.wording import listed


def ground(requirement: Requirement, suite: Suite) -> None:
    """Raise a clear error unless every name in the requirement can be used on this data."""
    for of in requirement.quantities:
        if not is_counted(suite, of):
            _check_column(of, suite, [*suite.numeric_columns, COUNT, *suite.coverages])
    for condition in requirement.each_test:
        _check_column(condition.of, suite, suite.numeric_columns)
    known = set(suite.ids)
    for test in requirement.include + requirement.exclude:
        if test not in known:
            raise RequirementError(unknown_test(test, suite), "ungrounded")
    if both := sorted(set(requirement.include) & set(requirement.exclude)):
        raise RequirementError(
            f"{listed(both)} must both always run and never run. Which of the two holds?",
            "infeasible",
        )
    for limit in requirement.constraints:
        if limit.relative and not 0 <= limit.value <= 1:
            raise RequirementError(
                f"The limit on {limit.of} is {limit.value:.0%} of the whole suite's total, but "
                "a share lies between 0 and 1 (100%). Which share is meant?"
            )
    squared = [term.of for term in requirement.terms if requirement.form == "squared_shares"]
    if not suite.coverages.keys().isdisjoint(squared):
        raise RequirementError(
            "Coverage cannot be scored by a squared distance. Make it a limit, or use plain shares."
        )
    for of in requirement.shared_quantities:
        suite_total(suite, of)


def required_tests(suite: Suite, ids: Sequence[str]) -> list[int]:
    """The positions of tests that must run; one that the data no longer has is an error."""
    rows = {test: row for row, test in enumerate(suite.ids)}
    if gone := [test for test in ids if test not in rows]:
        raise InputError(
            f"{listed(gone)} must always run, but this data has no such test; "
            "restore it, or take it out of the requirement"
        )
    return [rows[test] for test in ids]


def excluded_tests(suite: Suite, ids: Sequence[str]) -> list[int]:
    """The positions of tests that must not run; one that the data no longer has gets a warning."""
    rows = {test: row for row, test in enumerate(suite.ids)}
    if gone := [test for test in ids if test not in rows]:
        print(
            f"warning: {listed(gone)} must never run, but this data has no such test; "
            "under a new name it can be selected",
            file=sys.stderr,
        )
    return [rows[test] for test in ids if test in rows]


def unknown_test(test: str, suite: Suite) -> str:
    """Why an id names no candidate, with the nearest one that does."""
    if test in suite.skipped:
        return f"The test {test!r} was skipped in the data, so it is not a candidate."
    nearest = process.extractOne(test, suite.ids, processor=str.casefold, score_cutoff=70)
    hint = f"Is {nearest[0]!r} meant?" if nearest else f"Its ids look like {suite.ids[0]!r}."
    return f"The data has no test {test!r}. {hint}"


def _check_column(name: str, suite: Suite, choices: Sequence[str]) -> None:
    if name not in suite.headers:
        offer = listed(map(repr, choices), limit=30) or "no numeric column"
        raise RequirementError(f"The data has no column {name!r}. It offers {offer}.", "ungrounded")
    suite.column(name)
