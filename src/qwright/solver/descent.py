"""Improving one group of variables, block by block."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from qwright.compiler.arrays import ArrayProblem, Floats, Indices
from qwright.solver.block_cost import Quadratic
from qwright.solver.state import State
from qwright.solver.subproblem import Samples

# A row's weight rises after each block that leaves it broken, and all ease while all rows hold.
RAISE, EASE = 1.25, 0.92
# Blocks without a record before going back to the best state: at first, and later.
RETREAT_AFTER, LONG_EXCURSION = 30, 120


class Transition(NamedTuple):
    """A sample, and the state that it leads to."""

    sample: int
    state: State


class Choices(Protocol):
    """What a block's qubits stand for. Samples are scored on the state that is current then."""

    @property
    def bits(self) -> Indices:
        """For each qubit, a variable that it changes."""

    @property
    def current(self) -> int:
        """The sample that changes nothing."""

    @property
    def short_excursions(self) -> int:
        """How often a search by such blocks stays near its best state before it goes far."""

    def quadratic(self) -> Quadratic:
        """A stand-in for the merits, which a circuit can hold."""

    def merits(self, samples: Samples) -> Floats:
        """Lower is better."""

    def pick(self, samples: Samples, may_kick: bool) -> Transition | None:
        """The sample to move to, if any. Only a kick leads to a worse state."""


class Descent:
    """The current and the best state of a problem, and the weights of its constraints."""

    def __init__(
        self, start: State, weights: Floats, bound: float, random: np.random.Generator
    ) -> None:
        self.problem = problem = start.problem
        self.state = self.best = start
        self.weights = self._first_weights = weights
        self.bound, self.random = bound, random
        self._objective_step = _objective_step(problem)
        # Blocks accepted in all, and since the last record.
        self.blocks = self.idle = 0
        # The variables of the blocks that were handed out since one was last accepted.
        self.outstanding = np.zeros(problem.size, bool)

    @property
    def gap(self) -> float:
        """The most by which the best state can still be beaten."""
        if self.best.violations.any():
            return math.inf
        gap, step = self.best.objective - self.bound, self._objective_step
        return step * float(np.floor(gap / step + 1e-6)) if step else gap

    @property
    def noise(self) -> float:
        """Objectives this close are equal but for rounding, which a linear program adds to."""
        share = 1e-9 if self.problem.continuous.any() else 1e-12
        return share * (abs(self.best.objective) + abs(self.problem.constant))

    @property
    def _drifts(self) -> bool:
        """Couplings make wide plateaus, and excursions from one spot of them all end alike."""
        return self.idle > RETREAT_AFTER and self.problem.pairs.nnz > 0

    def is_better(self, state: State, other: State) -> bool:
        violation, objective = state.rank
        return (violation, objective + self.noise) < other.rank

    def advance(self, step: Transition | None) -> bool:
        """Take the step, if any, and adapt the weights. Return whether it is the best now."""
        self.blocks, self.idle = self.blocks + 1, self.idle + 1
        self.outstanding[:] = False
        if step:
            self.state = step.state
            if self.is_better(self.state, self.best):
                self.best, self.idle = self.state, 0
            elif self._drifts and self.state.rank <= self.best.rank:
                self.best = self.state
        broken, first = self.state.violations > 0, self._first_weights
        factors = np.where(broken, RAISE, 1) if broken.any() else EASE
        self.weights = np.clip(self.weights * factors, 1e-4 * first, 1e9 * first)
        return step is not None and self.best is self.state

    def retreat(self, short_excursions: int) -> bool:
        """Go back to the best state after an excursion. Return whether it did."""
        is_early = self.idle <= short_excursions * RETREAT_AFTER
        excursion = RETREAT_AFTER if is_early else LONG_EXCURSION
        due = self.idle > 0 and self.idle % excursion == 0 and not self.best.violations.any()
        if due:
            self.state, self.weights = self.best, np.minimum(self.weights, self._first_weights)
        return due


def _objective_step(problem: ArrayProblem) -> float:
    """A step that every change in the objective is a multiple of, or 0."""
    halves = problem.pairs.diagonal() / 2
    terms = np.abs(np.concatenate([problem.linear, problem.pairs.data, halves, problem.item_costs]))
    priced = (problem.linear != 0) | (np.diff(problem.pairs.indptr) > 0)
    if problem.squares.matrix.nnz or not terms.any() or priced[problem.continuous].any():
        return 0.0
    for step in (float(terms[terms > 0].min()), 1.0):
        if np.allclose(terms / step, np.round(terms / step), rtol=1e-14, atol=0):
            return step
    return 0.0
