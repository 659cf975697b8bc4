"""Penalty weights with proofs that no ground state breaks a constraint.

Each constraint takes the smaller of two thresholds, and any weight above it is enough.

Repair: wherever the constraint is broken, one bit can be flipped that lowers its penalty, raises
no other penalty, and worsens the objective by at most the threshold.

Gap: breaking it costs at least its weight, and the threshold is the distance from a lower bound on
the objective to the value of a feasible solution.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import highspy
import numpy as np
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Floats
from qwright.compiler.grid import common_step
from qwright.compiler.rows import Row


@dataclass(frozen=True)
class Proof:
    """Any weight above `threshold` is enough, for this `reason`; `weight` is the one chosen."""

    threshold: float
    weight: float
    reason: str


class Prover:
    """Finds thresholds for the rows of one problem, given its objective as a triangular matrix."""

    def __init__(self, problem: ArrayProblem, objective: sparse.csr_array, rows: list[Row]):
        self._problem, self._rows = problem, rows
        self._step = common_step(objective.data, 2**30)
        self._largest = float(np.abs(objective.data).max(initial=0.0))
        self._linear = objective.diagonal()
        gains, losses = _coupling_sums(objective)
        # The most that turning each bit on (1) or off (-1) can add to the objective.
        self._harm = {1: self._linear + gains, -1: -self._linear - losses}
        # How many bounds each of those flips moves a sum towards.
        self._risks = {flip: np.zeros(problem.size, dtype=int) for flip in (1, -1)}
        for row in rows:
            for direction in row.directions:
                for flip, risks in self._risks.items():
                    risks[row.bits] += flip * direction * row.coefficients > 0

    def prove(self, row: Row) -> Proof:
        if row.is_impossible:
            return Proof(0.0, self._above(0.0), "No assignment meets it, so no weight can help.")
        if not row.directions:
            return Proof(0.0, 0.0, "It always holds, so it needs no penalty.")
        threshold = max(0.0, *(self._repair_cost(row, side) for side in row.directions))
        reason = (
            "Wherever it is broken, flipping one bit lowers its penalty, raises no other, and "
            f"worsens the objective by at most {threshold:.10g}."
        )
        if self._needs_gap and self._gap[0] < threshold:
            threshold, reason = self._gap
        return Proof(threshold, self._above(threshold), reason)

    def _above(self, threshold: float) -> float:
        """Add one step of the objective, or a thousandth where steps are finer than that."""
        size = threshold or self._largest or 1.0
        step = max(self._step or 0.0, 10.0 ** math.floor(math.log10(size) - 3))
        return float(f"{step * (math.floor(threshold / step + 0.5) + 1):.15g}")

    def _repair_cost(self, row: Row, direction: int) -> float:
        """Return the least cost within which some safe flip exists in every such violation."""
        sizes, turn_off = np.abs(row.coefficients), direction * row.coefficients > 0
        harm = np.where(turn_off, self._harm[-1][row.bits], self._harm[1][row.bits])
        risks = np.where(turn_off, self._risks[-1][row.bits], self._risks[1][row.bits])
        safe = risks == 0
        if len(row.directions) == 2:
            # The one risk is this row's other bound, which a small enough flip cannot pass.
            safe = (risks == 1) & (sizes <= row.upper - row.lower + 1)
        harm = np.where(safe, harm, math.inf)
        order = np.argsort(harm)
        # Once the cheapest bits outweigh the excess, a violation must involve one of them.
        enough = np.searchsorted(np.cumsum(sizes[order]), row.excess(direction))
        return float(harm[order[enough]])

    @cached_property
    def _needs_gap(self) -> bool:
        """Whether to look for a feasible solution: only if some row has no repair proof."""
        rows = (row for row in self._rows if not row.is_impossible)
        return any(self._repair_cost(r, side) == math.inf for r in rows for side in r.directions)

    @cached_property
    def _gap(self) -> tuple[float, str]:
        low, high = _objective_range(self._problem)
        bits = _feasible_bits(self._linear, self._rows)
        if bits is None:
            known = f"never above {high:.10g}"
        else:
            high = self._problem.rank(bits > 0)[1]
            known = f"a feasible solution has {high:.10g}"
        gap = max(high - low, 0.0)
        return gap, (
            f"The energy without penalties is never below {low:.10g}, and {known}, so breaking it "
            f"gains at most {gap:.10g}."
        )


def _coupling_sums(matrix: sparse.csr_array) -> tuple[Floats, Floats]:
    """Return the sum of each bit's positive couplings, and of its negative ones."""
    sums = []
    for clip in (np.maximum, np.minimum):
        part = sparse.csr_array((clip(matrix.data, 0), matrix.indices, matrix.indptr), matrix.shape)
        sums.append(part.sum(axis=0) + part.sum(axis=1) - 2 * part.diagonal())
    return sums[0], sums[1]


def _objective_range(problem: ArrayProblem) -> tuple[float, float]:
    """Bound the objective, sharing each coupling between its two bits."""
    gains, losses = _coupling_sums(sparse.triu(problem.pairs, format="csr"))
    squares = problem.squares
    least = squares.offsets + squares.matrix.minimum(0).sum(axis=1)
    most = squares.offsets + squares.matrix.maximum(0).sum(axis=1)
    ends = squares.weights * np.array([np.clip(0, least, most), np.maximum(-least, most)]) ** 2
    low = np.minimum(problem.linear + losses / 2, 0).sum() + ends.min(axis=0).sum()
    high = np.maximum(problem.linear + gains / 2, 0).sum() + ends.max(axis=0).sum()
    return float(problem.constant + low), float(problem.constant + high)


def _feasible_bits(costs: Floats, rows: list[Row]) -> Floats | None:
    """Ask HiGHS briefly for any cheap solution, and check it in whole numbers."""
    solver, size = highspy.Highs(), len(costs)
    options = {"output_flag": False, "mip_rel_gap": 0.1, "mip_max_nodes": 200, "time_limit": 2.0}
    for option, value in options.items():
        solver.setOptionValue(option, value)
    columns = np.arange(size, dtype=np.int32)
    solver.addVars(size, np.zeros(size), np.ones(size))
    solver.changeColsCost(size, columns, costs)
    solver.changeColsIntegrality(size, columns, np.ones(size, dtype=np.uint8))
    for row in rows:
        solver.addRow(row.lower, row.upper, len(row.bits), row.bits, row.coefficients)
    solver.run()
    bits: Floats = np.rint(solver.getSolution().col_value).clip(0, 1)
    holds = (row.lower <= row.coefficients @ bits[row.bits] <= row.upper for row in rows)
    return bits if len(bits) == size and all(holds) else None
