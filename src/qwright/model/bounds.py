"""Bounds that a model's constraints imply for variables that were given none."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from qwright.model.core import ModelCore
from qwright.model.expression import Expr
from qwright.model.parts import LARGEST_INTEGER, ModelError, Variable
from qwright.model.substitution import restate

AnyModel = TypeVar("AnyModel", bound=ModelCore)

# Rows that bound one another can creep on for ever.
_MOST_TIGHTENINGS = 10
# Looking into each maximum of a row takes time that grows as the square of their number.
_MOST_MAXIMA = 200


def infer_bounds(model: AnyModel, cutoff: float | None = None) -> AnyModel:
    """Return a copy whose infinite bounds are replaced by implied ones, where there are any.

    With the objective of a feasible solution as `cutoff`, only solutions as good are kept.
    """
    model = model.copy()
    variables = model.variables
    open_sides = {(i, True) for i, variable in enumerate(variables) if variable.upper == math.inf}
    open_sides |= {(i, False) for i, v in enumerate(variables) if v.lower == -math.inf}
    if not open_sides:
        return model
    rows = list(_rows(model, cutoff))
    rows_of = defaultdict(list)
    for row, (expr, _) in enumerate(rows):
        for i in expr.support():
            rows_of[i].append(row)
    waiting = deque(sorted({row for i, _ in open_sides for row in rows_of[i]}))
    queued, tightenings = set(waiting), Counter[tuple[int, bool]]()
    while waiting:
        queued.remove(row := waiting.popleft())
        for i, is_upper, bound in _implied(*rows[row]):
            if (i, is_upper) in open_sides and _tighten(variables, i, is_upper, bound):
                tightenings[i, is_upper] += 1
                if tightenings[i, is_upper] <= _MOST_TIGHTENINGS:
                    waiting.extend(other for other in rows_of[i] if other not in queued)
                    queued.update(rows_of[i])
    if any(variables[i].is_binary for i, _ in open_sides):  # x * x must now be written x.
        restate(model, model, list(map(model.variable, range(len(variables)))))
    return model


def require_bounds(variables: Sequence[Variable], numbers: Iterable[int], why: str) -> None:
    """Ask the user for a bound if one of these variables lacks one; `why` says what needs it."""
    for name, lower, upper in (variables[i] for i in sorted(numbers)):
        if math.isinf(upper - lower):
            side, example = ("upper", "<= 1000") if upper == math.inf else ("lower", ">= -1000")
            raise ModelError(
                f"The variable {name!r} has no {side} bound and none follows from the "
                f"constraints, but {why}. Give it one, such as {name} {example}."
            )


def _rows(model: ModelCore, cutoff: float | None) -> Iterator[tuple[Expr, float]]:
    """Yield the hard constraints, each side as `expr <= limit`."""
    sides = [] if cutoff is None else [(model.sign * model.objective, model.sign * cutoff)]
    for constraint in model.constraints:
        if constraint.weight is None:
            sides += [(constraint.expr, constraint.upper), (-constraint.expr, -constraint.lower)]
    for expr, limit in sides:
        if limit < math.inf:
            yield expr, limit
            yield from ((relaxed, limit) for relaxed in _with_one_part(expr))


def _with_one_part(expr: Expr) -> Iterator[Expr]:
    """A maximum is at least each of its parts, so a cap on it caps them."""
    for place, (weight, parts) in enumerate(expr.extremes):
        others = expr.extremes[:place] + expr.extremes[place + 1 :]
        for part in parts if weight > 0 and len(others) < _MOST_MAXIMA else ():
            yield (
                Expr(expr.variables, expr.terms, expr.squares, expr.covers, others) + weight * part
            )


def _implied(expr: Expr, limit: float) -> Iterator[tuple[int, bool, float]]:
    """Bound each linear term by what the least of all the others leaves for it."""
    variables = expr.variables
    linear = {monomial[0]: c for monomial, c in expr.terms.items() if len(monomial) == 1}
    others = {monomial: c for monomial, c in expr.terms.items() if len(monomial) != 1}
    rest = expr.with_terms(others).bounds()[0]
    least = {
        i: c * (variables[i].lower if c > 0 else variables[i].upper) for i, c in linear.items()
    }
    unbounded = [i for i, value in least.items() if value == -math.inf]
    if len(unbounded) > 1 or rest == -math.inf:
        return
    addends = [limit, -rest, *(-value for value in least.values() if value > -math.inf)]
    slack, rounding = math.fsum(addends), 1e-6 + 1e-12 * math.fsum(map(abs, addends))
    for i in unbounded or linear:
        left = slack if unbounded else slack + least[i]
        yield i, linear[i] > 0, (left + (0 if variables[i].is_continuous else rounding)) / linear[i]


def _tighten(variables: list[Variable], i: int, is_upper: bool, bound: float) -> bool:
    variable = variables[i]
    if not abs(bound) <= LARGEST_INTEGER:
        return False
    if not variable.is_continuous:
        bound = math.floor(bound) if is_upper else math.ceil(bound)
    # Bounds never cross: where they would, the rows themselves show that nothing is feasible.
    bound = min(max(bound, variable.lower), variable.upper)
    tightened = variable._replace(upper=bound) if is_upper else variable._replace(lower=bound)
    variables[i] = tightened
    return tightened != variable
