"""Expressions over a model's variables, written with Python's operators."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, SupportsFloat

from qwright.model.parts import (
    Cover,
    ModelError,
    Square,
    Terms,
    Variable,
    accumulate,
    finite,
    multiply,
    polynomial_bounds,
    polynomial_value,
    whole_value,
)

_NOT_A_NUMBER = "A comparison is not a number. Give it to m.require() or m.implies()."
_NO_TRUTH = (
    "A variable has no value while the model is built, so it cannot be used in `if`, `and`, `or`, "
    "`not`, `in`, max(), min() or a chain such as `1 <= x <= 3`. Use m.implies(), maximum(), "
    "minimum(), between(1, x, 3), or one m.require() for each bound."
)


class Extreme(NamedTuple):
    """`weight` times the largest of `parts`; abs and min are written this way too."""

    weight: float
    parts: tuple[Expr, ...]


class Expr:
    """An immutable sum of polynomial `terms`, `squares`, `covers` and `extremes`."""

    __slots__ = ("_earlier", "_terms", "covers", "extremes", "squares", "variables")
    # Makes numpy scalars hand `2.0 * x` and `3 >= x` over to this class.
    __array_ufunc__ = None
    __hash__ = object.__hash__

    def __init__(
        self,
        variables: Sequence[Variable],
        terms: Terms,
        squares: tuple[Square, ...] = (),
        covers: tuple[Cover, ...] = (),
        extremes: tuple[Extreme, ...] = (),
    ) -> None:
        self.variables = variables  # The model's own list, or () in a constant.
        self.squares, self.covers, self.extremes = squares, covers, extremes
        self._terms = terms
        # `a + b` only links to `a`, so that sum() and += take linear time.
        self._earlier: Expr | None = None

    @property
    def terms(self) -> Terms:
        """Coefficients by sorted tuple of variable numbers; the constant's key is ()."""
        if self._earlier is not None:
            chain, link = [self._terms], self
            while link._earlier is not None:
                link = link._earlier
                chain.append(link._terms)
            merged = dict(chain.pop())
            for terms in reversed(chain):
                accumulate(merged, terms)
            self._terms, self._earlier = merged, None
        return self._terms

    @property
    def constant(self) -> float:
        return self.terms.get((), 0.0)

    @property
    def is_polynomial(self) -> bool:
        """Whether `terms` is all there is."""
        return not (self.squares or self.covers or self.extremes)

    @property
    def is_constant(self) -> bool:
        return self.is_polynomial and not any(self.terms)

    @property
    def is_linear(self) -> bool:
        return self.is_polynomial and max(map(len, self.terms), default=0) <= 1

    @property
    def is_whole(self) -> bool:
        """Whether whole coefficients and variables make every value a whole number."""
        if self.continuous_support():
            return False
        numbers = [*self.terms.values(), *(w for cover in self.covers for w in cover.weights)]
        numbers += [n for weight, terms in self.squares for n in (weight, *terms.values())]
        numbers += [extreme.weight for extreme in self.extremes]
        parts = (part for extreme in self.extremes for part in extreme.parts)
        return all(n % 1 == 0 for n in numbers) and all(part.is_whole for part in parts)

    def support(self) -> set[int]:
        """Return the numbers of the variables that occur."""
        polynomials = [self.terms, *(square.terms for square in self.squares)]
        numbers = {i for terms in polynomials for monomial in terms for i in monomial}
        numbers.update(i for cover in self.covers for i in cover.variables.tolist())
        return numbers.union(*(part.support() for _, parts in self.extremes for part in parts))

    def coefficients(self) -> list[float]:
        """Return numbers of which, at whole values, the expression is a whole combination."""
        numbers = [*self.expanded().terms.values(), *(w for c in self.covers for w in c.weights)]
        for weight, parts in self.extremes:
            numbers += [weight * number for part in parts for number in part.coefficients()]
        return numbers

    def continuous_support(self) -> list[int]:
        return sorted(i for i in self.support() if self.variables[i].is_continuous)

    def whole_value(self, values: Sequence[float]) -> int:
        """Evaluate an expression that `is_whole` exactly, however large its numbers are."""
        value = whole_value(self.terms, values)
        value += sum(int(w) * whole_value(terms, values) ** 2 for w, terms in self.squares)
        for weight, parts in self.extremes:
            value += int(weight) * max(part.whole_value(values) for part in parts)
        return value + sum(int(w) for cover in self.covers for w in cover.reached(values).tolist())

    def value(self, values: Sequence[float]) -> float:
        """Evaluate at one value for each variable, in order."""
        addends = [polynomial_value(self.terms, values)]
        addends += [w * polynomial_value(terms, values) ** 2 for w, terms in self.squares]
        addends += [w * max(part.value(values) for part in parts) for w, parts in self.extremes]
        addends += [float(cover.reached(values).sum()) for cover in self.covers]
        return math.fsum(addends)

    def bounds(self) -> tuple[float, float]:
        """Return limits that no value lies outside; they need not be reached."""
        ranges = [polynomial_bounds(self.terms, self.variables)]
        for weight, terms in self.squares:
            low, high = polynomial_bounds(terms, self.variables)
            ranges.append((weight * max(low, -high, 0) ** 2, weight * max(-low, high) ** 2))
        for weight, parts in self.extremes:
            lows, highs = zip(*(part.bounds() for part in parts), strict=True)
            ranges.append((weight * max(lows), weight * max(highs)))
        ranges += [(w[w < 0].sum(), w[w > 0].sum()) for _, _, w in self.covers]
        return math.fsum(map(min, ranges)), math.fsum(map(max, ranges))

    def expanded(self) -> Expr:
        """Return the same expression with its squares multiplied out."""
        if not self.squares:
            return self
        terms = dict(self.terms)
        for weight, inner in self.squares:
            weighted = {monomial: weight * c for monomial, c in inner.items()}
            accumulate(terms, multiply(weighted, inner, self.variables))
        return Expr(self.variables, terms, (), self.covers, self.extremes)

    def __add__(self, other: Operand) -> Expr:
        other = as_expr(other)
        result = Expr(
            shared_variables((self, other)),
            other.terms,
            self.squares + other.squares,
            self.covers + other.covers,
            self.extremes + other.extremes,
        )
        result._earlier = self
        return result

    __radd__ = __add__

    def __sub__(self, other: Operand) -> Expr:
        return self + -as_expr(other)

    def __rsub__(self, other: Operand) -> Expr:
        return -self + other

    def __neg__(self) -> Expr:
        return self._scaled(-1.0)

    def __pos__(self) -> Expr:
        return self

    def __mul__(self, other: Operand) -> Expr:
        if not isinstance(other, Expr | Comparison):
            return self._scaled(finite(other))
        left, right = self, as_expr(other)
        variables = shared_variables((left, right))
        if left.is_constant or right.is_constant:
            return (
                right._scaled(left.constant) if left.is_constant else left._scaled(right.constant)
            )
        if left.covers or right.covers or (left.extremes and right.extremes):
            raise ModelError(
                "covered() can be multiplied only by a number, and abs, minimum or maximum only by "
                "a polynomial. Require an integer variable to equal it, and multiply that."
            )
        left, right = left.expanded(), right.expanded()
        extremes = _times(left.extremes, right) + _times(right.extremes, left)
        return Expr(variables, multiply(left.terms, right.terms, variables), extremes=extremes)

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Expr:
        divisor = as_expr(other)
        if not divisor.is_constant or not divisor.constant:
            raise ModelError("An expression can be divided only by a number other than zero.")
        return self._scaled(1 / divisor.constant)

    def __rtruediv__(self, other: Operand) -> Expr:
        return as_expr(other) / self

    def __invert__(self, *_: object) -> NoReturn:
        raise ModelError("Write not x as 1 - x, x and y as x * y, and x or y as m.clause([x, y]).")

    __and__ = __or__ = __xor__ = __invert__

    def __pow__(self, exponent: int) -> Expr:
        power = finite(exponent)
        if power < 0 or power % 1:
            raise ModelError(f"A power must be a whole number from 0 up, not {exponent}.")
        if power == 2 and self.is_linear and sum(map(len, self.terms)) > 1:
            return Expr(self.variables, {}, squares=(Square(1.0, self.terms),))
        return math.prod([self] * int(power), start=as_expr(1))

    def __abs__(self) -> Expr:
        return Expr(self.variables, {}, extremes=(Extreme(1.0, (self, -self)),))

    def __le__(self, other: Operand) -> Comparison:
        difference, bound = self._against(other)
        return Comparison(difference, -math.inf, bound)

    def __ge__(self, other: Operand) -> Comparison:
        difference, bound = self._against(other)
        return Comparison(difference, bound, math.inf)

    def __eq__(self, other: Operand) -> Comparison:  # type: ignore[override]
        difference, bound = self._against(other)
        return Comparison(difference, bound, bound)

    def __lt__(self, other: Operand) -> Comparison:
        difference, bound = self._against(other)
        if not difference.is_whole:
            return Comparison(difference, -math.inf, bound, is_strict=True)
        return Comparison(difference, -math.inf, math.ceil(bound) - 1.0)

    def __gt__(self, other: Operand) -> Comparison:
        below = -self < -as_expr(other)
        return Comparison(-below.expr, -below.upper, math.inf, below.is_strict)

    def __ne__(self, other: Operand) -> Comparison:  # type: ignore[override]
        return abs(self - other) > 0

    def __bool__(self) -> NoReturn:
        raise ModelError(_NO_TRUTH)

    def with_terms(self, terms: Terms) -> Expr:
        """Return the same squares, covers and extremes beside another polynomial."""
        return Expr(self.variables, terms, self.squares, self.covers, self.extremes)

    def over(self, variables: Sequence[Variable]) -> Expr:
        """Return the same expression in another model's variables of the same numbers."""
        extremes = tuple(
            Extreme(weight, tuple(part.over(variables) for part in parts))
            for weight, parts in self.extremes
        )
        return Expr(variables, self.terms, self.squares, self.covers, extremes)

    def __repr__(self) -> str:
        words = [
            "*".join([f"{c:.15g}", *(self.variables[i].name for i in monomial)])
            for monomial, c in self.terms.items()
        ]
        words += [f"{w:.15g}*({Expr(self.variables, terms)})**2" for w, terms in self.squares]
        words += [f"{w:.15g}*maximum{parts}" for w, parts in self.extremes]
        words += [f"covered({len(cover.weights)} items)" for cover in self.covers]
        return " + ".join(words) or "0"

    def _scaled(self, factor: float) -> Expr:
        if not factor:
            return Expr(self.variables, {})
        terms = {monomial: factor * c for monomial, c in self.terms.items()}
        if self.is_polynomial:
            return Expr(self.variables, terms)
        return Expr(
            self.variables,
            terms,
            tuple(Square(factor * weight, inner) for weight, inner in self.squares),
            tuple(cover._replace(weights=factor * cover.weights) for cover in self.covers),
            tuple(Extreme(factor * weight, parts) for weight, parts in self.extremes),
        )

    def _against(self, other: Operand) -> tuple[Expr, float]:
        """Move variables to the left of a comparison and constants to the right."""
        difference = self - other
        return difference - difference.constant, 0.0 - difference.constant


Operand = Expr | SupportsFloat


@dataclass(frozen=True, eq=False)
class Comparison:
    """`lower <= expr <= upper`, as made by a comparison operator."""

    expr: Expr
    lower: float
    upper: float
    # The bound itself is left out. No solver can require that, but `implies` can negate it.
    is_strict: bool = False

    def __bool__(self) -> NoReturn:
        raise ModelError(_NO_TRUTH)

    def __add__(self, other: object) -> NoReturn:
        raise ModelError(_NOT_A_NUMBER)

    __radd__ = __mul__ = __rmul__ = __rsub__ = __add__


def as_expr(value: Operand) -> Expr:
    """Wrap a number; pass an expression through."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, Comparison):
        raise ModelError(_NOT_A_NUMBER)
    number = finite(value)
    return Expr((), {(): number} if number else {})


def shared_variables(expressions: Iterable[Expr]) -> Sequence[Variable]:
    """Return the variables of the one model that the expressions belong to."""
    found: Sequence[Variable] = ()
    for expression in expressions:
        if expression.variables and expression.variables is not found:
            if found:
                raise ModelError("Variables of two different models cannot be combined.")
            found = expression.variables
    return found


def _times(extremes: tuple[Extreme, ...], polynomial: Expr) -> tuple[Extreme, ...]:
    """Multiply by moving each monomial inside the maximum, which needs it to be non-negative."""
    products = []
    for weight, parts in extremes:
        for monomial, coefficient in polynomial.terms.items():
            factor = Expr(polynomial.variables, {monomial: 1.0})
            if factor.bounds()[0] < 0:
                raise ModelError("abs, minimum and maximum cannot multiply a negative variable.")
            products.append(Extreme(weight * coefficient, tuple(factor * part for part in parts)))
    return tuple(products)
