"""Blocks in which a qubit is one bit of the problem."""

import math

import numpy as np

from qwright.compiler.arrays import Flags, Floats, Indices
from qwright.solver.block_cost import Quadratic, block_cost
from qwright.solver.descent import RETREAT_AFTER, Descent, Transition
from qwright.solver.relaxation import Relaxation
from qwright.solver.state import State, Walker
from qwright.solver.subproblem import Samples, Subproblem

# Once blocks stop setting records, walks get up to this random, and this share of them is local.
MAX_SPREAD, LOCAL_SHARE = 12, 0.8
# After this many blocks with no gain, a worse sample is taken, at least this many flips away;
# its bits then sit out some blocks, so that the move is not just undone.
KICK_AFTER, KICK_FLIPS, KICK_REST = 3, 3, 3


class FlipNeighbourhood:
    """A search that may break a row, if that lowers the objective plus the weighted violation."""

    def __init__(self, descent: Descent, relaxation: Relaxation | None) -> None:
        self.descent, self._relaxation = descent, relaxation
        # The block of the last gain or kick, and that from which each bit may be flipped again.
        self.moved_at, self.rests_until = -1, np.zeros(descent.problem.size, int)

    def candidates(self, size: int) -> Flags:
        """The bits whose reduced cost leaves room for a better solution, and at least `size`."""
        descent = self.descent
        if not self._relaxation:
            return np.ones(descent.problem.size, bool)
        costs = (1 - 2 * descent.state.x) * self._relaxation.reduced_costs
        last = min(size, len(costs)) - 1
        fitting: Flags = costs <= max(descent.gap, np.partition(costs, last)[last])
        return fitting

    def block(self, size: int, candidates: Flags) -> "FlipBlock":
        """At most `size` of the candidates."""
        if candidates.sum() <= size:
            return FlipBlock(self, np.flatnonzero(candidates))
        descent, random = self.descent, self.descent.random
        idle = RETREAT_AFTER if descent.outstanding.any() else descent.idle
        if (candidates & ~descent.outstanding).sum() < size:
            descent.outstanding[:] = False
        rested = candidates & (self.rests_until <= descent.blocks) & ~descent.outstanding
        spread = 1 + min(idle / 5, MAX_SPREAD) * random.random() ** 2
        local = idle > 0 and random.random() < LOCAL_SHARE
        candidates = rested if rested.sum() >= size else candidates
        walker = Walker(descent.state, descent.weights)
        return FlipBlock(self, _choose_bits(walker, candidates, size, random, spread, local))


class FlipBlock:
    """Qubit q is the new value of bit `bits[q]`."""

    short_excursions = 8

    def __init__(self, neighbourhood: FlipNeighbourhood, bits: Indices) -> None:
        self._neighbourhood, self._descent, self.bits = neighbourhood, neighbourhood.descent, bits
        self._state: State | None = None

    @property
    def current(self) -> int:
        return self._subproblem().current

    def quadratic(self) -> Quadratic:
        return block_cost(self._subproblem(), self._descent.weights)

    def merits(self, samples: Samples) -> Floats:
        """If a feasible sample sets a record, only such samples count."""
        descent, subproblem = self._descent, self._subproblem()
        changes, penalties = subproblem.score(samples, descent.weights)
        broken, best = descent.state.violations, descent.best
        if np.count_nonzero(broken) == np.count_nonzero(broken[subproblem.rows]):
            record = math.inf if best.violations.any() else best.objective - descent.noise
            records = (penalties == 0) & (descent.state.objective + changes < record)
            if records.any():
                return np.where(records, changes, np.inf)
        return changes + penalties

    def pick(self, samples: Samples, may_kick: bool) -> Transition | None:
        """Of equal samples, any one may be taken."""
        descent, neighbourhood, current = self._descent, self._neighbourhood, self.current
        samples = descent.random.permutation(samples[samples != current])
        if not samples.size:
            return None
        merits = self.merits(np.append(samples, current))
        merits, staying = merits[:-1], merits[-1]
        sample, far = samples[merits.argmin()], np.bitwise_count(samples ^ current) >= KICK_FLIPS
        if merits.min() < staying - descent.noise:
            neighbourhood.moved_at = descent.blocks
        elif may_kick and descent.blocks - neighbourhood.moved_at > KICK_AFTER and far.any():
            sample, neighbourhood.moved_at = samples[far][merits[far].argmin()], descent.blocks
            flipped = self.bits[self._subproblem().setting(sample ^ current)]
            neighbourhood.rests_until[flipped] = descent.blocks + KICK_REST
        elif merits.min() > staying + descent.noise:
            return None
        x = descent.state.x.copy()
        x[self.bits] = self._subproblem().setting(sample)
        return Transition(int(sample), State(descent.problem, x))

    def _subproblem(self) -> Subproblem:
        if self._state is not self._descent.state:
            self._state = self._descent.state
            self._clamped = Subproblem.of(self._state, self.bits)
        return self._clamped


def _choose_bits(
    walker: Walker,
    candidates: Flags,
    size: int,
    random: np.random.Generator,
    spread: float,
    local: bool,
) -> Indices:
    """The bits met on one random walk that gains, breaks a limit, repairs it, and so on.

    Only the set of bits is kept: what becomes of them is for the circuit's samples to say.
    A step takes about the `spread`-th most promising candidate. A `local` walk begins at any
    candidate, and prefers the flips that its earlier steps have made more attractive.
    """
    left, related = candidates.copy(), candidates
    first_gains = None
    for _ in range(size):
        cost, relief, harm = walker.effects()
        good, bad = np.maximum(-cost, 0) + relief, np.maximum(cost, 0) + harm
        if local and first_gains is None:
            first_gains = good - bad
            bit = int(random.choice(np.flatnonzero(candidates)))
        else:
            if first_gains is not None:
                related = good - bad > first_gains + 1e-9 * (good + bad)
            repairs, gains = relief > 0, good > 0
            kinds = (related & repairs, repairs, related & gains, related, gains, left)
            bits = np.flatnonzero(next(left & kind for kind in kinds if (left & kind).any()))
            bit = _promising(random.permutation(bits), good, bad, random.geometric(1 / spread) - 1)
        walker.flip(bit)
        left[bit] = False
    return np.flatnonzero(candidates & ~left)


def _promising(bits: Indices, good: Floats, bad: Floats, place: int) -> int:
    """The bit at this place, by what it gains for what it costs."""
    good, bad, place = good[bits], bad[bits], place % len(bits)
    merits = good / (bad + 1e-9 * good.max()) if good.any() else -bad
    return int(bits[np.argpartition(-merits, place)[place]])
