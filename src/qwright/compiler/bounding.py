"""Finite bounds for a model's integers, which bits need, with no optimum lost."""

import math
from typing import Any

import numpy as np

from qwright.compiler.arrays import Floats
from qwright.compiler.lowering import stack
from qwright.model import Expr, Model
from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.parts import LARGEST_INTEGER

_SECONDS = 2.0


def bounded(model: Model) -> tuple[Model, list[str]]:
    """Return the model with every bound finite, and a note if that left out worse solutions."""
    if not _open(model):
        return model, []
    model, notes = _by_relaxation(infer_bounds(model)), []
    if _open(model) and (cutoff := _feasible_value(model)) is not None:
        model = _by_relaxation(infer_bounds(model, cutoff), cutoff)
        notes.append(
            f"The constraints leave variables unbounded, so their ranges hold only what can reach "
            f"{cutoff:.10g}, the value of a known solution. No optimum is lost."
        )
    require_bounds(model.variables, _open(model), "writing it in bits needs one")
    return model, notes


def _open(model: Model) -> list[int]:
    return [i for i, (_, lower, upper) in enumerate(model.variables) if upper - lower == math.inf]


def _by_relaxation(model: Model, cutoff: float | None = None) -> Model:
    """Bound what only several rows together hold, by an LP for each missing bound."""
    rows, found = _linear_rows(model, cutoff), model.copy()
    for i in _open(model):
        name, lower, upper = model.variables[i]
        for direction in [1] * (lower == -math.inf) + [-1] * (upper == math.inf):
            costs = direction * _costs(model.variable(i))
            result = _solve(model, costs, rows, whole=False)
            if result.status != 0 or abs(result.fun) > LARGEST_INTEGER / 2:
                return model  # One bound is missing, so the others are of no use.
            end = direction * math.ceil(result.fun - 1e-6 * (1 + abs(result.fun)))
            side = f"{name}: implied bound"
            found.require(direction * found.variable(i) >= direction * end, side)
    found = infer_bounds(found)
    del found.constraints[len(model.constraints) :]
    return found


def _feasible_value(model: Model) -> float | None:
    """Ask HiGHS briefly for a good solution of the linear part, and judge it by the whole model."""
    costs = model.sign * _costs(model.objective)
    for attempt in (costs, 0 * costs):
        point = _solve(model, attempt, _linear_rows(model), whole=True).x
        if point is not None and not model.violations(values := np.rint(point).tolist()):
            return model.evaluate(values)
    return None


def _costs(expr: Expr) -> Floats:
    return np.array([expr.terms.get((i,), 0.0) for i in range(len(expr.variables))])


def _solve(model: Model, costs: Floats, rows: tuple[Any, ...], whole: bool) -> Any:
    from scipy.optimize import Bounds, LinearConstraint, milp  # Slow to import, and seldom needed.

    return milp(
        costs,
        integrality=int(whole),
        bounds=Bounds([v.lower for v in model.variables], [v.upper for v in model.variables]),
        constraints=LinearConstraint(*rows),
        options={"time_limit": _SECONDS, "mip_rel_gap": 0.1},
    )


def _linear_rows(model: Model, cutoff: float | None = None) -> tuple[Any, ...]:
    """Return the matrix of the hard linear rows, and their lower and upper bounds."""
    rows = [(c.expr, c.lower, c.upper) for c in model.constraints if c.weight is None]
    if cutoff is not None:
        rows.append((model.sign * model.objective, -math.inf, model.sign * cutoff))
    rows = [row for row in rows if row[0].is_linear]
    matrix, constants = stack([expr.terms for expr, _, _ in rows], len(model.variables))
    return matrix, [row[1] for row in rows] - constants, [row[2] for row in rows] - constants
