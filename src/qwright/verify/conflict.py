"""Which of an infeasible model's constraints are in conflict."""

import time

from qwright.model import Model
from qwright.model.conflict import minimal_conflict
from qwright.verify.reference import solve_exactly
from qwright.wording import listed


def describe_conflict(model: Model, seconds: float) -> str:
    """Name the groups of constraints in conflict, as few as the time allows."""
    deadline = time.monotonic() + seconds
    hard = [constraint for constraint in model.constraints if constraint.weight is None]

    def infeasible(names: list[str]) -> bool:
        if (left := deadline - time.monotonic()) <= 0:
            return False
        trial, kept = model.copy(), set(names)
        trial.objective = 0 * trial.objective
        trial.constraints = [constraint for constraint in hard if constraint.name in kept]
        return solve_exactly(trial, left).status == "infeasible"

    groups = list(dict.fromkeys(constraint.name for constraint in hard))
    names = [repr(name) for name in minimal_conflict(groups, infeasible)]
    shown = listed(names)
    if len(names) == 1:
        return f"No solution meets the constraint {shown}. Can it be loosened?"
    return f"No solution meets these constraints together: {shown}. Which can be loosened?"
