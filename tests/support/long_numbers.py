"""Small models with long coefficients, and what is claimed of them against exact brute force."""

import itertools
import math
import operator
import random
from dataclasses import dataclass
from fractions import Fraction

from qwright.model import Model, square, total
from qwright.settings import StoredSettings
from qwright.verify.reference import solve_exactly
from qwright.verify.verdict import weigh
from qwright.workflows.application.optimization import Optimization

KINDS = ["inequalities", "equalities", "integers", "products", "costs", "decimals", "nonlinear"]
# The circuits are not audited here, since no circuit's record decides a value.
SETTINGS = StoredSettings(solver="exact")


@dataclass
class Formula:
    """A polynomial in exact numbers, or its absolute value or square."""

    terms: dict
    outer: str = ""

    def value(self, point):
        inner = sum(c * math.prod(point[i] for i in monomial) for monomial, c in self.terms.items())
        return {"": inner, "abs": abs(inner), "square": inner**2}[self.outer]

    def expression(self, x):
        inner = total(float(c) * math.prod(x[i] for i in m) for m, c in self.terms.items())
        return {"": lambda e: e, "abs": abs, "square": square}[self.outer](inner)


class Instance:
    """Limits sit on, or a step from, a value that some point takes; many points come near it."""

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.kind = KINDS[seed % len(KINDS)]
        self.size = 10 ** rng.randint(3, 14) * rng.choice([1, 1, 2])
        wide = self.kind == "integers" or (self.kind == "products" and rng.random() < 0.5)
        self.ranges = [(0, 1)] * (rng.randint(2, 4) if wide else rng.randint(4, 9))
        self.ranges += [(rng.randint(-3, 0), rng.randint(2, 5)) for _ in range(2 * wide)]
        self.points = list(itertools.product(*(range(a, b + 1) for a, b in self.ranges)))
        self.sign = rng.choice([1, -1])
        self.objective = Formula({(i,): rng.randint(1, 30) for i in range(len(self.ranges))})
        if self.kind == "costs" or (self.kind != "decimals" and rng.random() < 0.2):
            self.objective = self._formula()
        self.rows = [self._row() for _ in range(rng.randint(1, 3))]

    def _formula(self):
        rng, count, size = self.rng, len(self.ranges), self.size
        monomials = [(i,) for i in range(count)]
        if self.kind == "products":
            monomials += rng.sample(list(itertools.combinations(range(count), 2)), 3)
        outer = rng.choice(["abs", "square"]) if self.kind == "nonlinear" else ""
        size = max(math.isqrt(size) // 20, 5) if outer == "square" else size
        signs = [1, -1] if outer or rng.random() < 0.2 else [1]
        terms = {
            m: rng.choice(signs) * (rng.randint(1, 5) * size - rng.randint(0, 4)) for m in monomials
        }
        if self.kind == "decimals":
            terms = {m: rng.randint(1, 5) + Fraction(rng.randint(-3, 3), 10**8) for m in terms}
        return Formula(terms, outer)

    def _row(self):
        rng, formula = self.rng, self._formula()
        step = Fraction(1, 10**8) if self.kind == "decimals" else 1
        limit = formula.value(rng.choice(self.points)) + step * rng.choice([0, 0, 1, -1])
        # The limit is what a file can state: past 2**53 not every whole number is a float.
        limit = limit if self.kind == "decimals" else int(float(limit))
        equal = self.kind == "equalities" or rng.random() < 0.1
        comparisons = [operator.le, operator.ge] + 2 * [operator.eq] * equal
        return formula, rng.choice(comparisons), limit

    def model(self):
        model = Model()
        x = [model.integer(f"x{i}", *sides) for i, sides in enumerate(self.ranges)]
        (model.minimize if self.sign > 0 else model.maximize)(self.objective.expression(x))
        for formula, compare, limit in self.rows:
            model.require(compare(formula.expression(x), float(limit)))
        return model

    def miss(self, point):
        values = [(f.value(point), compare, limit) for f, compare, limit in self.rows]
        return sum(abs(v - limit) for v, compare, limit in values if not compare(v, limit))

    def cost(self, point):
        return self.sign * self.objective.value(point)


def false_claims(instance, search=None):
    """The reference, the verdict on the search's answer, and each untrue thing that was said.

    Verdicts are also asked for on the optimum, the runner-up and the nearest infeasible point.
    """
    model, points = instance.model(), instance.points
    misses = {point: instance.miss(point) for point in points}
    feasible = sorted((p for p in points if not misses[p]), key=instance.cost)
    reference = solve_exactly(model, 60)
    claims = _about_reference(instance, reference, feasible)
    if reference.status == "infeasible":
        return reference, None, claims
    best = instance.cost(feasible[0]) if feasible else None
    answers = [tuple(search(model))] if search else []
    answers += feasible[:1] + [p for p in feasible if instance.cost(p) != best][:1]
    answers += sorted((p for p in points if misses[p]), key=misses.get)[:1]
    problem, verdicts = Optimization(model), []
    for point, tolerance in itertools.product(answers, (SETTINGS.tolerance, 0)):
        findings = problem.examine(problem.answer(list(point)), SETTINGS)
        verdicts.append(verdict := weigh(findings, reference, tolerance).verdict)
        if misses[point]:
            true = verdict == "failed"
        else:
            # Values are reported as floats, which past 2**53 cannot tell neighbours apart.
            near = float(instance.cost(point)) - float(best) <= tolerance * abs(best)
            true = verdict in ("unverified", "cross_checked" if near else "mismatch")
        claims += [] if true else [f"{verdict} for {point} at tolerance {tolerance}"]
    return reference, verdicts[0], claims


def _about_reference(instance, reference, feasible):
    if reference.status == "infeasible":
        return ["called infeasible"] if feasible else []
    claims = []
    if reference.values is not None and instance.miss(reference.values):
        claims.append("the reference's solution is infeasible")
    if feasible:
        best = float(instance.cost(feasible[0]))
        if reference.proven and instance.sign * reference.objective != best:
            claims.append(f"{reference.objective} called optimal, not {instance.sign * best}")
        if reference.bound is not None and instance.sign * reference.bound > best:
            claims.append(f"the bound {reference.bound} cuts off {instance.sign * best}")
    if "reference_seconds" in (reference.unproven_because or ""):
        claims.append("time is blamed")
    return claims
