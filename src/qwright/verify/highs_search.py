"""A model's optimum from HiGHS, as far as floating point can show it."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from highspy import HighsModelStatus as Status

from qwright.model import Model, Variable
from qwright.model.bounds import infer_bounds
from qwright.verify.bracket import NEAR_GAP, PROOF_GAP, Bracket, has_whole_objective
from qwright.verify.linearize import (
    LARGEST_ROOT,
    MOST_PRODUCTS,
    Linearization,
    MissingBoundError,
    TooManyProductsError,
)
from qwright.verify.milp import LARGEST_SAFE, ONE, TOLERANCE
from qwright.wording import listed

NAME = "HiGHS"
TOO_COARSE = "floating point is too coarse for this model's numbers"
NOT_CONVEX = "products of continuous variables are not convex, and were only bounded"
# A first solution is sought this far at most along a variable that lacks a bound.
TRIAL_RANGE = 10**5
REPORT_SECONDS = 0.5
RELAXED_ROUNDS = 25
# Tangents also go this far to each side of the relaxed optimum, as shares of its value.
NEARBY = (1e-3, 2e-3, 4e-3, 8e-3, 1.6e-2, 3e-2, 6e-2)
# HiGHS's presolve is quadratic in a row's length, so larger models are solved core first.
FIRST_CORE = 1000
LARGE = 3 * FIRST_CORE
# The simplex method's ratio test is quadratic in the number of columns.
WIDE = 20_000
_STOPPED = (Status.kTimeLimit, Status.kInterrupt)
_UNBOUNDED = (Status.kUnbounded, Status.kUnboundedOrInfeasible)


def search(
    model: Model, deadline: float, settle_at: float, report: Callable[[Bracket], None]
) -> None:
    """After `settle_at`, a solution near enough to the bound ends the search."""
    known = Bracket(NAME, has_whole_objective(model))

    def solve(version: Model, into: Bracket, tell: Callable[[Bracket], None]) -> bool:
        """Say whether the variables had all the bounds that this takes."""
        try:
            form = Linearization(version)
        except MissingBoundError:
            return False
        _CoreSearch(form, into, deadline, settle_at, tell).solve()
        return True

    def keep_solution(trial: Bracket) -> None:
        if trial.values is not None:
            known.offer(model, trial.values)
            report(known)

    try:
        if not (
            solve(model, known, report) or solve(bounded := infer_bounds(model), known, report)
        ):
            # Any solution's value bounds the variables that cost something.
            solve(_boxed(bounded), trial := Bracket(NAME, known.whole), keep_solution)
            keep_solution(trial)
            if known.values is not None:
                bounded = infer_bounds(bounded, cutoff=model.sign * known.best)
            if not solve(bounded, known, report):
                free = (repr(v.name) for v in bounded.variables if math.isinf(v.upper - v.lower))
                known.obstacle = f"a proof needs bounds on {listed(free, 4)}"
    except TooManyProductsError:
        known.obstacle = f"the model has more than {MOST_PRODUCTS:,} products"
    report(known)


def _tidied(variable: Variable, value: float) -> float:
    if not variable.is_continuous:
        return round(value)
    return float(min(max(value, variable.lower), variable.upper)) + 0.0


def _boxed(model: Model) -> Model:
    boxed = model.copy()
    for number, variable in enumerate(model.variables):
        _, lower, upper = variable
        lower = min(upper, 0) - TRIAL_RANGE if lower == -math.inf else lower
        upper = max(lower, 0) + TRIAL_RANGE if upper == math.inf else upper
        boxed.variables[number] = variable._replace(lower=lower, upper=upper)
    return boxed


class _CoreSearch:
    """Solves relaxations, each of which gives a true bound, until one's solution meets it.

    Tangents underestimate squares. A core holds the variables of least reduced cost: moving any
    other from its relaxed value costs at least its own, which bounds every solution outside.
    """

    def __init__(
        self,
        form: Linearization,
        known: Bracket,
        deadline: float,
        settle_at: float,
        report: Callable[[Bracket], None],
    ) -> None:
        self.form, self.model, self.program = form, form.model, form.program
        self.known, self.report = known, report
        self.deadline, self.settle_at = deadline, settle_at
        self.highs = form.program.highs
        self.scale = form.program.minimize(form.objective)
        costliest = max(
            (abs(c) for column, c in form.objective.items() if column != ONE), default=0
        )
        # By how much the tolerance may lift a bound, where that is enough to matter.
        self.doubt = TOLERANCE * costliest if costliest > LARGEST_SAFE else 0.0
        # HiGHS's own bound. Where floating point is too coarse, it only tells when to stop.
        self.claimed = -math.inf
        # The bound on all solutions outside the present core.
        self.outside = math.inf
        self.steepest = LARGEST_ROOT
        # The last solution with its continuous variables at their best: a place for tangents.
        self.polished: Sequence[float] | None = None
        self.unreported: Sequence[float] | None = None
        self.report_at = time.monotonic() + REPORT_SECONDS
        if self.program.too_coarse:
            known.obstacle = TOO_COARSE
            report(known)

    def solve(self) -> None:
        count, known = len(self.model.variables), self.known
        relaxed = self._relax() if self.form.parabolas or count > LARGE or known.obstacle else None
        self.program.require_whole_numbers()
        self.program.configure(
            mip_rel_gap=0.0 if known.whole else PROOF_GAP / 2,
            mip_abs_gap=0.0,
            mip_feasibility_tolerance=TOLERANCE,
        )
        self.highs.cbMipImprovingSolution.subscribe(self._note_solution)
        self.highs.cbMipInterrupt.subscribe(self._between_steps)
        by_cores = count > LARGE and self.program.is_mixed_integer
        size, floor = FIRST_CORE if by_cores else count, self.claimed
        while True:
            self.outside = floor + self._free_core(size, *relaxed) if relaxed else math.inf
            self._solve_core()
            if self.outside == math.inf or self._done():
                break
            self.report(known)
            size *= 4
        if self.program.continuous and not self._done():
            # A switch that is all but off may have let a little through its large coefficient.
            self.program.configure(mip_feasibility_tolerance=TOLERANCE / 100)
            self._solve_core()
        if not (known.closed or self._settled() or time.monotonic() > self.deadline):
            known.obstacle = TOO_COARSE if self.form.is_exact else NOT_CONVEX

    def _run(self) -> Status:
        # HiGHS counts an LP's limit from its first run, and a MIP's from this one.
        spent = 0 if self.program.is_mixed_integer else self.highs.getRunTime()
        self.program.configure(time_limit=spent + max(self.deadline - time.monotonic(), 0.01))
        self.highs.run()
        status: Status = self.highs.getModelStatus()
        if status in _UNBOUNDED and self.form.parabolas and self.steepest < 1e9:
            # The tangents so far may be too shallow to hold an unbounded variable.
            self.steepest *= 100
            for parabola, side in product(self.form.parabolas, (-1, 1)):
                self.form.add_tangent(parabola, side * self.steepest)
            return self._run()
        return status

    def _relax(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each variable's relaxed value and reduced cost; tangents are left around that point."""
        # The simplex method stalls on the many alike rows of a large coverage.
        large = self.highs.getNumRow() > LARGE or self.highs.getNumCol() > WIDE
        self.program.configure(presolve="off", solver="ipm" if large else "simplex")
        solution = None
        for _ in range(RELAXED_ROUNDS):
            if self._run() != Status.kOptimal:
                break
            solution = self.highs.getSolution()
            self.claimed = self.highs.getInfo().objective_function_value / self.scale
            # A tolerance only widens a relaxation, so this bound holds however coarse the rows.
            self.known.raise_bound(self.claimed - self.doubt)
            if not self._refine(solution.col_value):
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

    def _solve_core(self) -> None:
        while (status := self._run()) == Status.kOptimal or status in _STOPPED:
            info, solution = self.highs.getInfo(), self.highs.getSolution()
            if solution.value_valid:
                self._take(solution.col_value)
            if self.program.is_mixed_integer:
                self._claim(info.mip_dual_bound)
            elif status == Status.kOptimal:
                self._claim(info.objective_function_value)
            if status != Status.kOptimal or self._done() or not self._refine(solution.col_value):
                return
        if status == Status.kInfeasible:
            self._claim(math.inf)
        elif status in _UNBOUNDED:
            self._decide_unbounded()

    def _decide_unbounded(self) -> None:
        """The relaxation has no optimum. So either has the model none, or it has no solution."""
        self.program.minimize({})
        self.report_at = math.inf
        if (status := self._run()) == Status.kInfeasible:
            self._claim(math.inf)
        elif status == Status.kOptimal and self.form.is_exact and not self.program.too_coarse:
            self._take(self.highs.getSolution().col_value)
            if self.known.values is not None:
                self.known.best = self.known.bound = -math.inf

    def _claim(self, core_bound: float) -> None:
        bound = min(core_bound / self.scale, self.outside)
        self.claimed = max(self.claimed, bound)
        # A bound that cuts off a known solution shows that none can be believed.
        best = self.known.best
        self.program.too_coarse |= bound - self.doubt > best + 1e-5 * max(abs(best), 1)
        if not self.program.too_coarse:
            self.known.raise_bound(bound - self.doubt)

    def _refine(self, columns: Sequence[float]) -> bool:
        """Cut a solution off wherever it lies below a parabola; say whether it did."""
        below = [
            parabola
            for parabola in self.form.parabolas
            if columns[parabola.height] < columns[parabola.point] ** 2 * (1 - 1e-9) - 1e-6
        ]
        for parabola in below:
            self.form.add_tangent(parabola, columns[parabola.point])
            if self.polished is not None:
                self.form.add_tangent(parabola, self.polished[parabola.point])
        return bool(below)

    def _take(self, columns: Sequence[float]) -> None:
        if self.program.continuous:
            # Rounding moves the discrete variables, so the continuous ones must follow.
            charged = (p for p in self.form.parabolas if self.form.objective.get(p.height, 0) > 0)
            self.polished = self.program.polish(columns, {p.height: p.point for p in charged})
        pairs = list(zip(self.model.variables, self.form.variables, strict=True))
        for point in filter(None, (self.polished, columns)):
            values = [_tidied(variable, point[column]) for variable, column in pairs]
            if self.known.offer(self.model, values):
                break
        self.unreported = None

    def _note_solution(self, event: Any) -> None:
        self.unreported = event.data_out.mip_solution.tolist()
        self._report_progress(event)

    def _between_steps(self, event: Any) -> None:
        self._report_progress(event)
        event.interrupt(time.monotonic() > self.settle_at and event.data_out.mip_gap <= NEAR_GAP)

    def _report_progress(self, event: Any) -> None:
        """A step may outlast the deadline, and whatever has not been reported by then is lost."""
        if time.monotonic() < self.report_at:
            return
        if self.unreported is not None:
            self._take(self.unreported)
        self._claim(event.data_out.mip_dual_bound)
        self.report(self.known)
        self.report_at = time.monotonic() + REPORT_SECONDS

    def _settled(self) -> bool:
        return time.monotonic() > self.settle_at and self.known.within(NEAR_GAP)

    def _done(self) -> bool:
        believed = replace(self.known, bound=max(self.known.bound, self.claimed))
        return believed.closed or self._settled() or time.monotonic() > self.deadline
