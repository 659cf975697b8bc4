"""A mixed-integer linear program, gathered column by column and handed to HiGHS."""

import math
from collections.abc import Sequence

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

# Coefficients by column. Column ONE is fixed at 1 and carries the constant.
Linear = dict[int, float]
ONE = 0
# HiGHS's tolerances are absolute, so smaller rows and objectives are scaled up to this size.
WORKING_SIZE = 1e3
# HiGHS takes a value for whole, and a row for met, when it is this near.
TOLERANCE = 1e-7
# Times a larger coefficient, that tolerance is no longer small beside one unit.
LARGEST_SAFE = 1e6
# No unit counts in a row with a continuous variable, so its coefficients may differ this much.
WIDEST_SAFE = 1 / TOLERANCE
# Measured values have many digits and no near ties, and CP-SAT is slow on long rows of them. So
# digits after the point count against a row only if it is this short.
SHORT_ROW = 30


def add_to(target: Linear, source: Linear, factor: float = 1.0) -> Linear:
    """Add `factor` times `source` to `target`, and return it."""
    for column, coefficient in source.items():
        target[column] = target.get(column, 0.0) + factor * coefficient
    return target


class Milp:
    """Bounded columns and ranged rows, to be minimized."""

    def __init__(self) -> None:
        self.highs: highspy.Highs = highspy.Highs()
        self.lower: list[float] = []
        self.upper: list[float] = []
        self.whole: list[int] = []
        # The columns of the model's continuous variables, and of products with them.
        self.continuous: set[int] = set()
        self.is_mixed_integer = False
        # Whether some row has more digits than the tolerances keep apart.
        self.too_coarse = False
        self.configure(output_flag=False, small_matrix_value=1e-12)
        self.column(1, 1)

    def configure(self, **options: float | str) -> None:
        for name, value in options.items():
            self.highs.setOptionValue(name, value)

    def column(self, lower: float, upper: float, whole: bool = False) -> int:
        return self.columns([lower], [upper], whole)[0]

    def columns(self, lower: list[float], upper: list[float], whole: bool = False) -> range:
        added = range(len(self.lower), len(self.lower) + len(lower))
        self.highs.addVars(len(lower), np.array(lower, float), np.array(upper, float))
        self.lower += lower
        self.upper += upper
        self.whole += added if whole else ()
        return added

    def row(self, linear: Linear, lower: float = -math.inf, upper: float = math.inf) -> None:
        """Add a row, and note whether floating point is too coarse for it."""
        self.too_coarse = self.too_coarse or self._needs_more_digits(linear)
        self.cut(linear, lower, upper)

    def _needs_more_digits(self, linear: Linear) -> bool:
        sizes = {column: abs(c) for column, c in linear.items() if c and column != ONE}
        if not self.continuous.isdisjoint(sizes):
            return max(sizes.values()) > WIDEST_SAFE * min(sizes.values())
        unit = 1.0
        if not any(size % 1 for size in sizes.values()):
            unit = math.gcd(*map(int, sizes.values()))
        elif len(sizes) <= SHORT_ROW:
            step = 10.0 ** math.ceil(math.log10(max(sizes.values()))) / LARGEST_SAFE
            if any(abs(math.remainder(size, step)) > 1e-9 * step for size in sizes.values()):
                return True
        return any(
            size * max(1, self.reach(column) / WORKING_SIZE) > LARGEST_SAFE * unit
            for column, size in sizes.items()
        )

    def reach(self, column: int) -> float:
        """The largest size of a column's finite bounds."""
        sides = self.lower[column], self.upper[column]
        return max((abs(side) for side in sides if math.isfinite(side)), default=0.0)

    def cut(self, linear: Linear, lower: float = -math.inf, upper: float = math.inf) -> None:
        """Add a row that only estimates, so that no tie in it decides anything."""
        constant = linear.get(ONE, 0.0)
        columns = np.array([column for column in linear if column != ONE], np.int32)
        values = np.array([linear[column] for column in columns.tolist()], float)
        scale = _scale(np.abs(values), np.abs(values).sum())
        sides = (lower - constant) * scale, (upper - constant) * scale
        self.highs.addRow(*sides, len(columns), columns, values * scale)

    def rows(self, matrix: sparse.csr_array, lower: ArrayLike, upper: ArrayLike) -> None:
        count = matrix.shape[0]
        sides = [np.broadcast_to(side, count).astype(float) for side in (lower, upper)]
        starts = matrix.indptr[:-1]
        self.highs.addRows(count, *sides, matrix.nnz, starts, matrix.indices, matrix.data)

    def span(self, linear: Linear) -> tuple[float, float]:
        """The least and the most that the columns' bounds allow."""
        used = [(column, c) for column, c in linear.items() if c]
        ends = [(c * self.lower[column], c * self.upper[column]) for column, c in used]
        return math.fsum(map(min, ends)), math.fsum(map(max, ends))

    def minimize(self, linear: Linear) -> float:
        """Set the objective, and return the factor by which HiGHS's values exceed it."""
        costs = np.zeros(len(self.lower))
        costs[list(linear)] = list(linear.values())
        varying = np.abs(np.delete(costs, ONE))
        scale = _scale(varying, varying.max(initial=0))
        self.highs.changeColsCost(len(costs), np.arange(len(costs)), costs * scale)
        return scale

    def require_whole_numbers(self) -> None:
        self.is_mixed_integer = bool(self.whole)
        kinds = np.full(len(self.whole), int(highspy.HighsVarType.kInteger), np.uint8)
        self.highs.changeColsIntegrality(len(kinds), np.array(self.whole, np.int32), kinds)

    def polish(self, point: Sequence[float], squares: dict[int, int]) -> list[float] | None:
        """The best values of the other columns, once the whole-number ones are rounded and held.

        Each key of `squares` is a column whose cost is charged on its value's column, squared.
        """
        lp, other = self.highs.getLp(), highspy.Highs()
        lp.integrality_ = []
        other.silent()
        other.passModel(lp)
        held = np.round(np.take(point, self.whole))
        other.changeColsBounds(len(held), np.array(self.whole, np.int32), held, held)
        if squares:
            heights, roots = list(squares), list(squares.values())
            curvature = 2 * np.take(lp.col_cost_, heights)
            hessian = sparse.csc_array((curvature, (roots, roots)), (lp.num_col_, lp.num_col_))
            other.changeColsCost(len(heights), np.array(heights, np.int32), np.zeros(len(heights)))
            triangle = int(highspy.HessianFormat.kTriangular), hessian.indptr, hessian.indices
            other.passHessian(lp.num_col_, hessian.nnz, *triangle, hessian.data)
            # The default pulls every column towards zero; and this solver can cycle.
            other.setOptionValue("qp_regularization_value", 0.0)
            other.setOptionValue("qp_iteration_limit", 100 * lp.num_col_)
        other.run()
        solved = other.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return list(other.getSolution().col_value) if solved else None


def _scale(sizes: np.ndarray, overall: float) -> float:
    """The factor that brings numbers to the size for which the tolerances are made."""
    if (largest := sizes.max(initial=0)) > LARGEST_SAFE:
        return 2.0 ** -math.ceil(math.log2(largest / LARGEST_SAFE))
    return float(max(1.0, WORKING_SIZE / overall)) if (sizes % 1).any() else 1.0
