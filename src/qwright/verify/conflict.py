"""Which of an infeasible model's constraints are in conflict."""

import time

from qwright.model import Constraint, Model
from qwright.verify.reference import solve_exactly

_SHOWN = 8


def describe_conflict(model: Model, seconds: float) -> str:
    """Drop each named group of constraints that the conflict survives, while time lasts."""
    deadline = time.monotonic() + seconds
    needed = [constraint for constraint in model.constraints if constraint.weight is None]
    for name in dict.fromkeys(constraint.name for constraint in needed):
        if (left := deadline - time.monotonic()) <= 0:
            break
        others = [constraint for constraint in needed if constraint.name != name]
        if solve_exactly(_with_only(model, others), left).status == "infeasible":
            needed = others
    names = [repr(name) for name in dict.fromkeys(constraint.name for constraint in needed)]
    shown = ", ".join(names[:_SHOWN]) + (f" and {len(names) - _SHOWN} more" * (len(names) > _SHOWN))
    if len(names) == 1:
        return f"No solution meets the constraint {shown}. Can it be loosened?"
    return f"No solution meets these constraints together: {shown}. Which can be loosened?"


def _with_only(model: Model, constraints: list[Constraint]) -> Model:
    trial = model.copy()
    trial.objective, trial.constraints = 0 * trial.objective, constraints
    return trial
