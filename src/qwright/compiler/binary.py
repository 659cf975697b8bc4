"""A model as an all-binary constrained minimization in arrays: no slack and no penalties."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from qwright.compiler.decoder import Decoder
from qwright.compiler.reductions.base import reduce
from qwright.compiler.reductions.degree import ReduceDegree
from qwright.compiler.reductions.extremes import RemoveExtremes
from qwright.compiler.reductions.integers import EncodeIntegers
from qwright.compiler.reductions.soft import PriceSoftConstraints
from qwright.model import Constraint, Cover, Expr, Model
from qwright.model.model import ABSOLUTE_ROUNDING, ROUNDING
from qwright.model.parts import Terms

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Squares:
    """The sum over k of `weights[k] * (matrix[k] @ bits + offsets[k]) ** 2`."""

    weights: Floats
    matrix: sparse.csr_array
    offsets: Floats

    def value(self, bits: Floats) -> float:
        return float(self.weights @ (self.matrix @ bits + self.offsets) ** 2)


@dataclass(frozen=True)
class Coverage:
    """The sum of `weights` (of either sign) over the items that a set bit covers."""

    matrix: sparse.csr_array  # boolean, bits x items
    weights: Floats

    def value(self, bits: Floats) -> float:
        return float(self.weights[self.matrix[np.flatnonzero(bits)].sum(axis=0) > 0].sum())


@dataclass(frozen=True)
class Rows:
    """`lower <= matrix @ bits <= upper`, with infinite bounds where a side is open."""

    names: tuple[str, ...]
    matrix: sparse.csr_array
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class CoverageRow:
    """`lower <= linear @ bits + coverage.value(bits) <= upper`."""

    name: str
    linear: Floats
    coverage: Coverage
    lower: float
    upper: float


@dataclass(frozen=True)
class BinaryProblem:
    """Minimize constant + linear + quadratic + squares + coverage, subject to the rows.

    At an optimum the model's objective is `sign * objective(bits)`. Elsewhere an auxiliary bit
    that stands for a maximum may be higher than it need be, so the model's value can be better.
    """

    sign: int
    constant: float
    linear: Floats
    quadratic: sparse.csr_array  # strictly upper triangular
    squares: Squares
    coverage: Coverage | None
    rows: Rows
    coverage_rows: tuple[CoverageRow, ...]
    decoder: Decoder

    @property
    def num_bits(self) -> int:
        return len(self.linear)

    @property
    def origins(self) -> list[tuple[int | None, int]]:
        """For each bit, its model variable (None for an auxiliary bit) and its weight in it."""
        origins: list[tuple[int | None, int]] = [(None, 0)] * self.num_bits
        for number, variable in enumerate(self.decoder.variables):
            for bit, weight in variable.bits:
                origins[bit] = (number, weight)
        return origins

    def decode(self, bits: ArrayLike) -> list[int]:
        """Return the value of each of the model's variables, in order."""
        return list(self.decoder.decode(np.asarray(bits).tolist()).values())

    def objective(self, bits: ArrayLike) -> float:
        x = np.asarray(bits, dtype=float)
        value = self.constant + self.linear @ x + x @ (self.quadratic @ x) + self.squares.value(x)
        return float(value + (self.coverage.value(x) if self.coverage else 0.0))

    def violations(self, bits: ArrayLike) -> Floats:
        """Return how far each row, then each coverage row, is missed: 0 where it holds."""
        x, extra = np.asarray(bits, dtype=float), self.coverage_rows
        values = np.append(
            self.rows.matrix @ x, [r.linear @ x + r.coverage.value(x) for r in extra]
        )
        lower = np.append(self.rows.lower, [row.lower for row in extra])
        upper = np.append(self.rows.upper, [row.upper for row in extra])
        amounts = np.maximum(lower - values, values - upper)
        return np.where(amounts > ABSOLUTE_ROUNDING + ROUNDING * np.abs(values), amounts, 0.0)


def lower(model: Model) -> BinaryProblem:
    """Rewrite any model over bits. In an all-binary model, bit i is variable i."""
    steps = [
        PriceSoftConstraints(),
        RemoveExtremes(),
        EncodeIntegers(),
        ReduceDegree(),
    ]
    return as_arrays(*reduce(model, steps))


def as_arrays(model: Model, decoder: Decoder) -> BinaryProblem:
    """Store an all-binary model with a quadratic objective and hard linear constraints.

    This is the one place where a maximization is negated.
    """
    objective, size, sign = model.objective, len(model.variables), model.sign
    linear, quadratic = split_by_degree(objective.terms, size)
    squares = Squares(
        np.array([sign * square.weight for square in objective.squares], dtype=float),
        *stack([square.terms for square in objective.squares], size),
    )
    plain = [constraint for constraint in model.constraints if not constraint.expr.covers]
    matrix, constants = stack([constraint.expr.terms for constraint in plain], size)
    rows = Rows(
        tuple(constraint.name for constraint in plain),
        matrix,
        np.array([constraint.lower for constraint in plain]) - constants,
        np.array([constraint.upper for constraint in plain]) - constants,
    )
    return BinaryProblem(
        sign=sign,
        constant=sign * objective.constant,
        linear=sign * linear,
        quadratic=sign * quadratic,
        squares=squares,
        coverage=_coverage(objective, sign) if objective.covers else None,
        rows=rows,
        coverage_rows=tuple(_coverage_row(c) for c in model.constraints if c.expr.covers),
        decoder=decoder,
    )


def split_by_degree(terms: Terms, size: int) -> tuple[Floats, sparse.csr_array]:
    """Return a quadratic polynomial's linear coefficients and its couplings."""
    degrees = np.fromiter(map(len, terms), dtype=np.int64, count=len(terms))
    values = np.fromiter(terms.values(), dtype=float, count=len(terms))
    numbers = np.fromiter(chain.from_iterable(terms), dtype=np.int64)
    starts = np.cumsum(degrees) - degrees
    linear = np.zeros(size)
    linear[numbers[starts[degrees == 1]]] = values[degrees == 1]
    pairs = starts[degrees == 2]
    entries = (values[degrees == 2], (numbers[pairs], numbers[pairs + 1]))
    return linear, sparse.csr_array(entries, shape=(size, size))


def stack(sums: Sequence[Terms], size: int) -> tuple[sparse.csr_array, Floats]:
    """Return linear sums as the rows of a matrix, and their constants."""
    rows = [row for row, terms in enumerate(sums) for monomial in terms if monomial]
    columns = [monomial[0] for terms in sums for monomial in terms if monomial]
    values = [value for terms in sums for monomial, value in terms.items() if monomial]
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(sums), size), dtype=float)
    return matrix, np.array([terms.get((), 0.0) for terms in sums], dtype=float)


def _coverage(expr: Expr, sign: int = 1) -> Coverage:
    matrices = [_by_bit(cover, len(expr.variables)) for cover in expr.covers]
    weights = np.concatenate([cover.weights for cover in expr.covers])
    return Coverage(sparse.hstack(matrices, format="csr"), sign * weights)


def _by_bit(cover: Cover, size: int) -> sparse.csr_array:
    count = len(cover.variables)
    if np.array_equal(cover.variables, np.arange(size)):
        return cover.incidence
    entries = (np.ones(count, dtype=bool), (cover.variables, np.arange(count)))
    return (sparse.csr_array(entries, shape=(size, count)) @ cover.incidence).sorted_indices()


def _coverage_row(constraint: Constraint) -> CoverageRow:
    expr = constraint.expr
    linear, _ = split_by_degree(expr.terms, len(expr.variables))
    lower, upper = constraint.lower - expr.constant, constraint.upper - expr.constant
    return CoverageRow(constraint.name, linear, _coverage(expr), lower, upper)
