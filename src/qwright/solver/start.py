"""Where a search begins: the groups of free bits, each with its first state."""

import time
from dataclasses import dataclass

import numpy as np

from qwright.compiler.presolve import Presolve
from qwright.compiler.program import Flags, Floats, Indices, Program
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

    def __init__(self, program: Program, options: SearchOptions, deadline: float) -> None:
        self._options, self._deadline = options, max(deadline, time.monotonic() + MIN_SECONDS)
        self.timed_out = False
        presolve = (Presolve.identity if options.start == "cold" else Presolve.apply)(program)
        parts = components(presolve.program)
        self.fixed, self.components = program.num_bits - len(presolve.free), len(parts)
        self.groups: list[Group] = []
        self.bits = presolve.fixed.copy()
        for number, part in enumerate(grouped(parts, options.qubits)):
            descent = self._descent(presolve.program.component(part), number)
            self.groups.append(Group(presolve.free[part], descent))
            self.bits[presolve.free[part]] = descent.state.bits

    def _descent(self, program: Program, number: int) -> Descent:
        options, weights, relaxation = self._options, _typical_prices(program), None
        if options.start == "cold":
            state = State(program, np.zeros(program.num_bits, bool))
        else:
            relaxation, timed_out = relax(program, max((self._deadline - time.monotonic()) / 3, 0))
            points = [np.zeros(program.num_bits)]
            if relaxation:
                weights = np.where(relaxation.prices > 0, 1.5 * relaxation.prices, weights)
                points = [p for p in (relaxation.values, relaxation.dived) if p is not None]
            states = (State(program, rounded(program, p, weights, self._deadline)) for p in points)
            state = min(states, key=lambda state: state.rank)
            self.timed_out |= timed_out or time.monotonic() >= self._deadline
        if options.decompose == "disjoint" and state.missed.any():
            # Each bit is sampled once, so the weights have no time to rise.
            weights = 100 * weights
        return Descent(state, weights, relaxation, np.random.default_rng([options.seed, number]))


def rounded(program: Program, values: Floats, weights: Floats, deadline: float) -> Flags:
    """Round to the nearest, repair what that breaks, and use up what it leaves to spare.

    Both passes are greedy and flip a bit at most once. Neither ever exchanges two bits.
    """
    walker = Walker(State(program, values > 0.5), weights)
    # A bit that was nearly rounded the other way is nearly free to repair with.
    discounts = 1 - np.abs(values - walker.bits)
    left = np.ones(program.num_bits, bool)
    while not walker.feasible and time.monotonic() < deadline:
        cost, relief, harm = walker.effects()
        repairs = np.flatnonzero(left & (relief > harm * (1 + 1e-9)))
        if not repairs.size:
            break
        bit = repairs[np.argmin((cost * discounts)[repairs] / (relief - harm)[repairs])]
        walker.flip(bit)
        left[bit] = False
    uses = program.bit_rows.maximum(0) @ np.where(np.isfinite(program.upper), weights, 0)
    uses += 1e-9 * (uses.max() or 1.0)
    left[:] = True
    while time.monotonic() < deadline:
        cost, _, harm = walker.effects()
        gains = np.flatnonzero(left & (cost < 0) & (harm == 0))
        if not gains.size:
            break
        bit = gains[np.argmin(cost[gains] / uses[gains])]
        walker.flip(bit)
        left[bit] = False
    return walker.bits


def _typical_prices(program: Program) -> Floats:
    """For each row, about what a unit of it costs in the objective."""
    squares, count = program.squares, len(program.item_rows)
    typical_sums = np.abs(squares.offsets + squares.matrix.sum(axis=1) / 2)
    typical_sums += np.sqrt(squares.matrix.power(2).sum(axis=1))
    costs = np.abs(program.linear) + abs(program.pairs).sum(axis=1) / 2
    costs += program.bit_items @ np.abs(program.item_costs)
    costs += abs(program.bit_squares) @ (np.abs(squares.weights) * typical_sums)
    costs = np.where(costs > 0, costs, costs.mean() or 1.0)
    paid, moved = abs(program.rows.sign()) @ costs, abs(program.rows).sum(axis=1)
    covering = np.abs(program.item_rows) @ program.items
    paid[:count] += (covering > 0) @ costs
    moved[:count] += covering.sum(axis=1)
    prices: Floats = paid / moved
    return prices
