"""Constraints scaled to whole numbers."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qwright.compiler.arrays import ArrayProblem, Floats
from qwright.compiler.grid import MOST_EXACT_STEPS, common_step
from qwright.model import ModelError
from qwright.model.constraint import ABSOLUTE_ROUNDING, MOST_WHOLE_ROUNDING, ROUNDING

Integers = NDArray[np.int64]

_ROUNDED_STEPS = 2**14


@dataclass(frozen=True)
class Row:
    """`lower <= coefficients @ x[bits] <= upper`, with the bounds cut to what the sum can reach."""

    name: str
    bits: Integers
    coefficients: Integers
    lower: int
    upper: int
    least: int  # The smallest and the largest value of the sum.
    most: int
    step: float  # One unit here, in the user's units.
    loss: float  # Solutions this close to the user's bound may be shut out.

    @property
    def is_impossible(self) -> bool:
        return self.lower > self.upper

    @property
    def directions(self) -> list[int]:
        """1 if the sum can be too high, -1 if it can be too low."""
        return [1] * (self.most > self.upper) + [-1] * (self.least < self.lower)

    def excess(self, direction: int) -> int:
        """Return the most by which the sum can miss the bound in this direction."""
        return self.most - self.upper if direction > 0 else self.lower - self.least


def scale_rows(problem: ArrayProblem, names: list[str]) -> list[Row]:
    """Scale each row exactly where its coefficients allow, and round it safely elsewhere."""
    matrix, scaled = problem.rows, []
    for number, name in enumerate(names):
        span = slice(matrix.indptr[number], matrix.indptr[number + 1])
        bounds = float(problem.lower[number]), float(problem.upper[number])
        scaled.append(_scaled(name, matrix.indices[span], matrix.data[span], *bounds))
    return scaled


def _scaled(name: str, bits: Integers, values: Floats, lower: float, upper: float) -> Row:
    most_rounding = math.inf if (values % 1).any() else MOST_WHOLE_ROUNDING
    lower -= min(ABSOLUTE_ROUNDING + ROUNDING * abs(lower), most_rounding)
    upper += min(ABSOLUTE_ROUNDING + ROUNDING * abs(upper), most_rounding)
    step, loss = common_step(values, MOST_EXACT_STEPS), 0.0
    if step is not None:
        whole = np.rint(values / step)
    else:
        step = float(np.abs(values).max()) / _ROUNDED_STEPS
        whole = _rounded(name, values / step, lower / step, upper / step)
        loss = float(np.abs(whole * step - values).sum()) + step
    kept = whole != 0
    least, most = int(whole[whole < 0].sum()), int(whole[whole > 0].sum())
    low, high = math.ceil(max(lower / step, least)), math.floor(min(upper / step, most))
    return Row(name, bits[kept], whole[kept].astype(np.int64), low, high, least, most, step, loss)


def _rounded(name: str, values: Floats, lower: float, upper: float) -> Floats:
    """Round towards the bound, so that whatever meets the rounded row meets the true one."""
    capped, floored = values[values > 0].sum() > upper, values[values < 0].sum() < lower
    if capped and floored:
        raise ModelError(
            f"The constraint {name!r} is bounded on both sides, and its coefficients are not whole "
            f"multiples (up to {MOST_EXACT_STEPS:,}) of any step. Round them to fewer digits."
        )
    return np.ceil(values) if capped else np.floor(values)
