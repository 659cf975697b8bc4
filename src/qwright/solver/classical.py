"""Classical heuristics to compare with: a greedy rule, simulated annealing and a genetic algorithm.

Each works on the constrained binary form, with no slack bits, and returns its best values by
variable, which may be infeasible. The same seed gives the same answer unless the time limit is
what ends the search.
"""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from qwright.compiler.binary import lower
from qwright.compiler.program import Flags, Program
from qwright.model import Model
from qwright.model.model import ROUNDING
from qwright.solver.classical_loops import Walk, descend, flip, penalty_of, wander

POPULATION = 50
CROSSOVER = 0.9
# Mutation sets about this many bits, and clears as many.
MUTATIONS = 2
# The genetic algorithm stops after this many generations without a better solution.
PATIENCE = 100

TEMPERATURES = 100
# At each temperature the first round has a move for each bit, and at least this many.
FIRST_MOVES = 500
# Annealing stops after this many rounds without a better solution.
PATIENT_ROUNDS = 4
# The clock is read after this many moves.
_BATCH = 20_000

SETTINGS = {
    "ga": f"pymoo's elitist GA: population {POPULATION}, binary tournaments, uniform crossover "
    f"({CROSSOVER}), about {MUTATIONS} bits set and {MUTATIONS} cleared by mutation, and a greedy "
    "repair and descent of every child.",
    "anneal": f"flips and swaps under adaptive penalties, through {TEMPERATURES} temperatures; "
    "each round starts from the best so far, at first a greedy one, and is twice as long.",
    "greedy": "mends the limits at the lowest cost a unit, then takes the best flip while one "
    "helps; the better of two starts.",
}


class _Candidate(NamedTuple):
    miss: float
    # Counted from the objective with no bit set.
    objective: float
    bits: Flags


def _rank(candidate: _Candidate) -> tuple[float, float]:
    return candidate.miss, candidate.objective


class _Landscape:
    """A model's bits, and the greedy steps that all three methods share."""

    def __init__(self, model: Model) -> None:
        self._problem = lower(model)
        self.size = self._problem.num_bits
        self.empty = Walk.of(Program.of(self._problem))
        costs = flip(self.empty, np.arange(self.size), False)
        self.noise = ROUNDING * (np.abs(costs).max(initial=0) or 1.0)

    def walk_to(self, bits: Flags) -> tuple[Walk, float]:
        walk = self.empty.copy()
        return walk, float(flip(walk, np.flatnonzero(bits), True).sum())

    def settle(self, bits: Flags) -> _Candidate:
        """Repair the bits, then improve them until no one flip helps."""
        walk, objective = self.walk_to(bits)
        objective += descend(walk, True, self.noise) + descend(walk, False, self.noise)
        return _Candidate(penalty_of(walk), objective, walk.bits)

    def greedy(self) -> _Candidate:
        """From no bits, which suits a cover, or from the best without limits, for a budget."""
        free = self.empty.copy()
        free.prices[:] = 0
        descend(free, False, self.noise)
        return min(self.settle(self.empty.bits), self.settle(free.bits), key=_rank)

    def is_better(self, candidate: _Candidate, best: _Candidate) -> bool:
        return (candidate.miss, candidate.objective + self.noise) < _rank(best)

    def decode(self, candidate: _Candidate) -> list[int]:
        return self._problem.decode(candidate.bits.astype(int))


def greedy(model: Model) -> list[int]:
    """Build one solution flip by flip."""
    landscape = _Landscape(model)
    return landscape.decode(landscape.greedy())


def anneal(model: Model, seed: int, seconds: float, *, use_all_time: bool = False) -> list[int]:
    """Anneal in rounds of doubling length; the last is cut to fit the time."""
    deadline, landscape = time.monotonic() + seconds, _Landscape(model)
    rng, best = np.random.default_rng(seed), landscape.greedy()
    moves, stalled = float(max(landscape.size, FIRST_MOVES)), 0
    while landscape.size and moves >= 1 and (use_all_time or stalled < PATIENT_ROUNDS):
        began = time.monotonic()
        found = _cool(landscape, best, int(moves), rng, deadline)
        best, stalled = (found, 0) if landscape.is_better(found, best) else (best, stalled + 1)
        now = time.monotonic()
        moves *= min(2, 0.9 * (deadline - now) / max(now - began, 1e-6))
    return landscape.decode(best)


def _cool(
    landscape: _Landscape, start: _Candidate, moves: int, rng: np.random.Generator, deadline: float
) -> _Candidate:
    """One round, with `moves` at each temperature; those come from the costs of single flips."""
    walk, objective = landscape.walk_to(start.bits)
    costs = np.abs(flip(walk, np.arange(landscape.size), False))
    costs = costs[costs > landscape.noise] if costs.max() > landscape.noise else np.ones(1)
    hottest, coldest = np.quantile(costs, [0.9, 0.05]) * (0.5, 0.005)
    walk.prices[:] *= costs.max()
    best, record = start.bits.copy(), math.inf
    for temperature in np.geomspace(hottest, coldest, TEMPERATURES):
        for done in range(0, moves, _BATCH):
            if time.monotonic() < deadline:
                draws = rng.random((min(_BATCH, moves - done), 4))
                objective, record = wander(walk, objective, best, record, temperature, draws)
    return min(landscape.settle(best), landscape.settle(walk.bits), key=_rank)


def genetic(model: Model, seed: int, seconds: float, *, use_all_time: bool = False) -> list[int]:
    """Run pymoo's elitist GA, in which feasibility comes first and every child is settled.

    The first population is the greedy solution and random ones, most of them sparse. Mutation
    sets and clears alike, since even flips would only ever add to a sparse selection.
    """
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.mutation import Mutation
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination
    from pymoo.operators.crossover.ux import UniformCrossover

    deadline, landscape = time.monotonic() + seconds, _Landscape(model)
    size, rng, best = landscape.size, np.random.default_rng(seed), landscape.greedy()
    if not size:
        return landscape.decode(best)

    class BalancedFlips(Mutation):  # type: ignore[misc]
        def _do(self, task: Any, bits: Flags, **_: Any) -> Flags:
            ones = bits.sum(axis=1, keepdims=True)
            alike = np.where(bits, ones, size - ones)
            return np.asarray(bits ^ (rng.random(bits.shape) * (alike + 2 * MUTATIONS) < MUTATIONS))

    first = rng.random((POPULATION, size)) < np.linspace(0, 1, POPULATION)[:, None] ** 3
    first[0] = best.bits
    algorithm = GA(
        pop_size=POPULATION,
        sampling=first,
        crossover=UniformCrossover(prob=CROSSOVER),
        mutation=BalancedFlips(),
        eliminate_duplicates=False,
    )
    task = Problem(n_var=size, n_obj=1, n_ieq_constr=1, vtype=bool)
    algorithm.setup(task, termination=NoTermination(), seed=seed)
    stalled = 0
    while use_all_time or stalled < PATIENCE:
        children, stalled = algorithm.ask(), stalled + 1
        seen = {parent.X.tobytes() for parent in algorithm.pop}
        for child in children:
            if time.monotonic() >= deadline:
                return landscape.decode(best)
            found = landscape.settle(child.X)
            if landscape.is_better(found, best):
                best, stalled = found, 0
            # Settling makes twins, which would soon fill the population: they rank last.
            miss = math.inf if found.bits.tobytes() in seen else found.miss
            seen.add(found.bits.tobytes())
            child.X, child.F, child.G = found.bits, np.array([found.objective]), np.array([miss])
        algorithm.tell(infills=children)
    return landscape.decode(best)


def warm() -> None:
    """Load the libraries and the compiled loops, so that a timed search need not."""
    model = Model()
    model.minimize(model.binaries(["bit"])[0])
    anneal(model, seed=0, seconds=60)
    genetic(model, seed=0, seconds=0)
