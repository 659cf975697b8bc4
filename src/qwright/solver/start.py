"""Where a search begins: the groups of free bits, each with its first state."""

from dataclasses import dataclass

import numpy as np

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices
from qwright.compiler.presolve import Presolve
from qwright.solver import clock
from qwright.solver.components import components, grouped
from qwright.solver.descent import Descent
from qwright.solver.options import SearchOptions
from qwright.solver.relaxation import relax
from qwright.solver.state import State, Walker

# Even with no time left, a small problem gets its start.
MIN_SECONDS = 1.0


@dataclass(frozen=True)
class Group:
    """Bits that no others affect: the descent's bit i is the model's bit bits[i]."""

    bits: Indices
    descent: Descent


class Start:
    """All the classical work that comes before the first block."""

    def __init__(self, problem: ArrayProblem, options: SearchOptions, deadline: float) -> None:
        self._options, self._deadline = options, max(deadline, clock.now() + MIN_SECONDS)
        self.timed_out = False
        presolve = (Presolve.identity if options.start == "cold" else Presolve.apply)(problem)
        parts = components(presolve.problem)
        self.fixed, self.components = problem.size - len(presolve.free), len(parts)
        self.groups: list[Group] = []
        self.bits = presolve.fixed.copy()
        for number, part in enumerate(grouped(parts, options.qubits)):
            descent = self._descent(presolve.problem.component(part), number)
            self.groups.append(Group(presolve.free[part], descent))
            self.bits[presolve.free[part]] = descent.state.bits

    def _descent(self, problem: ArrayProblem, number: int) -> Descent:
        options, weights, relaxation = self._options, _typical_prices(problem), None
        if options.start == "cold":
            state = State(problem, np.zeros(problem.size, bool))
        else:
            relaxation, timed_out = relax(problem, max((self._deadline - clock.now()) / 3, 0))
            points = [np.zeros(problem.size)]
            if relaxation:
                weights = np.where(relaxation.prices > 0, 1.5 * relaxation.prices, weights)
                points = [p for p in (relaxation.values, relaxation.dived) if p is not None]
            states = (State(problem, rounded(problem, p, weights, self._deadline)) for p in points)
            state = min(states, key=lambda state: state.rank)
            self.timed_out |= timed_out or clock.now() >= self._deadline
        if options.decompose == "disjoint" and state.violations.any():
            # Each bit is sampled once, so the weights have no time to rise.
            weights = 100 * weights
        return Descent(state, weights, relaxation, np.random.default_rng([options.seed, number]))


def rounded(problem: ArrayProblem, values: Floats, weights: Floats, deadline: float) -> Flags:
    """Round to the nearest, repair what that breaks, and use up what it leaves to spare.

    Both passes are greedy and flip a bit at most once. Neither ever exchanges two bits.
    """
    walker = Walker(State(problem, values > 0.5), weights)
    # A bit that was nearly rounded the other way is nearly free to repair with.
    discounts = 1 - np.abs(values - walker.bits)
    left = np.ones(problem.size, bool)
    while not walker.feasible and clock.now() < deadline:
        cost, relief, harm = walker.effects()
        repairs = np.flatnonzero(left & (relief > harm * (1 + 1e-9)))
        if not repairs.size:
            break
        bit = repairs[np.argmin((cost * discounts)[repairs] / (relief - harm)[repairs])]
        walker.flip(bit)
        left[bit] = False
    uses = problem.bit_rows.maximum(0) @ np.where(np.isfinite(problem.upper), weights, 0)
    uses += 1e-9 * (uses.max() or 1.0)
    left[:] = True
    while clock.now() < deadline:
        cost, _, harm = walker.effects()
        gains = np.flatnonzero(left & (cost < 0) & (harm == 0))
        if not gains.size:
            break
        bit = gains[np.argmin(cost[gains] / uses[gains])]
        walker.flip(bit)
        left[bit] = False
    return walker.bits


def _typical_prices(problem: ArrayProblem) -> Floats:
    """For each row, about what a unit of it costs in the objective."""
    squares, count = problem.squares, len(problem.item_rows)
    typical_sums = np.abs(squares.offsets + squares.matrix.sum(axis=1) / 2)
    typical_sums += np.sqrt(squares.matrix.power(2).sum(axis=1))
    costs = np.abs(problem.linear) + abs(problem.pairs).sum(axis=1) / 2
    costs += problem.bit_items @ np.abs(problem.item_costs)
    costs += abs(problem.bit_squares) @ (np.abs(squares.weights) * typical_sums)
    costs = np.where(costs > 0, costs, costs.mean() or 1.0)
    paid, moved = abs(problem.rows.sign()) @ costs, abs(problem.rows).sum(axis=1)
    covering = np.abs(problem.item_rows) @ problem.items
    paid[:count] += (covering > 0) @ costs
    moved[:count] += covering.sum(axis=1)
    prices: Floats = paid / moved
    return prices
