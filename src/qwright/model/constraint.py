"""A constraint, and how far a solution may miss it by rounding alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from qwright.model.expression import Expr

# A bound may be missed by this share of its size, so that 0.1 + 0.2 <= 0.3 holds.
ROUNDING = 1e-12
# The same allowance for bounds at or near zero.
ABSOLUTE_ROUNDING = 1e-9
# Among whole numbers only the bound can carry rounding, so the allowance stays far below one.
MOST_WHOLE_ROUNDING = 1e-3
# LP solvers meet a row only to within these: absolutely, and as a share of its continuous terms.
CONTINUOUS_TOLERANCE = 1e-6
_CONTINUOUS_SHARE = 1e-9


@dataclass(frozen=True, eq=False)
class Constraint:
    """`lower <= expr <= upper`; with a `weight` it is soft and costs that much a unit missed."""

    name: str
    expr: Expr
    lower: float
    upper: float
    weight: float | None = None

    def violation(self, values: Sequence[float]) -> float:
        """Return how far the constraint is missed: 0 where it holds."""
        value = self.expr.whole_value(values) if self._is_whole else self.expr.value(values)
        if self.lower <= value <= self.upper:
            return 0.0
        bound = self.lower if value < self.lower else self.upper
        amount = float(abs(Fraction(value) - Fraction(bound)))
        return amount if amount > self._allowance(value, values) else 0.0

    @cached_property
    def _is_whole(self) -> bool:
        return self.expr.is_whole

    def _allowance(self, value: float, values: Sequence[float]) -> float:
        rounding = ABSOLUTE_ROUNDING + ROUNDING * abs(value)
        if self._is_whole:
            return min(rounding, MOST_WHOLE_ROUNDING)
        if continuous := self.expr.continuous_support():
            size = sum(abs(self.expr.terms.get((i,), 1.0) * values[i]) for i in continuous)
            return (
                CONTINUOUS_TOLERANCE + _CONTINUOUS_SHARE * size + min(rounding, MOST_WHOLE_ROUNDING)
            )
        return rounding


class Violation(NamedTuple):
    """A hard constraint or a variable's range that is missed, and by how much."""

    name: str
    amount: float
