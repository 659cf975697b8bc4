"""Products of variables of any kind, as variables of their own."""

import math
from dataclasses import replace

from qwright.compiler.reductions.base import Reduction
from qwright.compiler.reductions.degree import expanded
from qwright.model import Expr, Model, ModelError
from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.parts import LARGEST_INTEGER, Monomial, Terms, accumulate


class NameProducts(Reduction):
    """Makes the objective quadratic and the constraints linear, and adds no row.

    Whoever sets the variables must keep each of `products` at the product of its two factors.
    """

    def rewrite(self, model: Model) -> Model:
        self._model = model = infer_bounds(model)
        self.products: dict[Monomial, int] = {}
        model.objective = self._reduced(model.objective, 2)
        model.constraints = [
            c if c.expr.is_linear else replace(c, expr=self._reduced(expanded(c), 1))
            for c in model.constraints
        ]
        return model

    def _reduced(self, expr: Expr, degree: int) -> Expr:
        terms: Terms = {}
        for monomial, coefficient in expr.terms.items():
            while len(monomial) > degree:
                monomial = (*monomial[2:], self._product(monomial[:2]))
            accumulate(terms, {monomial: coefficient})
        return Expr(expr.variables, terms, expr.squares)

    def _product(self, pair: Monomial) -> int:
        if pair not in self.products:
            model = self._model
            first, second = factors = [model.variables[i] for i in pair]
            name = model.unused_name(f"{first.name}*{second.name}")
            low, high = Expr(model.variables, {pair: 1.0}).bounds()
            self.products[pair] = len(model.variables)
            if not any(factor.is_continuous for factor in factors):
                ends = (low, -math.inf), (high, math.inf)
                model.integer(name, *(e if abs(e) <= LARGEST_INTEGER else no for e, no in ends))
            elif any(factor.is_binary for factor in factors):
                require_bounds(model.variables, pair, f"the product {name} needs one")
                model.continuous(name, low, high)
            else:
                raise ModelError(
                    f"A linear program sets the continuous variables, and {name} is not linear "
                    "in them. Outside a quadratic objective, multiply one only by binaries."
                )
        return self.products[pair]
