"""The compiled loops of greedy repair and descent. A flip costs only the entries it touches."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices, SparseLines
from qwright.solver.kernel_cache import compiled

_loop = compiled()
# With no reference counts: counting those of a walk's arrays would cost more than a flip.
_step = compiled(_nrt=False, forceinline=True)

# Misses are in steps of one bit, so less than this is rounding.
_NOISE = 1e-12


class Walk(NamedTuple):
    """A problem in arrays, and a setting of its bits with the running sums that score it."""

    pairs: SparseLines
    squares: SparseLines
    rows: SparseLines
    items: SparseLines
    square_weights: Floats
    # Line 0 is the objective's, and line 1 + r that of row r, for the rows with coverage.
    item_weights: Floats
    covering_linear: Floats
    lower: Floats
    upper: Floats
    # What a unit of each row's miss costs.
    prices: Floats
    bits: Flags
    fields: Floats
    sums: Floats
    values: Floats
    counts: Indices

    @classmethod
    def of(cls, problem: ArrayProblem) -> "Walk":
        """With no bit set, and each miss priced in steps of one bit."""
        covering, steps = (
            len(problem.item_rows),
            np.where(problem.row_steps > 0, problem.row_steps, 1.0),
        )
        plain = problem.rows.multiply((np.arange(len(steps)) >= covering)[:, None]).T.tocsr()
        plain.eliminate_zeros()
        return cls(
            pairs=SparseLines.of(problem.pairs),
            squares=SparseLines.of(problem.square_columns),
            rows=SparseLines.of(plain),
            items=SparseLines.of(problem.bit_items),
            square_weights=problem.squares.weights.astype(float),
            item_weights=np.ascontiguousarray(np.vstack([problem.item_costs, problem.item_rows])),
            covering_linear=problem.rows[:covering].toarray().astype(float),
            lower=problem.lower - problem.tolerances,
            upper=problem.upper + problem.tolerances,
            prices=1 / steps,
            bits=np.zeros(problem.size, bool),
            fields=problem.linear.astype(float),
            sums=problem.squares.offsets.astype(float),
            values=np.zeros(len(steps)),
            counts=np.zeros(problem.items.shape[0], np.intp),
        )

    def copy(self) -> "Walk":
        changing = ("prices", "bits", "fields", "sums", "values", "counts")
        return self._replace(**{name: getattr(self, name).copy() for name in changing})


@_step
def _miss(walk: Walk, row: int, value: float) -> float:
    return float(max(walk.lower[row] - value, value - walk.upper[row], 0.0))


@_step
def _shift_row(walk: Walk, row: int, amount: float, keep: bool) -> float:
    value = walk.values[row]
    before, after = _miss(walk, row, value), _miss(walk, row, value + amount)
    if keep:
        walk.values[row] += amount
    return float(walk.prices[row] * (after - before))


@_step
def _covered_alone(walk: Walk, line: int, bit: int) -> float:
    """The weight of the bit's items that no other set bit covers."""
    weight, own = 0.0, int(walk.bits[bit])
    for at in range(walk.items.starts[bit], walk.items.starts[bit + 1]):
        item = walk.items.places[at]
        weight += walk.item_weights[line, item] * (walk.counts[item] == own)
    return weight


@_step
def _flip(walk: Walk, bit: int, keep: bool) -> tuple[float, float]:
    """The change in the objective and in the priced misses."""
    sign = -1 if walk.bits[bit] else 1
    cost, penalty = sign * (walk.fields[bit] + _covered_alone(walk, 0, bit)), 0.0
    for at in range(walk.squares.starts[bit], walk.squares.starts[bit + 1]):
        square, amount = walk.squares.places[at], sign * walk.squares.entries[at]
        cost += walk.square_weights[square] * amount * (2 * walk.sums[square] + amount)
        if keep:
            walk.sums[square] += amount
    for row in range(len(walk.covering_linear)):
        amount = walk.covering_linear[row, bit] + _covered_alone(walk, 1 + row, bit)
        penalty += _shift_row(walk, row, sign * amount, keep)
    for at in range(walk.rows.starts[bit], walk.rows.starts[bit + 1]):
        penalty += _shift_row(walk, walk.rows.places[at], sign * walk.rows.entries[at], keep)
    if keep:
        walk.bits[bit] = sign > 0
        for at in range(walk.pairs.starts[bit], walk.pairs.starts[bit + 1]):
            walk.fields[walk.pairs.places[at]] += sign * walk.pairs.entries[at]
        for at in range(walk.items.starts[bit], walk.items.starts[bit + 1]):
            walk.counts[walk.items.places[at]] += sign
    return cost, penalty


@_loop
def flip(walk: Walk, bits: Indices, keep: bool) -> Floats:
    """What each flip costs: one after another if they are kept, or else each on its own."""
    costs = np.empty(len(bits))
    for place, bit in enumerate(bits):
        costs[place] = _flip(walk, bit, keep)[0]
    return costs


@_loop
def penalty_of(walk: Walk) -> float:
    penalty = 0.0
    for row, value in enumerate(walk.values):
        penalty += walk.prices[row] * _miss(walk, row, value)
    return penalty


@_step
def _merit(walk: Walk, bit: int, repairing: bool, noise: float) -> float:
    """Lower is better, and a flip that is of no use has infinity."""
    cost, penalty = _flip(walk, bit, False)
    if repairing:
        # Among flips that cost nothing, the noise puts first the one that mends most.
        return (cost + noise) / -penalty if penalty < -_NOISE else math.inf
    return cost if cost < -noise and penalty <= 0 else math.inf


@_loop
def descend(walk: Walk, repairing: bool, noise: float) -> float:
    """Take the best flip until none is of use, and return the change in the objective.

    A repair takes the lowest cost for each unit of miss that it mends. Otherwise it is the greatest
    gain that misses no more. A merit is computed again only when its flip comes up.
    """
    change = 0.0
    while not repairing or penalty_of(walk):
        queue = [(math.inf, -1)]
        for bit in range(len(walk.bits)):
            merit = _merit(walk, bit, repairing, noise)
            if merit < math.inf:
                queue.append((merit, bit))
        if len(queue) == 1:
            break
        heapq.heapify(queue)
        while len(queue) > 1:
            bit = heapq.heappop(queue)[1]
            merit = _merit(walk, bit, repairing, noise)
            if merit == math.inf:
                continue
            if merit <= queue[0][0]:
                change += _flip(walk, bit, True)[0]
            else:
                heapq.heappush(queue, (merit, bit))
    return change
