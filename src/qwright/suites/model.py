"""A requirement as a model: one binary variable a test, named by its id."""

import math
from collections.abc import Mapping
from typing import Any

from qwright.model import Expr, Model, covered, dot, square, total
from qwright.suites.grounding import excluded_tests, required_tests
from qwright.suites.requirement import COUNT, Comparison, Constraint, Requirement
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import (
    COMPARE,
    TOLERANCE,
    WHOLE_TOLERANCE,
    barred_rows,
    is_whole,
    rule_name,
    suite_total,
)


def build_model(requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None) -> Model:
    """The model in which variable i says whether test i runs; `time_unit` only labels limits."""
    model = Model()
    run = model.binaries(suite.ids)
    sums = {of: _quantity(of, suite, run) for of in requirement.quantities}
    state = model.maximize if requirement.maximizes else model.minimize
    state(_objective(requirement, suite, sums))
    for name, limit in _named_limits(requirement, suite, time_unit).items():
        op, bound = inclusive_bound(limit, suite)
        model.require(COMPARE[op](sums[limit.of], bound), name=name)
    for name, rule in {rule_name(r, suite, time_unit): r for r in requirement.each_test}.items():
        if barred := barred_rows(rule, suite):
            model.require(total(run[row] for row in barred) <= 0, name=name)
    for row in required_tests(suite, list(dict.fromkeys(requirement.include))):
        model.require(run[row] >= 1, name=f"always run {suite.ids[row]}")
    for row in excluded_tests(suite, list(dict.fromkeys(requirement.exclude))):
        model.require(run[row] <= 0, name=f"never run {suite.ids[row]}")
    return model


def selection_model(
    suite: Suite, requirement: Mapping[str, Any], time_unit: TimeUnit | None = None
) -> Model:
    """The model of a requirement that is given as plain data; variable i is test i."""
    return build_model(Requirement.model_validate(requirement), suite, time_unit)


def _named_limits(
    requirement: Requirement, suite: Suite, time_unit: TimeUnit | None
) -> dict[str, Constraint]:
    """The distinct limits by name; two that differ only past the shown digits stay apart."""
    named: dict[str, Constraint] = {}
    for limit in dict.fromkeys(requirement.constraints):
        name = rule_name(limit, suite, time_unit)
        named[f"{name} ({limit.value!r})" if name in named else name] = limit
    return named


def inclusive_bound(limit: Constraint, suite: Suite) -> tuple[Comparison, float]:
    """A limit as <=, >= or == an absolute amount, which is whole where all totals are."""
    scale = suite_total(suite, limit.of) if limit.relative else 1.0
    amount = limit.value * scale
    if is_whole(suite, limit.of):
        slack = min(TOLERANCE * scale, WHOLE_TOLERANCE)
        below, above = math.floor(amount + slack), math.ceil(amount - slack)
        exact = below if below == above else amount
        amounts = {"<=": below, ">=": above, "<": above - 1, ">": below + 1, "==": exact}
        amount = amounts[limit.op]
    elif limit.op in ("<", ">"):
        amount = just_under(amount) if limit.op == "<" else just_over(amount)
    return INCLUSIVE[limit.op], amount


INCLUSIVE: dict[Comparison, Comparison] = {"<": "<=", "<=": "<=", "==": "==", ">=": ">=", ">": ">="}


def just_under(amount: float) -> float:
    """A bound for "less than": a millionth lower, which a solver's tolerance cannot bridge."""
    return amount - 1e-6 * max(abs(amount), 10)


def just_over(amount: float) -> float:
    """A bound for "more than": a millionth higher, which a solver's tolerance cannot bridge."""
    return -just_under(-amount)


def _quantity(of: str, suite: Suite, run: list[Expr]) -> Expr:
    if of == COUNT:
        return total(run)
    if of in suite.coverages:
        return covered(suite.coverages[of].matrix, run)
    return dot(suite.column(of), run)


def _objective(requirement: Requirement, suite: Suite, sums: dict[str, Expr]) -> Expr:
    parts = []
    for term in requirement.terms:
        if requirement.form == "totals":
            sign = 1 if term.sense == requirement.terms[0].sense else -1
            parts.append(sign * term.weight * sums[term.of])
            continue
        share = sums[term.of] / suite_total(suite, term.of)
        distance = 1 - share if term.sense == "max" else share
        parts.append(term.weight * (distance if requirement.form == "shares" else square(distance)))
    return total(parts)
