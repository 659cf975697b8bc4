"""The optimum of a whole model, or a bound on it, from HiGHS."""

import math
import time

from highspy import HighsModelStatus

from qwright.model import Model
from qwright.record.evidence import Reference
from qwright.verify.linearize import Linearization, TooManyProductsError

SOLVER = "HiGHS"
# An optimum is proven once no solution can be better by more than this share of its value.
PROOF_GAP = 1e-6
ABSOLUTE_PROOF_GAP = 1e-9
RELAXED_ROUNDS = 25
# Tangents also go this far to each side of the relaxed optimum, as shares of its value.
NEARBY = (1e-3, 2e-3, 4e-3, 8e-3, 1.6e-2, 3e-2, 6e-2)


def solve_exactly(model: Model, seconds: float) -> Reference:
    """Solve for about `seconds` at most, and say what is known by then."""
    deadline = time.monotonic() + seconds
    try:
        return _ExactSearch(Linearization(model), deadline).solve()
    except TooManyProductsError:
        return Reference(solver=SOLVER, status="unknown")


class _ExactSearch:
    """Tangents underestimate squares, so each round's bound holds, and rounds add tangents."""

    def __init__(self, form: Linearization, deadline: float) -> None:
        self.form, self.model, self.deadline = form, form.model, deadline
        self.highs = form.program.highs
        self.scale = form.program.minimize(form.objective)
        # Both as values to minimize.
        self.bound, self.best = -math.inf, math.inf
        self.values: list[int] | None = None

    def solve(self) -> Reference:
        if self.form.parabolas:
            self._place_tangents_on_relaxation()
        self.form.program.require_whole_numbers()
        self.form.program.configure(
            mip_rel_gap=PROOF_GAP / 2, mip_abs_gap=0.0, mip_feasibility_tolerance=1e-7
        )
        while True:
            status = self._run()
            if status == HighsModelStatus.kInfeasible and self.values is None:
                return Reference(solver=SOLVER, status="infeasible", proven=True)
            if status in (HighsModelStatus.kOptimal, HighsModelStatus.kTimeLimit):
                self._take_result(status)
            if self._proven() or status != HighsModelStatus.kOptimal or not self._add_tangents():
                return self._reference()

    def _run(self) -> HighsModelStatus:
        self.form.program.configure(time_limit=max(self.deadline - time.monotonic(), 0.01))
        self.highs.run()
        return self.highs.getModelStatus()

    def _place_tangents_on_relaxation(self) -> None:
        columns = None
        for _ in range(RELAXED_ROUNDS):
            if self._run() != HighsModelStatus.kOptimal:
                return
            columns = self.highs.getSolution().col_value
            self.bound = self.highs.getInfo().objective_function_value / self.scale
            if not self._add_tangents():
                break
        for parabola in self.form.parabolas if columns else ():
            for step in NEARBY:
                self.form.add_tangent(parabola, columns[parabola.point] * (1 + step))
                self.form.add_tangent(parabola, columns[parabola.point] * (1 - step))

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

    def _take_result(self, status: HighsModelStatus) -> None:
        info, solution = self.highs.getInfo(), self.highs.getSolution()
        if self.model.variables:
            self.bound = max(self.bound, info.mip_dual_bound / self.scale)
        elif status == HighsModelStatus.kOptimal:
            self.bound = info.objective_function_value / self.scale
        if not solution.value_valid:
            return
        columns = solution.col_value
        values = [round(columns[column]) for column in self.form.variables]
        # The model, not the solver's tolerance, says what is feasible and what it is worth.
        value = self.model.sign * self.model.evaluate(values)
        if value < self.best and not self.model.violations(values):
            self.best, self.values = value, values

    def _proven(self) -> bool:
        allowed = PROOF_GAP * abs(self.best) + ABSOLUTE_PROOF_GAP
        return self.values is not None and self.best - self.bound <= allowed

    def _reference(self) -> Reference:
        sign, found = self.model.sign, self.values is not None
        return Reference(
            solver=SOLVER,
            status="optimal" if self._proven() else "feasible" if found else "unknown",
            objective=sign * self.best if found else None,
            bound=sign * min(self.bound, self.best) if math.isfinite(self.bound) else None,
            proven=self._proven(),
            values=self.values,
        )
