"""Ranked objectives as one, weighted so that no lower goal can buy a step of a higher one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.core import ModelCore
from qwright.model.expression import Expr
from qwright.model.functions import total
from qwright.model.parts import LARGEST_INTEGER, ModelError

_MOST_DECIMALS = 6


class RankedGoal(NamedTuple):
    rank: float
    cost: Expr  # To be minimized.
    step: float | None  # The least difference that counts, if the user gave one.


def weighted_cost(model: ModelCore, goals: Sequence[RankedGoal]) -> Expr:
    """Return what to minimize. Goals of one rank are added."""
    variables = infer_bounds(model).variables
    weighted = total([])
    for place, rank in enumerate(sorted({goal.rank for goal in goals}, reverse=True)):
        peers = [goal for goal in goals if goal.rank == rank]
        cost, weight = total(goal.cost for goal in peers), 1
        if place:
            low, high = weighted.over(variables).bounds()
            if math.isinf(high - low):
                why = "a goal below the first rank needs a range (rank goals after the constraints)"
                require_bounds(variables, weighted.support(), why)
            step = min((goal.step for goal in peers if goal.step), default=None)
            weight = math.floor((high - low) / (step or _step(cost, rank)) * (1 + 1e-15)) + 1
            if weight > LARGEST_INTEGER / 1000:
                raise ModelError(
                    f"The goal of rank {rank:g} would need the weight {weight:.3g}, too much for "
                    "floating point. Use fewer ranks, tighter bounds or a larger step."
                )
        weighted += weight * cost
    return weighted


def _step(cost: Expr, rank: float) -> float:
    """Return a power of ten of which all differences in the goal are multiples."""
    if not cost.continuous_support():
        for decimals in range(_MOST_DECIMALS + 1):
            if all(_is_nearly_whole(10**decimals * c) for c in cost.coefficients()):
                return 10.0**-decimals
    raise ModelError(
        f"The goal of rank {rank:g} can change by any small amount. Give the least difference "
        "that counts, such as step=0.01."
    )


def _is_nearly_whole(number: float) -> bool:
    return math.isclose(number, round(number), rel_tol=1e-14)
