"""Small random models that use every feature, and their optima by brute force."""

import random
from itertools import product

from qwright.model import Model, covered, dot, maximum, minimum, square, total

COEFFICIENTS = [-3, -2, -1, -1, 1, 1, 1, 2, 3, 0.5, -1.5, 0.1]


def random_model(seed):
    rng = random.Random(seed)
    model = Model()
    bits = model.binaries(f"x{i}" for i in range(rng.randint(2, 4)))
    if rng.random() < 0.3:
        bits += model.one_hot(["a", "b", "c"])
    lower = rng.randint(-2, 1)
    integers = [model.integer("n", lower, lower + rng.randint(0, 4))] * (rng.random() < 0.4)
    variables = bits + integers

    def linear():
        some = rng.sample(variables, rng.randint(1, min(4, len(variables))))
        return dot([rng.choice(COEFFICIENTS) for _ in some], some) + rng.randint(-1, 1)

    def coverage():
        sets = [set(rng.sample(range(4), rng.randint(0, 3))) for _ in bits]
        return covered(sets, bits, [1, 2, rng.choice([1, -1]), 1])

    features = [
        lambda: rng.choice(variables) * rng.choice(variables),
        lambda: rng.choice(bits) * rng.choice(bits) * rng.choice(variables),
        lambda: square(linear()),
        lambda: abs(linear()),
        lambda: maximum(linear(), linear(), rng.choice(bits)),
        lambda: minimum(linear(), abs(linear())) * rng.choice(bits),
        coverage,
    ]

    def expression(chance):
        extras = (rng.choice([-2, -1, 1]) * rng.choice(features)() for _ in range(2))
        return linear() + total(extra for extra in extras if rng.random() < chance)

    rng.choice([model.minimize, model.maximize])(expression(0.5))
    for _ in range(rng.randint(0, 3)):
        expr = expression(0.15)
        # A value that the expression takes keeps most of the models feasible.
        bound = expr.value([rng.randint(v.lower, v.upper) for v in model.variables])
        comparison = rng.choice([expr <= bound, expr >= bound, expr <= bound + 0.3, expr == bound])
        model.require(comparison, weight=rng.choice([None, None, None, 2, 0.5]))
    if rng.random() < 0.3:
        model.clause(rng.choice([bit, 1 - bit]) for bit in bits)
    if rng.random() < 0.3:
        model.implies(rng.choice(bits), rng.choice([rng.choice(bits), linear() <= 0]))
    return model


def brute_force(model):
    """Return the optimum (None if infeasible) and the set of all optimal solutions."""
    ranges = [range(variable.lower, variable.upper + 1) for variable in model.variables]
    values = {x: model.evaluate(x) for x in product(*ranges) if not model.violations(x)}
    best = min(values.values(), key=lambda value: model.sign * value, default=None)
    return best, {x for x, value in values.items() if abs(value - best) < 1e-9}
