"""The model: variables, one objective and named constraints."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from qwright.model import storage
from qwright.model.expression import Comparison, Expr, Operand, as_expr
from qwright.model.functions import total
from qwright.model.parts import Extreme, ModelError, Variable, finite

# A bound may be missed by this share of its size, so that 0.1 + 0.2 <= 0.3 holds.
ROUNDING = 1e-12
# The same allowance for bounds at or near zero.
ABSOLUTE_ROUNDING = 1e-9

Values = Mapping[str, int] | Sequence[int] | Iterable[int]


@dataclass(frozen=True, eq=False)
class Constraint:
    """`lower <= expr <= upper`; with a `weight` it is soft and costs that much a unit missed."""

    name: str
    expr: Expr
    lower: float
    upper: float
    weight: float | None = None

    def violation(self, values: Sequence[int]) -> float:
        """Return how far the constraint is missed: 0 where it holds."""
        value = self.expr.value(values)
        amount = max(self.lower - value, value - self.upper)
        return amount if amount > ABSOLUTE_ROUNDING + ROUNDING * abs(value) else 0.0


class Violation(NamedTuple):
    """A hard constraint or a variable's range that is missed, and by how much."""

    name: str
    amount: float


class Model:
    """An optimization problem over binary and bounded integer variables."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.variables: list[Variable] = []
        self.constraints: list[Constraint] = []
        self.sense: Literal["minimize", "maximize"] = "minimize"
        self.objective = Expr(self.variables, {})
        self._names: set[str] = set()
        self._has_objective = False

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def sign(self) -> int:
        """1 or -1: the factor that turns the objective into something to minimize."""
        return 1 if self.sense == "minimize" else -1

    def binary(self, name: str) -> Expr:
        """Add a variable that is 0 or 1."""
        return self._add(Variable(str(name)))

    def binaries(self, names: Iterable[str]) -> list[Expr]:
        """Add a binary variable for each name."""
        if isinstance(names, str | int):
            raise ModelError('Give a list of names, such as [f"x[{i}]" for i in range(n)].')
        return [self.binary(name) for name in names]

    def integer(self, name: str, lower: float, upper: float) -> Expr:
        """Add a whole-number variable; both bounds are included."""
        low, high = math.ceil(finite(lower)), math.floor(finite(upper))
        if low > high:
            raise ModelError(f"{name!r} has no whole value from {lower} to {upper}.")
        if max(-low, high) > 2**52:
            raise ModelError(f"The bounds of {name!r} must lie within ±2**52.")
        return self._add(Variable(str(name), low, high))

    def one_hot(self, names: Iterable[str], name: str | None = None) -> list[Expr]:
        """Add binary variables of which exactly one is 1; `name` is that constraint's."""
        group = self.binaries(names)
        self.require(total(group) == 1, name or "exactly one")
        return group

    def permutation(self, name: str, size: int) -> list[list[Expr]]:
        """Add a square of binaries `name[i,j]` with exactly one 1 in each row and column."""
        rows = [
            self.one_hot([f"{name}[{i},{j}]" for j in range(size)], f"{name}: one in each row")
            for i in range(size)
        ]
        for column in zip(*rows, strict=True):
            self.require(total(column) == 1, f"{name}: one in each column")
        return rows

    def variable(self, number: int) -> Expr:
        """Return the variable with this number, counted in order of creation."""
        return Expr(self.variables, {(number,): 1.0})

    def minimize(self, objective: Operand) -> None:
        self._set_objective("minimize", objective)

    def maximize(self, objective: Operand) -> None:
        self._set_objective("maximize", objective)

    def require(
        self, condition: Comparison | bool, name: str | None = None, weight: float | None = None
    ) -> None:
        """Add a constraint; several may share a name.

        With a `weight` it is soft: each unit by which it is missed worsens the objective by that.
        """
        comparison = _as_comparison(condition)
        if weight is not None and (weight := finite(weight)) < 0:
            raise ModelError(f"The weight of a soft constraint cannot be negative: {weight:g}.")
        label = f"constraint {len(self.constraints) + 1}" if name is None else str(name)
        expr = self._own(comparison.expr)
        self.constraints.append(Constraint(label, expr, comparison.lower, comparison.upper, weight))

    def clause(
        self, literals: Iterable[Operand], name: str | None = None, weight: float | None = None
    ) -> None:
        """Require at least one of the literals, each `x` or `1 - x`, to be 1."""
        self.require(total(map(_as_literal, literals)) >= 1, name, weight)

    def implies(
        self,
        condition: Operand | Comparison,
        consequence: Comparison | Operand,
        name: str | None = None,
    ) -> None:
        """Where the literal `condition` is 1, require a comparison, or another literal to be 1."""
        switch = _as_literal(condition)
        if not isinstance(consequence, Comparison):
            self.require(switch <= _as_literal(consequence), name)
            return
        expr, lower, upper = consequence.expr, consequence.lower, consequence.upper
        low, high = expr.bounds()
        if high > upper:
            self.require(expr <= upper + (high - upper) * (1 - switch), name)
        if low < lower:
            self.require(expr >= lower - (lower - low) * (1 - switch), name)

    def evaluate(self, values: Values) -> float:
        """Return the objective in the model's own sense, with soft constraints' costs in it."""
        ordered = self._ordered(values)
        costs = [c.weight * c.violation(ordered) for c in self.constraints if c.weight]
        return self.objective.value(ordered) + self.sign * math.fsum(costs)

    def violations(self, values: Values) -> list[Violation]:
        """Return the hard constraints and ranges that are missed: none for a feasible solution."""
        ordered = self._ordered(values)
        found = [
            Violation(f"range of {name}", max(lower - value, value - upper))
            for (name, lower, upper), value in zip(self.variables, ordered, strict=True)
            if not lower <= value <= upper
        ]
        hard = (c for c in self.constraints if c.weight is None)
        return found + [Violation(c.name, amount) for c in hard if (amount := c.violation(ordered))]

    def copy(self) -> Model:
        """Return a model that can be changed without changing this one."""
        twin = Model(self.name)
        twin.variables.extend(self.variables)
        twin._names = set(self._names)
        twin.sense, twin._has_objective = self.sense, self._has_objective
        twin.objective = twin._adopt(self.objective)
        twin.constraints = [replace(c, expr=twin._adopt(c.expr)) for c in self.constraints]
        return twin

    def unused_name(self, wanted: str) -> str:
        """Return `wanted`, primed until no variable has that name."""
        while wanted in self._names:
            wanted += "'"
        return wanted

    def to_json(self) -> str:
        return storage.dump(self)

    @classmethod
    def from_json(cls, text: str | bytes | Mapping[str, Any]) -> Model:
        """Read what `to_json` wrote, as text or already parsed; anything else is a ModelError."""
        return storage.load(cls(), text)

    def __repr__(self) -> str:
        return f"<Model: {len(self.variables)} variables, {len(self.constraints)} constraints>"

    def _add(self, variable: Variable) -> Expr:
        if variable.name in self._names:
            raise ModelError(f"There is already a variable named {variable.name!r}.")
        self._names.add(variable.name)
        self.variables.append(variable)
        return self.variable(len(self.variables) - 1)

    def _set_objective(self, sense: Literal["minimize", "maximize"], objective: Operand) -> None:
        if self._has_objective:
            raise ModelError("The model already has an objective; add the goals into one.")
        self.sense, self.objective = sense, self._own(as_expr(objective))
        self._has_objective = True

    def _own(self, expr: Expr) -> Expr:
        if expr.variables and expr.variables is not self.variables:
            raise ModelError("This expression uses the variables of another model.")
        if not all(map(math.isfinite, expr.terms.values())):
            raise ModelError("A coefficient is too large for floating point.")
        return self._adopt(expr)

    def _adopt(self, expr: Expr) -> Expr:
        extremes = tuple(Extreme(w, tuple(map(self._adopt, parts))) for w, parts in expr.extremes)
        return Expr(self.variables, expr.terms, expr.squares, expr.covers, extremes)

    def _ordered(self, values: Values) -> list[int]:
        if isinstance(values, Mapping):
            if missing := [name for name in self.names if name not in values]:
                raise ModelError(f"No value is given for the variable {missing[0]!r}.")
            values = [values[name] for name in self.names]
        given = list(values)
        if len(given) != len(self.variables):
            raise ModelError(f"Got {len(given)} values for {len(self.variables)} variables.")
        ordered = [int(value) for value in given]
        if ordered != given:
            raise ModelError("Every variable's value must be a whole number.")
        return ordered


def _as_comparison(condition: object) -> Comparison:
    if isinstance(condition, Comparison):
        return condition
    # Python itself decides `sum([]) <= 1`; numpy's booleans have the same type name.
    if type(condition).__name__ == "bool":
        return as_expr(0) >= (0 if condition else 1)
    raise ModelError(f"require() takes one comparison, such as x + y <= 1, not {condition!r:.60}.")


def _as_literal(value: Operand | Comparison) -> Expr:
    if isinstance(value, Comparison):
        # A comparison of something that is 0 or 1, such as `x == 0`, is a literal too.
        inner = _as_literal(value.expr)
        when_zero, when_one = (value.lower <= bit <= value.upper for bit in (0, 1))
        return when_one * inner + when_zero * (1 - inner)
    literal = as_expr(value)
    low, high = literal.bounds()
    if low < 0 or high > 1 or not literal.is_whole:
        raise ModelError(
            f"Expected a binary variable x, or 1 - x, not {literal!r:.60}. For a condition on a "
            "sum, add a binary b with m.implies(1 - b, the opposite) and m.implies(b, the rule)."
        )
    return literal
