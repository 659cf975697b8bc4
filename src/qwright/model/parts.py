"""The plain data that expressions are made of, and polynomial arithmetic on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from qwright.errors import InputError

if TYPE_CHECKING:
    from qwright.model.expression import Expr

# Sorted variable numbers: () is the constant, and only an integer variable repeats.
Monomial = tuple[int, ...]
Terms = dict[Monomial, float]


class ModelError(InputError):
    """A model was written in a way that has no clear meaning."""


class Variable(NamedTuple):
    """A whole number from `lower` to `upper`, both included."""

    name: str
    lower: int = 0
    upper: int = 1

    @property
    def is_binary(self) -> bool:
        return self.lower == 0 and self.upper == 1


class Square(NamedTuple):
    """`weight` times the square of the linear sum `terms`, kept unexpanded."""

    weight: float
    terms: Terms


class Cover(NamedTuple):
    """The sum of `weights` over the items that at least one chosen variable covers."""

    variables: Any  # integer array: the variable of each row of `incidence`
    incidence: Any  # boolean CSR array, rows x items
    weights: Any  # float array, one an item


class Extreme(NamedTuple):
    """`weight` times the largest of `parts`; abs and min are written this way too."""

    weight: float
    parts: tuple[Expr, ...]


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


def polynomial_value(terms: Terms, values: Sequence[int]) -> float:
    """Evaluate a polynomial, rounding only once in the sum."""
    return math.fsum(c * math.prod([values[i] for i in monomial]) for monomial, c in terms.items())


def polynomial_bounds(terms: Terms, variables: Sequence[Variable]) -> tuple[float, float]:
    """Bound a polynomial term by term; exact for a linear one."""
    lows, highs = [], []
    for monomial, coefficient in terms.items():
        low = high = coefficient
        for i in monomial:
            _, lower, upper = variables[i]
            corners = (low * lower, low * upper, high * lower, high * upper)
            low, high = min(corners), max(corners)
        lows.append(low)
        highs.append(high)
    return math.fsum(lows), math.fsum(highs)
