"""Where a search begins: the groups of free variables, each with its first state."""

import math

import numpy as np

from qwright.compiler.arrays import ArrayProblem, Flags, Floats, Indices
from qwright.compiler.presolve import Presolve
from qwright.model.parts import LARGEST_INTEGER
from qwright.solver import clock
from qwright.solver.components import components, grouped
from qwright.solver.descent import Descent
from qwright.solver.group import Group
from qwright.solver.linear_program import LinearProgram
from qwright.solver.options import SearchOptions
from qwright.solver.relaxation import relax
from qwright.solver.state import State, Walker, typical_prices
from qwright.solver.trials import Trials

# Even with no time left, a small problem gets its start.
MIN_SECONDS = 1.0


class Start:
    """All the classical work that comes before the first block."""

    def __init__(self, problem: ArrayProblem, options: SearchOptions, deadline: float) -> None:
        self._options, self._deadline = options, max(deadline, clock.now() + MIN_SECONDS)
        self.timed_out = self.by_solver = False
        self.groups: list[Group] = []
        self.followers, self.fixed, self.components = np.zeros(problem.size, bool), 0, 1
        self.x = self._of_bits(problem) if problem.is_binary else self._of_numbers(problem)

    def _of_bits(self, problem: ArrayProblem) -> Floats:
        presolve = (Presolve.identity if self._options.start == "cold" else Presolve.apply)(problem)
        parts = components(presolve.problem)
        self.fixed, self.components = problem.size - len(presolve.free), len(parts)
        x = presolve.fixed.astype(float)
        for part in grouped(parts, self._options.qubits):
            self.groups.append(self._group(presolve.problem.component(part), presolve.free[part]))
            x[presolve.free[part]] = self.groups[-1].descent.state.x
        return x

    def _group(self, problem: ArrayProblem, variables: Indices) -> Group:
        options, weights, relaxation = self._options, typical_prices(problem), None
        state = State(problem, np.zeros(problem.size))
        if options.start != "cold":
            relaxation, timed_out = relax(problem, self._seconds)
            points = [state.x]
            if relaxation:
                weights = np.where(relaxation.prices > 0, 1.5 * relaxation.prices, weights)
                points = [p for p in (relaxation.values, relaxation.dived) if p is not None]
            states = (State(problem, rounded(problem, p, weights, self._deadline)) for p in points)
            state = min(states, key=lambda state: state.rank)
            self.timed_out |= timed_out or clock.now() >= self._deadline
            if state.rank[0] and not problem.item_rows.size:
                state = self._first_feasible(LinearProgram(problem, self._deadline), state)
        if options.decompose == "disjoint" and state.violations.any():
            # Each bit is sampled once, so the weights have no time to rise.
            weights = 100 * weights
        bound = relaxation.bound if relaxation else _plain_bound(problem)
        descent = Descent(state, weights, bound, self._random)
        return Group(variables, descent, options, self._deadline, relaxation)

    def _of_numbers(self, problem: ArrayProblem) -> Floats:
        """A problem with integers or continuous variables stays whole."""
        program, trials = LinearProgram(problem, self._deadline), Trials(problem)
        lowest = np.where(problem.low > -LARGEST_INTEGER, problem.low, problem.high.clip(max=0))
        cold = problem.with_products(lowest)
        points: list[Floats | None] = [cold]
        bound = _plain_bound(problem)
        movable = (problem.low < problem.high) & ~problem.continuous & ~trials.followers
        if self._options.start == "cold" and movable.any():
            points.append(program.complete(cold))
        else:
            program.aim_from(cold)
            relaxed = program.solve(problem.low, problem.high)
            if relaxed is not None and problem.is_linear:
                bound = State(problem, relaxed).objective
            points += [program.dive(problem.low, problem.high, to) for to in (None, problem.high)]
        states = (
            State(problem, trials.settled(State(problem, p))) for p in points if p is not None
        )
        state = min(states, key=lambda state: state.rank)
        if state.rank[0] and self._options.start != "cold":
            state = self._first_feasible(program, state)
            if (completed := program.complete(state.x)) is not None:
                state = State(problem, trials.settled(State(problem, completed)))
        self.followers = trials.followers
        self.timed_out |= clock.now() >= self._deadline
        if movable.any():
            descent = Descent(state, typical_prices(problem), bound, self._random)
            self.groups.append(
                Group(np.arange(problem.size), descent, self._options, self._deadline)
            )
        return state.x

    def _first_feasible(self, program: LinearProgram, otherwise: State) -> State:
        point, timed_out = program.first_feasible(self._seconds)
        self.timed_out |= timed_out
        if point is None or (state := State(program.problem, point)).rank >= otherwise.rank:
            return otherwise
        self.by_solver = True
        return state

    @property
    def _seconds(self) -> float:
        """What one call of HiGHS may take."""
        return max((self._deadline - clock.now()) / 3, 0)

    @property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng([self._options.seed, len(self.groups)])


def rounded(problem: ArrayProblem, values: Floats, weights: Floats, deadline: float) -> Flags:
    """Round to the nearest, repair what that breaks, and use up what it leaves to spare.

    Both passes are greedy and flip a bit at most once. Neither ever exchanges two bits.
    """
    walker = Walker(State(problem, values > 0.5), weights)
    # A bit that was nearly rounded the other way is nearly free to repair with.
    discounts = 1 - np.abs(values - walker.bits)
    left = np.ones(problem.size, bool)
    while not walker.feasible and clock.now() < deadline:
        cost, relief, harm = walker.effects()
        repairs = np.flatnonzero(left & (relief > harm * (1 + 1e-9)))
        if not repairs.size:
            break
        bit = repairs[np.argmin((cost * discounts)[repairs] / (relief - harm)[repairs])]
        walker.flip(bit)
        left[bit] = False
    uses = problem.columns.maximum(0) @ np.where(np.isfinite(problem.upper), weights, 0)
    uses += 1e-9 * (uses.max() or 1.0)
    left[:] = True
    while clock.now() < deadline:
        cost, _, harm = walker.effects()
        gains = np.flatnonzero(left & (cost < 0) & (harm == 0))
        if not gains.size:
            break
        bit = gains[np.argmin(cost[gains] / uses[gains])]
        walker.flip(bit)
        left[bit] = False
    return walker.bits


def _plain_bound(problem: ArrayProblem) -> float:
    """Every reward taken, and no cost paid."""
    if (problem.squares.weights < 0).any() or not problem.binary[problem.pairs.indices].all():
        return -math.inf
    cheapest = np.select([problem.linear > 0, problem.linear < 0], [problem.low, problem.high])
    terms = np.concatenate([problem.pairs.data / 2, problem.item_costs])
    return problem.constant + float(problem.linear @ cheapest + np.minimum(terms, 0).sum())
