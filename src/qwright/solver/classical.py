"""Classical heuristics to compare with: a greedy rule, simulated annealing and a genetic algorithm.

Each returns its best values by variable, which may be infeasible. The same seed gives the same
answer unless the time limit is what ends the search.
"""

import math
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from qwright.compiler.arrays import Flags
from qwright.compiler.exports import to_bqm
from qwright.compiler.lowering import lower
from qwright.compiler.qubo import Qubo, compile_model
from qwright.model import Model
from qwright.model.constraint import ROUNDING
from qwright.solver.classical_loops import Walk, descend, flip, penalty_of

POPULATION = 50
CROSSOVER = 0.9
# Mutation sets about this many bits, and clears as many.
MUTATIONS = 2
# The genetic algorithm stops after this many generations without a better solution.
PATIENCE = 100

# A round of annealing has this many reads. Rounds double in sweeps, so that a short time limit
# still leaves finished reads.
READS = 10
FIRST_SWEEPS, MOST_SWEEPS = 16, 4096

SETTINGS = {
    "ga": f"pymoo's elitist GA: population {POPULATION}, binary tournaments, uniform crossover "
    f"({CROSSOVER}), about {MUTATIONS} bits set and {MUTATIONS} cleared by mutation, and a greedy "
    "repair and descent of every child.",
    "anneal": "dwave-samplers' simulated annealing on the whole compiled QUBO, in rounds of "
    f"{READS} reads that double from {FIRST_SWEEPS} to {MOST_SWEEPS} sweeps, and a greedy repair "
    "and descent of every read.",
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
        self._lowered = lower(model)
        self.size = self._lowered.problem.size
        self.empty = Walk.of(self._lowered.problem)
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

    def bits_in(self, sample: Mapping[str, int]) -> Flags:
        """From a sample of the compiled QUBO, which has slack and coverage bits too."""
        names = self._lowered.decoder.bits if self._lowered.decoder else []
        return np.array([sample.get(name, 0) for name in names], bool)

    def greedy(self) -> _Candidate:
        """From no bits, which suits a cover, or from the best without limits, for a budget."""
        free = self.empty.copy()
        free.prices[:] = 0
        descend(free, False, self.noise)
        return min(self.settle(self.empty.bits), self.settle(free.bits), key=_rank)

    def is_better(self, candidate: _Candidate, best: _Candidate) -> bool:
        return (candidate.miss, candidate.objective + self.noise) < _rank(best)

    def decode(self, candidate: _Candidate) -> list[int]:
        return self._lowered.decode(candidate.bits)


def greedy(model: Model) -> list[int]:
    """Build one solution flip by flip."""
    landscape = _Landscape(model)
    return landscape.decode(landscape.greedy())


def anneal(model: Model, seed: int, seconds: float, *, use_all_time: bool = False) -> list[int]:
    """Anneal the compiled QUBO with dwave-samplers, and settle each read as the GA's children are.

    A QUBO too large to expand is refused. One read is made even where no time is left.
    """
    deadline, qubo = time.monotonic() + seconds, compile_model(model)
    landscape, rng = _Landscape(model), np.random.default_rng(seed)
    if not qubo.matrix.count_nonzero():
        return landscape.decode(landscape.greedy())
    bqm, beta_range = to_bqm(qubo), _beta_range(qubo)
    best, sweeps = _Candidate(math.inf, math.inf, landscape.empty.bits), FIRST_SWEEPS
    while True:
        reads = _anneal_until(
            deadline,
            bqm,
            num_reads=READS,
            num_sweeps=sweeps,
            beta_range=beta_range,
            seed=int(rng.integers(2**31)),
        )
        settled = (landscape.settle(landscape.bits_in(read)) for read in reads.samples())
        best = min(best, *settled, key=_rank)
        if time.monotonic() >= deadline or (sweeps == MOST_SWEEPS and not use_all_time):
            return landscape.decode(best)
        sweeps = min(2 * sweeps, MOST_SWEEPS)


def _anneal_until(deadline: float, bqm: Any, **schedule: Any) -> Any:
    """In another thread, since the annealer would swallow a Ctrl-C that came in its own."""
    from dwave.samplers import SimulatedAnnealingSampler

    stop = threading.Event()
    schedule["interrupt_function"] = lambda: stop.is_set() or time.monotonic() >= deadline
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(SimulatedAnnealingSampler().sample, bqm, **schedule).result()
        finally:
            stop.set()


def _beta_range(qubo: Qubo) -> tuple[float, float]:
    """From where the steepest flip is taken half the time to where the gentlest is hardly taken.

    The sampler can estimate this itself, but it does so in a Python loop over the couplings.
    """
    sizes = np.abs(qubo.matrix)
    sizes.eliminate_zeros()
    steepest = (sizes.sum(axis=0) + sizes.sum(axis=1)).max()
    # Under a large penalty, the objective shows only in the differences between diagonal entries.
    steps = np.diff(np.unique(np.append(sizes.diagonal(), [0, sizes.data.min()])))
    gentlest = np.median(steps[steps >= 1e-12 * steps.max()])
    return np.log(2) / steepest, np.log(100 * qubo.num_bits) / gentlest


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
    anneal(model, seed=0, seconds=0)
    genetic(model, seed=0, seconds=0)
