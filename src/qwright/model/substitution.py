"""Expressions and models with other expressions put in place of their variables."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from qwright.model.core import ModelCore
from qwright.model.expression import Expr, as_expr, shared_variables
from qwright.model.functions import maximum, total
from qwright.model.parts import Monomial, Terms

Image = Callable[[int], Expr]

# Where fractions cancel to this share of their sizes, what is left is rounding.
_NOISE = 1e-13


def substitute(expr: Expr, image: Image) -> Expr:
    """Put `image(i)` for each variable i. A binary in `covered()` must stay a plain binary."""
    addends = [_polynomial(expr.terms, image)]
    addends += [weight * _polynomial(terms, image) ** 2 for weight, terms in expr.squares]
    for weight, parts in expr.extremes:
        addends.append(weight * maximum(substitute(part, image) for part in parts))
    for cover in expr.covers:
        chosen, numbers = [image(i) for i in cover.variables.tolist()], cover.variables.copy()
        numbers[:] = [next(iter(variable.terms))[0] for variable in chosen]
        moved = cover._replace(variables=numbers)
        addends.append(Expr(shared_variables(chosen), {}, covers=(moved,)))
    return total(addends)


def restate(model: ModelCore, target: ModelCore, images: Sequence[Expr]) -> None:
    """Give `target` the model's objective and constraints, with an image for each variable."""
    target.sense = model.sense
    target.objective = substitute(model.objective, images.__getitem__).over(target.variables)
    target.constraints = [
        replace(c, expr=substitute(c.expr, images.__getitem__).over(target.variables))
        for c in model.constraints
    ]


def _polynomial(terms: Terms, image: Image) -> Expr:
    products = [_product(monomial, image) * c for monomial, c in terms.items()]
    result, sizes = total(products), defaultdict[Monomial, float](float)
    if all(c % 1 == 0 for c in result.terms.values()):
        return result
    for product in products:
        for monomial, c in product.terms.items():
            sizes[monomial] += abs(c)
    kept = {m: c for m, c in result.terms.items() if abs(c) > _NOISE * sizes[m] or c % 1 == 0}
    return result.with_terms(kept)


def _product(monomial: Monomial, image: Image) -> Expr:
    if len(monomial) == 1:
        return image(monomial[0])
    if len(monomial) == 2 and monomial[0] == monomial[1]:
        return image(monomial[0]) ** 2  # A power stays factored; a product would not.
    return math.prod(map(image, monomial), start=as_expr(1))
