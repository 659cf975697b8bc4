"""A model said back with its numbers, for an agent to compare with its user's words."""

import math
from collections import defaultdict

from qwright.model import Model
from qwright.model.constraint import Constraint
from qwright.model.expression import Expr
from qwright.wording import counted, listed

_MOST_FAMILIES = 12
_MOST_CHARACTERS = 240


def read_back(model: Model) -> list[str]:
    """The objective, the variables by range, and the first constraint of each name."""
    ranges: dict[str, list[str]] = defaultdict(list)
    for number, variable in enumerate(model.variables):
        kind = "Continuous" if variable.is_continuous else "Whole"
        span = f"{kind}, from {variable.lower:.15g} to {variable.upper:.15g}"
        if number not in model.helpers:
            ranges[span].append(variable.name)
    families: dict[str, list[Constraint]] = defaultdict(list)
    for constraint in model.constraints:
        families[constraint.name].append(constraint)
    return [
        f"{model.sense.capitalize()} {_formula(model.objective)}",
        *_first([f"{span}: {listed(names, 6)}" for span, names in ranges.items()], "range"),
        *_first([_family(*family) for family in families.values()], "constraint name"),
    ]


def _family(first: Constraint, *others: Constraint) -> str:
    sides = [("==", first.lower)]
    if first.lower != first.upper:
        sides = [(">=", first.lower), ("<=", first.upper)]
    bounds = " and ".join(f"{op} {to:.15g}" for op, to in sides if math.isfinite(to))
    soft = "" if first.weight is None else f", or each unit costs {first.weight:.15g}"
    count = f" (the first of {len(others) + 1:,})" if others else ""
    return f"{first.name}{count}: {_formula(first.expr)} {bounds}{soft}"


def _formula(expr: Expr) -> str:
    text = repr(expr)
    return (
        text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS].rpartition(" ")[0] + " …"
    )


def _first(lines: list[str], noun: str) -> list[str]:
    rest = len(lines) - _MOST_FAMILIES
    return lines[:_MOST_FAMILIES] + [f"And {counted(rest, f'further {noun}')}."] * (rest > 0)
