"""A model as the trusted side knows it: its reference, and the recomputing of an answer."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qwright.errors import RequirementError
from qwright.model import Model, ModelError
from qwright.model.constraint import CONTINUOUS_TOLERANCE
from qwright.record.answers import Answer, UnusableAnswerError
from qwright.record.evidence import Check, Reference
from qwright.record.trace import Outcome
from qwright.record.whole import WholeOutcome
from qwright.settings import Settings
from qwright.suites.conflicts import explain_infeasible
from qwright.suites.model import selected_in, shards_in
from qwright.suites.requirement import Requirement
from qwright.suites.selection import Selection, arrange
from qwright.suites.suite import Suite
from qwright.suites.totals import broken_rules, objective_of
from qwright.verify.conflict import describe_conflict
from qwright.verify.processes import GRACE_SECONDS
from qwright.verify.reference import solve_exactly
from qwright.verify.verdict import Findings
from qwright.wording import listed


@dataclass(frozen=True)
class Optimization:
    """A model; where it is about tests, its first variables are the suite's tests, in order."""

    model: Model
    suite: Suite | None = None
    requirement: Requirement | None = None

    @property
    def sign(self) -> int:
        return self.model.sign

    @property
    def needs_no_circuit(self) -> bool:
        """Whether all that is to be decided is continuous. A fixed variable decides nothing."""
        free = [variable for variable in self.model.variables if variable.lower < variable.upper]
        return bool(free) and all(variable.is_continuous for variable in free)

    def describe(self) -> str:
        """The instance in a size that does not grow with it."""
        model = self.model
        kinds = Counter(constraint.name for constraint in model.constraints)
        rules = [name if count == 1 else f"{name} ({count} times)" for name, count in kinds.items()]
        return (
            f"{model.sense.capitalize()} over {len(model.variables):,} variables "
            f"({listed(model.names, 4)}), subject to {listed(rules, 12) or 'no constraint'}."
        )

    def solve_classically(self, settings: Settings) -> Reference:
        """The optimum or a bound; where there is no solution, an error that says why."""
        deadline = time.monotonic() + settings.reference_seconds
        reference = solve_exactly(self.model, settings.reference_seconds)
        if reference.status == "infeasible":
            raise RequirementError(self._explain_conflict(settings, deadline), "infeasible")
        if reference.status == "unbounded":
            question = "The objective can be improved without limit. Which limit is missing?"
            raise RequirementError(question, "unbounded")
        return reference.model_copy(update={"best_known": settings.best_known})

    def _explain_conflict(self, settings: Settings, deadline: float) -> str:
        def solve(model: Model) -> Reference:
            # Each further trial would still cost the time to build its model.
            if (left := deadline - time.monotonic()) < -GRACE_SECONDS:
                raise TimeoutError
            return solve_exactly(model, left)

        if self.requirement and self.suite:
            with suppress(TimeoutError):
                unit = settings.time_unit
                if why := explain_infeasible(self.requirement, self.suite, solve, unit):
                    return why
        return describe_conflict(self.model, deadline - time.monotonic())

    def answer(
        self, values: Sequence[float], outcome: Outcome | WholeOutcome | None = None
    ) -> Answer:
        """Values by variable, as an application would report them."""
        objective = self.model.evaluate(values)
        if self.suite is None:
            solution = dict(zip(self.model.names, values, strict=True))
            return Answer(solution=solution, objective=objective, evidence=outcome)
        size = len(self.suite.ids)
        helpers = dict(zip(self.model.names[size:], values[size:], strict=True)) or None
        selected = selected_in(self.suite, values)
        return Answer(selected=selected, solution=helpers, objective=objective, evidence=outcome)

    def arrange(self, answer: Answer, settings: Settings) -> Selection:
        """A sound answer about tests as it is delivered: cheapest, in order and in shards."""
        assert self.suite is not None
        values = self._values(answer)
        if self.requirement is None:
            return Selection(selected_in(self.suite, values))
        return arrange(self.requirement, self.suite, values, settings.time_unit)

    def examine(self, answer: Answer, settings: Settings) -> Findings:
        """Recompute an answer's value and constraints, and audit the circuits behind it."""
        values = self._values(answer)
        if self.requirement and self.suite:
            # From the raw data, with no model in between.
            selected = answer.selected or []
            objective = objective_of(self.requirement, self.suite, selected)
            shards = shards_in(self.requirement, self.suite, values)
            broken = broken_rules(self.requirement, self.suite, selected, shards)
        else:
            objective = self.model.evaluate(values)
            broken = [f"'{name}' is missed by {by:g}" for name, by in self.model.violations(values)]
        continuous = any(variable.is_continuous for variable in self.model.variables)
        detail = listed(broken, 4) or "every constraint holds"
        return Findings(
            sign=self.sign,
            ranked=self.model.is_ranked,
            noise=CONTINUOUS_TOLERANCE if continuous else 0.0,
            reported=answer.objective,
            objective=objective,
            feasible=Check(name="feasible", passed=not broken, detail=detail),
            provenance=self._audit(answer, values, settings) if settings.runs_application else [],
            doubt=self._unjoined(),
        )

    def _unjoined(self) -> str | None:
        """Why a coverage that the answer rests on may be incomplete."""
        coverages = self.suite.coverages if self.suite else {}
        used = self.requirement.quantities if self.requirement else coverages
        return next(filter(None, (coverages[of].unjoined for of in used if of in coverages)), None)

    def _audit(self, answer: Answer, values: list[int], settings: Settings) -> list[Check]:
        from qwright.verify.audit import audit_trace

        if isinstance(answer.evidence, WholeOutcome):
            from qwright.solver.whole import replay

            return [replay(self.model, answer.evidence, values)]
        if not isinstance(answer.evidence, Outcome):
            detail = "no circuit is on record: return search.outcome() as the evidence"
            return [Check(name="circuits ran", passed=False, detail=detail)]
        cold = settings.start == "cold"
        trace = answer.evidence.trace
        return audit_trace(
            self.model, trace, values, cold=cold, max_qubits=settings.qubits, seed=settings.seed
        )

    def _values(self, answer: Answer) -> list[Any]:
        names, key = self.model.names, "solution" if self.suite is None else "selected"
        if getattr(answer, key) is None:
            raise UnusableAnswerError(f"The answer has no `{key}`.")
        named = answer.solution or {}
        if self.suite is not None:
            # The model's other variables, if it has any, are known only from the search.
            found = answer.evidence
            others = found.values if isinstance(found, Outcome | WholeOutcome) else []
            named = dict(zip(names, others, strict=False)) | named
            named |= dict.fromkeys(self.suite.ids, 0) | dict.fromkeys(answer.selected or [], 1)
        if odd := sorted(named.keys() - set(names)):
            raise UnusableAnswerError(f"The answer and the model differ in {listed(odd, 4)}.")
        try:
            return self.model.ordered(named)
        except ModelError as error:
            raise UnusableAnswerError(f"The answer does not fit the model. {error}") from error
