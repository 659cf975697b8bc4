"""Judging whole solutions in the model's own terms."""

import numpy as np

from qwright.compiler.binary import lower
from qwright.compiler.program import Flags, Program
from qwright.model import Model
from qwright.record.trace import Outcome, Trace
from qwright.solver.state import State


class Ledger:
    """A model, its binary program, and the way from the program's bits to the user's values."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.problem = lower(model)
        self.program = Program.of(self.problem)
        origins = self.problem.origins
        plain = origins == [(number, 1) for number in range(len(model.variables))]
        self.encoding = None if plain and all(v.is_binary for v in model.variables) else origins

    def standing(self, bits: Flags) -> tuple[float, bool]:
        """The objective in the user's sense, and whether every constraint holds."""
        if self.encoding is None:
            violation, objective = State(self.program, bits).rank
            return self.problem.sign * objective, not violation
        # An auxiliary bit can be wrong while the model's own variables are right.
        values = self.problem.decode(bits.astype(np.int8))
        return self.model.evaluate(values), not self.model.violations(values)

    def outcome(self, bits: Flags, trace: Trace) -> Outcome:
        values = self.problem.decode(bits.astype(np.int8))
        objective, feasible = self.model.evaluate(values), not self.model.violations(values)
        return Outcome(values=values, objective=objective, feasible=feasible, trace=trace)
