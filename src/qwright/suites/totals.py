"""What a selection amounts to, straight from the raw data and with no model in between."""

import math
import operator
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from qwright.errors import InputError
from qwright.suites.requirement import COUNT, Comparison, Condition, Constraint, Requirement
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.units import amount_text, share_text, unit_of
from qwright.wording import number_text

TOLERANCE = 1e-9
# The most by which a share of a large whole total may be off and still count as that share.
WHOLE_TOLERANCE = 1e-3
COMPARE: dict[Comparison, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


def is_counted(suite: Suite, of: str) -> bool:
    """Whether a quantity is a number of tests or of covered items, and not a column's sum."""
    return of == COUNT or of in suite.coverages


def is_whole(suite: Suite, of: str) -> bool:
    """Whether every total of a quantity is a whole number."""
    return is_counted(suite, of) or not (suite.column(of) % 1).any()


def total_of(suite: Suite, of: str, selected: Iterable[str]) -> float:
    """A quantity's total over the tests with these ids; a covered item counts once."""
    chosen = set(selected)
    rows = [row for row, test in enumerate(suite.ids) if test in chosen]
    if of == COUNT:
        return float(len(rows))
    if of in suite.coverages:
        reached = np.zeros(len(suite.coverages[of].items), dtype=bool)
        reached[suite.coverages[of].matrix[rows].nonzero()[1]] = True
        return float(reached.sum())
    return math.fsum(suite.column(of)[rows])


def suite_total(suite: Suite, of: str) -> float:
    """The whole suite's total, of which shares are taken; it must be above zero."""
    whole = total_of(suite, of, suite.ids)
    if whole <= 0:
        raise InputError(
            f"{of!r} sums to {number_text(whole)} over the whole suite, so a share of it has no "
            "meaning; leave it out of the requirement, or use its raw total"
        )
    return whole


def totals(requirement: Requirement, suite: Suite, selected: Collection[str]) -> dict[str, float]:
    """The number of selected tests, and the total of each quantity that the requirement names."""
    return {of: total_of(suite, of, selected) for of in [COUNT, *requirement.quantities]}


def objective_of(requirement: Requirement, suite: Suite, selected: Collection[str]) -> float:
    """The objective in the user's sense: larger is better only if `requirement.maximizes`."""
    value = 0.0
    for term in requirement.terms:
        got = total_of(suite, term.of, selected)
        if requirement.form == "totals":
            value += term.weight * (got if term.sense == requirement.terms[0].sense else -got)
        else:
            share = got / suite_total(suite, term.of)
            distance = 1 - share if term.sense == "max" else share
            value += term.weight * distance ** (2 if requirement.form == "squared_shares" else 1)
    return value


def broken_rules(requirement: Requirement, suite: Suite, selected: Collection[str]) -> list[str]:
    """Every rule of the requirement that the selection breaks, a sentence each."""
    chosen = set(selected)
    faults = [f"{test} is not a test of the suite" for test in sorted(chosen - set(suite.ids))]
    faults += [f"{test} must run" for test in requirement.include if test not in chosen]
    faults += [f"{test} must not run" for test in requirement.exclude if test in chosen]
    for condition in requirement.each_test:
        barred = (suite.ids[row] for row in barred_rows(condition, suite))
        rule = rule_name(condition, suite)
        faults += [f"{test} breaks {rule}" for test in barred if test in chosen]
    for limit in requirement.constraints:
        if not holds(limit, suite, chosen):
            got = total_of(suite, limit.of, chosen)
            faults.append(f"{limit.of} is {got:.16g}, which breaks {rule_name(limit, suite)}")
    return faults


def holds(limit: Constraint, suite: Suite, selected: Collection[str]) -> bool:
    """Whether a limit is met: exactly by whole numbers, and otherwise but for rounding errors."""
    got = total_of(suite, limit.of, selected)
    scale = suite_total(suite, limit.of) if limit.relative else 1
    amount, slack = limit.value * scale, TOLERANCE * scale
    if not is_whole(suite, limit.of):
        slack = max(slack, 1e-14 * abs(amount))
    elif not is_counted(suite, limit.of):
        numbers = zip(suite.ids, suite.column(limit.of), strict=True)
        got = sum(int(number) for test, number in numbers if test in selected)
        slack = min(slack, WHOLE_TOLERANCE)
    if abs(Fraction(got) - Fraction(amount)) <= slack:
        return limit.op not in ("<", ">")
    return bool(COMPARE[limit.op](got, amount))


def barred_rows(condition: Condition, suite: Suite) -> list[int]:
    """The positions of the tests that a limit on single tests rules out."""
    allowed = COMPARE[condition.op](suite.column(condition.of), condition.value)
    return [int(row) for row in np.flatnonzero(~allowed)]


def rule_name(rule: Constraint | Condition, suite: Suite, time_unit: TimeUnit | None = None) -> str:
    """A limit in short, such as "time <= 600 s"."""
    if isinstance(rule, Constraint) and rule.relative:
        return f"{rule.of} {rule.op} {share_text(rule.value)}"
    subject = rule.of if isinstance(rule, Constraint) else f"each test's {rule.of}"
    return f"{subject} {rule.op} {amount_text(rule.value, unit_of(rule.of, suite, time_unit))}"
