"""Degree reduction with ancilla bits."""

import math
from collections import Counter
from dataclasses import replace
from itertools import combinations

from qwright.compiler.reductions.base import Reduction
from qwright.model import Constraint, Expr, Model, ModelError, total
from qwright.model.parts import Monomial, Terms, accumulate

_MOST_PRODUCTS = 200_000


class ReduceDegree(Reduction):
    """Makes an all-binary model's objective quadratic and its constraints linear.

    An ancilla y stands for a*b under 0 <= a + b - 2y <= 1. The penalty of that row needs no slack
    and is Rosenberg's, ab - 2ay - 2by + 3y.
    """

    def rewrite(self, model: Model) -> Model:
        self._model = model
        self._ancillas: dict[Monomial, int] = {}
        constraints = [row for c in model.constraints for row in _multiplied_out(c)]
        high = _above(model.objective, 2) + [m for c in constraints for m in _above(c.expr, 1)]
        self._uses = Counter(pair for monomial in high for pair in combinations(monomial, 2))
        model.constraints = []
        if high:
            model.objective = self._reduced(model.objective, 2)
            constraints = [replace(c, expr=self._reduced(c.expr, 1)) for c in constraints]
        model.constraints = constraints + model.constraints
        return model

    def _reduced(self, expr: Expr, degree: int) -> Expr:
        terms: Terms = {}
        for monomial, coefficient in expr.terms.items():
            while len(monomial) > degree:
                pairs = combinations(monomial, 2)
                pair = max(pairs, key=lambda pair: (pair in self._ancillas, self._uses[pair]))
                monomial = tuple(sorted({*monomial, self._ancilla(pair)} - set(pair)))
            accumulate(terms, {monomial: coefficient})
        return Expr(expr.variables, terms, expr.squares, expr.covers)

    def _ancilla(self, pair: Monomial) -> int:
        if pair not in self._ancillas:
            model = self._model
            name = model.unused_name("*".join(model.variables[i].name for i in pair))
            self._ancillas[pair] = len(model.variables)
            row = total(map(model.variable, pair)) - 2 * model.binary(name)
            model.constraints.append(Constraint(f"product {name}", row, 0.0, 1.0))
        return self._ancillas[pair]


def _above(expr: Expr, degree: int) -> list[Monomial]:
    if max(map(len, expr.terms), default=0) <= degree:
        return []
    return [monomial for monomial in expr.terms if len(monomial) > degree]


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
