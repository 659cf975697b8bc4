"""The penalty of each constraint: zero where it holds, and at least 1 elsewhere."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from qwright.compiler.grid import binary_weights
from qwright.compiler.rows import Row

Form = Literal["none", "impossible", "equality", "adjacent", "conflicts", "slack"]

# Listing conflicts pays only while they are not many more than the bits.
_MOST_CONFLICTS_A_BIT = 8


@dataclass(frozen=True)
class SquaredSum:
    """With g = constant + coefficients @ x[bits]: g**2, or g(g - 1)/2 where `adjacent`."""

    bits: list[int]
    coefficients: list[int]
    constant: int
    adjacent: bool = False


@dataclass(frozen=True)
class UnitPenalty:
    """A constraint's penalty at the weight 1."""

    form: Form
    squares: list[SquaredSum]
    slack_bits: int = 0


def unit_penalty(row: Row, first_slack: int) -> UnitPenalty:
    """Choose the form with the fewest extra bits, which are numbered from `first_slack`."""
    if row.is_impossible:
        return UnitPenalty("impossible", [SquaredSum([], [], 1)])
    if not row.directions:
        return UnitPenalty("none", [])
    bits, coefficients = row.bits.tolist(), row.coefficients.tolist()
    width = row.upper - row.lower
    if width <= 1:
        square = SquaredSum(bits, coefficients, -row.lower, adjacent=width == 1)
        return UnitPenalty("adjacent" if width else "equality", [square])
    if conflicts := _conflicts(row):
        return UnitPenalty("conflicts", conflicts)
    # Two adjacent values cost nothing, so one bit serves a clause of three or four literals.
    short = width <= 3
    slack = [width - 1] if short else binary_weights(width)
    bits += range(first_slack, first_slack + len(slack))
    coefficients += [-weight for weight in slack]
    return UnitPenalty("slack", [SquaredSum(bits, coefficients, -row.lower, short)], len(slack))


def _conflicts(row: Row) -> list[SquaredSum]:
    """Return the forbidden literals and pairs of literals, if the row forbids nothing else."""
    if len(row.directions) != 1:
        return []
    signed = row.directions[0] * row.coefficients
    order = np.argsort(np.abs(signed), kind="stable")
    # In terms of literals (x, or 1 - x under a negative coefficient): sizes @ literals <= capacity.
    sizes, bits, signs = np.abs(signed)[order], row.bits[order], np.sign(signed)[order]
    capacity = int(sizes.sum()) - row.excess(row.directions[0])
    allowed = int(np.searchsorted(sizes, capacity, side="right"))
    places = np.arange(allowed)
    # Each literal goes with the first `fitting` smaller ones, which also go with each other.
    fitting = np.minimum(np.searchsorted(sizes, capacity - sizes[:allowed], side="right"), places)
    heaviest = sizes[:allowed] + np.append(0, np.cumsum(sizes))[fitting]
    if (heaviest > capacity).any() or (places - fitting).sum() > _MOST_CONFLICTS_A_BIT * len(sizes):
        return []
    groups = [[j, i] for i in range(allowed) for j in range(fitting[i], i)]
    groups += [[i] for i in range(allowed, len(sizes))]
    return [
        SquaredSum(bits[g].tolist(), signs[g].tolist(), int((signs[g] < 0).sum()), len(g) == 2)
        for g in groups
    ]
