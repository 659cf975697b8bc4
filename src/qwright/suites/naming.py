"""Amounts, limits and groups of tests as messages name them."""

from qwright.suites.requirement import Comparison, Condition, Constraint, Group
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.units import unit_of
from qwright.wording import number_text

BOUNDS: dict[Comparison, str] = {
    "<=": "at most",
    ">=": "at least",
    "==": "exactly",
    "<": "less than",
    ">": "more than",
}


def amount_text(value: float, unit: str | None) -> str:
    """A number with its unit, if it has one."""
    return f"{number_text(value)} {unit}" if unit else number_text(value)


def percent_text(share: float) -> str:
    """A share as a percentage, with all the digits that a user would state."""
    return f"{share * 100:.6g}%"


def rule_name(rule: Constraint | Condition, suite: Suite, time_unit: TimeUnit | None = None) -> str:
    """A limit in short, such as "time <= 600 s"."""
    amount = amount_text(rule.value, unit_of(rule.of, suite, time_unit))
    if isinstance(rule, Condition):
        return f"each test's {rule.of} {rule.op} {amount}"
    subject = rule.of + f" by {rule.times} tests" * (rule.times > 1)
    subject += f" under {rule.under}" * bool(rule.under) + f" per {rule.per}" * bool(rule.per)
    return f"{subject} {rule.op} {percent_text(rule.value) if rule.relative else amount}"


def group_name(tests: str | Group, suite: Suite, time_unit: TimeUnit | None = None) -> str:
    """An id, or a group in words, such as "the tests under tests/api that are marked slow"."""
    if isinstance(tests, str):
        return tests
    traits = [f"that are marked {tests.marker}"] * bool(tests.marker)
    traits += [f"that run {tests.covers}"] * bool(tests.covers)
    if tests.of and tests.value is not None:
        value = tests.value
        if not isinstance(value, str):
            value = amount_text(value, unit_of(tests.of, suite, time_unit))
        bound = "" if tests.op == "==" else f"{BOUNDS[tests.op]} "
        traits.append(f"whose {tests.of} is {bound}{value}")
    return " ".join(
        filter(None, ["the tests", tests.path and f"under {tests.path}", " and ".join(traits)])
    )
