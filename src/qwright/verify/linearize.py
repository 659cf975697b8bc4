"""A model restated with linear rows alone, written apart from the compiler that it checks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from qwright.model import Constraint, Cover, Expr, Extreme, Model, Square
from qwright.model.parts import Terms, multiply
from qwright.verify.milp import ONE, WORKING_SIZE, Linear, Milp, add_to

MOST_PRODUCTS = 300_000
# Beyond this, the tolerance on a square's tangents hides the step from one value to the next.
LARGEST_ROOT = 1e4
# A quadratic in more continuous variables than this is not tested for convexity.
MOST_COUPLED = 1000


class TooManyProductsError(Exception):
    """The linear form would be too large to be of any use."""


class MissingBoundError(Exception):
    """A product, or a choice among several values, needs a bound that a variable lacks."""


@dataclass(frozen=True)
class Parabola:
    """Two columns that stand for `height >= point²`, which tangents enforce where it matters."""

    point: int
    height: int


class Linearization:
    """`pressure` is +1 where the program gains from a lower value, -1 from a higher, 0 if unknown.

    A stand-in column needs holding only on the side towards which it is pressed.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.program = Milp()
        self.parabolas: list[Parabola] = []
        self.variables = self.program.columns(
            [v.lower for v in model.variables], [v.upper for v in model.variables]
        )
        for column, variable in zip(self.variables, model.variables, strict=True):
            if variable.is_continuous:
                self.program.continuous.add(column)
            else:
                self.program.whole.append(column)
        # False once a product of continuous variables is only enclosed, which no tangent mends.
        self.is_exact = True
        self._products: dict[tuple[int, int], int] = {}
        self._digits: dict[int, range] = {}
        self.objective = add_to({}, self._expression(model.objective, model.sign), model.sign)
        for constraint in model.constraints:
            self._constraint(constraint)

    def add_tangent(self, parabola: Parabola, at: float) -> None:
        self.program.cut({parabola.height: 1.0, parabola.point: -2 * at}, lower=-at * at)

    def _constraint(self, constraint: Constraint) -> None:
        lower, upper = constraint.lower, constraint.upper
        linear = self._expression(constraint.expr, (upper < math.inf) - (lower > -math.inf))
        if constraint.weight is None:
            self.program.row(linear, lower, upper)
            return
        missed = self.program.column(0, math.inf)
        self.objective[missed] = constraint.weight
        self.program.row(linear | {missed: 1.0}, lower=lower)
        self.program.row(linear | {missed: -1.0}, upper=upper)

    def _expression(self, expr: Expr, pressure: int) -> Linear:
        terms, squares = self._split_off_squares(expr.terms, pressure)
        linear = self._polynomial(terms)
        for square in (*expr.squares, *squares):
            add_to(linear, self._square(square, pressure))
        for cover in expr.covers:
            add_to(linear, self._cover(cover, pressure))
        for extreme in expr.extremes:
            add_to(linear, self._extreme(extreme, pressure))
        return linear

    def _split_off_squares(self, terms: Terms, pressure: int) -> tuple[Terms, list[Square]]:
        """Write products of two continuous variables as squares, if together they are convex."""
        if not self.program.continuous:
            return terms, []
        variables = self.model.variables
        pairs = {
            monomial: c
            for monomial, c in terms.items()
            if len(monomial) == 2 and all(variables[i].is_continuous for i in monomial)
        }
        rest = {monomial: c for monomial, c in terms.items() if monomial not in pairs}
        if all(i == j for i, j in pairs):
            return rest, [Square(c, {(i,): 1.0}) for (i, _), c in pairs.items()]
        numbers, places = np.unique(list(pairs), return_inverse=True)
        if len(numbers) > MOST_COUPLED or not pressure:
            return terms, []
        upper = sparse.coo_array((list(pairs.values()), places.T), (len(numbers),) * 2).toarray()
        weights, directions = np.linalg.eigh((upper + upper.T) / 2)
        noise = 1e-12 * np.abs(weights).max()
        if (weights * pressure < -noise).any():
            return terms, []
        return rest, [
            Square(weight, {(i,): c for i, c in zip(numbers.tolist(), along, strict=True) if c})
            for weight, along in zip(weights.tolist(), directions.T.tolist(), strict=True)
            if abs(weight) > noise
        ]

    def _polynomial(self, terms: Terms) -> Linear:
        linear: Linear = {}
        continuous = self.program.continuous
        for monomial, coefficient in terms.items():
            column, factors = ONE, [self.variables[variable] for variable in monomial]
            if continuous:
                factors.sort(key=lambda factor: factor not in continuous)
            for factor in factors:
                column = self._product(factor, column)
            linear[column] = linear.get(column, 0.0) + coefficient
        return linear

    def _product(self, factor: int, other: int) -> int:
        """The column for a variable's column times any other; exact if the variable is discrete."""
        if other == ONE:
            return factor
        if (factor, other) in self._products:
            return self._products[factor, other]
        if len(self._products) > MOST_PRODUCTS:
            raise TooManyProductsError
        program = self.program
        least, most = program.lower[factor], program.upper[factor]
        low, high = program.lower[other], program.upper[other]
        if math.isinf(most - least + high - low):
            raise MissingBoundError
        corners = [least * low, least * high, most * low, most * high]
        product = self._products[factor, other] = program.column(min(corners), max(corners))
        if other in program.continuous:
            program.continuous.add(product)
        if (least, most) != (0, 1) and factor not in program.continuous:
            digits = enumerate(self._binary_digits(factor))
            parts = {self._product(digit, other): 2.0**place for place, digit in digits}
            program.row(parts | {other: least, product: -1}, 0, 0)
            return product
        # McCormick's envelope, which is exact wherever one of the two is at a bound.
        self.is_exact &= factor not in program.continuous
        for a, b, side in ((least, high, 1), (least, low, -1), (most, low, 1), (most, high, -1)):
            row = add_to({product: side, factor: -side * b}, {other: -side * a})
            program.row(row, upper=-side * a * b)
        return product

    def _binary_digits(self, column: int) -> range:
        if column not in self._digits:
            least = self.program.lower[column]
            count = int(self.program.upper[column] - least).bit_length()
            digits = self._digits[column] = self.program.columns([0] * count, [1] * count, True)
            places = {digit: 2.0**place for place, digit in enumerate(digits)}
            self.program.row(places | {column: -1}, -least, -least)
        return self._digits[column]

    def _square(self, square: Square, pressure: int) -> Linear:
        weight, terms = square
        if weight * pressure <= 0:
            if len(terms) ** 2 > 2 * MOST_PRODUCTS:
                raise TooManyProductsError
            expanded = multiply(terms, terms, self.model.variables)
            return add_to({}, self._polynomial(expanded), weight)
        inner = self._polynomial(terms)
        low, high = self.program.span(inner)
        reach = max(-low, high)
        discrete = self.program.continuous.isdisjoint(inner)
        # A continuous value settles anywhere below a parabola that the tolerance lets it.
        scale = max(1.0 if discrete else 10.0, WORKING_SIZE / reach) if reach else 1.0
        parabola = Parabola(
            point=self.program.column(low * scale, high * scale),
            height=self.program.column(0, (reach * scale) ** 2),
        )
        self.program.too_coarse |= discrete and reach > LARGEST_ROOT
        self.program.cut(add_to({parabola.point: -1.0}, inner, scale), 0, 0)
        self.parabolas.append(parabola)
        first, last = np.nan_to_num([low, high], posinf=LARGEST_ROOT, neginf=-LARGEST_ROOT)
        for at in np.linspace(first, last, 9):
            self.add_tangent(parabola, at * scale)
        return {parabola.height: weight / scale**2}

    def _cover(self, cover: Cover, pressure: int) -> Linear:
        coverers, weights = _distinct_items(cover)
        count = len(weights)
        reached = self.program.columns([0] * count, [1] * count)
        columns = np.asarray(cover.variables)[coverers.indices] + self.variables.start
        shape = (count, reached.stop)
        by_item = sparse.csr_array((np.ones(coverers.nnz), columns, coverers.indptr), shape)
        own = sparse.eye_array(*shape, k=reached.start, format="csr")
        # Where an item is wanted, it needs a coverer; where it is shunned, any coverer brings it.
        self.program.rows((by_item - own)[weights * pressure <= 0], 0, math.inf)
        for item in np.flatnonzero(weights * pressure >= 0).tolist():
            for column in columns[coverers.indptr[item] : coverers.indptr[item + 1]].tolist():
                self.program.row({reached[item]: 1, column: -1}, lower=0)
        return dict(zip(reached, weights.tolist(), strict=True))

    def _extreme(self, extreme: Extreme, pressure: int) -> Linear:
        pressure *= 1 if extreme.weight > 0 else -1
        parts = [self._expression(part, pressure) for part in extreme.parts]
        lows, highs = zip(*map(self.program.span, parts), strict=True)
        largest = self.program.column(max(lows), max(highs))
        if not all(self.program.continuous.isdisjoint(part) for part in parts):
            self.program.continuous.add(largest)
        if pressure >= 0:
            for part in parts:
                self.program.row(part | {largest: -1}, upper=0)
        if pressure <= 0:
            self._cap_at_one_part(largest, parts, lows)
        return {largest: extreme.weight}

    def _cap_at_one_part(self, largest: int, parts: list[Linear], lows: Sequence[float]) -> None:
        if math.isinf(self.program.upper[largest] - min(lows)):
            raise MissingBoundError
        picks = self.program.columns([0] * len(parts), [1] * len(parts), whole=True)
        self.program.row(dict.fromkeys(picks, 1.0), 1, 1)
        for part, pick, low in zip(parts, picks, lows, strict=True):
            slack = self.program.upper[largest] - low
            self.program.row(part | {largest: -1, pick: -slack}, lower=-slack)


def _distinct_items(cover: Cover) -> tuple[sparse.csr_array, np.ndarray]:
    """Items by their coverers, those with the same coverers as one item of their summed weight."""
    by_item = sparse.csr_array(cover.incidence.T)
    by_item.sort_indices()
    first: dict[bytes, int] = {}
    weights = np.zeros(by_item.shape[0])
    for item, coverers in enumerate(np.split(by_item.indices, by_item.indptr[1:-1])):
        if len(coverers):
            weights[first.setdefault(coverers.tobytes(), item)] += cover.weights[item]
    kept = np.flatnonzero(weights)
    return by_item[kept], weights[kept]
