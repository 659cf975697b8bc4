"""Choosing which bits share a block."""

import numpy as np

from qwright.compiler.arrays import Flags, Floats, Indices
from qwright.solver.state import Walker


def choose_block(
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
