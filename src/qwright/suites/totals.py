"""What a selection amounts to, straight from the raw data and with no model in between."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from qwright.errors import InputError
from qwright.suites.groups import (
    COMPARE,
    Scope,
    barred_rows,
    is_change,
    is_column,
    likenesses,
    members,
    prerequisites,
    rows_of,
    scopes,
)
from qwright.suites.naming import rule_name
from qwright.suites.requirement import COUNT, SHARD, Constraint, Requirement
from qwright.suites.suite import Suite
from qwright.wording import number_text

Flags = NDArray[np.bool_]
Shards = Sequence[Sequence[str]]

TOLERANCE = 1e-9
# The most by which a share of a large whole total may be off and still count as that share.
WHOLE_TOLERANCE = 1e-3


def is_counted(suite: Suite, of: str) -> bool:
    """Whether a quantity is a number of tests or of covered items, and not a column's sum."""
    return of == COUNT or of in suite.coverages


def is_whole(suite: Suite, of: str) -> bool:
    """Whether every total of a quantity is a whole number."""
    if not is_column(suite, of):
        return is_counted(suite, of)
    return not (suite.column(of) % 1).any() and not suite.fixtures_of(of)


def total_of(suite: Suite, of: str, selected: Iterable[str], under: str | None = None) -> float:
    """A quantity's total over the tests with these ids; a covered item or a fixture counts once."""
    [scope] = scopes(suite, of, under)
    return float(_total(suite, of, scope, _flags(suite, selected), under))


def suite_total(suite: Suite, of: str, under: str | None = None) -> float:
    """The whole suite's total, of which shares are taken; it must be above zero."""
    whole = total_of(suite, of, suite.ids, under)
    if whole <= 0:
        raise InputError(
            f"{of!r} sums to {number_text(whole)} over the whole suite, so a share of it has no "
            "meaning; leave it out of the requirement, or use its raw total"
        )
    return whole


def whole_of(suite: Suite, limit: Constraint, scope: Scope) -> float:
    """The total of all the tests in one of a limit's scopes."""
    return _total(suite, limit.of, scope, np.ones(len(suite.ids), bool), limit.under)


def objective_of(requirement: Requirement, suite: Suite, selected: Collection[str]) -> float:
    """The objective in the user's sense: larger is better only if `requirement.maximizes`."""
    value = 0.0
    for term in requirement.terms:
        got = total_of(suite, term.of, selected, term.under)
        if requirement.form == "totals":
            value += term.weight * (got if term.sense == requirement.terms[0].sense else -got)
        else:
            share = got / suite_total(suite, term.of, term.under)
            distance = 1 - share if term.sense == "max" else share
            value += term.weight * distance ** (2 if requirement.form == "squared_shares" else 1)
    return value


def broken_rules(
    requirement: Requirement, suite: Suite, selected: Collection[str], shards: Shards | None = None
) -> list[str]:
    """Every rule that the selection breaks, a sentence each. With no `shards`, it is all in one."""
    chosen, shards = _flags(suite, selected), shards or [list(dict.fromkeys(selected))]
    faults = [f"{test} is not a test of the suite" for test in selected if test not in suite.rows]
    for tests in requirement.include:
        faults += [f"{suite.ids[r]} must run" for r in members(tests, suite) if not chosen[r]]
        faults += [f"{tests} must run"] * (isinstance(tests, str) and tests not in suite.rows)
    for tests in requirement.exclude:
        faults += [f"{suite.ids[r]} must not run" for r in members(tests, suite) if chosen[r]]
    for condition in requirement.each_test:
        rule = rule_name(condition, suite)
        faults += [
            f"{suite.ids[r]} breaks {rule}" for r in barred_rows(condition, suite) if chosen[r]
        ]
    if sorted(test for shard in shards for test in shard) != sorted(set(selected)):
        faults.append("the shards do not hold each selected test once")
    if len(shards) > (requirement.shards or 1):
        faults.append(f"there are {len(shards)} shards")
    shard_of = {test: number for number, shard in enumerate(shards) for test in shard}
    for row, needed in prerequisites(requirement, suite):
        test, first = suite.ids[row], suite.ids[needed]
        if chosen[row] and shard_of.get(first) != shard_of.get(test):
            faults.append(f"{test} runs without {first}")
    for limit in requirement.constraints:
        faults += _missed(limit, suite, chosen, shards)
    return faults


def _missed(limit: Constraint, suite: Suite, chosen: Flags, shards: Shards) -> Iterator[str]:
    parts, exact = {"": chosen}, is_whole(suite, limit.of)
    if limit.per == SHARD:
        parts = {f"shard {n}": _flags(suite, shard) for n, shard in enumerate(shards, 1)}
    for scope in scopes(suite, limit.of, limit.under, limit.per):
        whole = whole_of(suite, limit, scope) if limit.relative or scope.label else math.inf
        amount = limit.value * whole if limit.relative else limit.value
        if scope.label and limit.op == ">=":
            amount = min(amount, whole)
        slack = TOLERANCE * (abs(whole) if limit.relative else 1)
        slack = min(slack, WHOLE_TOLERANCE) if exact else max(slack, 1e-14 * abs(amount))
        for label, flags in parts.items():
            got = _total(suite, limit.of, scope, flags, limit.under, limit.times)
            met = COMPARE[limit.op](got, amount)
            if abs(Fraction(got) - Fraction(amount)) <= slack:
                met = limit.op not in ("<", ">")
            if not met:
                where = f" in {label or scope.label}" * bool(limit.per)
                yield f"{limit.of} is {got:.16g}{where}, which breaks {rule_name(limit, suite)}"


def _flags(suite: Suite, ids: Iterable[str]) -> Flags:
    flags = np.zeros(len(suite.ids), bool)
    flags[rows_of(ids, suite)] = True
    return flags


def _total(
    suite: Suite, of: str, scope: Scope, chosen: Flags, under: str | None, times: int = 1
) -> float:
    """A scope's total over the chosen tests: an int, and so exact, where it is whole."""
    rows = scope.rows[chosen[scope.rows]]
    if scope.matrix is not None and is_change(suite, of):
        by_item, ways = scope.matrix.tocsc(), likenesses(suite, under)
        users = [scope.rows[some] for some in np.split(by_item.indices, by_item.indptr[1:-1])]
        return math.fsum(
            len(set(kinds[some[chosen[some]]].tolist())) / len(set(kinds[some].tolist()))
            for some in filter(len, users)
            for kinds in ways
        ) / len(ways)
    if scope.matrix is not None:
        size = scope.matrix.shape[1]
        hits = np.bincount(scope.matrix[chosen[scope.rows]].nonzero()[1], minlength=size)
        most = np.bincount(scope.matrix.nonzero()[1], minlength=size) if times > 1 else 1
        return int((hits >= np.clip(most, 1, times)).sum())
    if of == COUNT:
        return len(rows)
    numbers, setups = suite.column(of)[rows], []
    if fixtures := suite.fixtures_of(of):
        ids = {suite.ids[row] for row in rows}
        setups = [fixture.seconds for fixture in fixtures if not ids.isdisjoint(fixture.users)]
    if not setups and not (numbers % 1).any():
        return sum(map(int, numbers.tolist()))
    return math.fsum([*numbers.tolist(), *setups])
