"""The problem as a linear program, which sets the continuous variables and is rounded by dives."""

import math

import highspy
import numpy as np
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Flags, Floats
from qwright.errors import InputError
from qwright.solver import clock

MAX_DIVE_STEPS = 60
# The search for a first feasible point is limited by this too, so that a clock rarely decides.
MAX_NODES = 50_000
# Rows are scaled down to this: HiGHS refuses entries of 1e15, and can crash on smaller ones.
LARGEST_ENTRY = 1e7


class LinearProgram:
    """Products enter by McCormick's envelope, and a quadratic objective by its tangent.

    Its part in the continuous variables alone is kept whole, so the program may be a convex QP.
    """

    def __init__(self, problem: ArrayProblem, deadline: float) -> None:
        self.problem, self.solves, self._deadline = problem, 0, deadline
        self._columns = np.arange(problem.size, dtype=np.int32)
        self._highs = self._loaded()
        self._highs.setOptionValue("presolve", "off")
        if (hessian := _continuous_hessian(problem)).nnz:
            parts = hessian.indptr, hessian.indices, hessian.data
            self._highs.passHessian(problem.size, hessian.nnz, 1, *parts)

    def aim_from(self, x: Floats) -> None:
        """Take the objective's tangent at this point."""
        if not self.problem.is_linear:
            problem = self.problem
            own = problem.gradient(x * ~problem.continuous)
            costs = np.where(problem.continuous, own, problem.gradient(x))
            self._highs.changeColsCost(problem.size, self._columns, costs)

    def solve(self, low: Floats, high: Floats, cutoff: float = math.inf) -> Floats | None:
        """The best point within these bounds, if there is one that costs less than `cutoff`."""
        highs, self.solves = self._highs, self.solves + 1
        if (seconds := self._deadline - clock.now()) <= 0:
            return None
        # The limit is on all of its runs together.
        highs.setOptionValue("time_limit", highs.getRunTime() + seconds)
        highs.changeColsBounds(len(low), self._columns, low, high)
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        if highs.getObjectiveValue() + self.problem.constant >= cutoff:
            return None
        return np.array(highs.getSolution().col_value).clip(low, high)

    def complete(self, x: Floats) -> Floats | None:
        """The point with the best continuous values for its discrete ones."""
        self.aim_from(x)
        point = self.solve(*self.bounds(x, self.problem.continuous))
        return None if point is None else self.problem.with_products(point)

    def bounds(self, x: Floats, free: Flags) -> tuple[Floats, Floats]:
        return np.where(free, self.problem.low, x), np.where(free, self.problem.high, x)

    def dive(
        self, low: Floats, high: Floats, towards: Floats | None, cutoff: float = math.inf
    ) -> Floats | None:
        """Round a few fractions and solve again, until none is left: one way down, and no tree.

        Fractions go `towards` a point, or else to the nearest whole number, and the other way
        where that leaves no solution.
        """
        problem, point = self.problem, self.solve(low, high, cutoff)
        for _ in range(MAX_DIVE_STEPS):
            if point is None:
                break
            whole = np.where(problem.continuous, point, point.round())
            fractional = np.abs(point - whole) > 1e-9
            if not fractional.any():
                return problem.with_products(whole)
            bits = fractional & problem.binary
            places = np.flatnonzero(bits if bits.any() else fractional)
            values = point[places]
            up = (whole if towards is None else towards)[places] > values
            nearest = np.argsort(np.where(up, -values, values) % 1)[: 1 + len(places) // 12]
            for chosen, rises in (nearest, up[nearest]), (nearest[:1], ~up[nearest[:1]]):
                new_low, new_high = low.copy(), high.copy()
                new_low[places[chosen[rises]]] = np.ceil(values[chosen[rises]])
                new_high[places[chosen[~rises]]] = np.floor(values[chosen[~rises]])
                if (point := self.solve(new_low, new_high, cutoff)) is not None:
                    low, high = new_low, new_high
                    break
        return None

    def first_feasible(self, seconds: float) -> tuple[Floats | None, bool]:
        """The first point that HiGHS's integer solver finds, if any, and whether time ran out."""
        problem, highs = self.problem, self._loaded()
        highs.setOptionValue("time_limit", seconds)
        highs.setOptionValue("mip_max_improving_sols", 1)
        highs.setOptionValue("mip_max_nodes", MAX_NODES)
        if not problem.is_linear:
            highs.changeColsCost(problem.size, self._columns, np.zeros(problem.size))
        kinds = (~problem.continuous).astype(np.uint8)
        highs.changeColsIntegrality(problem.size, self._columns, kinds)
        highs.run()
        if highs.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
            return None, highs.getModelStatus() == highspy.HighsModelStatus.kTimeLimit
        point = np.array(highs.getSolution().col_value).clip(problem.low, problem.high)
        return problem.with_products(np.where(problem.continuous, point, point.round())), False

    def _loaded(self) -> highspy.Highs:
        problem, highs = self.problem, highspy.Highs()
        highs.silent()
        # A bound that only keeps integers exact in floating point would spoil the scaling.
        highs.setOptionValue("infinite_bound", 1e15)
        highs.addCols(problem.size, problem.linear, problem.low, problem.high, 0, [], [], [])
        largest = abs(problem.rows).max(axis=1).toarray()
        scales = LARGEST_ENTRY / np.maximum(largest, LARGEST_ENTRY)
        rows = sparse.csr_array(problem.rows * scales[:, None])
        parts = rows.nnz, rows.indptr, rows.indices, rows.data
        highs.addRows(rows.shape[0], problem.lower * scales, problem.upper * scales, *parts)
        for product, first, second in problem.products.tolist():
            _add_envelope(highs, problem, product, first, second)
        return highs


def _add_envelope(
    highs: highspy.Highs, problem: ArrayProblem, product: int, first: int, second: int
) -> None:
    """(first − a)·(second − b) has a known sign for each pair of bounds a and b."""
    for a, first_sign in (problem.low[first], 1), (problem.high[first], -1):
        for b, second_sign in (problem.low[second], 1), (problem.high[second], -1):
            if max(abs(a), abs(b)) < 1e9:
                row = {product: 1.0, first: -b}
                row[second] = row.get(second, 0.0) - a
                sign = first_sign * second_sign
                entries = [sign * entry for entry in row.values()]
                highs.addRow(-sign * a * b, math.inf, len(row), list(row), entries)


def _continuous_hessian(problem: ArrayProblem) -> sparse.csc_array:
    """The lower triangle of the objective's second derivatives in the continuous variables."""
    mask = sparse.diags_array(problem.continuous.astype(float))
    sums = problem.squares.matrix @ mask
    hessian = mask @ problem.pairs @ mask + 2 * (sums.T * problem.squares.weights) @ sums
    hessian = sparse.csr_array(hessian)
    hessian.eliminate_zeros()
    used = np.unique(hessian.indices)
    if 0 < len(used) <= 2000:
        eigenvalues = np.linalg.eigvalsh(hessian[used][:, used].toarray())
        if eigenvalues[0] < -1e-9 * abs(eigenvalues).max():
            raise InputError(
                "The objective is not convex in the continuous variables, so no linear or "
                "quadratic program can set them. Make those that it multiplies integers."
            )
    return sparse.tril(hessian, format="csc")
