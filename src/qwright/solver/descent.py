"""Improving one group of bits, block by block."""

import math

import numpy as np

from qwright.compiler.program import Flags, Floats, Indices, Program
from qwright.solver.block_choice import choose_block
from qwright.solver.relaxation import Relaxation, rounded
from qwright.solver.state import State
from qwright.solver.window import Samples, Window

RAISE, EASE, SPREAD, SEED, RETURN, KICK = 1.5, 0.85, 6, 0.3, 30, 5


class Descent:
    """The current and the best state of a program, and the weights of its constraints.

    A move may break a constraint if that lowers the objective plus the weighted violation.
    Weights rise while their row is broken, and ease while all hold.
    """

    def __init__(
        self, program: Program, relaxation: Relaxation | None, random: np.random.Generator
    ) -> None:
        self.program, self.relaxation, self.random = program, relaxation, random
        self.weights = _typical_prices(program)
        bits = np.zeros(program.num_bits, bool)
        if relaxation:
            self.weights = np.where(relaxation.prices > 0, 1.5 * relaxation.prices, self.weights)
            bits = rounded(program, relaxation.values, self.weights)
        self.first_weights = self.weights.copy()
        self.state = self.best = State(program, bits)
        self.best_rank = self.best.rank
        self.grain = _grain(program)
        self.bound = relaxation.bound if relaxation else _plain_bound(program)
        # Blocks since the best state improved, and since the current one moved.
        self.idle = self.stuck = 0

    @property
    def room(self) -> float:
        """The most by which the best state can still be beaten."""
        violation, objective = self.best_rank
        room = math.inf if violation else objective - self.bound
        return self.grain * float(np.floor(room / self.grain + 1e-6)) if self.grain else room

    def candidates(self, size: int) -> Flags:
        """The bits whose reduced cost leaves room for a better solution, and at least `size`."""
        if not self.relaxation:
            return np.ones(self.program.num_bits, bool)
        costs = np.where(self.state.bits, -1, 1) * self.relaxation.reduced_costs
        enough = np.sort(costs)[:size][-1]
        return costs <= max(self.room, enough)

    def window(self, size: int, among: Flags | None = None) -> Window:
        """The next block."""
        candidates = self.candidates(size) if among is None else among
        spread = 1 + min(self.idle / 5, SPREAD) * self.random.random() ** 2
        seed = None
        if self.idle and self.random.random() < SEED:
            seed = int(self.random.choice(np.flatnonzero(candidates)))
        bits = choose_block(self.state, self.weights, candidates, size, spread, self.random, seed)
        return Window.of(self.state, bits)

    def merits(self, window: Window, samples: Samples) -> Floats:
        """Lower is better. A feasible sample that sets a record comes before any other."""
        changes, missed = window.score(samples)
        merits = changes + missed @ self.weights[window.rows]
        elsewhere = self.state.missed
        elsewhere[window.rows] = 0
        if not elsewhere.any():
            violation, objective = self.best_rank
            target = math.inf if violation else objective - self.state.objective - self.noise
            records = ~missed.any(axis=1) & (changes < target)
            if records.any():
                return np.where(records, changes, np.inf)
        return merits

    @property
    def noise(self) -> float:
        return 1e-12 * (abs(self.best_rank[1]) + abs(self.program.constant))

    def pick(self, window: Window, samples: Samples) -> int | None:
        """The sample to move to, if any."""
        samples = self.random.permutation(samples[samples != window.current])
        if not samples.size:
            return None
        merits = self.merits(window, np.append(samples, window.current))
        best = merits[:-1].argmin()
        if (
            merits[best] <= merits[-1] + self.noise
            or self.stuck >= KICK
            and np.isfinite(merits[best])
        ):
            return int(samples[best])
        return None

    def advance(self, window: Window, sample: int | None) -> bool:
        """Make the move and adapt the weights. Return whether the state is the best so far."""
        self.idle, self.stuck = self.idle + 1, self.stuck + 1
        improved = False
        if sample is not None:
            bits = self.state.bits.copy()
            bits[window.bits] = window.unpack(np.array([sample]))[0]
            self.state, self.stuck = State(self.program, bits), 0
            violation, objective = self.state.rank
            improved = (violation, objective + self.noise) < self.best_rank
            if improved:
                self.best, self.best_rank, self.idle = self.state, (violation, objective), 0
        broken = self.state.missed > 0
        self.weights = self.weights * (np.where(broken, RAISE, 1) if broken.any() else EASE)
        self.weights = np.clip(self.weights, 1e-4 * self.first_weights, 1e6 * self.first_weights)
        return improved

    def retreat(self) -> bool:
        """Go back to the best state after a long excursion. Return whether it did."""
        if self.idle and self.idle % RETURN == 0 and not self.best_rank[0]:
            self.state = self.best
            return True
        return False


def _typical_prices(program: Program) -> Floats:
    """For each row, about what a unit of it costs in the objective."""
    costs = np.abs(program.linear) + abs(program.pairs).sum(axis=1) / 2
    costs += program.bit_items @ np.abs(program.item_costs)
    squares = program.squares
    reach = np.abs(squares.offsets + squares.matrix.sum(axis=1) / 2) + np.sqrt(
        squares.matrix.power(2).sum(axis=1)
    )
    costs += abs(program.bit_squares) @ (np.abs(squares.weights) * reach)
    costs = np.where(costs > 0, costs, costs.mean() or 1.0)
    touched, sizes = abs(program.rows.sign()) @ costs, abs(program.rows).sum(axis=1)
    count = len(program.item_rows)
    covering = np.abs(program.item_rows) @ program.items
    touched[:count] += (covering > 0) @ costs
    sizes[:count] += covering.sum(axis=1)
    prices: Floats = np.divide(touched, sizes, out=np.ones(len(sizes)), where=sizes > 0)
    return prices


def _plain_bound(program: Program) -> float:
    """Every reward taken, and no cost paid."""
    if (program.squares.weights < 0).any():
        return -math.inf
    terms = np.concatenate([program.linear, program.pairs.data / 2, program.item_costs])
    return program.constant + float(np.minimum(terms, 0).sum())


def _grain(program: Program) -> float:
    """A step that every change in the objective is a multiple of, or 0."""
    terms = np.abs(np.concatenate([program.linear, program.pairs.data, program.item_costs]))
    if program.squares.matrix.nnz or not terms.any():
        return 0.0
    for grain in (float(terms[terms > 0].min()), 1.0):
        if np.allclose(terms / grain, np.round(terms / grain), rtol=1e-12, atol=0):
            return grain
    return 0.0
