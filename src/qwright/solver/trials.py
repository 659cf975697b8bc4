"""Trying moves on a point, with the variables that others define following them."""

import numpy as np
from scipy import sparse

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices, SparseLines
from qwright.solver import move_loops
from qwright.solver.state import State, typical_prices
from qwright.solver.structure import defined_variables, product_factors, spelled_slacks


class Trials:
    """A problem laid out for the compiled loops."""

    def __init__(self, problem: ArrayProblem) -> None:
        factors, size = product_factors(problem), problem.size
        self._defined = defined_variables(problem, factors)
        self.followers: Flags = self._defined | (factors[:, 0] >= 0)
        next_digits = np.full(size, -1)
        for bits in spelled_slacks(problem, self.followers | problem.continuous):
            self._defined[bits[0]], self.followers[bits] = True, True
            next_digits[bits[:-1]] = bits[1:]
        self._prices = typical_prices(problem)
        rows = sparse.vstack([problem.rows, problem.squares.matrix], format="csr")
        unbounded, count = np.full(len(problem.squares.weights), np.inf), rows.shape[0]
        defines = abs(problem.rows.sign()) @ (self._defined * np.arange(1, size + 1)) - 1
        self._trial = move_loops.Trial(
            rows=SparseLines.of(rows),
            columns=SparseLines.of(rows.T.tocsr()),
            pairs=SparseLines.of(problem.pairs),
            curvatures=problem.pairs.diagonal().astype(float),
            square_weights=np.append(np.zeros(len(problem.lower)), problem.squares.weights),
            lower=np.append(problem.lower, -unbounded),
            upper=np.append(problem.upper, unbounded),
            tolerances=np.append(problem.tolerances, np.zeros(len(unbounded))),
            low=problem.low,
            high=problem.high,
            continuous=problem.continuous,
            factors=factors,
            dependents=SparseLines.of(_dependents(factors)),
            defines=np.append(defines, np.full(len(unbounded), -1)).astype(np.intp),
            next_digits=next_digits,
            weights=np.zeros(count),
            origin=np.zeros(size),
            origin_activities=np.zeros(count),
            x=np.zeros(size),
            activities=np.zeros(count),
            fields=np.zeros(size),
            touched=np.zeros(size + 1, np.intp),
            is_touched=np.zeros(size, bool),
            totals=np.zeros(4),
        )

    def move_to(self, state: State, weights: Floats) -> move_loops.Trial:
        """Make this state the one that moves are tried on."""
        trial = self._trial
        trial.origin[:] = trial.x[:] = state.x
        trial.origin_activities[:] = trial.activities[:] = np.append(state.activities, state.sums)
        trial.fields[:] = state.fields
        trial.weights[: len(weights)] = np.maximum(weights, self._prices)
        return trial

    def score(self, moves: sparse.csr_array, subsets: sparse.csr_array) -> Floats:
        """For each subset, the change in the objective, the penalty and the broken rows."""
        totals = np.zeros((subsets.shape[0], 3))
        move_loops.score(self._trial, SparseLines.of(moves), SparseLines.of(subsets), totals)
        return totals.T

    def applied(self, moves: sparse.csr_array, chosen: Indices) -> Floats:
        move_loops.apply(self._trial, SparseLines.of(moves), chosen)
        return self._taken()

    def settled(self, state: State) -> Floats:
        """The state's point, with every defined variable at the value that the others give it."""
        self.move_to(state, self._prices)
        for variable in np.flatnonzero(self._defined).tolist():
            move_loops.follow(self._trial, variable)
        return self._taken()

    def _taken(self) -> Floats:
        x = self._trial.x.copy()
        move_loops.undo(self._trial)
        return x


def _dependents(factors: Indices) -> sparse.csr_array:
    """For each variable, the products that it is in, directly or through other products."""
    products, sides = np.nonzero(factors >= 0)
    entries = np.ones(len(products)), (factors[products, sides], products)
    found = reached = direct = sparse.csr_array(entries, shape=(len(factors), len(factors)))
    while (reached := reached @ direct).nnz:
        found = found + reached
    return found.sorted_indices()
