"""Blocks in which a qubit switches a move on: a change of several variables that keeps the rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from qwright.compiler.arrays import Flags, Floats, Indices
from qwright.solver import proposals
from qwright.solver.block_cost import Quadratic
from qwright.solver.descent import Descent, Transition
from qwright.solver.linear_program import LinearProgram
from qwright.solver.options import MoveKind
from qwright.solver.state import State
from qwright.solver.structure import permutations
from qwright.solver.subproblem import Samples, unpack
from qwright.solver.trials import Trials

# After this many blocks with no gain, a block holds random moves, and must take some of them.
# Half of these kicks are followed by another.
KICK_AFTER, KICK_MOVES = 6, 3
# What a step for the worse has changed rests for up to this many blocks, so that it is not undone.
MAX_REST = 10
# A linear program sets the continuous variables of this many of a block's best samples.
COMPLETED = 3


@dataclass(frozen=True)
class MoveBlock:
    """Qubit q adds row q of `moves` to the variables."""

    neighbourhood: "MoveNeighbourhood"
    moves: sparse.csr_array
    is_kick: bool
    current, short_excursions = 0, 2

    @cached_property
    def decisions(self) -> list[list[tuple[int, int]]]:
        """Each move's steps, without those of continuous variables, which are only a forecast."""
        moves, discrete = self.moves, self.neighbourhood.decided
        spans = map(slice, moves.indptr[:-1], moves.indptr[1:])
        steps = (zip(moves.indices[s].tolist(), moves.data[s].tolist(), strict=True) for s in spans)
        return [[(j, int(step)) for j, step in move if discrete[j]] for move in steps]

    @property
    def bits(self) -> Indices:
        return np.array([move[0][0] for move in self.decisions])

    def quadratic(self) -> Quadratic:
        """Exact for one or two moves at a time, but that what is large or forbidden is capped."""
        size = self.moves.shape[0]
        first, second = np.triu_indices(size, 1)
        merits = self.merits(np.append(1 << np.arange(size), (1 << first) + (1 << second)))
        allowed = np.isfinite(merits[:size])
        linear = np.where(allowed, merits[:size], 0)
        scale = max(-linear.min(), float(np.median(np.abs(linear)))) or 1.0
        pairs = np.zeros((size, size))
        pairs[first, second] = merits[size:] - linear[first] - linear[second]
        linear = np.where(allowed, linear, math.inf).clip(max=2 * scale)
        if self.is_kick:
            linear = linear / 4 - scale * allowed
        return Quadratic(linear, (pairs + pairs.T).clip(-4 * scale, 2 * scale))

    def merits(self, samples: Samples) -> Floats:
        chosen = sparse.csr_array(unpack(samples, self.moves.shape[0]))
        return self.neighbourhood.merits(self.moves, chosen)

    def pick(self, samples: Samples, may_kick: bool) -> Transition | None:
        return self.neighbourhood.pick(self, samples[samples > 0], may_kick)


class MoveNeighbourhood:
    """A walk that never returns to a point, and that stays feasible once it is."""

    def __init__(self, descent: Descent, kinds: set[MoveKind], deadline: float) -> None:
        self._descent, self._kinds, problem = descent, kinds, descent.problem
        self._trials = trials = Trials(problem)
        self._program = LinearProgram(problem, deadline)
        self.followers = trials.followers
        self.decided: Flags = ~trials.followers & ~problem.continuous
        self.movable = np.flatnonzero(self.decided & (problem.low < problem.high))
        self._squares = permutations(problem) if "reverse" in kinds else []
        self._needs_program = (problem.continuous & ~trials.followers).any()
        # A point's key is the sum of its decided values times these.
        self._keys = descent.random.integers(2**62, size=problem.size) * self.decided
        self._visited: set[int] = set()
        self._stuck, self._rests_until = 0, np.zeros(problem.size, int)

    def block(self, size: int, may_kick: bool) -> MoveBlock:
        """The most promising of many candidate moves, or random ones for a kick."""
        descent, random = self._descent, self._descent.random
        self._visited.add(here := self._key(descent.state.x))
        moves, keys, rests = self._distinct(self._candidates())
        merits = self.merits(moves, sparse.eye_array(len(keys), format="csr"))
        is_tabu = rests & (
            descent.state.objective + merits >= descent.best.objective - descent.noise
        )
        is_tabu |= [key in self._visited for key in (keys + here).tolist()]
        ranks = np.argsort(np.lexsort((random.random(len(keys)), merits))).astype(float)
        useful, is_kick = np.isfinite(merits), may_kick and self._stuck >= KICK_AFTER
        if is_kick:
            ranks = random.random(len(keys))
            # A kick along a plateau would leave the search where it is.
            if (steep := useful & (np.abs(merits) > descent.noise)).any():
                useful = steep
        elif descent.outstanding.any():
            ranks *= random.random(len(keys)) ** 3
        order = np.lexsort((ranks, is_tabu, ~useful))
        return MoveBlock(self, moves[order[: min(size, max(useful.sum(), 2))]], is_kick)

    def merits(self, moves: sparse.csr_array, subsets: sparse.csr_array) -> Floats:
        """Lower is better: the change in the objective, and in the weighted violation."""
        state = self._descent.state
        self._trials.move_to(state, self._descent.weights)
        changes, penalties, broken = self._trials.score(moves, subsets)
        fines = penalties if state.rank[0] else np.where(broken > 0, math.inf, 0)
        merits: Floats = changes + fines
        return merits

    def pick(self, block: MoveBlock, samples: Samples, may_kick: bool) -> Transition | None:
        """The best sample that leads somewhere new, even if it is worse than the current point."""
        descent, self._stuck = self._descent, self._stuck + 1
        samples = descent.random.permutation(samples)
        merits = block.merits(samples)
        samples, merits = samples[np.isfinite(merits)], merits[np.isfinite(merits)]
        short = KICK_MOVES - np.bitwise_count(samples).astype(int).clip(max=KICK_MOVES)
        steps = []
        for sample in samples[np.lexsort((merits, short * (block.is_kick & (merits >= 0))))]:
            x = self._trials.applied(block.moves, np.flatnonzero(sample >> np.arange(63) & 1))
            if self._key(x) in self._visited:
                continue
            if self._needs_program and (completed := self._program.complete(x)) is not None:
                x = completed
            steps.append(Transition(int(sample), State(descent.problem, x)))
            if not self._needs_program or block.is_kick or len(steps) == COMPLETED:
                break
        if not descent.state.rank[0]:
            steps = sorted((s for s in steps if not s.state.rank[0]), key=lambda s: s.state.rank)
        gains = bool(steps) and descent.is_better(steps[0].state, descent.state)
        if gains or (block.is_kick and descent.random.random() < 0.5):
            self._stuck = 0
        if not steps or not (gains or may_kick):
            return None
        if not gains:
            rest = descent.random.integers(2, MAX_REST + 1)
            self._rests_until[steps[0].state.x != descent.state.x] = descent.blocks + rest
        return steps[0]

    def _key(self, x: Floats) -> int:
        return int((x * self.decided).astype(np.int64) @ self._keys)

    def _distinct(self, moves: sparse.csr_array) -> tuple[sparse.csr_array, Indices, Flags]:
        """Each move once, with its key, and whether half of its variables are resting."""
        whole = (moves.data * self.decided[moves.indices]).astype(np.int64)
        steps = sparse.csr_array((whole, moves.indices, moves.indptr), moves.shape)
        keys, places = np.unique(steps @ self._keys, return_index=True)
        keys, places = keys[keys != 0], places[keys != 0]
        votes = abs(steps.sign()) @ np.where(self._rests_until > self._descent.blocks, 1, -1)
        return moves[places], keys, votes[places] >= 0

    def _candidates(self) -> sparse.csr_array:
        state, random = self._descent.state, self._descent.random
        problem, trial = state.problem, self._trials.move_to(state, self._descent.weights)
        # A plain step is always among them, so that no block is empty.
        plain = random.choice(self.movable)
        step = 1.0 if state.x[plain] < problem.high[plain] else -1.0
        found = [sparse.csr_array(([step], [plain], [0, 1]), shape=(1, problem.size))]
        if "chain" in self._kinds:
            found.append(proposals.chains(trial, state, random))
        if "dive" in self._kinds:
            # Of moves with the same decisions the first is kept, and a dive's amounts are the best.
            found.insert(0, proposals.dives(self._program, state, ~self.decided, random))
        found += [proposals.reversals(square, state.x, random) for square in self._squares]
        moves = sparse.vstack(found, format="csr")
        moves.data[self._trials.followers[moves.indices]] = 0
        moves.eliminate_zeros()
        return moves
