"""What a model holds, and how it judges a solution."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

from qwright.model.constraint import CONTINUOUS_TOLERANCE, Constraint, Violation
from qwright.model.expression import Comparison, Expr, Operand, as_expr
from qwright.model.parts import ModelError, Variable, finite

Sense = Literal["minimize", "maximize"]
Values = Mapping[str, float] | Iterable[float]


class ModelCore:
    """The part of `Model` that storage and bound inference build on."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.variables: list[Variable] = []
        self.constraints: list[Constraint] = []
        self.sense: Sense = "minimize"
        self.objective = Expr(self.variables, {})
        # The value of each helper variable, by its number, in terms of earlier variables.
        self.helpers: dict[int, Expr] = {}
        self.reported: dict[str, Expr] = {}
        self.spins: set[int] = set()  # Binaries whose 0 a solution gives as -1.
        # The objective weighs ranked goals, so a small share of it can be a whole lower goal.
        self.is_ranked = False
        self._names: set[str] = set()
        self._has_objective = False

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def sign(self) -> int:
        """1 or -1: the factor that turns the objective into something to minimize."""
        return 1 if self.sense == "minimize" else -1

    def add_variable(self, variable: Variable) -> Expr:
        if variable.name in self._names:
            raise ModelError(f"There is already a variable named {variable.name!r}.")
        self._names.add(variable.name)
        self.variables.append(variable)
        return self.variable(len(self.variables) - 1)

    def variable(self, number: int) -> Expr:
        """Return the variable with this number, counted in order of creation."""
        return Expr(self.variables, {(number,): 1.0})

    def unused_name(self, wanted: str) -> str:
        """Return `wanted`, primed until no variable has that name."""
        while wanted in self._names:
            wanted += "'"
        return wanted

    def set_objective(self, sense: Sense, objective: Operand) -> None:
        if self._has_objective:
            raise ModelError(
                "The model already has an objective; add the goals into one, or give each a rank."
            )
        self.sense, self.objective = sense, self._own(as_expr(objective))
        self._has_objective = True

    def require(
        self, condition: Comparison | bool, name: str | None = None, weight: float | None = None
    ) -> None:
        """Add a constraint; several may share a name.

        With a `weight` it is soft: each unit by which it is missed worsens the objective by that.
        """
        comparison = as_requirement(condition)
        if weight is not None and (weight := finite(weight)) < 0:
            raise ModelError(f"The weight of a soft constraint cannot be negative: {weight:g}.")
        label = f"constraint {len(self.constraints) + 1}" if name is None else str(name)
        expr = self._own(comparison.expr)
        self.constraints.append(Constraint(label, expr, comparison.lower, comparison.upper, weight))

    def report(self, name: str, quantity: Operand) -> None:
        """Have the result state this quantity's value under `name`."""
        if not isinstance(name, str):
            raise ModelError('Give the name first: m.report("total cost", cost).')
        if name in self.reported:
            raise ModelError(f"A quantity named {name!r} is already reported.")
        self.reported[name] = self._own(as_expr(quantity))

    def evaluate(self, values: Values) -> float:
        """Return the objective in the model's own sense, with soft constraints' costs in it."""
        ordered = self.ordered(values)
        costs = [c.weight * c.violation(ordered) for c in self.constraints if c.weight]
        return _value(self.objective, ordered) + self.sign * math.fsum(costs)

    def violations(self, values: Values) -> list[Violation]:
        """Return the hard constraints and ranges that are missed: none for a feasible solution."""
        ordered = self.ordered(values)
        found = [
            Violation(f"range of {name}", amount)
            for (name, lower, upper), value in zip(self.variables, ordered, strict=True)
            if (amount := max(lower - value, value - upper)) > CONTINUOUS_TOLERANCE
        ]
        hard = (c for c in self.constraints if c.weight is None)
        return found + [Violation(c.name, amount) for c in hard if (amount := c.violation(ordered))]

    def solution(self, values: Values) -> dict[str, Any]:
        """Return the values by name, without those of helper variables."""
        pairs = enumerate(zip(self.names, self.ordered(values), strict=True))
        return {
            name: 2 * value - 1 if number in self.spins else value
            for number, (name, value) in pairs
            if number not in self.helpers
        }

    def quantities(self, values: Values) -> dict[str, float]:
        """Return the value of each reported quantity."""
        ordered = self.ordered(values)
        return {name: _value(expr, ordered) for name, expr in self.reported.items()}

    def ordered(self, values: Values) -> list[Any]:
        """Return a value for each variable in order: an int, or a float for a continuous one.

        Where they are given by name, the helpers' values may be left out.
        """
        given = self._looked_up(values) if isinstance(values, Mapping) else list(values)
        if len(given) != len(self.variables):
            raise ModelError(f"Got {len(given)} values for {len(self.variables)} variables.")
        return list(map(_checked_value, self.variables, given))

    def copy(self) -> Self:
        """Return a model that can be changed without changing this one."""
        twin = type(self)(self.name)
        variables = twin.variables
        variables.extend(self.variables)
        twin._names, twin.spins = set(self._names), set(self.spins)
        twin.sense, twin._has_objective = self.sense, self._has_objective
        twin.is_ranked = self.is_ranked
        twin.objective = self.objective.over(variables)
        twin.constraints = [replace(c, expr=c.expr.over(variables)) for c in self.constraints]
        twin.helpers = {number: expr.over(variables) for number, expr in self.helpers.items()}
        twin.reported = {name: expr.over(variables) for name, expr in self.reported.items()}
        return twin

    def __repr__(self) -> str:
        return f"<Model: {len(self.variables)} variables, {len(self.constraints)} constraints>"

    def _own(self, expr: Expr) -> Expr:
        if expr.variables and expr.variables is not self.variables:
            raise ModelError("This expression uses the variables of another model.")
        if not all(map(math.isfinite, expr.terms.values())):
            raise ModelError("A coefficient is too large for floating point.")
        return expr.over(self.variables)

    def _looked_up(self, values: Mapping[str, float]) -> list[float]:
        found: list[float] = []
        for number, name in enumerate(self.names):
            if name in values:
                found.append(0 if number in self.spins and values[name] == -1 else values[name])
            elif number in self.helpers:
                found.append(self.helpers[number].value(found))
            else:
                raise ModelError(f"No value is given for the variable {name!r}.")
        return found


def as_requirement(condition: object) -> Comparison:
    """Return what was given to `require` as a comparison that a solver can hold to."""
    # Python itself decides `sum([]) <= 1`; numpy's booleans have the same type name.
    if type(condition).__name__ == "bool":
        return as_expr(0) >= (0 if condition else 1)
    if not isinstance(condition, Comparison):
        raise ModelError(
            f"require() takes one comparison, such as x + y <= 1, not {condition!r:.60}."
        )
    if condition.is_strict:
        raise ModelError(
            "<, > and != need whole coefficients and variables; use <= or >= with a margin."
        )
    return condition


def _value(expr: Expr, values: list[float]) -> float:
    return float(expr.whole_value(values)) if expr.is_whole else expr.value(values)


def _checked_value(variable: Variable, value: float) -> float:
    if type(value) is int and not variable.is_continuous:
        return value
    number = finite(value)
    if variable.is_continuous:
        return number + 0.0  # Turns a solver's -0.0 into 0.0.
    if number % 1:
        raise ModelError(f"The value of {variable.name!r} must be a whole number, not {value}.")
    return int(value)
