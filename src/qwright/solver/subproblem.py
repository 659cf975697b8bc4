"""The true problem over a few bits, with all the others clamped."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices, entries
from qwright.solver.state import State

# Settings of a subproblem's bits, its first bit being the lowest.
Samples = NDArray[np.int64]

# Samples scored at once, which bounds the memory that takes.
CHUNK = 1024


@dataclass(frozen=True)
class Subproblem:
    """Up to a constant, the objective is linear·x + ½xᵀ·pairs·x + pattern_costs·covered.

    A pattern is a set of the subproblem's bits, and stands for the items that only they can cover.
    """

    problem: ArrayProblem
    bits: Indices
    current: int
    linear: Floats
    pairs: Floats
    patterns: Samples
    pattern_costs: Floats
    # The rows that some setting breaks, each being offset + matrix·x + pattern_rows·covered.
    rows: Indices
    offsets: Floats
    matrix: Floats
    pattern_rows: Floats

    @classmethod
    def of(cls, state: State, bits: Indices) -> "Subproblem":
        problem, x = state.problem, state.x[bits]
        current = int(x @ 2.0 ** np.arange(len(bits)))

        neighbours, couplings = _gathered(problem.pairs, bits)
        pairs = (bits[:, None] == neighbours) @ couplings
        linear = state.fields[bits] - pairs @ x
        squares, sums = _gathered(problem.square_columns, bits)
        weighted = sums.T * problem.squares.weights[squares]
        products = weighted @ sums
        linear += 2 * weighted @ (state.sums[squares] - sums @ x) + products.diagonal()
        pairs += 2 * (products - np.diag(products.diagonal()))

        items, incidence = _gathered(problem.bit_items, bits)
        undecided = state.counts[items] == incidence @ x
        masks = incidence[undecided].astype(np.int64) @ (1 << np.arange(len(bits)))
        patterns, places = np.unique(masks, return_inverse=True)
        items, count = items[undecided], len(problem.item_rows)

        touched, coefficients = _gathered(problem.columns, bits)
        rows = np.union1d(np.arange(count), touched)
        matrix = np.zeros((len(rows), len(bits)))
        matrix[np.searchsorted(rows, touched)] = coefficients
        pattern_rows = np.zeros((len(rows), len(patterns)))
        for row, weights in enumerate(problem.item_rows):
            pattern_rows[row] = np.bincount(places, weights[items], len(patterns))
        offsets = state.activities[rows] - matrix @ x - pattern_rows @ (patterns & current > 0)
        both = np.hstack([matrix, pattern_rows])
        least, most = (offsets + clip(both, 0).sum(axis=1) for clip in (np.minimum, np.maximum))
        live = problem.violations(least, rows) + problem.violations(most, rows) > 0
        return cls(
            problem=problem,
            bits=bits,
            current=current,
            linear=linear,
            pairs=pairs,
            patterns=patterns,
            pattern_costs=np.bincount(places, problem.item_costs[items], len(patterns)).astype(
                float
            ),
            rows=rows[live],
            offsets=offsets[live],
            matrix=matrix[live],
            pattern_rows=pattern_rows[live],
        )

    def setting(self, sample: int) -> Flags:
        return unpack(np.array([sample]), len(self.bits)).ravel().astype(bool)

    def score(self, samples: Samples, weights: Floats) -> tuple[Floats, Floats]:
        """Each sample's change in the objective, and its weighted violation of `rows`."""
        samples = np.append(samples, self.current)
        chunks = np.array_split(samples, 1 + len(samples) // CHUNK)
        costs, penalties = np.hstack([self._totals(chunk, weights) for chunk in chunks])
        return costs[:-1] - costs[-1], penalties[:-1]

    def _totals(self, samples: Samples, weights: Floats) -> tuple[Floats, Floats]:
        x = unpack(samples, len(self.bits))
        covered = (samples[:, None] & self.patterns > 0).astype(float)
        costs = ((self.linear + x @ self.pairs / 2) * x).sum(axis=1) + covered @ self.pattern_costs
        values = self.offsets + x @ self.matrix.T + covered @ self.pattern_rows.T
        return costs, self.problem.violations(values, self.rows) @ weights[self.rows]


def unpack(samples: Samples, size: int) -> Floats:
    """A row of 0s and 1s for each sample."""
    return (samples[:, None] >> np.arange(size) & 1).astype(float)


def _gathered(matrix: sparse.csr_array, bits: Indices) -> tuple[Indices, Floats]:
    """The columns that these bits' rows touch, and the entries as a dense columns x bits array."""
    places, columns, values = entries(matrix, bits)
    touched, where = np.unique(columns, return_inverse=True)
    dense = np.zeros((len(touched), len(bits)))
    dense[where, places] = values
    return touched, dense
