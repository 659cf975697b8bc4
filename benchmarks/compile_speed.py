"""Compile time against dimod's cqm_to_bqm, on a dense model and a travelling salesman.

Both start from a finished model and end with a dimod BQM. Qwright's time includes proving its
penalty weights; dimod takes ten times the largest coefficient.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import combinations, permutations

import dimod
import numpy as np

from qwright.compiler.exports import to_bqm
from qwright.compiler.qubo import compile_model
from qwright.model import Model, dot, total


def dense(size: int) -> Model:
    """A quadratic knapsack in which every pair of items interacts."""
    rng, model = np.random.default_rng(0), Model()
    x = model.binaries(f"x{i}" for i in range(size))
    gains = rng.integers(1, 100, (size, size)).tolist()
    model.maximize(total(gains[i][j] * x[i] * x[j] for i, j in combinations(range(size), 2)))
    model.require(dot(rng.integers(1, 50, size), x) <= 10 * size)
    return model


def salesman(size: int) -> Model:
    places, model = np.random.default_rng(0).uniform(0, 1000, (size, 2)), Model()
    distance = np.linalg.norm(places[:, None] - places, axis=2).round().tolist()
    at = model.permutation("at", size)
    legs = ((a, b, t) for a, b in permutations(range(size), 2) for t in range(size))
    model.minimize(total(distance[a][b] * at[a][t - 1] * at[b][t] for a, b, t in legs))
    return model


def as_cqm(model: Model) -> dimod.ConstrainedQuadraticModel:
    cqm = dimod.ConstrainedQuadraticModel()
    cqm.add_variables("BINARY", range(len(model.variables)))
    cqm.set_objective([(*bits, model.sign * c) for bits, c in model.objective.terms.items()])
    for rule in model.constraints:
        terms = [(*bits, c) for bits, c in rule.expr.terms.items()]
        cqm.add_constraint_from_iterable(
            terms, "==" if rule.lower == rule.upper else "<=", rule.upper
        )
    return cqm


def compile_to_bqm(model: Model) -> dimod.BinaryQuadraticModel:
    return to_bqm(compile_model(model))


def best_time(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variables", type=int, default=1000)
    parser.add_argument("--cities", type=int, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Model | Qwright (CPU s) | dimod (CPU s) | dimod / Qwright |\n|---|---|---|---|")
    for name, model in (
        (f"Dense, {options.variables} variables", dense(options.variables)),
        (f"TSP, {options.cities} cities", salesman(options.cities)),
    ):
        ours = best_time(partial(compile_to_bqm, model), options.repeats)
        theirs = best_time(partial(dimod.cqm_to_bqm, as_cqm(model)), options.repeats)
        print(f"| {name} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
