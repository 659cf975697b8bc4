"""A gate's angle as a formula in p0, p1, ...: how parameter expressions leave the sandbox."""

import ast
import math
import operator
import re
from collections.abc import Callable, Sequence

Formula = Callable[[Sequence[float]], float]

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    "exp": math.exp,
    "log": math.log,
    "abs": abs,
    "conj": float,
    "sign": lambda x: (x > 0) - (x < 0),
}
_OPERATORS: dict[type[ast.AST], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


class AngleError(ValueError):
    """An angle is not a finite real number."""


class Angle:
    """A formula read by a parser of arithmetic alone: the text is never executed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.parameters = {int(number) for number in re.findall(r"\bp(\d+)\b", text)}
        try:
            self._formula = _formula(ast.parse(text, mode="eval").body)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise AngleError(text) from None

    def at(self, values: Sequence[float]) -> float:
        try:
            if math.isfinite(angle := self._formula(values)):
                return angle
        except (ArithmeticError, ValueError, IndexError, RecursionError):
            pass
        raise AngleError(self.text)


def _formula(node: ast.expr) -> Formula:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            constant = float(number)
            return lambda _: constant
        case ast.Name(id=name) if re.fullmatch(r"p\d+", name):
            index = int(name[1:])
            return lambda values: values[index]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            negated = _formula(operand)
            return lambda values: -negated(values)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            combine, first, second = _OPERATORS[type(op)], _formula(left), _formula(right)
            return lambda values: combine(first(values), second(values))
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _FUNCTIONS:
            function, inner = _FUNCTIONS[name], _formula(argument)
            return lambda values: function(inner(values))
    raise ValueError("not arithmetic")
