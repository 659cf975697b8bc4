"""Choosing which bits share a block."""

import numpy as np

from qwright.compiler.program import Flags, Floats, Indices
from qwright.solver.state import State


def choose_block(
    state: State,
    weights: Floats,
    candidates: Flags,
    size: int,
    spread: float,
    random: np.random.Generator,
    seed: int | None = None,
) -> Indices:
    """The bits met on one random walk that gains, breaks a limit, repairs it, and so on.

    Only the set of bits is kept: what becomes of them is for the circuit's samples to say.
    A step takes about the `spread`-th most promising of the candidates.
    """
    if candidates.sum() <= size:
        return np.flatnonzero(candidates)
    walker, left = state.copy(), candidates.copy()
    for step in range(size):
        bit = (
            seed if step == 0 and seed is not None else _step(walker, weights, left, spread, random)
        )
        walker.flip(bit)
        left[bit] = False
    return np.flatnonzero(candidates & ~left)


def _step(
    walker: State, weights: Floats, left: Flags, spread: float, random: np.random.Generator
) -> int:
    cost, relief, harm = walker.effects(weights)
    good, bad = np.maximum(-cost, 0) + relief, np.maximum(cost, 0) + harm
    for kind in (relief > 0, good > 0, left):
        bits = np.flatnonzero(left & kind)
        if bits.size:
            break
    bits = random.permutation(bits)
    good, bad = good[bits], bad[bits]
    merits = good / (bad + 1e-9 * good.max()) if good.any() else -bad
    place = (random.geometric(1 / spread) - 1) % len(bits)
    return int(bits[np.argpartition(-merits, place)[place]])
