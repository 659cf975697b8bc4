"""A subproblem as an Ising cost, by algebra alone: no slack qubits, and no state is enumerated."""

from dataclasses import dataclass

import numpy as np

from qwright.compiler.arrays import Floats
from qwright.solver.ising import Ising
from qwright.solver.subproblem import Subproblem, unpack

# The least spread of a limit's squared margin, as a share of that of the rest of the cost.
STIFFNESS = 0.15
# The squared margin's coefficient, in units of the row's weight over the sum of its slopes.
INEQUALITY_STIFFNESS = 0.2
EQUALITY_STIFFNESS = 1.5
# What a changed bit costs, as a share of the spread: good states lie near the current one.
INERTIA = 0.08


@dataclass(frozen=True)
class Quadratic:
    """linear·x + ½xᵀ·pairs·x, with `pairs` symmetric and empty on its diagonal."""

    linear: Floats
    pairs: Floats

    def __add__(self, other: "Quadratic") -> "Quadratic":
        return Quadratic(self.linear + other.linear, self.pairs + other.pairs)

    def __mul__(self, factor: float) -> "Quadratic":
        return Quadratic(factor * self.linear, factor * self.pairs)

    def tilted(self, linear: Floats) -> "Quadratic":
        return Quadratic(self.linear + linear, self.pairs)

    def as_ising(self) -> Ising:
        return Ising.from_qubo(self.linear, self.pairs / 2).normalized()

    def thinned(self, degree: int, current: Floats) -> "Quadratic":
        """With at most `degree` couplings a bit, the strongest first.

        For a coupling that is dropped, each bit sees the other halfway from `current` to random.
        """
        kept, pairs = np.zeros_like(self.pairs), np.argwhere(np.triu(self.pairs))
        for i, j in sorted(pairs, key=lambda pair: -abs(self.pairs[*pair])):
            if np.count_nonzero(kept[[i, j]], axis=1).max() < degree:
                kept[i, j] = kept[j, i] = self.pairs[i, j]
        return Quadratic(self.linear + (self.pairs - kept) @ (current + 0.5) / 2, kept)

    @property
    def slopes(self) -> Floats:
        """What setting each bit adds, on average over the others."""
        slopes: Floats = self.linear + self.pairs.sum(axis=1) / 2
        return slopes

    @property
    def spread(self) -> float:
        """The standard deviation over all settings."""
        return float(np.sqrt((self.slopes**2).sum() / 4 + (self.pairs**2).sum() / 32))


def block_cost(subproblem: Subproblem, weights: Floats) -> Quadratic:
    """A quadratic stand-in for the objective plus each row's violation times its weight."""
    rows, matrix, weights = subproblem.rows, subproblem.matrix, weights[subproblem.rows]
    tolerances = subproblem.problem.tolerances[rows]
    lower = subproblem.problem.lower[rows] - subproblem.offsets
    upper = subproblem.problem.upper[rows] - subproblem.offsets
    patterns = unpack(subproblem.patterns, len(subproblem.bits))
    cost = Quadratic(subproblem.linear, subproblem.pairs)
    cost += _all_false(patterns, -subproblem.pattern_costs)

    # Most rows of a covering or logical model forbid just one setting of their bits.
    least, most = np.minimum(matrix, 0).sum(axis=1), np.maximum(matrix, 0).sum(axis=1)
    step = np.where(matrix != 0, np.abs(matrix), np.inf).min(axis=1) + tolerances
    needs_one = (least + step >= lower) & (most <= upper + tolerances)
    spares_one = (most - step <= upper) & (least >= lower - tolerances)
    clauses = (needs_one | spares_one) & ~subproblem.pattern_rows.any(axis=1)
    literals = np.sign(matrix) * np.where(needs_one, 1, -1)[:, None]
    fines = weights * np.maximum(lower - least, most - upper)
    cost += _all_false(literals[clauses], fines[clauses])

    limits = (part[~clauses] for part in (matrix, subproblem.pattern_rows, lower, upper, weights))
    cost = _with_limits(cost, patterns, *limits)
    towards_current = np.where(subproblem.setting(subproblem.current), -1, 1)
    return cost.tilted(INERTIA * cost.spread * towards_current)


def _with_limits(
    cost: Quadratic,
    patterns: Floats,
    matrix: Floats,
    pattern_rows: Floats,
    lower: Floats,
    upper: Floats,
    weights: Floats,
) -> Quadratic:
    """Add λg + μg² for each row that binds, g being its margin and λ its critical price."""
    uncovered = 0.5 ** patterns.sum(axis=1)
    slopes = matrix + 2 * (pattern_rows * uncovered) @ patterns
    shift = pattern_rows @ (1 - uncovered) + (matrix - slopes).sum(axis=1) / 2
    lower, upper = lower - shift, upper - shift
    prices = _critical_prices(cost.slopes, slopes, lower, upper, weights)
    cost = cost.tilted(prices @ matrix) + _all_false(patterns, -prices @ pattern_rows)
    spread = cost.spread
    for row in np.flatnonzero((prices != 0) | (lower == upper)):
        slope, bound = slopes[row], upper[row] if prices[row] > 0 else lower[row]
        pairs = 2 * (np.outer(slope, slope) - np.diag(slope**2))
        square = Quadratic(slope * (slope - 2 * bound), pairs)
        if square.spread:
            share = EQUALITY_STIFFNESS if lower[row] == upper[row] else INEQUALITY_STIFFNESS
            by_weight = share * weights[row] / np.abs(slope).sum()
            cost += square * max(by_weight, STIFFNESS * spread / square.spread)
    return cost


def _all_false(literals: Floats, fines: Floats) -> Quadratic:
    """Σ fine·[every literal of the row is false], up to degree 2 of its Walsh expansion.

    A literal is +1 for a bit, −1 for its negation and 0 for neither. Up to two, this is exact.
    """
    weighted = literals.T * (fines * 0.5 ** np.abs(literals).sum(axis=1))
    pairs = 4 * weighted @ literals
    np.fill_diagonal(pairs, 0)
    return Quadratic(-2 * weighted.sum(axis=1) - pairs.sum(axis=1) / 2, pairs)


def _critical_prices(
    costs: Floats, slopes: Floats, lower: Floats, upper: Floats, caps: Floats
) -> Floats:
    """For each row, the price at which the bits that are worth setting just meet its bound."""
    prices = np.zeros(len(slopes))
    for _ in range(1 if len(slopes) == 1 else 3):
        for row, slope in enumerate(slopes):
            priced = costs + prices @ slopes - prices[row] * slope
            ratios = -priced[slope != 0] / slope[slope != 0]
            options = np.append(np.clip(ratios, -caps[row], caps[row]), 0.0)
            options = options[np.argsort(np.abs(options))]
            bounds = np.where(options > 0, upper[row], np.where(options < 0, lower[row], 0))
            dual = np.minimum(priced + options[:, None] * slope, 0).sum(axis=1) - options * bounds
            prices[row] = options[np.argmax(dual)]
    return prices
