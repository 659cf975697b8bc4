"""Functions that build expressions."""

from collections.abc import Iterable, Set
from typing import Any

from qwright.model.expression import Comparison, Expr, Extreme, Operand, as_expr, shared_variables
from qwright.model.parts import Cover, ModelError, Terms, accumulate, finite


def total(addends: Iterable[Operand]) -> Expr:
    """Add expressions and numbers; an empty sum is the expression 0."""
    parts = _expressions(addends)
    terms: Terms = {}
    for part in parts:
        accumulate(terms, part.terms)
    return Expr(
        shared_variables(parts),
        terms,
        tuple(square for part in parts for square in part.squares),
        tuple(cover for part in parts for cover in part.covers),
        tuple(extreme for part in parts for extreme in part.extremes),
    )


def dot(coefficients: Iterable[Operand], variables: Iterable[Operand]) -> Expr:
    """Add the products of two equally long sequences."""
    left, right = _listed(coefficients), _expressions(variables)
    if len(left) != len(right):
        raise ModelError(f"dot() got {len(left)} coefficients for {len(right)} variables.")
    return total(variable * factor for factor, variable in zip(left, right, strict=True))


def between(lower: float, expression: Operand, upper: float) -> Comparison:
    """The comparison `lower <= expression <= upper`, which Python cannot write as a chain."""
    if isinstance(lower, Expr) or isinstance(upper, Expr):
        raise ModelError("The limits of between() are numbers; otherwise write two comparisons.")
    above, below = as_expr(expression) >= finite(lower), as_expr(expression) <= finite(upper)
    return Comparison(above.expr, above.lower, below.upper)


def square(expression: Operand) -> Expr:
    """Square an expression; a linear sum stays factored, however long it is."""
    return as_expr(expression) ** 2


def maximum(*arguments: Operand | Iterable[Operand]) -> Expr:
    """The largest of several expressions, or of one iterable of them."""
    parts = _choices(arguments)
    if all(part.is_constant for part in parts):
        return as_expr(max(part.constant for part in parts))
    if len(parts) == 1:
        return parts[0]
    return Expr(shared_variables(parts), {}, extremes=(Extreme(1.0, tuple(parts)),))


def minimum(*arguments: Operand | Iterable[Operand]) -> Expr:
    """The smallest of several expressions, or of one iterable of them."""
    return -maximum(-part for part in _choices(arguments))


def covered(incidence: Any, variables: Iterable[Expr], weights: Any = None) -> Expr:
    """Count, or weigh, the items that at least one chosen binary variable covers.

    `incidence` is a 0/1 matrix with a row for each variable and a column for each item, or a
    Python set of items for each variable. An item's weight is `weights[item]`.
    """
    import numpy as np
    from scipy import sparse

    chosen = _expressions(variables)
    if not sparse.issparse(incidence):
        incidence, weights = _incidence_matrix(_listed(incidence), weights)
    matrix = sparse.csr_array(incidence, dtype=bool, copy=True)
    matrix.eliminate_zeros()
    matrix.sum_duplicates()
    weights = np.ones(matrix.shape[1]) if weights is None else np.array(weights, dtype=float)
    if matrix.shape != (len(chosen), weights.size) or not np.isfinite(weights).all():
        raise ModelError(
            f"covered() needs a row for each of its {len(chosen)} variables and a finite weight "
            f"for each column; it got {matrix.shape[0]} rows, {matrix.shape[1]} columns and "
            f"{weights.size} weights."
        )
    numbers = np.array([_binary_number(variable) for variable in chosen], dtype=np.int64)
    return Expr(shared_variables(chosen), {}, covers=(Cover(numbers, matrix, weights),))


def _incidence_matrix(rows: list[Any], weights: Any) -> tuple[Any, Any]:
    import numpy as np

    if all(isinstance(row, Set) for row in rows):
        items = sorted({item for row in rows for item in row}, key=repr)
        matrix = np.array([[item in row for item in items] for row in rows], dtype=bool)
        ordered = None if weights is None else [weights[item] for item in items]
        return matrix.reshape(len(rows), len(items)), ordered
    if len({len(row) for row in rows}) > 1 or not np.isin(rows, (0, 1)).all():
        raise ModelError("covered() takes a 0/1 matrix, or a set() of items for each variable.")
    return np.array(rows, dtype=bool), weights


def _binary_number(variable: Expr) -> int:
    match list(variable.terms.items()):
        case [((number,), 1.0)] if variable.is_polynomial and variable.variables[number].is_binary:
            return number
    raise ModelError(f"covered() takes plain binary variables, not {variable!r:.60}.")


def _listed(values: Iterable[Any]) -> list[Any]:
    if isinstance(values, dict):
        raise ModelError("Got a dict, which would give its keys; pass its .values().")
    return list(values)


def _expressions(values: Iterable[Operand]) -> list[Expr]:
    return [as_expr(value) for value in _listed(values)]


def _choices(arguments: tuple[Any, ...]) -> list[Expr]:
    single = len(arguments) == 1 and isinstance(arguments[0], Iterable)
    parts = _expressions(arguments[0] if single else arguments)
    if not parts:
        raise ModelError("maximum() and minimum() need at least one expression.")
    return parts
