"""Coverage as ordinary bits and constraints, which a whole-instance QUBO needs."""

import math
from collections import defaultdict
from dataclasses import replace

from qwright.compiler.reductions.base import Reduction
from qwright.model import Constraint, Expr, Model, total


class ExpandCoverage(Reduction):
    """Gives a bit to each group of items that the same variables cover."""

    def rewrite(self, model: Model) -> Model:
        self._model, self._count = model, 0
        constraints, model.constraints = model.constraints, []
        if model.objective.covers:
            model.objective = self._expanded(
                model.objective, "objective", model.sign > 0, model.sign < 0
            )
        for constraint in constraints:
            if not constraint.expr.covers:
                model.constraints.append(constraint)
            elif _needs_every_item(constraint):
                for group in _groups(constraint.expr):
                    model.clause(map(model.variable, group), constraint.name)
            else:
                sides = (constraint.upper < math.inf, constraint.lower > -math.inf)
                expr = self._expanded(constraint.expr, constraint.name, *sides)
                model.constraints.append(replace(constraint, expr=expr))
        return model

    def _expanded(self, expr: Expr, owner: str, capped: bool, floored: bool) -> Expr:
        model = self._model
        addends = [Expr(expr.variables, expr.terms, expr.squares)]
        for group, weight in _groups(expr).items():
            chosen = total(map(model.variable, group))
            if len(group) == 1:
                addends.append(weight * chosen)
                continue
            self._count += 1
            label = model.unused_name(f"covered{self._count}")
            is_covered = model.binary(label)
            # Only the direction in which the bit could cheat needs a constraint.
            if capped if weight > 0 else floored:
                model.require(chosen <= len(group) * is_covered, f"{owner}: {label}")
            if floored if weight > 0 else capped:
                model.require(is_covered <= chosen, f"{owner}: {label}")
            addends.append(weight * is_covered)
        return total(addends)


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
