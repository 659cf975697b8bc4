"""Textbook problems whose QUBOs are too large to enumerate."""

import math
import random
from itertools import combinations, permutations

from qwright.model import Model, dot, maximum, square, total


def tour(size, seed=0, digits=0):
    rng, model = random.Random(seed), Model()
    places = [(rng.uniform(0, 99), rng.uniform(0, 99)) for _ in range(size)]
    at = model.permutation("at", size)
    model.minimize(
        total(
            round(math.dist(places[a], places[b]), digits) * at[a][t] * at[b][(t + 1) % size]
            for a, b in permutations(range(size), 2)
            for t in range(size)
        )
    )
    return model


def knapsack(size, seed=0):
    rng, model = random.Random(seed), Model()
    take = model.binaries(f"take[{i}]" for i in range(size))
    for _ in range(2):
        model.require(dot([rng.randint(1, 99) / 10 for _ in take], take) <= 2 * size, "capacity")
    model.maximize(dot([rng.randint(1, 99) / 10 for _ in take], take))
    return model


def colouring(size, colours=4, seed=0):
    rng, model = random.Random(seed), Model()
    has = [model.one_hot(f"has[{v},{c}]" for c in range(colours)) for v in range(size)]
    for u, v in rng.sample(list(combinations(range(size), 2)), 2 * size):
        for c in range(colours):
            model.require(has[u][c] + has[v][c] <= 1, "neighbours differ")
    return model


def makespan(jobs, machines=3, seed=0):
    rng, model = random.Random(seed), Model()
    on = [model.one_hot(f"on[{j},{k}]" for k in range(machines)) for j in range(jobs)]
    lengths = [rng.randint(1, 20) for _ in on]
    model.minimize(maximum(dot(lengths, column) for column in zip(*on, strict=True)))
    return model


def partition(size, seed=0):
    rng, model = random.Random(seed), Model()
    left = model.binaries(f"left[{i}]" for i in range(size))
    numbers = [rng.randint(1, 999) for _ in left]
    model.minimize(square(dot(numbers, left) - sum(numbers) / 3))
    return model


def ordering(size, seed=0):
    """The fewest backward arcs, with an integer position for each vertex."""
    rng, model = random.Random(seed), Model()
    place = [model.integer(f"place[{v}]", 0, size - 1) for v in range(size)]
    arcs = rng.sample(list(permutations(range(size), 2)), 2 * size)
    dropped = model.binaries(f"dropped[{u},{v}]" for u, v in arcs)
    for (u, v), drop in zip(arcs, dropped, strict=True):
        model.implies(1 - drop, place[u] < place[v], "forwards")
    model.minimize(total(dropped))
    return model


def bandwidth(size, seed=0):
    rng, model = random.Random(seed), Model()
    place = [dot(range(size), row) for row in model.permutation("at", size)]
    edges = rng.sample(list(combinations(range(size), 2)), size + 2)
    model.minimize(maximum(abs(place[u] - place[v]) for u, v in edges))
    return model


def communities(size, seed=0):
    """Modularity: dense products with fractional coefficients of both signs."""
    rng, model = random.Random(seed), Model()
    inside = [model.one_hot(f"in[{v},{k}]" for k in range(3)) for v in range(size)]
    edges = rng.sample(list(combinations(range(size), 2)), 17)
    degree = [sum(v in edge for edge in edges) for v in range(size)]
    model.maximize(
        total(
            (((u, v) in edges) - degree[u] * degree[v] / 34) / 17 * dot(inside[u], inside[v])
            for u, v in combinations(range(size), 2)
        )
    )
    return model


def reach(angles):
    """An arm's distance to a point: squares with irrational coefficients."""
    model = Model()
    joints = [model.one_hot(f"angle[{j},{k}]" for k in range(angles)) for j in range(3)]
    misses = (
        total(dot([axis(k) for k in range(angles)], joint) for joint in joints) - goal
        for axis, goal in ((math.cos, 3.2), (math.sin, 1.7))
    )
    model.minimize(total(map(square, misses)))
    return model


def dispatch(plants):
    """Convex costs of wide integers."""
    model = Model()
    power = [model.integer(f"power[{k}]", 0, 100) for k in range(plants)]
    model.require(total(power) == 55 * plants, "demand")
    model.minimize(total((3 - k / 5) * p + 0.01 * (k + 1) * p**2 for k, p in enumerate(power)))
    return model
