"""Multiplying out squares and penalties, and predicting the size of the result."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Floats, Squares
from qwright.compiler.grid import MOST_EXACT_STEPS, common_step
from qwright.compiler.penalties import UnitPenalty


@dataclass(frozen=True)
class Products:
    """The sum of `weights * g * (g - shifts)`, where `g = matrix @ x + constants`."""

    weights: Floats
    matrix: sparse.csr_array
    constants: Floats
    shifts: Floats  # Each 0 or 1.
    owners: NDArray[np.int64]  # The number of each one's penalty; -1 for the objective's.

    @classmethod
    def of_squares(cls, squares: Squares) -> Products:
        """Take over the objective's squares, with whole coefficients where there is a step."""
        weights, matrix = squares.weights.copy(), squares.matrix.copy()
        constants = squares.offsets.copy()
        for k in range(len(weights)):
            values = matrix.data[matrix.indptr[k] : matrix.indptr[k + 1]]
            if step := common_step(np.append(values, constants[k]), MOST_EXACT_STEPS):
                values[:], constants[k] = np.rint(values / step), round(constants[k] / step)
                weights[k] *= step**2
        return cls(weights, matrix, constants, np.zeros(len(weights)), np.full(len(weights), -1))

    @classmethod
    def of_penalties(cls, units: list[UnitPenalty], weights: list[float], size: int) -> Products:
        squares = [square for unit in units for square in unit.squares]
        shifts = np.array([square.adjacent for square in squares], dtype=float)
        entries = (
            [value for square in squares for value in square.coefficients],
            [bit for square in squares for bit in square.bits],
            np.cumsum([0, *(len(square.bits) for square in squares)]),
        )
        owners = np.array([k for k, unit in enumerate(units) for _ in unit.squares], dtype=int)
        return cls(
            np.array(weights)[owners] / (1 + shifts),
            sparse.csr_array(entries, shape=(len(squares), size), dtype=float),
            np.array([square.constant for square in squares], dtype=float),
            shifts,
            owners,
        )

    def joined(self, narrower: Products) -> Products:
        """Append products that do not involve the last bits."""
        padded = narrower.matrix.copy()
        padded.resize((padded.shape[0], self.matrix.shape[1]))
        return Products(
            np.append(self.weights, narrower.weights),
            sparse.vstack([self.matrix, padded], format="csr"),
            np.append(self.constants, narrower.constants),
            np.append(self.shifts, narrower.shifts),
            np.append(self.owners, narrower.owners),
        )

    def expand(self) -> tuple[sparse.csr_array, float]:
        """Return the upper triangular matrix and the constant, using x*x = x."""
        weighted = sparse.csr_array(self.matrix.multiply(self.weights[:, None]))
        gram = sparse.csr_array(weighted.T) @ self.matrix
        diagonal = gram.diagonal() + weighted.T @ (2 * self.constants - self.shifts)
        matrix = 2 * sparse.triu(gram, 1, "csr") + sparse.diags_array(diagonal, shape=gram.shape)
        return matrix, math.fsum(self.weights * self.constants * (self.constants - self.shifts))


def predict_couplings(problem: ArrayProblem, units: list[UnitPenalty]) -> int:
    """Bound the number of couplings; exact unless terms overlap or cancel."""
    shared = problem.pairs.nnz // 2
    shared += sum(math.comb(length, 2) for length in np.diff(problem.squares.matrix.indptr))
    with_slack = 0
    for unit in units:
        for square in unit.squares:
            own = math.comb(len(square.bits) - unit.slack_bits, 2)
            shared += own
            with_slack += math.comb(len(square.bits), 2) - own
    return int(min(shared, math.comb(problem.size, 2)) + with_slack)
