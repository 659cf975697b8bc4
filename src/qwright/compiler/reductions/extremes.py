"""Removal of abs, min and max."""

import math
from collections import deque
from itertools import count, product

from qwright.compiler.grid import MOST_EXACT_STEPS, common_step
from qwright.model import Constraint, Expr, Extreme, Model, ModelError, total
from qwright.model.bounds import infer_bounds, require_bounds

# A maximum over this few binaries is a polynomial that needs at most one ancilla.
_MOST_TABULATED = 3
_APPROXIMATE_STEPS = 2**12


def remove_extremes(model: Model) -> tuple[Model, list[str]]:
    """Replace each maximum by constraints on its parts, or by a variable that bounds them.

    Also return a note for each loss of exactness.
    """
    if not (model.objective.extremes or any(c.expr.extremes for c in model.constraints)):
        return model.copy(), []
    removal = _Removal(infer_bounds(model))
    return removal.run(), removal.notes


class _Removal:
    def __init__(self, model: Model) -> None:
        self._model, self._numbers = model, count(1)
        self._pending, model.constraints = deque(model.constraints), []
        self.notes: list[str] = []

    def run(self) -> Model:
        model = self._model
        if model.objective.extremes:
            addends = [self._in_objective(extreme) for extreme in model.objective.extremes]
            model.objective = total([_without_extremes(model.objective), *addends])
        finished = []
        while self._pending:
            constraint = self._pending.popleft()
            if constraint.expr.extremes:
                self._in_constraint(constraint)
            else:
                finished.append(constraint)
            # Parts may hold maxima of their own.
            self._pending.extend(model.constraints)
            model.constraints.clear()
        model.constraints = finished
        return model

    def _in_objective(self, extreme: Extreme) -> Expr:
        expr = Expr(self._model.variables, {}, extremes=(extreme,))
        support = sorted(expr.support())
        if len(support) <= _MOST_TABULATED and all(expr.variables[i].is_binary for i in support):
            return _tabulated(expr, support)
        sign = self._model.sign
        return self._stand_in(extreme, "objective", capped=sign > 0, floored=sign < 0)

    def _in_constraint(self, constraint: Constraint) -> None:
        name, rest = constraint.name, _without_extremes(constraint.expr)
        capped, floored = constraint.upper < math.inf, constraint.lower > -math.inf
        if len(constraint.expr.extremes) > 1:
            stand_ins = [self._stand_in(e, name, capped, floored) for e in constraint.expr.extremes]
            expr = total([rest, *stand_ins])
            self._pending.append(Constraint(name, expr, constraint.lower, constraint.upper))
            return
        weight, parts = constraint.expr.extremes[0]
        options = [rest + weight * part for part in parts]
        if capped:
            self._cap(options, constraint.upper, name, every=weight > 0)
        if floored:
            self._cap([-option for option in options], -constraint.lower, name, every=weight < 0)

    def _cap(self, options: list[Expr], limit: float, name: str, every: bool) -> None:
        """Require every option, or one that new bits point to, to be at most `limit`."""
        model = self._model
        if every:
            for option in options:
                model.require(option <= limit, name)
            return
        for option in options:
            if option.bounds()[1] == math.inf:
                why = f"the either-or in {name!r} needs one"
                require_bounds(model.variables, _unbounded_above(option), why)
        label = f"choice{next(self._numbers)}"
        if len(options) == 2:
            first = model.binary(model.unused_name(label))
            switches = [first, 1 - first]
        else:
            names = [model.unused_name(f"{label}[{i}]") for i in range(len(options))]
            switches = model.one_hot(names, name)
        for switch, option in zip(switches, options, strict=True):
            model.implies(switch, option <= limit, name)

    def _stand_in(self, extreme: Extreme, owner: str, capped: bool, floored: bool) -> Expr:
        """Return weight * t, where t can err from the maximum only to the solver's cost."""
        model, label = self._model, f"max{next(self._numbers)}"
        largest = Expr(model.variables, {}, extremes=(Extreme(1.0, extreme.parts),))
        low, high = largest.bounds()
        if largest.continuous_support():
            stand_in = model.continuous(model.unused_name(label), low, high)
        else:
            step, first, last = self._grid(largest, owner, extreme.weight, capped and floored)
            stand_in = step * model.integer(model.unused_name(label), first, last)
        stays_above = capped if extreme.weight > 0 else floored
        stays_below = floored if extreme.weight > 0 else capped
        lower, upper = 0.0 if stays_below else -math.inf, 0.0 if stays_above else math.inf
        self._pending.append(Constraint(f"{owner}: {label}", largest - stand_in, lower, upper))
        return extreme.weight * stand_in

    def _grid(
        self, largest: Expr, owner: str, weight: float, exact: bool
    ) -> tuple[float, int | None, int | None]:
        """Return the step of a maximum's values, and its range in such steps."""
        low, high = largest.bounds()
        step = common_step(largest.coefficients(), MOST_EXACT_STEPS)
        if step is not None:
            first, last = (round(end / step) if math.isfinite(end) else None for end in (low, high))
            return step, first, last
        if exact:
            raise ModelError(
                f"In {owner!r}, abs, minimum or maximum must be matched exactly, but its "
                "coefficients have no common step. Round them to a few decimals."
            )
        require_bounds(largest.variables, largest.support(), f"the maximum in {owner!r} needs one")
        step = max(-low, high, high - low) / _APPROXIMATE_STEPS or 1.0
        self.notes.append(
            f"{owner}: the coefficients of a maximum have no common step, so it is rounded, "
            f"which can cost up to {abs(weight) * step:.3g}."
        )
        return step, math.floor(low / step), math.ceil(high / step)


def _without_extremes(expr: Expr) -> Expr:
    return Expr(expr.variables, expr.terms, expr.squares, expr.covers)


def _unbounded_above(expr: Expr) -> set[int]:
    """Return the variables that may keep an expression from having an upper bound."""
    terms = (Expr(expr.variables, {monomial: c}) for monomial, c in expr.terms.items())
    return total(term for term in terms if term.bounds()[1] == math.inf).support() or expr.support()


def _tabulated(expr: Expr, support: list[int]) -> Expr:
    """Return the polynomial that agrees with `expr`, by Möbius inversion of its table."""
    terms: dict[tuple[int, ...], float] = {}
    values = [0] * len(expr.variables)
    for bits in product((0, 1), repeat=len(support)):
        for number, bit in zip(support, bits, strict=True):
            values[number] = bit
        ones = tuple(number for number in support if values[number])
        known = math.fsum(c for monomial, c in terms.items() if set(monomial) <= set(ones))
        if not math.isclose(value := expr.value(values), known, rel_tol=1e-14):
            terms[ones] = value - known
    return Expr(expr.variables, terms)
