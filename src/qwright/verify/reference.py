"""The optimum of a whole model, or a bound on it, from HiGHS."""

import math
import time
from typing import Any

import numpy as np
from highspy import HighsModelStatus as Status

from qwright.model import Model
from qwright.record.evidence import Reference
from qwright.verify.linearize import Linearization, TooManyProductsError

SOLVER = "HiGHS"
# An optimum is proven once no solution can be better by more than this share of its value.
PROOF_GAP = 1e-6
ABSOLUTE_PROOF_GAP = 1e-9
# Where the best solution is this near the bound, a proof is worth only a tenth of the time.
NEAR_GAP = 1e-4
RELAXED_ROUNDS = 25
# Tangents also go this far to each side of the relaxed optimum, as shares of its value.
NEARBY = (1e-3, 2e-3, 4e-3, 8e-3, 1.6e-2, 3e-2, 6e-2)
# HiGHS's presolve is quadratic in a row's length, so larger models are solved core first.
FIRST_CORE = 1000
LARGE = 3 * FIRST_CORE
_STOPPED = (Status.kTimeLimit, Status.kInterrupt)


def solve_exactly(model: Model, seconds: float) -> Reference:
    """Solve for about `seconds` at most, and say what is known by then."""
    began = time.monotonic()
    try:
        return _ExactSearch(Linearization(model), began, seconds).solve()
    except TooManyProductsError:
        return Reference(solver=SOLVER, status="unknown")


class _ExactSearch:
    """Solves relaxations, each of which gives a true bound, until one's solution meets it.

    Tangents underestimate squares. A core holds the variables of least reduced cost: moving any
    other from its relaxed value costs at least its own, which bounds every solution outside.
    """

    def __init__(self, form: Linearization, began: float, seconds: float) -> None:
        self.form, self.model, self.program = form, form.model, form.program
        self.deadline, self.settle_at = began + seconds, began + seconds / 10
        self.highs = form.program.highs
        self.scale = form.program.minimize(form.objective)
        # Both as values to minimize.
        self.bound, self.best = -math.inf, math.inf
        self.values: list[int] | None = None

    def solve(self) -> Reference:
        count = len(self.model.variables)
        relaxed = self._relax() if self.form.parabolas or count > LARGE else None
        self.program.require_whole_numbers()
        self.program.configure(
            mip_rel_gap=PROOF_GAP / 2, mip_abs_gap=0.0, mip_feasibility_tolerance=1e-7
        )
        self.highs.cbMipInterrupt.subscribe(self._settle)
        size, floor = FIRST_CORE if count > LARGE else count, self.bound
        while True:
            outside = floor + self._free_core(size, *relaxed) if relaxed else math.inf
            if not self._solve_core(outside) and outside == math.inf and self.values is None:
                return Reference(solver=SOLVER, status="infeasible", proven=True)
            if outside == math.inf or self._done():
                return self._reference()
            size *= 4

    def _run(self) -> Status:
        # HiGHS counts an LP's limit from its first run, and a MIP's from this one.
        spent = 0 if self.program.is_mixed_integer else self.highs.getRunTime()
        self.program.configure(time_limit=spent + max(self.deadline - time.monotonic(), 0.01))
        self.highs.run()
        status: Status = self.highs.getModelStatus()
        return status

    def _relax(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each variable's relaxed value and reduced cost; tangents are left around that point."""
        # The simplex method stalls on the many alike rows of a large coverage.
        method = "ipm" if self.highs.getNumRow() > LARGE else "simplex"
        self.program.configure(presolve="off", solver=method)
        solution = None
        for _ in range(RELAXED_ROUNDS):
            if self._run() != Status.kOptimal:
                break
            solution = self.highs.getSolution()
            self.bound = self.highs.getInfo().objective_function_value / self.scale
            if not self._add_tangents():
                break
        self.program.configure(presolve="choose", solver="choose")
        if solution is None:
            return None
        point, costs = np.array(solution.col_value), np.abs(solution.col_dual) / self.scale
        for parabola in self.form.parabolas:
            for step in (*NEARBY, *np.negative(NEARBY)):
                self.form.add_tangent(parabola, point[parabola.point] * (1 + step))
        return point[self.form.variables], costs[self.form.variables]

    def _free_core(self, size: int, point: np.ndarray, costs: np.ndarray) -> float:
        """Hold all but about `size` variables; return the least that moving a held one costs."""
        columns = np.array(self.form.variables)
        lower, upper = np.take(self.program.lower, columns), np.take(self.program.upper, columns)
        held = (point == lower) | (point == upper)
        held[np.argsort(costs, kind="stable")[:size]] = False
        sides = np.where(held, point, lower), np.where(held, point, upper)
        self.highs.changeColsBounds(len(columns), columns, *sides)
        return float(costs[held].min(initial=math.inf))

    def _solve_core(self, outside: float) -> bool:
        """Take in what the core holds, and say whether it may hold any solution."""
        while (status := self._run()) != Status.kInfeasible:
            if status == Status.kOptimal or status in _STOPPED:
                self.bound = max(self.bound, min(self._core_bound(), outside))
                self._take_solution()
            if status != Status.kOptimal or self._done() or not self._add_tangents():
                return True
        if outside < math.inf:
            self.bound = max(self.bound, outside)
        return False

    def _core_bound(self) -> float:
        info = self.highs.getInfo()
        bound = info.mip_dual_bound if self.model.variables else info.objective_function_value
        bound /= self.scale
        # No value lies between whole numbers, so the solver's tolerance can be rounded away.
        whole = self.model.objective.is_whole and not any(c.weight for c in self.model.constraints)
        return float(np.ceil(bound - 1e-5) if whole and abs(bound) < 1e9 else bound)

    def _add_tangents(self) -> bool:
        """Cut the last solution off wherever it lies below a parabola; say whether it did."""
        columns = self.highs.getSolution().col_value
        below = [
            parabola
            for parabola in self.form.parabolas
            if columns[parabola.height] < columns[parabola.point] ** 2 * (1 - 1e-9) - 1e-6
        ]
        for parabola in below:
            self.form.add_tangent(parabola, columns[parabola.point])
        return bool(below)

    def _take_solution(self) -> None:
        solution = self.highs.getSolution()
        if not solution.value_valid:
            return
        columns = solution.col_value
        values = [round(columns[column]) for column in self.form.variables]
        # The model, not the solver's tolerance, says what is feasible and what it is worth.
        value = self.model.sign * self.model.evaluate(values)
        if value < self.best and not self.model.violations(values):
            self.best, self.values = value, values

    def _settle(self, event: Any) -> None:
        event.interrupt(time.monotonic() > self.settle_at and event.data_out.mip_gap <= NEAR_GAP)

    def _within(self, gap: float) -> bool:
        allowed = gap * abs(self.best) + ABSOLUTE_PROOF_GAP
        return self.values is not None and self.best - self.bound <= allowed

    def _done(self) -> bool:
        now = time.monotonic()
        return now > self.deadline or self._within(NEAR_GAP if now > self.settle_at else PROOF_GAP)

    def _reference(self) -> Reference:
        sign, found, proven = self.model.sign, self.values is not None, self._within(PROOF_GAP)
        return Reference(
            solver=SOLVER,
            status="optimal" if proven else "feasible" if found else "unknown",
            objective=sign * self.best if found else None,
            bound=sign * min(self.bound, self.best) if math.isfinite(self.bound) else None,
            proven=proven,
            values=self.values,
        )
