"""The one array form of a problem: all its constraints in one matrix, ready to clamp and split."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from qwright.model.constraint import ABSOLUTE_ROUNDING

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
# A value for each variable; bits may be flags.
Point = NDArray[Any]


class SparseLines(NamedTuple):
    """A sparse matrix as compiled loops read it."""

    starts: Indices
    places: Indices
    entries: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "SparseLines":
        starts, places = matrix.indptr.astype(np.intp), matrix.indices.astype(np.intp)
        return cls(starts, places, matrix.data.astype(float))


@dataclass(frozen=True)
class Squares:
    """The sum over k of `weights[k] * (matrix[k] @ x + offsets[k]) ** 2`."""

    weights: Floats
    matrix: sparse.csr_array
    offsets: Floats

    def value(self, x: Floats) -> float:
        return float(self.weights @ (self.matrix @ x + self.offsets) ** 2)


@dataclass(frozen=True)
class ArrayProblem:
    """Minimize constant + linear·x + ½xᵀ·pairs·x + squares + item_costs·covered.

    Subject to lower ≤ rows·x ≤ upper, where each of the first rows also has a coverage term:
    row r adds item_rows[r]·covered. An item is covered when one of its bits is set.
    Only a problem that `is_binary` has items, and can be simplified, clamped and split.
    """

    constant: float
    linear: Floats
    pairs: sparse.csr_array  # symmetric; a bit has nothing on the diagonal
    squares: Squares
    items: sparse.csr_array  # items x bits, of ones
    item_costs: Floats
    item_rows: Floats
    rows: sparse.csr_array
    lower: Floats
    upper: Floats
    # By how much each row may be missed through rounding.
    tolerances: Floats
    # Each variable's range and kind.
    low: Floats
    high: Floats
    continuous: Flags
    # Lines of three variables, of which the first is always the product of the other two.
    products: Indices

    @property
    def size(self) -> int:
        return len(self.linear)

    @cached_property
    def binary(self) -> Flags:
        binary: Flags = (self.low == 0) & (self.high == 1) & ~self.continuous
        return binary

    @property
    def is_binary(self) -> bool:
        return bool(self.binary.all()) and not self.products.size

    @property
    def is_linear(self) -> bool:
        """Whether the objective is."""
        return not (self.pairs.nnz or self.squares.matrix.nnz or self.item_costs.any())

    @cached_property
    def clauses(self) -> Flags:
        """The rows that ask for at least one of their bits."""
        lengths = np.diff(self.rows.indptr)
        clauses: Flags = ((self.rows == 1).sum(axis=1) == lengths) & (lengths > 0)
        clauses[: len(self.item_rows)] = False
        clauses &= (self.lower == 1) & np.isinf(self.upper)
        return clauses

    @cached_property
    def bit_items(self) -> sparse.csr_array:
        return self.items.T.tocsr()

    @cached_property
    def columns(self) -> sparse.csr_array:
        return self.rows.T.tocsr()

    @cached_property
    def square_columns(self) -> sparse.csr_array:
        return self.squares.matrix.T.tocsr()

    @cached_property
    def shares(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Matrices that average over each row's variables, and over each variable's rows."""
        patterns = abs(self.rows.sign()), abs(self.columns.sign())
        rows, columns = (p / np.maximum(p.sum(axis=1), 1)[:, None] for p in patterns)
        return rows.tocsr(), columns.tocsr()

    @cached_property
    def row_steps(self) -> Floats:
        """The most that one bit can move each row by."""
        steps: Floats = np.zeros(len(self.lower))
        if self.size:
            steps += abs(self.rows).max(axis=1).toarray()
            covering = self.bit_items @ np.abs(self.item_rows.T)
            steps[: len(self.item_rows)] += covering.max(axis=0)
        return steps

    def gradient(self, x: Floats) -> Floats:
        """Of the objective, without coverage."""
        squares = self.squares
        slopes = 2 * squares.weights * (squares.matrix @ x + squares.offsets)
        gradient: Floats = self.linear + self.pairs @ x + self.square_columns @ slopes
        return gradient

    def with_products(self, x: Floats) -> Floats:
        x = x.copy()
        for product, first, second in self.products.tolist():
            x[product] = x[first] * x[second]
        return x

    def row_effects(self, matrix: sparse.csr_array) -> tuple[Flags, Flags]:
        """Whether each column moves some row away from a bound, and whether towards one."""
        count = matrix.shape[0]
        floors, ceilings = np.isfinite(self.lower[:count]), np.isfinite(self.upper[:count])
        rises, falls = (matrix > 0).T, (matrix < 0).T
        return rises @ floors | falls @ ceilings, rises @ ceilings | falls @ floors

    def objective(self, bits: Point, covered: Flags) -> float:
        x = bits.astype(float)
        polynomial = self.linear @ x + x @ (self.pairs @ x) / 2 + self.squares.value(x)
        return float(self.constant + polynomial + self.item_costs @ covered)

    def row_values(self, bits: Point, covered: Flags) -> Floats:
        values: Floats = self.rows @ bits.astype(float)
        values[: len(self.item_rows)] += self.item_rows @ covered
        return values

    def rank(self, bits: Point, covered: Flags | None = None) -> tuple[float, float]:
        """Lower is better: the violation, in steps of one bit, and then the objective."""
        covered = self.items @ bits.astype(float) > 0 if covered is None else covered
        violations, steps = self.violations(self.row_values(bits, covered)), self.row_steps
        return float(violations @ (1 / np.where(steps > 0, steps, 1))), self.objective(
            bits, covered
        )

    def row_ranges(self) -> tuple[Floats, Floats]:
        """Bounds on the value of each row."""
        least, most = self.rows.minimum(0).sum(axis=1), self.rows.maximum(0).sum(axis=1)
        least[: len(self.item_rows)] += np.minimum(self.item_rows, 0).sum(axis=1)
        most[: len(self.item_rows)] += np.maximum(self.item_rows, 0).sum(axis=1)
        return least, most

    def violations(self, values: Floats, rows: Indices | slice = slice(None)) -> Floats:
        """How far these values fall outside their rows' bounds."""
        amounts = np.maximum(self.lower[rows] - values, values - self.upper[rows])
        return np.where(amounts > self.tolerances[rows], amounts, 0.0)

    def clamp(self, free: Indices, bits: Flags) -> "ArrayProblem":
        """The problem over the `free` bits, the others keeping their value in `bits`."""
        fixed = bits.copy()
        fixed[free] = False
        x = fixed.astype(float)
        covered = self.items @ x > 0
        values, sums = self.row_values(fixed, covered), self.square_columns[free].T.tocsr()
        open_ = np.diff(sums.indptr) > 0
        offsets = self.squares.offsets + self.squares.matrix @ x
        squares = Squares(self.squares.weights[open_], sums[open_], offsets[open_])
        return ArrayProblem(
            constant=self.objective(fixed, covered) - squares.value(np.zeros(len(free))),
            linear=(self.linear + self.pairs @ x)[free],
            pairs=self.pairs[free][:, free],
            squares=squares,
            items=self.bit_items[free].T.tocsr()[~covered],
            item_costs=self.item_costs[~covered],
            item_rows=self.item_rows[:, ~covered],
            rows=self.columns[free].T.tocsr(),
            lower=self.lower - values,
            upper=self.upper - values,
            tolerances=self.tolerances,
            low=self.low[free],
            high=self.high[free],
            continuous=self.continuous[free],
            products=self.products,
        ).simplified()

    def component(self, bits: Indices) -> "ArrayProblem":
        """The terms and rows of bits that no others affect."""
        problem = self.clamp(bits, np.zeros(self.size, bool))
        return problem.with_rows(problem.row_steps > 0)

    def with_rows(self, keep: Flags) -> "ArrayProblem":
        return replace(
            self,
            item_rows=self.item_rows[keep[: len(self.item_rows)]],
            rows=self.rows[keep],
            lower=self.lower[keep],
            upper=self.upper[keep],
            tolerances=self.tolerances[keep],
        )

    def simplified(self) -> "ArrayProblem":
        """Without repeated items, and without rows that always hold."""
        problem = self._with_items_merged()._with_needed_items_as_rows()
        least, most = problem.row_ranges()
        problem = problem.with_rows(problem.violations(least) + problem.violations(most) > 0)
        return problem._with_items_merged()

    def _with_items_merged(self) -> "ArrayProblem":
        """Items with the same bits become one; items with no bit or no weight are dropped."""
        weights = np.vstack([self.item_costs, self.item_rows])
        used = np.flatnonzero(weights.any(axis=0) & (np.diff(self.items.indptr) > 0))
        first, merged = distinct_rows(self.items[used])
        weights = np.array([np.bincount(merged, row[used], len(first)) for row in weights], float)
        items = self.items[used[first]]
        return replace(self, items=items, item_costs=weights[0], item_rows=weights[1:])

    def _with_needed_items_as_rows(self) -> "ArrayProblem":
        """An item that a limit cannot do without becomes a row of its own: Σ bits ≥ 1."""
        count = len(self.item_rows)
        least, most = self.row_ranges()
        spare_above = (most - self.lower + self.tolerances)[:count, None]
        spare_below = (self.upper - least + self.tolerances)[:count, None]
        needed = ((self.item_rows > spare_above) | (-self.item_rows > spare_below)).any(axis=0)
        if not needed.any() or (spare_above < 0).any() or (spare_below < 0).any():
            return self
        gained, ones = np.zeros(len(self.lower)), np.ones(needed.sum())
        gained[:count] = self.item_rows @ needed
        return replace(
            self,
            item_rows=self.item_rows * ~needed,
            rows=sparse.vstack([self.rows, self.items[needed]], format="csr"),
            lower=np.append(self.lower - gained, ones),
            upper=np.append(self.upper - gained, np.inf * ones),
            tolerances=np.append(self.tolerances, ABSOLUTE_ROUNDING * ones),
        )


def distinct_rows(matrix: sparse.csr_array) -> tuple[Indices, Indices]:
    """The first row with each pattern of entries, and each row's place among those."""
    # A pattern's key is the sum of its columns' random numbers: two collide once in 2^64 times.
    numbers = np.random.default_rng(0).integers(2**64, size=matrix.shape[1], dtype=np.uint64)
    running = np.cumulative_sum(numbers[matrix.indices], include_initial=True)
    keys = np.diff(running[matrix.indptr])
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.unique(first[places], return_inverse=True)


def entries(matrix: sparse.csr_array, rows: Indices) -> tuple[Indices, Indices, Floats]:
    """For each entry in these rows: its place in `rows`, its column and its value.

    Slicing a scipy matrix gives the same, but costs more than a whole step of the search.
    """
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    places = np.repeat(np.arange(len(rows)), lengths)
    positions = np.arange(len(places)) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return places, matrix.indices[positions], matrix.data[positions]
