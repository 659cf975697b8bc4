"""Constrained optimization models: variables, an objective and named constraints."""

from qwright.model.constraint import Constraint, Violation
from qwright.model.expression import Comparison, Expr, Extreme, as_expr
from qwright.model.functions import between, covered, dot, maximum, minimum, square, total
from qwright.model.model import Model
from qwright.model.parts import Cover, ModelError, Square, Variable

__all__ = [
    "Comparison",
    "Constraint",
    "Cover",
    "Expr",
    "Extreme",
    "Model",
    "ModelError",
    "Square",
    "Variable",
    "Violation",
    "as_expr",
    "between",
    "covered",
    "dot",
    "maximum",
    "minimum",
    "square",
    "total",
]
