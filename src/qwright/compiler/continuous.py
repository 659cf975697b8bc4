"""Continuous variables out of a model: defined by the others where they can be, else on a grid."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from qwright.errors import InputError
from qwright.model import Constraint, Expr, Model, ModelError, as_expr, maximum, minimum
from qwright.model.substitution import restate, substitute
from qwright.wording import listed

# By name, where None stands for all others; or one step for all.
Steps = Mapping[Any, float] | float


@dataclass(frozen=True)
class DiscreteForm:
    """A model of whole numbers, and each of the original's variables in terms of its own."""

    model: Model
    images: list[Expr]
    steps: dict[str, float]  # The grid of each variable that was put on one.
    notes: list[str]


def discrete_form(model: Model, steps: Steps | None = None) -> DiscreteForm:
    """`steps` gives grids by name, or is one grid for every variable that cannot be eliminated."""
    named = _checked(model, steps)
    continuous = [i for i, variable in enumerate(model.variables) if variable.is_continuous]
    if not continuous:
        return DiscreteForm(model, list(map(model.variable, range(len(model.variables)))), {}, [])
    elimination = _Elimination(
        model, {i for i in continuous if model.variables[i].name not in named}
    )
    elimination.run()
    left = [model.variables[i].name for i in continuous if i not in elimination.images]
    grids = {name: named.get(name, named.get(None, 0.0)) for name in left}
    if missing := [name for name in left if not grids[name]]:
        raise ModelError(
            f"A QUBO has only bits, and nothing defines the continuous {listed(missing)}. Give a "
            f"step, such as --step {missing[0]}=0.5 (in Python, steps=), or count in small units "
            "with an integer. `qwright solve` needs neither."
        )

    target, images = Model(model.name), []
    for number, (name, lower, upper) in enumerate(model.variables):
        if number in elimination.images:
            images.append(as_expr(0))  # No longer occurs; its true image follows below.
        elif name in grids:
            images.append(grids[name] * _count_of_steps(target, name, lower, upper, grids[name]))
        else:
            images.append(target.integer(name, lower, upper))
    for number, image in elimination.images.items():
        images[number] = substitute(image, images.__getitem__)
    # The counts keep to their ranges, and elimination has made rows of the other ranges.
    restate(elimination.model, target, images)
    notes = []
    if defined := listed(model.variables[i].name for i in sorted(elimination.images)):
        notes += [f"No bits go to the continuous {defined}: the other variables decide the value."]
    for step in dict.fromkeys(grids.values()):
        names = [name for name in grids if grids[name] == step]
        notes.append(
            f"Only multiples of {step:g} are left for the continuous {listed(names)}, so better "
            "solutions in between are shut out. Halving a step adds a bit for each."
        )
    return DiscreteForm(target, images, grids, notes)


def _checked(model: Model, steps: Steps | None) -> dict[str | None, float]:
    """Return the steps by name, with None for that of all other variables."""
    named: dict[str | None, float] = {}
    named.update(steps if isinstance(steps, Mapping) else {} if steps is None else {None: steps})
    continuous = {variable.name for variable in model.variables if variable.is_continuous}
    for name, step in named.items():
        if name is not None and name not in continuous:
            raise InputError(f"A step is given for {name!r}, which is not a continuous variable.")
        if not 0 < step < math.inf:
            raise InputError(f"A step must be a number above 0, not {step}.")
    return named


def _count_of_steps(target: Model, name: str, lower: float, upper: float, step: float) -> Expr:
    # The rounding lets 0.3 be three steps of 0.1.
    first, last = round(lower / step, 9), round(upper / step, 9)
    if math.isfinite(last - first) and math.ceil(first) > last:
        raise InputError(f"No multiple of {step:g} lies within the bounds of {name!r}.")
    return target.integer(name, first, last)


class _Elimination:
    """Replaces variables, one at a time, by the value that an optimum can always give them."""

    def __init__(self, model: Model, candidates: set[int]) -> None:
        self.model, self._open = model.copy(), candidates
        self.images: dict[int, Expr] = {}
        for i in sorted(candidates):
            name, lower, upper = model.variables[i]
            own_range = Constraint(f"range of {name}", self.model.variable(i), lower, upper)
            self.model.constraints.append(own_range)
        self._supports: dict[Constraint, set[int]] = {}

    def run(self) -> None:
        # Equalities go first, since nothing can be eliminated from inside a maximum.
        while self._sweep(self._by_equality) or self._sweep(self._by_limits):
            pass

    def _sweep(self, eliminate: Callable[[int], bool]) -> int:
        return sum(map(eliminate, sorted(self._open)))

    def _by_equality(self, i: int) -> bool:
        rows = [c for c in self._rows(i) if c.lower == c.upper and _can_solve(c, i)]
        for row in sorted(rows, key=lambda c: (not c.expr.is_linear, len(c.expr.terms))):
            freed = replace(row, lower=-math.inf, upper=math.inf)
            if self._replace(i, _solved(row, i, row.lower), {row: freed}):
                return True
        return False

    def _by_limits(self, i: int) -> bool:
        """A variable that only costs sits on its greatest lower limit, and the other way round."""
        rows, objective = self._rows(i), self.model.objective
        if not all(_can_solve(c, i) for c in rows) or i in _without(objective, i).support():
            return False
        cost = self.model.sign * objective.terms.get((i,), 0.0)
        for down in [cost > 0] if cost else [True, False]:
            limits, remains = [], {}
            for row in rows:
                is_lower = (row.expr.terms[i,] > 0) == down
                if math.isfinite(bound := row.lower if is_lower else row.upper):
                    limits.append(_solved(row, i, bound))
                    remains[row] = (
                        replace(row, lower=-math.inf) if is_lower else replace(row, upper=math.inf)
                    )
            limits = _undominated(limits, down)
            if len(limits) > 1 and any(self._open & limit.support() for limit in limits):
                continue
            if limits and self._replace(i, (maximum if down else minimum)(limits), remains):
                return True
        if cost or any(map(_has_bound, rows)):
            return False
        return self._replace(i, as_expr(0), {})

    def _rows(self, i: int) -> list[Constraint]:
        for row in self.model.constraints:
            if row not in self._supports:
                self._supports[row] = row.expr.support()
        return [row for row in self.model.constraints if i in self._supports[row]]

    def _replace(self, i: int, value: Expr, changed: Mapping[Constraint, Constraint]) -> bool:
        """Put `value` for a variable, after loosening the rows that it came from."""
        model = self.model

        def rewritten(expr: Expr) -> Expr:
            if i not in expr.support():
                return expr
            return substitute(expr, lambda j: value if j == i else model.variable(j))

        rows = {row: changed.get(row, row) for row in self._rows(i)}
        try:
            kept = {
                old: replace(new, expr=rewritten(new.expr))
                for old, new in rows.items()
                if _has_bound(new)
            }
            objective = rewritten(model.objective)
            images = {j: rewritten(image) for j, image in self.images.items()}
        except ModelError:  # A maximum cannot be put into every product.
            return False
        model.constraints = [
            kept.get(c, c) for c in model.constraints if c in kept or c not in rows
        ]
        model.objective, self.images = objective, images | {i: value}
        self._open.remove(i)
        return True


def _without(expr: Expr, i: int) -> Expr:
    return expr.with_terms({monomial: c for monomial, c in expr.terms.items() if monomial != (i,)})


def _has_bound(row: Constraint) -> bool:
    return row.lower > -math.inf or row.upper < math.inf


def _can_solve(row: Constraint, i: int) -> bool:
    """Whether a row is hard and holds the variable only as a linear term."""
    return row.weight is None and i not in _without(row.expr, i).support()


def _solved(row: Constraint, i: int, bound: float) -> Expr:
    return (bound - _without(row.expr, i)) / row.expr.terms[i,]


def _undominated(limits: list[Expr], down: bool) -> list[Expr]:
    """Drop the limits that another one always passes."""
    ranges = [(limit if down else -limit).bounds() for limit in limits]
    best = max(range(len(limits)), key=ranges.__getitem__, default=0)
    return [limit for k, limit in enumerate(limits) if k == best or ranges[k][1] > ranges[best][0]]
