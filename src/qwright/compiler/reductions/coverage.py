"""Coverage as ordinary bits and constraints, which a whole-instance QUBO needs."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import count

from qwright.model import Constraint, Expr, Model, total


def expand_coverage(model: Model) -> Model:
    """Give a bit to each group of items that the same variables cover."""
    model, numbers = model.copy(), count(1)

    def expanded(expr: Expr, owner: str, capped: bool, floored: bool) -> Expr:
        addends = [Expr(expr.variables, expr.terms, expr.squares)]
        for group, weight in _groups(expr).items():
            chosen = total(map(model.variable, group))
            if len(group) == 1:
                addends.append(weight * chosen)
                continue
            label = model.unused_name(f"covered{next(numbers)}")
            is_covered = model.binary(label)
            # Only the direction in which the bit could cheat needs a constraint.
            if capped if weight > 0 else floored:
                model.require(chosen <= len(group) * is_covered, f"{owner}: {label}")
            if floored if weight > 0 else capped:
                model.require(is_covered <= chosen, f"{owner}: {label}")
            addends.append(weight * is_covered)
        return total(addends)

    constraints, model.constraints = model.constraints, []
    if model.objective.covers:
        model.objective = expanded(model.objective, "objective", model.sign > 0, model.sign < 0)
    for c in constraints:
        if not c.expr.covers:
            model.constraints.append(c)
        elif _needs_every_item(c):
            for group in _groups(c.expr):
                model.clause(map(model.variable, group), c.name)
        else:
            expr = expanded(c.expr, c.name, c.upper < math.inf, c.lower > -math.inf)
            model.constraints.append(replace(c, expr=expr))
    return model


def _groups(expr: Expr) -> dict[tuple[int, ...], float]:
    """Return the total weight of the items, by the variables that cover them."""
    groups: dict[tuple[int, ...], float] = defaultdict(float)
    for variables, incidence, weights in expr.covers:
        by_item = incidence.tocsc()
        for item, weight in enumerate(weights.tolist()):
            rows = by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
            groups[tuple(sorted(set(variables[rows].tolist())))] += weight
    return {group: weight for group, weight in groups.items() if group and weight}


def _needs_every_item(constraint: Constraint) -> bool:
    expr = constraint.expr
    if any(expr.terms) or expr.squares:
        return False
    weights = list(_groups(expr).values())
    everything, least = expr.constant + math.fsum(weights), min(weights, default=0.0)
    # The margin keeps rounding in the sum from deciding whether the lightest item may be missed.
    return everything - 0.999 * least < constraint.lower <= everything <= constraint.upper
