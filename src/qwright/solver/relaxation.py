"""The linear relaxation: fractional values, a bound and prices. No integer solver is called."""

import math
from dataclasses import dataclass, replace

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices

MAX_ROUNDS = 200
# Simplex iterations times matrix entries: some seconds, counted so that no clock decides.
MAX_WORK = 3 * 10**9
# A round usually takes an iteration a row. One that takes this many more is stalling.
SPARE_ITERATIONS = 8000
# Past this many products of bits the relaxation is slow, and too weak to be worth the wait.
MAX_PAIRS = 20_000
# Rows and items with this many bits or fewer are there from the first round.
SHORT = 8
# Presolve and the simplex are quadratic in a row's length. Past this, an interior point is used.
LONGEST_FOR_SIMPLEX = 60_000
# A dive sets this share of the fractional bits at each step, until only a few are left.
DIVE_SHARE, MAX_DIVE_STEPS, FEW_FRACTIONS = 0.07, 40, 6


@dataclass(frozen=True)
class Relaxation:
    """No feasible solution is below `bound`, plus |reduced cost| for each bit set against it."""

    values: Floats
    bound: float
    reduced_costs: Floats
    prices: Floats
    # The values once the fractions nearest to 1 have been set, step by step; None if few were.
    dived: Floats | None = None


def relax(problem: ArrayProblem, seconds: float) -> tuple[Relaxation | None, bool]:
    """The tightest relaxation that the work limit allows, if any, and whether time ran out.

    Every round's answer is a true bound, so a round that does not finish costs only tightness.
    """
    if problem.pairs.nnz > 2 * MAX_PAIRS:
        return None, False
    lp = _CuttingPlanes(problem, seconds)
    found = lp.tightest()
    if found:
        found = replace(found, dived=_dive(lp, found.values))
    return found, lp.timed_out


def _dive(lp: "_CuttingPlanes", values: Floats) -> Floats | None:
    """One way down, with no going back: it ends early where a step leaves no solution."""
    dived, lp.work_left = None, MAX_WORK // 3
    for _ in range(MAX_DIVE_STEPS):
        fractions = np.flatnonzero(np.abs(values - 0.5) < 0.5 - 1e-6)
        if len(fractions) <= FEW_FRACTIONS or lp.timed_out:
            break
        order = np.argsort(-values[fractions], kind="stable")
        lp.set_bits(fractions[order[: math.ceil(DIVE_SHARE * len(order))]])
        if not (found := lp.tightest()):
            break
        dived = values = found.values
    return dived


class _CuttingPlanes:
    """Columns: the bits, then items, products, and each square's sum and value.

    Tangents to the squares, and rows with many bits, are added once a solution breaks them.
    """

    def __init__(self, problem: ArrayProblem, seconds: float) -> None:
        self.problem, self.work_left, self.timed_out = problem, MAX_WORK, False
        self.highs = highspy.Highs()
        self.highs.silent()
        self.highs.setOptionValue("time_limit", seconds)
        if np.diff(problem.rows.indptr).max(initial=0) > LONGEST_FOR_SIMPLEX:
            self.highs.setOptionValue("presolve", "off")
            self.highs.setOptionValue("solver", "ipm")
        pairs = sparse.triu(problem.pairs, format="coo")
        squares = problem.squares
        spans = abs(squares.matrix).sum(axis=1)
        # The solver's tolerances are absolute, so sums span 1 and costs are about 1.
        self.spans = np.where(spans > 0, spans, 1.0)
        self.square_costs = squares.weights * self.spans**2
        costs = np.concatenate([problem.linear, problem.item_costs, pairs.data, self.square_costs])
        self.scale = float(np.abs(costs).sum()) / problem.size or 1.0

        self._columns(problem.linear, 0, 1)
        self.covered = self._columns(problem.item_costs, 0, 1)
        products = self._columns(pairs.data, 0, 1)
        least = (squares.offsets + squares.matrix.minimum(0).sum(axis=1)) / self.spans
        self.sums = self._columns(np.zeros(len(spans)), least, least + spans / self.spans)
        self.squares = self._columns(self.square_costs, 0, np.inf)

        self.row_scales = 1 / np.where(problem.row_steps > 0, problem.row_steps, 1.0)
        self.row_numbers = np.full(len(problem.lower), -1)
        self.item_added = np.zeros(len(self.covered), bool)
        short = np.diff(problem.rows.indptr) <= SHORT
        short[: len(problem.item_rows)] = True
        self._add_rows(np.flatnonzero(short))
        self._add_items(np.flatnonzero(np.diff(problem.items.indptr) <= SHORT))
        self._add_products(products, pairs)
        self._add_squares(least)

    def tightest(self) -> Relaxation | None:
        """The last round that was solved, if any."""
        found = None
        for _ in range(MAX_ROUNDS):
            if not self._solve():
                break
            found = self._relaxation()
            if not self._tighten():
                break
        return found

    def set_bits(self, bits: Indices) -> None:
        self.highs.changeColsBounds(len(bits), bits, np.ones(len(bits)), np.ones(len(bits)))

    def _solve(self) -> bool:
        size = self.highs.getNumNz() + 1
        limit = min(self.work_left // size, self.highs.getNumRow() + SPARE_ITERATIONS)
        self.highs.setOptionValue("simplex_iteration_limit", max(limit, 0))
        self.highs.run()
        self.work_left -= size * max(self.highs.getInfo().simplex_iteration_count, 0)
        status = self.highs.getModelStatus()
        self.timed_out |= status == highspy.HighsModelStatus.kTimeLimit
        return bool(status == highspy.HighsModelStatus.kOptimal)

    def _relaxation(self) -> Relaxation:
        solution, size = self.highs.getSolution(), self.problem.size
        self.values = np.array(solution.col_value)
        # A row that was never added has the number -1, and no price.
        duals = np.append(solution.row_dual, 0.0)[self.row_numbers]
        return Relaxation(
            self.values[:size],
            self.problem.constant + self.scale * self.highs.getObjectiveValue(),
            self.scale * np.array(solution.col_dual[:size]),
            self.scale * self.row_scales * np.abs(duals),
        )

    def _tighten(self) -> bool:
        """Add what the last solution breaks, if anything."""
        problem, x = self.problem, self.values[: self.problem.size]
        rows = (problem.violations(problem.rows @ x) * self.row_scales > 1e-7) & (
            self.row_numbers < 0
        )
        self._add_rows(_shortest(problem.rows, rows))
        reach, covered = problem.items @ x, self.values[self.covered]
        floors = reach / np.diff(problem.items.indptr)
        items = ((covered > reach + 1e-7) | (covered < floors - 1e-7)) & ~self.item_added
        self._add_items(_shortest(problem.items, items))
        sums = self.values[self.sums]
        errors = self.square_costs * (sums**2 - self.values[self.squares])
        size = abs(problem.constant + self.scale * self.highs.getObjectiveValue())
        loose = (errors > 1e-7 * size) & (errors > 1e-12 * self.square_costs)
        self._add_tangents(np.flatnonzero(loose), sums[loose])
        return bool(rows.any() or items.any() or loose.any())

    def _add_rows(self, rows: Indices) -> None:
        problem, scales = self.problem, self.row_scales[rows]
        coverage = sparse.csr_array(problem.item_rows)
        coverage.resize(len(problem.lower), len(self.covered))
        matrix = sparse.hstack([problem.rows[rows], coverage[rows]]) * scales[:, None]
        self.row_numbers[rows] = self.highs.getNumRow() + np.arange(len(rows))
        self._rows(matrix, problem.lower[rows] * scales, problem.upper[rows] * scales)

    def _add_items(self, items: Indices) -> None:
        """An item is covered no more than its bits' sum and, if that can hurt, than their mean."""
        problem = self.problem
        self.item_added[items] = True
        self._rows(self._wide(problem.items[items]) - self._unit(self.covered[items]), 0, np.inf)
        count, weights = len(problem.item_rows), problem.item_rows[:, items]
        hurts = np.isfinite(problem.upper[:count]) @ (weights > 0) | (problem.item_costs[items] > 0)
        items = items[hurts | np.isfinite(problem.lower[:count]) @ (weights < 0)]
        sizes = np.diff(problem.items.indptr)[items]
        matrix = self._wide(problem.items[items]) - self._unit(self.covered[items], sizes)
        self._rows(matrix, -np.inf, 0)

    def _add_products(self, products: Indices, pairs: sparse.coo_array) -> None:
        """McCormick's envelope, on the side that each product is pushed towards."""
        dear, first, second = pairs.data > 0, pairs.row, pairs.col
        both = self._unit(first[dear]) + self._unit(second[dear])
        self._rows(both - self._unit(products[dear]), -np.inf, 1)
        for bits in (first, second):
            self._rows(self._unit(bits[~dear]) - self._unit(products[~dear]), 0, np.inf)

    def _add_squares(self, least: Floats) -> None:
        squares = self.problem.squares
        sums = self._wide(squares.matrix) - self._unit(self.sums, self.spans)
        targets = -squares.offsets / self.spans
        self._rows(sums / self.spans[:, None], targets, targets)
        # A square that is rewarded lies under its chord.
        concave = squares.weights <= 0
        low = least[concave]
        chords = self._unit(self.squares[concave]) - self._unit(self.sums[concave], 2 * low + 1)
        self._rows(chords, -np.inf, -low * (low + 1))
        for share in (0.1, 0.3, 0.5, 0.7, 0.9):
            self._add_tangents(np.flatnonzero(~concave), least[~concave] + share)

    def _add_tangents(self, squares: Indices, points: Floats) -> None:
        tangents = self._unit(self.squares[squares]) - self._unit(self.sums[squares], 2 * points)
        self._rows(tangents, -(points**2), np.inf)

    def _columns(self, costs: Floats, lower: ArrayLike, upper: ArrayLike) -> Indices:
        first, count = self.highs.getNumCol(), len(costs)
        lower, upper = np.full(count, lower, float), np.full(count, upper, float)
        self.highs.addCols(count, costs / self.scale, lower, upper, 0, [], [], [])
        return np.arange(first, first + count, dtype=np.intp)

    def _rows(self, matrix: sparse.sparray, lower: ArrayLike, upper: ArrayLike) -> None:
        rows, count = matrix.tocsr(), matrix.shape[0]
        lower, upper = np.full(count, lower, float), np.full(count, upper, float)
        self.highs.addRows(count, lower, upper, rows.nnz, rows.indptr, rows.indices, rows.data)

    def _unit(self, columns: Indices, values: ArrayLike = 1.0) -> sparse.csr_array:
        """Rows of one entry each."""
        count = len(columns)
        data = (np.full(count, values, float), columns, np.arange(count + 1))
        return sparse.csr_array(data, shape=(count, self.highs.getNumCol()))

    def _wide(self, matrix: sparse.csr_array) -> sparse.csr_array:
        data = (matrix.data, matrix.indices, matrix.indptr)
        return sparse.csr_array(data, shape=(matrix.shape[0], self.highs.getNumCol()))


def _shortest(matrix: sparse.csr_array, wanted: Flags) -> Indices:
    """Some of the wanted rows. Meeting the short ones meets most of the long ones too."""
    rows = np.flatnonzero(wanted)
    order = np.argsort(np.diff(matrix.indptr)[rows], kind="stable")
    return rows[order[: max(200, len(rows) // 10)]]
