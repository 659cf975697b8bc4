"""Checks that a requirement, from any source, speaks of things that the data holds."""

import sys
from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter

from rapidfuzz import fuzz, process

from qwright.errors import InputError, RequirementError
from qwright.suites.groups import (
    coverage_of,
    is_change,
    is_column,
    members,
    nothing_under,
    prerequisites,
    scopes,
)
from qwright.suites.naming import group_name, rule_name
from qwright.suites.paths import tests_under
from qwright.suites.requirement import CHANGE, COUNT, SHARD, Constraint, Group, Requirement
from qwright.suites.suite import Suite
from qwright.suites.totals import suite_total
from qwright.wording import listed


def ground(requirement: Requirement, suite: Suite) -> None:
    """Raise a clear error unless every name in the requirement can be used on this data."""
    offered = [*suite.numeric_columns, COUNT, *suite.coverages, *[CHANGE] * bool(suite.change)]
    for part in requirement.totalled:
        if is_column(suite, part.of):
            _check_column(part.of, suite, offered)
        scopes(suite, part.of, part.under, part.per if isinstance(part, Constraint) else None)
    for condition in requirement.each_test:
        _check_column(condition.of, suite, suite.numeric_columns)
    _check_fixed_tests(requirement, suite)
    for limit in requirement.constraints:
        _check_limit(limit, requirement, suite)
    for term in requirement.terms if requirement.form != "totals" else ():
        if requirement.form == "squared_shares" and coverage_of(suite, term.of, term.under):
            raise RequirementError(
                "Coverage cannot be scored by a squared distance. Make it a limit, or use plain "
                "shares."
            )
        suite_total(suite, term.of, term.under)
    _check_dependencies(requirement, suite)
    if order := requirement.order:
        if coverage_of(suite, order.by) is None:
            _check_column(order.by, suite, [name for name in offered if name != COUNT])
        if order.per is not None:
            _check_column(order.per, suite, suite.numeric_columns)


def required_tests(suite: Suite, named: Sequence[str | Group]) -> list[int]:
    """The positions of tests that must run; an id or a path that is gone is an error."""
    rows, gone = _find(suite, named)
    if gone:
        raise InputError(
            f"{listed(gone)} must always run, but this data has no such test; "
            "restore it, or take it out of the requirement"
        )
    return rows


def excluded_tests(suite: Suite, named: Sequence[str | Group]) -> list[int]:
    """The positions of tests that must not run; an id or a path that is gone gets a warning."""
    rows, gone = _find(suite, named)
    if gone:
        print(
            f"warning: {listed(gone)} must never run, but this data has no such test; "
            "under a new name it can be selected",
            file=sys.stderr,
        )
    return rows


def _find(suite: Suite, named: Sequence[str | Group]) -> tuple[list[int], list[str]]:
    found = {tests: members(tests, suite) for tests in named}
    gone = [group_name(tests, suite) for tests in found if not found[tests] and _gone(tests, suite)]
    return list(dict.fromkeys(row for rows in found.values() for row in rows)), gone


def _gone(tests: str | Group, suite: Suite) -> str | None:
    """Why a name or a path fits nothing. That no test meets a condition today is no fault."""
    if isinstance(tests, str):
        return None if tests in suite.rows else unknown_test(tests, suite)
    if tests.path and not tests_under(tests.path, suite):
        return nothing_under(tests.path, suite, None)
    if tests.covers and not members(Group(covers=tests.covers), suite):
        lines = suite.coverages.get("coverage")
        return nothing_under(tests.covers, suite, lines) if lines else _NO_COVERAGE
    if tests.marker and not suite.markers:
        return _NO_MARKERS
    return None


_NO_COVERAGE = "The data does not say which lines each test runs: add per-test coverage."
_NO_MARKERS = "The data holds no markers: record it with `pytest --qwright-record`."


def unknown_test(test: str, suite: Suite) -> str:
    """Why an id names no candidate, with the nearest one that does."""
    if test in suite.skipped:
        return f"The test {test!r} was skipped in the data, so it is not a candidate."
    if tests_under(test, suite):
        return f"The data has no test {test!r}. For all the tests under it, give it as a `path`."
    nearest = process.extractOne(test, suite.ids, processor=str.casefold, score_cutoff=70)
    hint = f"Is {nearest[0]!r} meant?" if nearest else f"Its ids look like {suite.ids[0]!r}."
    return f"The data has no test {test!r}. {hint}"


def _check_fixed_tests(requirement: Requirement, suite: Suite) -> None:
    for tests in [*requirement.include, *requirement.exclude]:
        if why := _gone(tests, suite):
            raise RequirementError(why, "ungrounded")
        if isinstance(tests, Group):
            _check_group(tests, suite)
    always, never = (_find(suite, named)[0] for named in (requirement.include, requirement.exclude))
    if both := sorted(suite.ids[row] for row in set(always) & set(never)):
        raise RequirementError(
            f"{listed(both)} must both always run and never run. Which of the two holds?",
            "infeasible",
        )


def _check_group(tests: Group, suite: Suite) -> None:
    if tests.marker:
        _check_spelling("marker", tests.marker, suite.markers)
    if tests.of and isinstance(tests.value, str) and tests.of in suite.text_columns:
        if tests.op != "==":
            raise RequirementError(f"The column {tests.of!r} holds text, which can only be equal.")
        cells = {cell.strip().casefold() for cell in suite.text(tests.of)}
        _check_spelling(tests.of, tests.value.strip().casefold(), cells)
    elif tests.of:
        _check_column(tests.of, suite, suite.headers)
        if isinstance(tests.value, str):
            raise RequirementError(f"The column {tests.of!r} holds numbers, not {tests.value!r}.")


def _check_spelling(kind: str, name: str, known: Collection[str]) -> None:
    """A name that no test has today may be one tomorrow, unless it looks like a slip."""
    near = process.extractOne(name, sorted(known), scorer=fuzz.ratio, score_cutoff=75)
    if name not in known and near:
        raise RequirementError(
            f"No test has the {kind} {name!r}. Is {near[0]!r} meant?", "ungrounded"
        )


def _check_limit(limit: Constraint, requirement: Requirement, suite: Suite) -> None:
    if limit.relative and not 0 <= limit.value <= 1:
        raise RequirementError(
            f"The limit on {limit.of} is {limit.value:.0%} of the whole suite's total, but "
            "a share lies between 0 and 1 (100%). Which share is meant?"
        )
    if limit.relative and not is_change(suite, limit.of):
        suite_total(suite, limit.of, limit.under)
    fault = None
    if limit.times > 1 and (limit.of not in suite.coverages or limit.op[0] != ">"):
        fault = "only a lower limit on a coverage can ask for several tests an item"
    if limit.per == SHARD and (limit.op[0] != "<" or coverage_of(suite, limit.of, limit.under)):
        fault = "a shard can only have an upper limit, on a column or on the number of tests"
    if limit.per == SHARD and not requirement.shards:
        fault = "`shards` must say how many workers there are"
    if fault:
        raise RequirementError(f"The limit {rule_name(limit, suite)} cannot be used: {fault}.")


def _check_dependencies(requirement: Requirement, suite: Suite) -> None:
    for rule in requirement.dependencies:
        for name in (rule.test, rule.needs):
            if not tests_under(name, suite):
                raise RequirementError(unknown_test(name, suite), "ungrounded")
    graph: TopologicalSorter[str] = TopologicalSorter()
    for row, needed in prerequisites(requirement, suite):
        graph.add(suite.ids[row], suite.ids[needed])
    try:
        graph.prepare()
    except CycleError as error:
        circle = listed(error.args[1][1:])
        raise RequirementError(
            f"{circle} need each other. Which runs first?", "infeasible"
        ) from None


def _check_column(name: str, suite: Suite, choices: Sequence[str]) -> None:
    if name not in suite.headers:
        offer = listed(map(repr, choices), limit=30) or "no numeric column"
        near = process.extractOne(name, choices, processor=str.casefold, score_cutoff=75)
        hint = f" Is {near[0]!r} meant?" if near else ""
        raise RequirementError(
            f"The data has no column {name!r}. It offers {offer}.{hint}", "ungrounded"
        )
    suite.column(name)
