"""Implications, as plain comparisons."""

import math

from qwright.model.core import as_requirement
from qwright.model.expression import Comparison, Expr, Operand, as_expr
from qwright.model.functions import minimum
from qwright.model.parts import ModelError


def implication(
    condition: Operand | Comparison, consequence: Operand | Comparison
) -> list[Comparison]:
    """Return comparisons that all hold just where the condition fails or the consequence holds."""
    if isinstance(condition, Comparison) and not _is_literal(condition.expr):
        escapes = _ways_to_fail(condition)
        if isinstance(consequence, Comparison):
            excesses = _excesses(as_requirement(consequence))
            return [minimum(*escapes, excess) <= 0 for excess in excesses]
        if not escapes:
            return [as_literal(consequence) >= 1]
        condition, consequence = 1 - as_literal(consequence), minimum(escapes) <= 0
    switch = as_literal(condition)
    if not isinstance(consequence, Comparison):
        return [switch <= as_literal(consequence)]
    expr, lower, upper = as_requirement(consequence).expr, consequence.lower, consequence.upper
    low, high = expr.bounds()
    # With no bound yet there is no big M. A minimum leaves it to be found once the model is whole.
    comparisons = []
    if high > upper:
        comparisons.append(
            expr <= upper + (high - upper) * (1 - switch)
            if high < math.inf
            else minimum(switch, expr - upper) <= 0
        )
    if low < lower:
        comparisons.append(
            expr >= lower - (lower - low) * (1 - switch)
            if low > -math.inf
            else minimum(switch, lower - expr) <= 0
        )
    return comparisons


def as_literal(value: Operand | Comparison) -> Expr:
    """Return something that is 0 or 1: a binary x, 1 - x, or a comparison such as `x == 0`."""
    if isinstance(value, Comparison):
        inner = as_literal(value.expr)
        when_zero, when_one = (value.lower <= bit <= value.upper for bit in (0, 1))
        return when_one * inner + when_zero * (1 - inner)
    if not _is_literal(literal := as_expr(value)):
        raise ModelError(
            f"Expected a binary variable x, or 1 - x, not {literal!r:.60}. For a condition on a "
            "sum, give m.implies() a comparison, such as x + y >= 1."
        )
    return literal


def _is_literal(expr: Expr) -> bool:
    low, high = expr.bounds()
    return low >= 0 and high <= 1 and expr.is_whole


def _excesses(comparison: Comparison) -> list[Expr]:
    """Return expressions that are all at most 0 exactly where the comparison holds."""
    expr, lower, upper = comparison.expr, comparison.lower, comparison.upper
    return ([expr - upper] if upper < math.inf else []) + (
        [lower - expr] if lower > -math.inf else []
    )


def _ways_to_fail(condition: Comparison) -> list[Expr]:
    """Return expressions of which one is at most 0 exactly where the condition fails."""
    if condition.is_strict:
        return [-excess for excess in _excesses(condition)]
    if not condition.expr.is_whole:
        raise ModelError(
            "A condition with fractions or continuous variables must use < or >, as in "
            "m.implies(x > 0, ...). For x >= 10 write a margin, such as x > 9.99."
        )
    expr, (low, high) = condition.expr, condition.expr.bounds()
    escapes = [expr - (math.ceil(condition.lower) - 1)] if condition.lower > low else []
    return escapes + ([math.floor(condition.upper) + 1 - expr] if condition.upper < high else [])
