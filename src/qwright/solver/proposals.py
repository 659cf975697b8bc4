"""Candidate moves of each kind, as rows of a sparse matrix: what each adds to each variable."""

import math

import numpy as np
from scipy import sparse

from qwright.compiler.arrays import Flags, Floats, Indices, SparseLines
from qwright.compiler.lowering import lower
from qwright.model import Model
from qwright.solver import move_loops
from qwright.solver.linear_program import LinearProgram
from qwright.solver.state import State
from qwright.solver.trials import Trials

# The effort for one block of 12 qubits: chains, the matrix entries that they read, reversals of
# each permutation, and linear programs.
CHAINS, CHAIN_WORK, REVERSALS, SOLVES = 600, 200_000, 100, 30


def chains(trial: move_loops.Trial, state: State, random: np.random.Generator) -> sparse.csr_array:
    """Step one variable, then repair each row that this breaks with a step of another."""
    problem = state.problem
    movable = (problem.low < problem.high) & ~problem.continuous & (trial.factors[:, 0] < 0)
    bits = np.log2(1 + (problem.high - problem.low)[movable]).sum()
    firsts = random.choice(np.flatnonzero(movable), min(CHAINS, int(20 * bits)))
    capacity = 40 * len(firsts) + 2 * problem.size
    found = SparseLines(
        np.zeros(len(firsts) + 1, np.intp), np.zeros(capacity, np.intp), np.zeros(capacity)
    )
    broken, seed = np.flatnonzero(state.violations), int(random.integers(2**31))
    count = move_loops.chains(trial, firsts, broken, seed, CHAIN_WORK, found)
    starts = found.starts[: count + 1]
    parts = found.entries[: starts[-1]], found.places[: starts[-1]], starts
    return sparse.csr_array(parts, shape=(count, problem.size))


def compile_move_loops() -> None:
    """Compile them now, or load them from numba's cache."""
    model = Model()
    model.minimize(model.integer("n", 0, 2))
    problem = lower(model, as_bits=False).problem
    trials, state = Trials(problem), State(problem, np.zeros(1))
    moves = chains(trials.move_to(state, np.zeros(0)), state, np.random.default_rng(0))
    trials.score(moves, moves[:0])


def reversals(square: Indices, x: Floats, random: np.random.Generator) -> sparse.csr_array:
    """Reverse or rotate a stretch of a permutation's lines or columns: either may be the order."""
    moves = []
    for lines in square, square.T:
        chosen, places = x[lines].argmax(axis=1), np.arange(len(lines))
        first, last = np.sort(random.integers(len(lines), size=(2, REVERSALS, 1)), axis=0)
        turns = random.integers(1, len(lines), size=(REVERSALS, 1))
        rotated = first + (places - first + turns) % (last - first + 1)
        sources = np.where(random.random((REVERSALS, 1)) < 0.7, first + last - places, rotated)
        move, line = np.nonzero((first <= places) & (places <= last) & (sources != places))
        variables = np.append(lines[line, chosen[line]], lines[line, chosen[sources[move, line]]])
        steps = np.repeat([-1.0, 1.0], len(move))
        moves.append(sparse.csr_array((steps, (np.tile(move, 2), variables)), (REVERSALS, len(x))))
    return sparse.vstack(moves, format="csr")


def dives(
    program: LinearProgram, state: State, free: Flags, random: np.random.Generator
) -> sparse.csr_array:
    """Force one variable to change, free some others with it, and round the linear program.

    The variables in `free` are never held.
    """
    problem, x = state.problem, state.x
    movable = np.flatnonzero((problem.low < problem.high) & ~free)
    program.aim_from(x)
    moves, last = [], program.solves + SOLVES
    while program.solves < last:
        used = movable[x[movable] > problem.low[movable]]
        first = random.choice(used if used.size and random.random() < 0.5 else movable)
        low, high = program.bounds(x, free | _neighbours(state, first, movable, random))
        if x[first] >= problem.high[first] or (x[first] > low[first] and random.random() < 0.5):
            high[first] = x[first] - 1
        else:
            low[first] = x[first] + 1
        must_gain = problem.is_linear and not state.rank[0] and random.random() < 0.6
        towards = (None, x, problem.high + 1)[random.integers(3)]
        point = program.dive(low, high, towards, state.objective if must_gain else math.inf)
        if point is not None:
            moves.append(np.where(np.abs(point - x) > 1e-10, point - x, 0))
    return sparse.csr_array(np.reshape(moves, (-1, problem.size)))


def _neighbours(state: State, first: int, movable: Indices, random: np.random.Generator) -> Flags:
    """Any number of variables, mostly among those that rows join to the first."""
    problem, nearness = state.problem, np.zeros(state.problem.size)
    nearness[first] = 1
    for _ in range(random.integers(4)):
        nearness += problem.shares[1] @ (problem.shares[0] @ nearness)
    keys = (nearness[movable] + 1e-9) * random.exponential(size=len(movable))
    chosen = np.zeros(problem.size, bool)
    chosen[movable[np.argsort(-keys)[: round(len(movable) ** math.sqrt(random.random()))]]] = True
    # What is taken out needs somewhere to go: unused variables, or the amounts that are flowing.
    if random.random() < 0.5:
        chosen |= state.x == problem.low
    if random.random() < 0.5:
        chosen |= ~problem.binary
    chosen[first] = True
    return chosen
