"""A setting of the bits, and what flipping each one would do."""

import copy
from typing import NamedTuple

import numpy as np
from scipy import sparse

from qwright.compiler.program import Flags, Floats, Indices, Program, entries


class Effects(NamedTuple):
    """For each bit, what flipping it alone does."""

    cost: Floats
    # The weighted violation that the flip removes from some rows, and adds to others.
    relief: Floats
    harm: Floats


class State:
    """Bits with the running sums that make a flip cost only its own entries."""

    def __init__(self, program: Program, bits: Flags) -> None:
        x = bits.astype(float)
        self.program = program
        self.bits = bits.copy()
        self.counts: Floats = program.items @ x
        self.fields: Floats = program.linear + program.pairs @ x
        self.sums: Floats = program.squares.matrix @ x + program.squares.offsets
        self.values = program.row_values(bits, self.counts > 0)
        self._curvature: Floats = program.bit_squares.power(2) @ program.squares.weights

    @property
    def objective(self) -> float:
        return self.program.objective(self.bits, self.counts > 0)

    @property
    def missed(self) -> Floats:
        return self.program.missed(self.values)

    @property
    def rank(self) -> tuple[float, float]:
        """Lower is better: the violation, in steps of one bit, and then the objective."""
        steps = self.program.row_steps
        return float(self.missed @ (1 / np.where(steps > 0, steps, 1))), self.objective

    def copy(self) -> "State":
        twin = copy.copy(self)
        for name in ("bits", "counts", "fields", "sums", "values"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def flip(self, bit: int) -> None:
        program, sign = self.program, -1.0 if self.bits[bit] else 1.0
        self.bits[bit] ^= True
        _add_row(self.fields, program.pairs, bit, sign)
        _add_row(self.sums, program.bit_squares, bit, sign)
        _add_row(self.values, program.bit_rows, bit, sign)
        items = _add_row(self.counts, program.bit_items, bit, sign)
        changed = items[self.counts[items] == self.bits[bit]]
        self.values[: len(program.item_rows)] += sign * program.item_rows[:, changed].sum(axis=1)

    def effects(self, weights: Floats) -> Effects:
        """The effect of every single flip, a unit of violation of row r counting weights[r]."""
        program, size = self.program, self.program.num_bits
        signs = np.where(self.bits, -1.0, 1.0)
        cost, coverage_changes = self._coverage_changes()
        cost = cost + self.fields + program.bit_squares @ (2 * program.squares.weights * self.sums)

        # Only rows within one step of a bound can be affected.
        margins = np.minimum(self.values - program.lower, program.upper - self.values)
        count = len(program.item_rows)
        tight = count + np.flatnonzero(margins[count:] < program.row_steps[count:])
        places, bits, changes = entries(program.rows, tight)
        rows = tight[places]
        if count:
            rows = np.append(rows, np.repeat(np.arange(count), size))
            bits = np.append(bits, np.tile(np.arange(size), count))
            changes = np.append(changes, coverage_changes)
        after = program.missed(self.values[rows] + signs[bits] * changes, rows)
        penalties = weights[rows] * (after - self.missed[rows])
        return Effects(
            signs * cost + self._curvature,
            np.bincount(bits, np.maximum(-penalties, 0), size).astype(float),
            np.bincount(bits, np.maximum(penalties, 0), size).astype(float),
        )

    def _coverage_changes(self) -> tuple[Floats, Floats]:
        """Each bit's slope in the objective's coverage, and in each row that has coverage."""
        program, size = self.program, self.program.num_bits
        items = np.flatnonzero(self.counts <= 1)
        places, bits, _ = entries(program.items, items)
        decisive = self.counts[items[places]] == self.bits[bits]
        items, bits = items[places[decisive]], bits[decisive]
        slopes = np.zeros((len(program.item_rows), size))
        for row, weights in enumerate(program.item_rows):
            slopes[row] = np.bincount(bits, weights[items], size)
            _add_row(slopes[row], program.rows, row, 1.0)
        return np.bincount(bits, program.item_costs[items], size).astype(float), slopes


def _add_row(total: Floats, matrix: sparse.csr_array, row: int, factor: float) -> Indices:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    columns: Indices = matrix.indices[span]
    total[columns] += factor * matrix.data[span]
    return columns
