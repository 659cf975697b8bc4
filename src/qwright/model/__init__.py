"""Constrained optimization models: variables, an objective and named constraints."""

from qwright.model.expression import Comparison, Expr, as_expr
from qwright.model.functions import covered, dot, maximum, minimum, square, total
from qwright.model.model import Constraint, Model, Violation
from qwright.model.parts import Cover, Extreme, ModelError, Square, Variable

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
    "covered",
    "dot",
    "maximum",
    "minimum",
    "square",
    "total",
]
