"""Classical heuristics to compare with: simulated annealing and a genetic algorithm.

Each returns its best values by variable, which may be infeasible. The same seed gives the same
answer unless the time limit is what ends the search.
"""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qwright.compiler.binary import BinaryProblem, Coverage, Floats, lower
from qwright.compiler.exports import to_bqm
from qwright.compiler.qubo import compile_model
from qwright.model import Model
from qwright.model.model import ABSOLUTE_ROUNDING

READS = 100
SWEEPS = 1000
POPULATION = 100
# The genetic algorithm stops after this many generations without a better solution.
PATIENCE = 300

Population = NDArray[np.bool_]


def anneal(model: Model, seed: int, seconds: float) -> list[int]:
    """Anneal the whole compiled QUBO with dwave-samplers; one too large to expand is refused."""
    from dwave.samplers import SimulatedAnnealingSampler

    deadline, qubo = time.monotonic() + seconds, compile_model(model)
    sizes = np.abs(qubo.matrix)
    if not sizes.count_nonzero():
        return list(qubo.decoder.decode([0] * qubo.num_bits).values())
    # From where the steepest flip is taken half the time to where the gentlest is hardly taken.
    # The sampler can estimate this itself, but it does so in a Python loop over the couplings.
    steepest = (sizes.sum(axis=0) + sizes.sum(axis=1)).max()
    # Under a large penalty, the objective shows only in the differences between diagonal entries.
    steps = np.diff(np.unique(np.append(sizes.diagonal(), [0, sizes.data.min()])))
    gentlest = np.median(steps[steps >= 1e-12 * steps.max()])
    found = SimulatedAnnealingSampler().sample(
        to_bqm(qubo),
        num_reads=READS,
        num_sweeps=SWEEPS,
        beta_range=(np.log(2) / steepest, np.log(100 * qubo.num_bits) / gentlest),
        seed=seed % 2**31,
        interrupt_function=lambda: time.monotonic() > deadline,
    )
    solutions = [
        list(qubo.decoder.decode(sample).values()) for sample in found.aggregate().samples()
    ]
    return min(solutions, key=lambda values: _rank(model, values))


def genetic(model: Model, seed: int, seconds: float) -> list[int]:
    """Run pymoo's elitist GA on the constrained binary form, where feasibility comes first.

    It uses binary tournaments and uniform crossover (probability 0.9). Mutation sets about one bit
    and clears about one, since even flips would only ever add to a sparse selection. The first
    population runs from no bit set to all, and is mostly sparse.
    """
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.mutation import Mutation
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination
    from pymoo.operators.crossover.ux import UniformCrossover

    deadline, problem = time.monotonic() + seconds, lower(model)
    if not problem.num_bits:
        return problem.decode([])
    fitness, rng = _Fitness(problem), np.random.default_rng(seed)

    class Selection(Problem):  # type: ignore[misc]
        def _evaluate(self, bits: Population, out: dict[str, Any], **_: Any) -> None:
            out["F"], out["G"] = fitness.objective(bits), fitness.violation(bits)

    class BalancedFlips(Mutation):  # type: ignore[misc]
        def _do(self, task: Any, bits: Population, **_: Any) -> Population:
            ones = bits.sum(axis=1, keepdims=True)
            alike = np.where(bits, ones, problem.num_bits - ones)
            return np.asarray(bits ^ (rng.random(bits.shape) * (alike + 1) < 1))

    densities = np.linspace(0, 1, POPULATION)[:, None] ** 3
    algorithm = GA(
        pop_size=POPULATION,
        sampling=rng.random((POPULATION, problem.num_bits)) < densities,
        crossover=UniformCrossover(prob=0.9),
        mutation=BalancedFlips(),
        eliminate_duplicates=False,
    )
    task = Selection(n_var=problem.num_bits, n_obj=1, n_ieq_constr=1, vtype=bool)
    algorithm.setup(task, termination=NoTermination(), seed=seed)
    best, stalled = (np.inf, np.inf), 0
    while True:
        algorithm.next()
        leader = algorithm.opt[0]
        score = (leader.CV[0], leader.F[0])
        best, stalled = min(best, score), 0 if score < best else stalled + 1
        if stalled >= PATIENCE or time.monotonic() > deadline:
            return problem.decode(leader.X.astype(int))


def _rank(model: Model, values: list[int]) -> tuple[float, float]:
    return sum(v.amount for v in model.violations(values)), model.sign * model.evaluate(values)


class _Fitness:
    """Scores a whole population at once; individuals are rows."""

    def __init__(self, problem: BinaryProblem) -> None:
        self._problem = problem
        self._coverage = _PackedCoverage(problem.coverage) if problem.coverage else None
        self._covers = [_PackedCoverage(row.coverage) for row in problem.coverage_rows]
        rows, extra = problem.rows, problem.coverage_rows
        self._lower = np.append(rows.lower, [row.lower for row in extra]) - ABSOLUTE_ROUNDING
        self._upper = np.append(rows.upper, [row.upper for row in extra]) + ABSOLUTE_ROUNDING
        # Each miss counts as a share of its row's range, so that no row's unit dominates.
        ranges = [np.abs(row.linear).sum() + np.abs(row.coverage.weights).sum() for row in extra]
        self._ranges = np.append(np.abs(rows.matrix).sum(axis=1), ranges).clip(min=1e-12)

    def objective(self, bits: Population) -> Floats:
        problem, squares, x = self._problem, self._problem.squares, bits.T.astype(float)
        values = problem.linear @ x + ((problem.quadratic @ x) * x).sum(axis=0)
        values += squares.weights @ (squares.matrix @ x + squares.offsets[:, None]) ** 2
        return np.asarray(values + (self._coverage.values(bits) if self._coverage else 0.0))

    def violation(self, bits: Population) -> Floats:
        pairs = zip(self._problem.coverage_rows, self._covers, strict=True)
        covered = [bits @ row.linear + coverage.values(bits) for row, coverage in pairs]
        values = np.vstack([self._problem.rows.matrix @ bits.T.astype(float), *covered]).T
        misses = np.maximum(self._lower - values, values - self._upper).clip(min=0)
        return np.asarray((misses / self._ranges).sum(axis=1))


class _PackedCoverage:
    """Eight items a byte, so that a selection's coverage is a quick OR of rows."""

    def __init__(self, coverage: Coverage) -> None:
        self._weights, matrix = coverage.weights, coverage.matrix
        blocks = (matrix[start : start + 256].toarray() for start in range(0, matrix.shape[0], 256))
        self._rows = np.vstack([np.packbits(block, axis=1) for block in blocks])

    def values(self, bits: Population) -> Floats:
        unions = [np.bitwise_or.reduce(self._rows[chosen], axis=0) for chosen in bits.astype(bool)]
        items = np.unpackbits(np.array(unions), axis=1, count=len(self._weights))
        return np.asarray(items @ self._weights)
