"""A value for each variable, and what flipping each bit would do."""

from functools import cached_property

import numpy as np
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Floats, Indices, Point, entries


class State:
    """A point, with the sums that every score starts from."""

    def __init__(self, problem: ArrayProblem, point: Point) -> None:
        self.problem = problem
        self.x = x = point.astype(float)
        # How many set bits cover each item.
        self.counts: Floats = problem.items @ x
        # What setting each bit adds to the polynomial part of the objective.
        self.fields: Floats = problem.linear + problem.pairs @ x
        self.sums: Floats = problem.squares.matrix @ x + problem.squares.offsets
        self.activities = problem.row_values(x, self.counts > 0)

    @cached_property
    def rank(self) -> tuple[float, float]:
        return self.problem.rank(self.x, self.counts > 0)

    @property
    def objective(self) -> float:
        return self.rank[1]

    @cached_property
    def violations(self) -> Floats:
        return self.problem.violations(self.activities)


class Walker:
    """A state that moves one flip at a time, each costing only the entries that it touches.

    A unit of violation of row r counts weights[r].
    """

    def __init__(self, state: State, weights: Floats) -> None:
        self.problem = problem = state.problem
        self.bits, self._weights = state.x > 0, weights
        self._counts, self._fields = state.counts.copy(), state.fields.copy()
        self._sums, self._values = state.sums.copy(), state.activities.copy()
        self._curvature = problem.square_columns.power(2) @ problem.squares.weights
        # The first line is for the objective, and the others for the rows with coverage.
        self._item_weights = np.vstack([problem.item_costs, problem.item_rows])
        self._slopes = self._item_slopes(np.arange(len(self._counts)))
        for row, slopes in enumerate(self._slopes[1:]):
            _add_row(slopes, problem.rows, row, 1.0)
        self._penalties = self._row_penalties(np.arange(len(self._values)))

    @property
    def feasible(self) -> bool:
        return not self.problem.violations(self._values).any()

    def effects(self) -> tuple[Floats, Floats, Floats]:
        """For each flip: the objective's change, the violation removed, and the violation added."""
        problem, signs = self.problem, np.where(self.bits, -1.0, 1.0)
        squares = problem.square_columns @ (2 * problem.squares.weights * self._sums)
        cost = signs * (self._fields + squares + self._slopes[0]) + self._curvature
        relief, harm = self._penalties
        for row, slopes in enumerate(self._slopes[1:]):
            rows = np.array([row])
            change = self._penalty_change(rows, signs * slopes)
            relief, harm = relief + np.maximum(-change, 0), harm + np.maximum(change, 0)
        return cost, relief, harm

    def flip(self, bit: int) -> None:
        problem, sign = self.problem, -1.0 if self.bits[bit] else 1.0
        rows, items = _row(problem.columns, bit)[0], _row(problem.bit_items, bit)[0]
        old_slopes, old_penalties = self._item_slopes(items), self._row_penalties(rows)
        self.bits[bit] ^= True
        _add_row(self._fields, problem.pairs, bit, sign)
        _add_row(self._sums, problem.square_columns, bit, sign)
        _add_row(self._values, problem.columns, bit, sign)
        self._counts[items] += sign
        changed = items[self._counts[items] == self.bits[bit]]
        self._values[: len(problem.item_rows)] += sign * problem.item_rows[:, changed].sum(axis=1)
        self._slopes = _without(self._slopes, old_slopes) + self._item_slopes(items)
        self._penalties = _without(self._penalties, old_penalties) + self._row_penalties(rows)

    def _item_slopes(self, items: Indices) -> Floats:
        """The weight of these items that each bit would newly cover, or covers alone."""
        size, items = self.problem.size, items[self._counts[items] <= 1]
        if not items.size:
            return np.zeros((len(self._item_weights), size))
        places, bits, _ = entries(self.problem.items, items)
        decisive = self._counts[items][places] == self.bits[bits]
        items, bits = items[places[decisive]], bits[decisive]
        return np.array(
            [np.bincount(bits, line[items], size) for line in self._item_weights], float
        )

    def _row_penalties(self, rows: Indices) -> Floats:
        """The violation that each flip removes from these rows, and adds to them."""
        problem, size, values = self.problem, self.problem.size, self._values[rows]
        margins = np.minimum(values - problem.lower[rows], problem.upper[rows] - values)
        rows = rows[(margins < problem.row_steps[rows]) & (rows >= len(problem.item_rows))]
        if not rows.size:
            return np.zeros((2, size))
        places, bits, steps = entries(problem.rows, rows)
        change = self._penalty_change(rows[places], np.where(self.bits[bits], -steps, steps))
        sides = [np.bincount(bits, np.maximum(side, 0), size) for side in (-change, change)]
        return np.array(sides, float)

    def _penalty_change(self, rows: Indices, steps: Floats) -> Floats:
        violations, values = self.problem.violations, self._values[rows]
        return self._weights[rows] * (violations(values + steps, rows) - violations(values, rows))


def typical_prices(problem: ArrayProblem) -> Floats:
    """For each row, about what a unit of it costs in the objective."""
    squares, count = problem.squares, len(problem.item_rows)
    typical_sums = np.abs(squares.offsets + squares.matrix.sum(axis=1) / 2)
    typical_sums += np.sqrt(squares.matrix.power(2).sum(axis=1))
    costs = np.abs(problem.linear) + abs(problem.pairs).sum(axis=1) / 2
    costs += problem.bit_items @ np.abs(problem.item_costs)
    costs += abs(problem.square_columns) @ (np.abs(squares.weights) * typical_sums)
    costs = np.where(costs > 0, costs, costs.mean() or 1.0)
    paid, moved = abs(problem.rows.sign()) @ costs, abs(problem.rows).sum(axis=1)
    covering = np.abs(problem.item_rows) @ problem.items
    paid[:count] += (covering > 0) @ costs
    moved[:count] += covering.sum(axis=1)
    prices: Floats = np.where(moved > 0, paid, 1) / np.where(moved > 0, moved, 1)
    return prices


def _without(total: Floats, part: Floats) -> Floats:
    """A difference in which what is left by rounding alone is exactly 0."""
    rest = total - part
    return np.where(np.abs(rest) > 1e-10 * np.abs(total), rest, 0.0)


def _row(matrix: sparse.csr_array, row: int) -> tuple[Indices, Floats]:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]


def _add_row(total: Floats, matrix: sparse.csr_array, row: int, factor: float) -> None:
    columns, values = _row(matrix, row)
    total[columns] += factor * values
