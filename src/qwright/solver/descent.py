"""Improving one group of bits, block by block."""

import math

import numpy as np

from qwright.compiler.arrays import ArrayProblem, Flags, Floats
from qwright.solver.block_choice import choose_block
from qwright.solver.relaxation import Relaxation
from qwright.solver.state import State, Walker
from qwright.solver.subproblem import Samples, Subproblem

# A row's weight rises after each block that leaves it broken, and all ease while all rows hold.
RAISE, EASE = 1.25, 0.92
# Once blocks stop setting records, walks get up to this random, and this share of them is local.
MAX_SPREAD, LOCAL_SHARE = 12, 0.8
# After this many blocks with no gain, a worse sample is taken, at least this many flips away;
# its bits then sit out some blocks, so that the move is not just undone.
KICK_AFTER, KICK_FLIPS, KICK_REST = 3, 3, 3
# Blocks without a record before going back to the best state.
RETREAT_AFTER = 30


class Descent:
    """The current and the best state of a problem, and the weights of its constraints.

    A move may break a constraint if that lowers the objective plus the weighted violation.
    """

    def __init__(
        self,
        start: State,
        weights: Floats,
        relaxation: Relaxation | None,
        random: np.random.Generator,
    ) -> None:
        self.problem = problem = start.problem
        self.state = self.best = start
        self.weights = self._first_weights = weights
        self._relaxation, self._random = relaxation, random
        self._bound = relaxation.bound if relaxation else _plain_bound(problem)
        self._step = _objective_step(problem)
        # Blocks since the last record, and since the last move that was a gain or a kick.
        self._idle = self._stuck = 0
        self._resting = np.zeros(problem.size, int)
        self.blocks = 0
        # The bits of the blocks that were handed out since one was last accepted.
        self.outstanding = np.zeros(problem.size, bool)

    @property
    def gap(self) -> float:
        """The most by which the best state can still be beaten."""
        if self.best.violations.any():
            return math.inf
        gap = self.best.objective - self._bound
        return self._step * float(np.floor(gap / self._step + 1e-6)) if self._step else gap

    @property
    def noise(self) -> float:
        """Objectives this close are equal but for rounding."""
        return 1e-12 * (abs(self.best.objective) + abs(self.problem.constant))

    def candidates(self, size: int) -> Flags:
        """The bits whose reduced cost leaves room for a better solution, and at least `size`."""
        if not self._relaxation:
            return np.ones(self.problem.size, bool)
        costs = np.where(self.state.bits, -1, 1) * self._relaxation.reduced_costs
        last = min(size, len(costs)) - 1
        fitting: Flags = costs <= max(self.gap, np.partition(costs, last)[last])
        return fitting

    def subproblem(self, size: int, candidates: Flags) -> Subproblem:
        """The next block: at most `size` of the candidates."""
        if candidates.sum() <= size:
            return Subproblem.of(self.state, np.flatnonzero(candidates))
        random, walker, idle = self._random, Walker(self.state, self.weights), self._idle
        if self.outstanding.any():
            idle = RETREAT_AFTER
        if (candidates & ~self.outstanding).sum() < size:
            self.outstanding[:] = False
        if (rested := candidates & (self._resting <= 0) & ~self.outstanding).sum() >= size:
            candidates = rested
        spread = 1 + min(idle / 5, MAX_SPREAD) * random.random() ** 2
        local = idle > 0 and random.random() < LOCAL_SHARE
        bits = choose_block(walker, candidates, size, random, spread, local)
        return Subproblem.of(self.state, bits)

    def merits(self, subproblem: Subproblem, samples: Samples) -> Floats:
        """Lower is better. If a feasible sample sets a record, only such samples count."""
        changes, penalties = subproblem.score(samples, self.weights)
        broken = self.state.violations
        if np.count_nonzero(broken) == np.count_nonzero(broken[subproblem.rows]):
            record = math.inf if self.best.violations.any() else self.best.objective - self.noise
            records = (penalties == 0) & (self.state.objective + changes < record)
            if records.any():
                return np.where(records, changes, np.inf)
        return changes + penalties

    def best_settings(self, subproblem: Subproblem) -> Flags:
        """Which of all the subproblem's settings have the best merit."""
        merits = self.merits(subproblem, np.arange(2 ** len(subproblem.bits)))
        best: Flags = merits <= merits.min() + self.noise
        return best

    def pick(self, subproblem: Subproblem, samples: Samples, may_kick: bool) -> int | None:
        """The sample to move to, if any. Of equal samples, any one may be taken."""
        samples = self._random.permutation(samples[samples != subproblem.current])
        if not samples.size:
            return None
        merits = self.merits(subproblem, np.append(samples, subproblem.current))
        merits, current = merits[:-1], merits[-1]
        if merits.min() < current - self.noise:
            self._stuck = -1
            return int(samples[merits.argmin()])
        far = np.bitwise_count(samples ^ subproblem.current) >= KICK_FLIPS
        if may_kick and self._stuck >= KICK_AFTER and far.any():
            sample, self._stuck = int(samples[far][merits[far].argmin()]), -1
            self._resting[subproblem.bits[subproblem.setting(sample ^ subproblem.current)]] = (
                KICK_REST
            )
            return sample
        return int(samples[merits.argmin()]) if merits.min() <= current + self.noise else None

    def advance(self, subproblem: Subproblem, sample: int | None) -> bool:
        """Make the move, if any, and adapt the weights. Return whether it set a record."""
        self._idle, self._stuck, self._resting = self._idle + 1, self._stuck + 1, self._resting - 1
        self.blocks += 1
        self.outstanding[:] = False
        if sample is not None:
            bits = self.state.bits.copy()
            bits[subproblem.bits] = subproblem.setting(sample)
            self.state = State(self.problem, bits)
            violation, objective = self.state.rank
            if (violation, objective + self.noise) < self.best.rank:
                self.best, self._idle = self.state, 0
        broken, first = self.state.violations > 0, self._first_weights
        factors = np.where(broken, RAISE, 1) if broken.any() else EASE
        self.weights = np.clip(self.weights * factors, 1e-4 * first, 1e9 * first)
        return self._idle == 0

    def retreat(self) -> bool:
        """Go back to the best state after a long excursion. Return whether it did."""
        due = self._idle > 0 and self._idle % RETREAT_AFTER == 0 and not self.best.violations.any()
        if due:
            self.state = self.best
        return due


def _plain_bound(problem: ArrayProblem) -> float:
    """Every reward taken, and no cost paid."""
    if (problem.squares.weights < 0).any():
        return -math.inf
    terms = np.concatenate([problem.linear, problem.pairs.data / 2, problem.item_costs])
    return problem.constant + float(np.minimum(terms, 0).sum())


def _objective_step(problem: ArrayProblem) -> float:
    """A step that every change in the objective is a multiple of, or 0."""
    terms = np.abs(np.concatenate([problem.linear, problem.pairs.data, problem.item_costs]))
    if problem.squares.matrix.nnz or not terms.any():
        return 0.0
    for step in (float(terms[terms > 0].min()), 1.0):
        if np.allclose(terms / step, np.round(terms / step), rtol=1e-14, atol=0):
            return step
    return 0.0
