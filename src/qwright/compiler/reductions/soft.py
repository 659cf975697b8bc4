"""Soft constraints as costs."""

from qwright.model import Constraint, Expr, Model, maximum, total


def price_soft_constraints(model: Model) -> Model:
    """Move each soft constraint into the objective as its weight times the amount missed."""
    model = model.copy()
    if costs := [_shortfall(c) * c.weight * model.sign for c in model.constraints if c.weight]:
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
