"""Whole-number views of real coefficients."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

# Coefficients are squared and weighted, and a float holds whole numbers only up to 2**53.
MOST_EXACT_STEPS = 2**22
# Sums such as 0.1 + 0.2 are off by a few units in the last place; this forgives about 400.
_NOISE = 1e-13


def common_step(numbers: ArrayLike, most_steps: int) -> float | None:
    """Return the largest step of which every number is a multiple.

    Returns None if the largest number would be more than `most_steps` steps.
    """
    sizes = np.abs(np.asarray(numbers, dtype=float))
    sizes = sizes[sizes > 0]
    if not sizes.size:
        return 1.0
    if not (sizes % 1).any() and sizes.max() <= 2**53:  # Whole numbers carry no noise to forgive.
        divisor = float(np.gcd.reduce(sizes.astype(np.int64)))
        return divisor if sizes.max() / divisor <= most_steps else None
    smallest, largest, parts = float(sizes.min()), float(sizes.max()), 1
    while largest / smallest * parts <= most_steps:
        counts = sizes / smallest * parts
        misfits = counts[np.abs(counts - np.rint(counts)) > _NOISE * counts]
        if not misfits.size:
            return float(f"{smallest / parts:.15g}")
        finer = _denominator(float(misfits[0]), most_steps)
        if finer == 1:
            break
        parts *= finer
    return None


def _denominator(ratio: float, most: int) -> int:
    """Return the first denominator that fits, since a larger one would only fit the noise."""
    limit = 10
    while True:
        fraction = Fraction(ratio).limit_denominator(limit)
        if abs(fraction - ratio) <= _NOISE * ratio or limit > most:
            return fraction.denominator
        limit *= 10


def binary_weights(span: int) -> list[int]:
    """Return the fewest weights whose subsets add up to exactly the numbers 0 to `span`."""
    powers = [1 << power for power in range(span.bit_length() - 1)]
    return [*powers, span - sum(powers)] if span else []
