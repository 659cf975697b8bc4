"""A model's optimum from CP-SAT, exact wherever the model's numbers fit 64 bits.

Where they must be rounded, each limit is widened by the rounding error, so no solution is lost.
Whatever gets in that way is judged by the model, ruled out, and the search repeated.
"""

import math
import os
import time
from collections.abc import Callable, Iterator

from ortools.sat.python import cp_model

from qwright.model import Model, maximum, total
from qwright.model.bounds import infer_bounds
from qwright.model.constraint import ABSOLUTE_ROUNDING, ROUNDING
from qwright.verify.bracket import Bracket, has_whole_objective
from qwright.verify.cp_program import ConstraintProgram, Integer, RealSum, ScaledSum, new_solver
from qwright.wording import listed

NAME = "CP-SAT"
MOST_RULED_OUT = 300
# In CP-SAT's units of work, about seconds. One worker repeats its answer; several are stronger.
WORK_ALONE = 0.5
_TOO_LONG = "the numbers have more digits than CP-SAT can count with"


def search(model: Model, deadline: float, report: Callable[[Bracket], None]) -> None:
    known = Bracket(NAME, has_whole_objective(model))
    try:
        for _ in _narrow(known, model, deadline):
            report(known)
    except OverflowError:
        known.obstacle = _TOO_LONG
        report(known)


def _narrow(known: Bracket, model: Model, deadline: float) -> Iterator[None]:
    """Pause after each of the solver's runs."""
    program, solver = ConstraintProgram(), new_solver()
    variables = infer_bounds(model).variables
    if free := [repr(name) for name, lower, upper in variables if math.isinf(upper - lower)]:
        known.obstacle = f"CP-SAT needs bounds on {listed(free, 4)}"
        yield
        return
    values = [program.new(int(lower), int(upper)) for _, lower, upper in variables]
    for side, lower, upper in hard_constraints(program, model, values):
        program.keep_within(side, lower, upper)
    [cost] = program.scale([cost_of(program, model, values)])
    program.model.minimize(cost.whole.variable)
    chosen = [value.variable for value in values]
    solver.parameters.max_deterministic_time = WORK_ALONE
    # With thousands of products, the full presolve takes all the time there is.
    solver.parameters.cp_model_probing_level = solver.parameters.symmetry_level = 0
    solver.parameters.max_presolve_iterations = 1
    # Search by unsatisfiable cores is strong where HiGHS, with its relaxations, is weak.
    solver.parameters.subsolvers.extend(["core", "default_lp"])
    for _ in range(MOST_RULED_OUT):
        status = program.run(solver, deadline)
        if status == cp_model.INFEASIBLE:
            known.bound = known.best
        elif status != cp_model.UNKNOWN:
            solution = [solver.value(variable) for variable in chosen]
            feasible = known.offer(model, solution)
            if status == cp_model.OPTIMAL and feasible and not cost.error:
                known.bound = known.best
            least = solver.best_objective_bound / cost.scale
            known.raise_bound(min(least - cost.error - 1e-15 * abs(least), known.best))
            program.model.clear_hints()  # type: ignore[no-untyped-call]
            if status == cp_model.OPTIMAL or not feasible:
                program.model.add_forbidden_assignments(chosen, [solution])
            else:
                for variable, value in zip(chosen, solution, strict=True):
                    program.model.add_hint(variable, value)
            program.keep_within(cost, -math.inf, known.best)
        yield
        if known.closed or time.monotonic() > deadline:
            return
        if status != cp_model.OPTIMAL:
            solver.parameters.max_deterministic_time = math.inf
            solver.parameters.num_workers = min(max((os.cpu_count() or 1) - 1, 3), 8)
    raise OverflowError


def hard_constraints(
    program: ConstraintProgram, model: Model, values: list[Integer]
) -> Iterator[tuple[ScaledSum, float, float]]:
    """Each one's expression, and the limits within which the model holds it to be met."""
    for c in model.constraints:
        if c.weight is None:
            [side] = program.scale([program.express(c.expr, values)])
            lower, upper = c.lower, c.upper
            if not c.expr.is_whole:
                lower, upper = lower - ROUNDING * abs(lower), upper + ROUNDING * abs(upper)
            yield side, lower - ABSOLUTE_ROUNDING, upper + ABSOLUTE_ROUNDING


def cost_of(program: ConstraintProgram, model: Model, values: list[Integer]) -> RealSum:
    """The objective with its soft constraints, as a value to minimize."""
    costs = [model.objective * model.sign]
    for c in model.constraints:
        if c.weight:
            misses = [c.expr - c.upper] if c.upper < math.inf else []
            misses += [c.lower - c.expr] if c.lower > -math.inf else []
            costs.append(c.weight * maximum([0, *misses]))
    return program.express(total(costs), values)
