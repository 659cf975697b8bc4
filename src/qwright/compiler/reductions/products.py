"""Products of variables of any kind, as variables of their own."""

from dataclasses import replace

from qwright.compiler.reductions.degree import expanded, of_degree
from qwright.model import Expr, Model, ModelError
from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.parts import LARGEST_INTEGER, Monomial


def name_products(model: Model) -> tuple[Model, dict[Monomial, int]]:
    """Make the objective quadratic and the constraints linear, and add no row.

    Also return the variable of each pair. Whoever sets the variables must keep it at their product.
    """
    model = infer_bounds(model)
    products: dict[Monomial, int] = {}

    def shorten(monomial: Monomial) -> Monomial:
        if (pair := monomial[:2]) not in products:
            products[pair] = len(model.variables)
            _add_product(model, pair)
        return (*monomial[2:], products[pair])

    model.objective = of_degree(2, model.objective, shorten)
    model.constraints = [
        c if c.expr.is_linear else replace(c, expr=of_degree(1, expanded(c), shorten))
        for c in model.constraints
    ]
    return model, products


def _add_product(model: Model, pair: Monomial) -> None:
    first, second = factors = [model.variables[i] for i in pair]
    name = model.unused_name(f"{first.name}*{second.name}")
    low, high = Expr(model.variables, {pair: 1.0}).bounds()
    if not any(factor.is_continuous for factor in factors):
        model.integer(name, *(end if abs(end) <= LARGEST_INTEGER else None for end in (low, high)))
    elif any(factor.is_binary for factor in factors):
        require_bounds(model.variables, pair, f"the product {name} needs one")
        model.continuous(name, low, high)
    else:
        raise ModelError(
            f"A linear program sets the continuous variables, and {name} is not linear "
            "in them. Outside a quadratic objective, multiply one only by binaries."
        )
