"""Running a model-written builder in the sandbox, and holding it to what Parse understood."""

import math
import random

from qwright.agents.brief import Brief
from qwright.agents.encoding import RETURNS
from qwright.errors import QwrightError
from qwright.model import Model
from qwright.model.cnf import Cnf
from qwright.model.hamiltonian import PauliSum
from qwright.sandbox.functions import call_each
from qwright.verify.reference import solve_exactly
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import GroundState, Problem, Satisfaction

# Appended to the builder, so that its own lines keep their numbers in a traceback.
_CALLER = """

def _build_from(files):
    from pathlib import Path
    from qwright.blocks import Job
    return build_model(Job([Path(file) for file in files]).{loader}())
"""
_PROBES = 60
_GLANCE_SECONDS = 3


class BuilderRunner:
    """Tries out the sources of `build_model` for one task's data."""

    def __init__(self, brief: Brief, kernel: str) -> None:
        self.kernel, self.files = kernel, [file.resolve() for file in brief.files]
        self.suite, self.known, self.settings = brief.suite, brief.model, brief.settings
        self._built: dict[str, Problem] = {}

    def faults(self, source: str) -> list[str]:
        try:
            problem = self.problem(source)
        except _BuildError as error:
            return [str(error)]
        if self.known and isinstance(problem, Optimization):
            return differences(problem.model, self.known, self.settings.reference_seconds)
        return []

    def doubts(self, source: str) -> list[str]:
        """A model with no optimum is more often a slip of the builder's than the user's."""
        seconds = min(self.settings.reference_seconds, _GLANCE_SECONDS)
        try:
            if not self.known:
                glance = self.settings.model_copy(update={"reference_seconds": seconds})
                self.problem(source).solve_classically(glance)
        except QwrightError as error:
            return [
                f"The exact solver says: {error} Look for a slip. If the requirement itself is "
                "at fault, relax nothing and send the builder unchanged: the user will be asked."
            ]
        return []

    def problem(self, source: str) -> Problem:
        if source not in self._built:
            self._built[source] = self._build(source)
        return self._built[source]

    def _build(self, source: str) -> Problem:
        [call] = call_each(
            source + _CALLER.format(loader="suite" if self.suite else "data"),
            "_build_from",
            [[list(map(str, self.files))]],
            self.settings,
            inputs=self.files,
        )
        if call.failure:
            raise _BuildError(f"The builder failed: {call.failure}")
        try:
            return self._read(call.value)
        except QwrightError as error:
            raise _BuildError(
                f"The builder's {RETURNS[self.kernel]} is unusable: {error}"
            ) from error

    def _read(self, value: str) -> Problem:
        if self.kernel == "qaoa":
            return self._read_model(value)
        problem = (
            GroundState(PauliSum.from_json(value))
            if self.kernel == "vqe"
            else Satisfaction(Cnf.from_json(value))
        )
        if problem.qubits > self.settings.qubits:
            raise QwrightError(f"it needs {problem.qubits} qubits, of {self.settings.qubits}.")
        return problem

    def _read_model(self, value: str) -> Optimization:
        model = Model.from_json(value)
        if not model.variables:
            raise QwrightError("it has no variables.")
        if self.suite and tuple(model.names[: len(self.suite.ids)]) != self.suite.ids:
            raise QwrightError("its first variables must be `model.binaries(data.ids)`.")
        return Optimization(model, self.suite)


class _BuildError(QwrightError):
    """The builder gave no usable problem."""


def differences(built: Model, wanted: Model, seconds: float) -> list[str]:
    """Compare on random selections of every size, and on each model's own optimum."""
    if built.names != wanted.names:
        return ["The model must have one variable a test, and no other."]
    if built.sense != wanted.sense:
        return [f"The task's selection is to {wanted.sense}."]
    draw = random.Random(0).random
    probes = [[int(draw() < k / _PROBES) for _ in wanted.names] for k in range(_PROBES + 1)]
    optima = [solve_exactly(model, seconds).values for model in (built, wanted)]
    for values in probes + [values for values in optima if values]:
        got, right = built.evaluate(values), wanted.evaluate(values)
        where = f"On a selection of {sum(values)} tests the model"
        if not math.isclose(got, right, rel_tol=1e-8, abs_tol=1e-9):
            return [f"{where} is worth {got:.10g}, but the task's selection {right:.10g}."]
        missed, due = built.violations(values), wanted.violations(values)
        if missed and not due:
            return [f"{where} breaks {missed[0].name!r}, though the task allows it."]
        if due and not missed:
            return [f"{where} is feasible, though it breaks the task's {due[0].name!r}."]
    return []
