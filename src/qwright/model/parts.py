"""The plain data that expressions are made of, and polynomial arithmetic on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from qwright.errors import InputError

# Sorted variable numbers: () is the constant, and a binary variable never repeats.
Monomial = tuple[int, ...]
Terms = dict[Monomial, float]

LARGEST_INTEGER = 2**52


class ModelError(InputError):
    """A model was written in a way that has no clear meaning."""


class Variable(NamedTuple):
    """A whole number from `lower` to `upper`, both included. A bound is an int, or infinite."""

    name: str
    lower: Any = 0
    upper: Any = 1

    @property
    def is_continuous(self) -> bool:
        return False

    @property
    def is_binary(self) -> bool:
        return bool(self.lower == 0 and self.upper == 1 and not self.is_continuous)


class Continuous(Variable):
    """Any number from `lower` to `upper`. A subclass, so that a variable still unpacks in three."""

    __slots__ = ()

    @property
    def is_continuous(self) -> bool:
        return True


class Square(NamedTuple):
    """`weight` times the square of the linear sum `terms`, kept unexpanded."""

    weight: float
    terms: Terms


class Cover(NamedTuple):
    """The sum of `weights` over the items that at least one chosen variable covers."""

    variables: Any  # integer array: the variable of each row of `incidence`
    incidence: Any  # boolean CSR array, rows x items
    weights: Any  # float array, one an item

    def reached(self, values: Sequence[float]) -> Any:
        """Return the weights of the items that these values cover."""
        rows = [row for row, i in enumerate(self.variables.tolist()) if values[i]]
        return self.weights[self.incidence[rows].sum(axis=0) > 0]


def finite(value: object) -> float:
    """Return any Python or numpy number as a float, refusing text, arrays, NaN and infinity."""
    if isinstance(value, str | bytes) or getattr(value, "ndim", 0) > 0:
        raise ModelError(f"Expected a number or an expression, not {value!r:.60}.")
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, OverflowError):
        raise ModelError(f"Expected a number or an expression, not {value!r:.60}.") from None
    if not math.isfinite(number):
        raise ModelError(f"A coefficient or bound is {number}; leave that term out instead.")
    return number


def new_variable(name: object, lower: object, upper: object, *, continuous: bool) -> Variable:
    """Check the bounds, of which None or an infinity means that there is none."""
    low = -math.inf if lower is None or _is(lower, -math.inf) else finite(lower)
    high = math.inf if upper is None or _is(upper, math.inf) else finite(upper)
    if not continuous:
        low = math.ceil(low) if low > -math.inf else low
        high = math.floor(high) if high < math.inf else high
        if any(LARGEST_INTEGER < abs(bound) < math.inf for bound in (low, high)):
            raise ModelError(f"The bounds of {name!r} must lie within ±2**52.")
    if low > high:
        kind = "value" if continuous else "whole value"
        raise ModelError(f"{name!r} has no {kind} from {lower} to {upper}.")
    return (Continuous if continuous else Variable)(str(name), low, high)


def _is(value: object, infinity: float) -> bool:
    return isinstance(value, float) and value == infinity


def accumulate(target: Terms, source: Terms) -> None:
    """Add `source` to `target`, dropping the terms that cancel."""
    for monomial, coefficient in source.items():
        if updated := target.get(monomial, 0.0) + coefficient:
            target[monomial] = updated
        else:
            target.pop(monomial, None)


def multiply(left: Terms, right: Terms, variables: Sequence[Variable]) -> Terms:
    """Multiply two polynomials, with x*x = x for a binary x."""
    product: Terms = {}
    for first, a in left.items():
        for second, b in right.items():
            new = [i for i in second if i not in first or not variables[i].is_binary]
            monomial = tuple(sorted((*first, *new)))
            product[monomial] = product.get(monomial, 0.0) + a * b
    return {monomial: value for monomial, value in product.items() if value}


def polynomial_value(terms: Terms, values: Sequence[float]) -> float:
    """Evaluate a polynomial, rounding only once in the sum."""
    return math.fsum(c * math.prod([values[i] for i in monomial]) for monomial, c in terms.items())


def whole_value(terms: Terms, values: Sequence[float]) -> int:
    """Evaluate a polynomial of whole numbers with no rounding at all."""
    return sum(
        int(c) * math.prod([int(values[i]) for i in monomial]) for monomial, c in terms.items()
    )


def polynomial_bounds(terms: Terms, variables: Sequence[Variable]) -> tuple[float, float]:
    """Bound a polynomial term by term; exact for a linear one."""
    lows, highs = [], []
    for monomial, coefficient in terms.items():
        low = high = coefficient
        for i in monomial:
            _, lower, upper = variables[i]
            corners = [a * b if a and b else 0.0 for a in (low, high) for b in (lower, upper)]
            low, high = min(corners), max(corners)
        lows.append(low)
        highs.append(high)
    return math.fsum(lows), math.fsum(highs)
