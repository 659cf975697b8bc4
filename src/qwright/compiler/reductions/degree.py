"""Degree reduction with ancilla bits."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from qwright.model import Constraint, Expr, Model, ModelError, total
from qwright.model.parts import Monomial, Terms, accumulate

_MOST_PRODUCTS = 200_000


def reduce_degree(model: Model) -> Model:
    """Make an all-binary model's objective quadratic and its constraints linear.

    An ancilla y stands for a*b under 0 <= a + b - 2y <= 1. The penalty of that row needs no slack
    and is Rosenberg's, ab - 2ay - 2by + 3y.
    """
    model = model.copy()
    model.constraints = [row for c in model.constraints for row in _multiplied_out(c)]
    high = [monomial for monomial in model.objective.terms if len(monomial) > 2]
    high += [monomial for c in model.constraints for monomial in c.expr.terms if len(monomial) > 1]
    if not high:
        return model
    uses = Counter(pair for monomial in high for pair in combinations(monomial, 2))
    ancillas: dict[Monomial, int] = {}
    definitions = []

    def shorten(monomial: Monomial) -> Monomial:
        pair = max(combinations(monomial, 2), key=lambda pair: (pair in ancillas, uses[pair]))
        if pair not in ancillas:
            name = model.unused_name("*".join(model.variables[i].name for i in pair))
            ancillas[pair] = len(model.variables)
            row = total(map(model.variable, pair)) - 2 * model.binary(name)
            definitions.append(Constraint(f"product {name}", row, 0.0, 1.0))
        return tuple(sorted({*monomial, ancillas[pair]} - set(pair)))

    model.objective = of_degree(2, model.objective, shorten)
    model.constraints = [replace(c, expr=of_degree(1, c.expr, shorten)) for c in model.constraints]
    model.constraints += definitions
    return model


def of_degree(degree: int, expr: Expr, shorten: Callable[[Monomial], Monomial]) -> Expr:
    """Return the expression with each longer monomial shortened until it has that degree."""
    terms: Terms = {}
    for monomial, coefficient in expr.terms.items():
        while len(monomial) > degree:
            monomial = shorten(monomial)
        accumulate(terms, {monomial: coefficient})
    return expr.with_terms(terms)


def expanded(constraint: Constraint) -> Expr:
    """Its expression with the squares multiplied out, unless they are too long."""
    products = sum(math.comb(len(terms), 2) for _, terms in constraint.expr.squares)
    if products > _MOST_PRODUCTS:
        raise ModelError(
            f"The square in the constraint {constraint.name!r} has {products:,} products; the "
            f"limit is {_MOST_PRODUCTS:,}. Bound the sum itself instead of its square."
        )
    return constraint.expr.expanded()


def _multiplied_out(constraint: Constraint) -> list[Constraint]:
    """Expand squares; where products must all be zero, say so linearly, with no ancilla."""
    if constraint.expr.is_linear:
        return [constraint]
    expr = expanded(constraint)
    all_positive = all(c > 0 and monomial for monomial, c in expr.terms.items())
    if expr.covers or not all_positive or not constraint.lower <= 0 == constraint.upper:
        return [replace(constraint, expr=expr)]
    sums = [Expr(expr.variables, {(i,): 1.0 for i in monomial}) for monomial in expr.terms]
    return [Constraint(constraint.name, row, -math.inf, len(row.terms) - 1.0) for row in sums]
