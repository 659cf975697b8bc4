"""Soft constraints as costs."""

from qwright.compiler.reductions.base import Reduction
from qwright.model import Constraint, Expr, Model, maximum, total


class PriceSoftConstraints(Reduction):
    """Moves each soft constraint into the objective as its weight times the amount missed."""

    def rewrite(self, model: Model) -> Model:
        costs = [_shortfall(c) * c.weight * model.sign for c in model.constraints if c.weight]
        if costs:
            model.objective = total([model.objective, *costs])
        model.constraints = [c for c in model.constraints if c.weight is None]
        return model


def _shortfall(constraint: Constraint) -> Expr:
    expr, (low, high) = constraint.expr, constraint.expr.bounds()
    if low >= constraint.upper:
        return expr - constraint.upper
    if high <= constraint.lower:
        return constraint.lower - expr
    misses = [expr - constraint.upper] if high > constraint.upper else []
    misses += [constraint.lower - expr] if low < constraint.lower else []
    return maximum(misses if constraint.lower == constraint.upper else [0, *misses])
