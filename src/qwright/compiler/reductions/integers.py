"""Bounded integers as bits."""

import math
from dataclasses import replace

from qwright.compiler.decoder import Encoding
from qwright.compiler.grid import binary_weights
from qwright.compiler.reductions.base import Reduction
from qwright.model import Expr, Model, ModelError, as_expr, total
from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.parts import Monomial, Terms


class EncodeIntegers(Reduction):
    """Writes each integer as its lower bound plus weighted bits that cannot exceed its range."""

    def rewrite(self, model: Model) -> Model:
        self._encodings: list[Encoding] | None = None
        if all(variable.is_binary for variable in model.variables):
            return model
        if continuous := [variable.name for variable in model.variables if variable.is_continuous]:
            raise ModelError(f"The variable {continuous[0]!r} is continuous, so it has no bits.")
        model = infer_bounds(model)
        require_bounds(model.variables, range(len(model.variables)), "writing it in bits needs one")
        self._encodings, self._target = [], Model(model.name)
        self._images: list[Expr] = []
        for variable in model.variables:
            name, first = variable.name, len(self._target.variables)
            weights = binary_weights(variable.upper - variable.lower)
            labels = [model.unused_name(f"{name}.bit{k}") for k in range(len(weights))]
            bits = self._target.binaries([name] if variable.is_binary else labels)
            self._images.append(total(map(Expr.__mul__, bits, weights)) + variable.lower)
            self._encodings.append(Encoding(name, variable.lower, list(enumerate(weights, first))))
        self._target.sense, self._target.objective = model.sense, self._encoded(model.objective)
        self._target.constraints = [
            replace(constraint, expr=self._encoded(constraint.expr))
            for constraint in model.constraints
        ]
        return self._target

    def invert(self, encodings: list[Encoding]) -> list[Encoding]:
        # Later steps only append bits, so those of this step keep their numbers.
        return encodings if self._encodings is None else self._encodings

    def _encoded(self, expr: Expr) -> Expr:
        squares = [weight * self._substituted(terms) ** 2 for weight, terms in expr.squares]
        covers = []
        for cover in expr.covers:
            bits = cover.variables.copy()
            bits[:] = [next(iter(self._images[i].terms))[0] for i in cover.variables]
            covers.append(cover._replace(variables=bits))
        coverage = Expr(self._target.variables, {}, covers=tuple(covers))
        return total([self._substituted(expr.terms), *squares, coverage])

    def _substituted(self, terms: Terms) -> Expr:
        return total(self._product(monomial) * c for monomial, c in terms.items())

    def _product(self, monomial: Monomial) -> Expr:
        if len(monomial) == 2 and monomial[0] == monomial[1]:
            return self._images[monomial[0]] ** 2  # A power stays factored; a product would not.
        return math.prod((self._images[i] for i in monomial), start=as_expr(1))
