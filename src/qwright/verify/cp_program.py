"""Real-valued expressions in CP-SAT, which knows only whole numbers; rounding is tracked."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count

from ortools.sat.python import cp_model

from qwright.model import Expr, Square
from qwright.model.parts import Terms

# A scaled sum stays below this, and one that is to be squared below its root.
_LARGEST = 2.0**52
# Whole coefficients are never rounded in a sum below this; several such must fit 64 bits together.
_LARGEST_EXACT = 2.0**59
# How much linear relaxation to use, and whether to search by unsatisfiable cores. Each of these is
# far faster than the others on some problems, so they take turns under a growing limit.
_STRATEGIES = ((2, False), (0, True), (0, False))


@dataclass(frozen=True, eq=False)
class Integer:
    """A solver's variable with its range."""

    variable: cp_model.IntVar
    low: int
    high: int

    @property
    def reach(self) -> int:
        return max(-self.low, self.high, 1)


@dataclass
class RealSum:
    """A real combination of whole numbers that is within `error` of what it stands for."""

    addends: list[tuple[float, Integer]] = field(default_factory=list)
    error: float = 0.0

    def minus(self, other: "RealSum") -> "RealSum":
        """Subtract, so that what both have in common cancels."""
        merged: dict[Integer, float] = defaultdict(float)
        for sign, addends in ((1, self.addends), (-1, other.addends)):
            for coefficient, whole in addends:
                merged[whole] += sign * coefficient
        return RealSum([(c, whole) for whole, c in merged.items()], self.error + other.error)

    @property
    def low(self) -> float:
        return math.fsum(min(c * whole.low, c * whole.high) for c, whole in self.addends)

    @property
    def high(self) -> float:
        return math.fsum(max(c * whole.low, c * whole.high) for c, whole in self.addends)


@dataclass(frozen=True)
class ScaledSum:
    """`whole / scale` is within `error` of what it stands for."""

    whole: Integer
    scale: float
    error: float


def new_solver() -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    # One worker and limits on work, not time, give the same solution in every run.
    solver.parameters.num_workers = 1
    # Its own handler would outlive the call and take KeyboardInterrupt away from Python.
    solver.parameters.catch_sigint_signal = False
    # The gap is taken in floating point, in which large neighbours are equal.
    solver.parameters.absolute_gap_limit = 0
    return solver


class ConstraintProgram:
    """A CP-SAT model, with the operations that a Qwright model needs."""

    def __init__(self) -> None:
        self.model = cp_model.CpModel()
        self.one = self.new(1, 1)
        self._products: dict[tuple[Integer, Integer], Integer] = {}

    def solve(self, wanted: Sequence[Integer], deadline: float) -> list[int] | None:
        """Return their values at a proved optimum, or None if there is provably no solution."""
        solver = new_solver()
        for attempt in count():
            rounds, turn = divmod(attempt, len(_STRATEGIES))
            relaxation, by_cores = _STRATEGIES[turn]
            solver.parameters.linearization_level = relaxation
            solver.parameters.optimize_with_core = by_cores
            solver.parameters.max_deterministic_time = 0.1 * 4**rounds
            status = self.run(solver, deadline)
            if status == cp_model.INFEASIBLE:
                return None
            if status == cp_model.OPTIMAL:
                return [solver.value(whole.variable) for whole in wanted]
            if time.monotonic() > deadline:
                break
        raise TimeoutError

    def run(self, solver: cp_model.CpSolver, deadline: float) -> cp_model.CpSolverStatus:
        solver.parameters.max_time_in_seconds = max(deadline - time.monotonic(), 0.01)
        if (status := solver.solve(self.model)) == cp_model.MODEL_INVALID:
            raise OverflowError(self.model.validate())
        return status

    def keep_within(self, value: ScaledSum, lower: float, upper: float) -> None:
        """Rule out only what is outside the limits for certain, given the value's error."""
        whole = value.whole
        if (top := (upper + value.error) * value.scale) < whole.high:
            self.model.add(whole.variable <= max(math.floor(top), whole.low - 1))
        if (bottom := (lower - value.error) * value.scale) > whole.low:
            self.model.add(whole.variable >= min(math.ceil(bottom), whole.high + 1))

    def new(self, low: int, high: int) -> Integer:
        if max(-low, high) >= 2**62:
            raise OverflowError("CP-SAT counts in 64 bits")
        return Integer(self.model.new_int_var(low, high, ""), low, high)

    def combine(self, addends: Sequence[tuple[int, Integer]]) -> Integer:
        """Return a combination with whole coefficients."""
        addends = [(c, whole) for c, whole in addends if c]
        if len(addends) == 1 and addends[0][0] == 1:
            return addends[0][1]
        ends = [sorted((c * whole.low, c * whole.high)) for c, whole in addends]
        result = self.new(sum(low for low, _ in ends), sum(high for _, high in ends))
        variables, coefficients = [w.variable for _, w in addends], [c for c, _ in addends]
        self.model.add(result.variable == cp_model.LinearExpr.weighted_sum(variables, coefficients))
        return result

    def multiply(self, left: Integer, right: Integer) -> Integer:
        if (left, right) not in self._products:
            ends = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
            product = self.new(max(min(ends), 0) if left is right else min(ends), max(ends))
            self.model.add_multiplication_equality(product.variable, left.variable, right.variable)
            self._products[left, right] = product
        return self._products[left, right]

    def largest(self, options: Sequence[Integer]) -> Integer:
        result = self.new(max(o.low for o in options), max(o.high for o in options))
        self.model.add_max_equality(result.variable, [option.variable for option in options])
        return result

    def scale(
        self,
        sums: Sequence[RealSum],
        largest: float = _LARGEST,
        largest_exact: float = _LARGEST_EXACT,
        forgiven: float = 0.0,
    ) -> list[ScaledSum]:
        """Put sums on one scale: a common denominator if it fits, or else the finest possible."""
        addends = [addend for one in sums for addend in one.addends]
        size = math.fsum(abs(c) * whole.reach for c, whole in addends) or 1.0
        finest = 2.0 ** math.floor(math.log2(largest / size))
        common = 1
        for coefficient in {c for c, _ in addends if c % 1}:
            common = math.lcm(common, Fraction(coefficient).limit_denominator(10**6).denominator)
            if common > finest:
                break
        allowed = forgiven + 1e-14 * size
        fits = common <= finest and _rounding(addends, common) <= allowed
        fits |= size <= largest_exact and not any(c % 1 for c, _ in addends)
        scale = common if fits else finest
        # Working out the error, and adding it to a limit, rounds too.
        margin = 0.0 if fits else size * 2.0**-51
        return [
            ScaledSum(
                self.combine([(round(c * scale), whole) for c, whole in one.addends]),
                scale,
                one.error + _rounding(one.addends, scale) + margin,
            )
            for one in sums
        ]

    def express(self, expr: Expr, variables: Sequence[Integer]) -> RealSum:
        """Translate an expression, given the solver's variable for each of the model's."""
        result = self._polynomial(expr.terms, variables)
        for weight, terms in expr.squares:
            inner = self._polynomial(terms, variables)
            [root] = self.scale([inner], math.sqrt(_LARGEST), math.sqrt(_LARGEST_EXACT))
            if root.error > 1e-14 * root.whole.reach / root.scale:
                # A root has only half the digits, so long coefficients are multiplied out.
                alone = Expr(expr.variables, {}, (Square(weight, terms),)).expanded()
                result.addends += self._polynomial(alone.terms, variables).addends
                result.error += abs(weight) * (root.whole.reach / root.scale) ** 2 * 2.0**-51
                continue
            result.addends.append((weight / root.scale**2, self.multiply(root.whole, root.whole)))
            result.error += (
                abs(weight) * root.error * (2 * root.whole.reach / root.scale + root.error)
            )
        for weight, parts in expr.extremes:
            options = self.scale(
                [self.express(part, variables) for part in parts], _LARGEST / 2**10
            )
            largest = self.largest([option.whole for option in options])
            result.addends.append((weight / options[0].scale, largest))
            result.error += abs(weight) * max(option.error for option in options)
        for numbers, incidence, weights in expr.covers:
            by_item = incidence.tocsc()
            for item, weight in enumerate(weights.tolist()):
                rows = by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
                if len(rows):
                    result.addends.append(
                        (weight, self.largest([variables[i] for i in numbers[rows]]))
                    )
        return result

    def _polynomial(self, terms: Terms, variables: Sequence[Integer]) -> RealSum:
        result = RealSum()
        for monomial, coefficient in terms.items():
            product = variables[monomial[0]] if monomial else self.one
            for number in monomial[1:]:
                product = self.multiply(product, variables[number])
            result.addends.append((coefficient, product))
        return result


def _rounding(addends: Sequence[tuple[float, Integer]], scale: float) -> float:
    return math.fsum(abs(round(c * scale) / scale - c) * whole.reach for c, whole in addends)
