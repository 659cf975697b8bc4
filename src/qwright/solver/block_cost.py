"""A window as an Ising cost, by algebra alone: no slack qubits, and no state is enumerated."""

import numpy as np

from qwright.compiler.program import Floats
from qwright.solver.ising import Ising
from qwright.solver.window import Window

# The spread of a limit's squared margin, as a share of the spread of the rest of the cost.
STIFFNESS = 0.15
LEAN = 0.0
EQ = 0.5
CL = 1


def block_cost(window: Window, weights: Floats) -> Ising:
    """A quadratic stand-in for the objective plus each row's violation times its weight."""
    program, rows, matrix = window.program, window.rows, window.matrix
    weights = weights[rows]
    lower, upper = program.lower[rows] - window.offsets, program.upper[rows] - window.offsets
    x = window.unpack(np.array([window.current]))[0]
    centre = 0.5 + LEAN * (x - 0.5)

    # Most rows of a covering or logical model forbid just one setting of their bits.
    least, most = np.minimum(matrix, 0).sum(axis=1), np.maximum(matrix, 0).sum(axis=1)
    step = np.where(matrix != 0, np.abs(matrix), np.inf).min(axis=1)
    plain = ~window.pattern_rows.any(axis=1) & matrix.any(axis=1)
    needs_one = plain & (least + step >= lower) & (most <= upper)
    spares_one = plain & (most - step <= upper) & (least >= lower)
    clauses = needs_one | spares_one
    literals = np.sign(matrix[clauses]) * np.where(needs_one, 1, -1)[clauses, None]
    fines = CL * (weights * np.maximum(lower - least, most - upper))[clauses]
    linear, pairs = _all_false(literals, fines, centre)

    members = window.unpack(window.patterns)
    lost_linear, lost_pairs = _all_false(members, -window.pattern_costs, centre)
    linear, pairs = linear + lost_linear + window.linear, pairs + lost_pairs + window.pairs

    # The other rows are priced, and held near their bounds by a square.
    limits = np.flatnonzero(~clauses)
    unlikely = np.prod(1 - members * centre, axis=1)
    by_pattern = window.pattern_rows[limits]
    slopes = matrix[limits] + (by_pattern * unlikely) @ (members / (1 - centre))
    shift = matrix[limits] @ centre + by_pattern @ (1 - unlikely) - slopes @ centre
    lower, upper = lower[limits] - shift, upper[limits] - shift
    gradient = linear + pairs @ centre
    prices = _critical_prices(gradient, slopes, lower, upper, weights[limits])
    lost_linear, lost_pairs = _all_false(members, -prices @ by_pattern, centre)
    linear, pairs = linear + lost_linear + prices @ matrix[limits], pairs + lost_pairs

    spread = _spread(linear, pairs)
    for row in np.flatnonzero((prices != 0) | (lower == upper)):
        slope, target = slopes[row], upper[row] if prices[row] > 0 else lower[row]
        square = slope * (slope - 2 * target), 2 * (np.outer(slope, slope) - np.diag(slope**2))
        stiffness = STIFFNESS * spread / (_spread(*square) or np.inf) if spread else 1.0
        if lower[row] == upper[row] and slope.any():
            stiffness = max(stiffness, EQ * weights[limits[row]] / np.abs(slope).sum())
        linear, pairs = linear + stiffness * square[0], pairs + stiffness * square[1]
    return Ising.from_qubo(linear, pairs / 2).normalized()


def _all_false(literals: Floats, fines: Floats, centre: Floats) -> tuple[Floats, Floats]:
    """Σ fine·[every literal of the row is false], expanded to degree 2 around `centre`.

    A literal is +1 for a bit, −1 for its negation and 0 for neither. Up to two literals, it is exact.
    """
    chances = np.where(literals > 0, 1 - centre, np.where(literals < 0, centre, 1.0))
    slopes = -literals / chances
    weighted = slopes.T * (fines * chances.prod(axis=1))
    pairs = weighted @ slopes
    np.fill_diagonal(pairs, 0)
    return weighted.sum(axis=1) - pairs @ centre, pairs


def _critical_prices(
    gradient: Floats, slopes: Floats, lower: Floats, upper: Floats, caps: Floats
) -> Floats:
    """For each row, the price at which the bits that are worth setting just meet its bound."""
    prices = np.zeros(len(slopes))
    for _ in range(1 if len(slopes) == 1 else 3):
        for row, slope in enumerate(slopes):
            costs = gradient + prices @ slopes - prices[row] * slope
            ratios = -costs[slope != 0] / slope[slope != 0]
            candidates = np.append(np.clip(ratios, -caps[row], caps[row]), 0.0)
            candidates = candidates[np.argsort(np.abs(candidates))]
            bounds = np.where(candidates > 0, upper[row], np.where(candidates < 0, lower[row], 0))
            dual = np.minimum(costs + candidates[:, None] * slope, 0).sum(axis=1)
            prices[row] = candidates[np.argmax(dual - candidates * bounds)]
    return prices


def _spread(linear: Floats, pairs: Floats) -> float:
    """The standard deviation of linear·x + ½xᵀ·pairs·x over all settings."""
    fields = linear / 2 + pairs.sum(axis=1) / 4
    return float(np.sqrt(fields @ fields + (pairs**2).sum() / 32))
