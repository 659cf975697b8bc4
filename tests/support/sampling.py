"""Driving a search without Aer, and random suites to drive it on."""

import numpy as np

from qwright.model import Model, covered, dot, square, total
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.search import Search, SearchOptions


def draw(block, chances, random):
    drawn = random.multinomial(block.shots, chances / chances.sum())
    return {f"{state:0{len(block.bits)}b}": int(drawn[state]) for state in np.flatnonzero(drawn)}


def run_search(model, circuits=False, until=None, **options):
    """With samples from each circuit's exact distribution; it ends early at the value `until`."""
    search, random = Search(model, SearchOptions(**options)), np.random.default_rng(0)
    for block in search:
        angles = search.train(block)
        counts = draw(block, qaoa_probabilities(block.cost.diagonal, *angles), random)
        search.accept(block, qaoa_circuit(block.cost, *angles) if circuits else None, counts)
        if search.best == (until, True):
            break
    return search.outcome()


def selection(kind, size=40, seed=0):
    """A test selection problem of each kind that requirements give."""
    random, model = np.random.default_rng(seed), Model()
    run = model.binaries(f"t{i}" for i in range(size))
    times, rates = random.integers(1, 40, size) / 10, random.random(size).round(2)
    reached = [set(random.choice(2 * size, random.integers(1, 7)).tolist()) for _ in run]
    time, rate, lines = dot(times, run), dot(rates, run), covered(reached, run)
    all_lines = len(set().union(*reached))
    if kind == "floor":
        model.minimize(time)
        model.require(rate >= 0.6 * rates.sum())
    elif kind == "squares":
        model.minimize(square(time / times.sum()) + square(1 - rate / rates.sum()))
        model.require(total(run) == size // 4)
    elif kind == "budgets":
        model.maximize(lines)
        model.require(time <= times.sum() / 5)
        model.require(total(run) <= size // 4)
        model.require(run[0] == 1)
    else:
        model.minimize(time)
        model.require(lines >= all_lines * {"all lines": 1, "most lines": 0.8}[kind])
    return model


KINDS = ["floor", "squares", "budgets", "all lines", "most lines"]


def separate_knapsacks(count, size=14):
    random, model, value = np.random.default_rng(1), Model(), []
    for sack in range(count):
        take = model.binaries(f"take[{sack},{i}]" for i in range(size))
        weights = random.integers(10, 50, size)
        model.require(dot(weights, take) <= weights.sum() // 2)
        model.require(total(take) >= 2)
        value.append(dot(weights + random.integers(0, 9, size), take))
    model.maximize(total(value))
    return model
