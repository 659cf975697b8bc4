"""What a solver has shown so far: the optimum lies between a bound and the best solution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from qwright.model import Model

# A real-valued optimum is proven once no solution can be better by more than this share of it.
PROOF_GAP = 1e-6
ABSOLUTE_PROOF_GAP = 1e-9
# Where the best solution is this near the bound, a proof is worth only a tenth of the time.
NEAR_GAP = 1e-4


def has_whole_objective(model: Model) -> bool:
    """Whether the objective, with the costs of soft constraints, takes only whole values."""
    soft = [c for c in model.constraints if c.weight]
    numbers = [n for c in soft for n in (c.weight or 0, c.lower, c.upper) if math.isfinite(n)]
    expressions = [model.objective, *(c.expr for c in soft)]
    return all(e.is_whole for e in expressions) and not any(n % 1 for n in numbers)


@dataclass
class Bracket:
    """Values are to be minimized, so a `bound` of infinity says that there is no solution.

    A `best` of minus infinity says that solutions improve without limit.
    """

    solver: str
    # Whether the objective takes only whole values; its optimum is then proven exactly.
    whole: bool
    bound: float = -math.inf
    best: float = math.inf
    values: list[float] | None = None
    # Why the solver cannot finish, however long it is given.
    obstacle: str | None = None

    @property
    def closed(self) -> bool:
        if self.values is None or self.best == -math.inf:
            return self.bound == self.best
        return self.best - self.bound < 1 if self.whole else self.within(PROOF_GAP)

    def within(self, gap: float) -> bool:
        allowed = gap * abs(self.best) + ABSOLUTE_PROOF_GAP
        return self.values is not None and self.best - self.bound <= allowed

    def offer(self, model: Model, values: Sequence[float]) -> bool:
        """Keep a solution if it is the best, and say whether it is feasible.

        The model, not a solver's tolerance, says so, and says what it is worth.
        """
        if model.violations(values):
            return False
        if (value := model.sign * model.evaluate(values)) < self.best:
            self.best, self.values = value, list(values)
        return True

    def raise_bound(self, bound: float) -> None:
        if self.whole and math.isfinite(bound):
            # No value lies between whole numbers, so the solver's tolerance can be rounded away.
            bound = math.ceil(bound - 1e-5 - 1e-9 * abs(bound))
        self.bound = max(self.bound, bound)
