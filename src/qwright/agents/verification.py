"""Verification: the verdict, which an agent may lower and can never raise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from pydantic import BaseModel, Field

from qwright.agents.codegen import Design, GeneratedCode
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import as_text, data
from qwright.agents.tools import results_of
from qwright.record.evidence import Evidence, Verdict

BEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class FinishedRun:
    """What Verification may read."""

    design: Design
    code: GeneratedCode
    # The problem and the answer, in sizes fit for a prompt.
    instance: Callable[[], str]
    solution: Callable[[], object]
    evidence: Evidence
    remarks: list[str]


class Opinion(BaseModel):
    verdict: Verdict
    reason: str
    wrong_problem: bool = Field(
        default=False,
        description="true if the instance or the solution departs from the requirement",
    )


class FinalVerdict(BaseModel):
    """Verification's artifact."""

    verdict: Verdict
    reason: str
    # What the agent said, where one was asked.
    opinion: Opinion | None = None

    def allows_use(self, evidence: Evidence) -> bool:
        """A mismatch that only the agent sees is no mere shortfall from the optimum."""
        objected = self.verdict not in (evidence.verdict, "unverified")
        objected |= bool(self.opinion and self.opinion.wrong_problem)
        return evidence.sound and not objected and self.verdict not in ("off_spec", "failed")

    def notes(self) -> list[str]:
        """The agent's doubt, where the verdict's reason does not already give it."""
        said = self.opinion
        unheard = said and said.verdict != "cross_checked" and said.reason != self.reason
        return [f"Verification said {said.verdict}: {said.reason}"] if said and unheard else []


def _by_rules(run: FinishedRun) -> FinalVerdict:
    return FinalVerdict(verdict=run.evidence.verdict, reason=run.evidence.reason)


def _by_model(agents: Agents, run: FinishedRun) -> FinalVerdict:
    evidence = run.evidence
    if evidence.verdict == "failed":
        return _by_rules(run)
    opinion = _ask(agents, run)
    if opinion.wrong_problem and opinion.verdict in ("cross_checked", "unverified"):
        opinion.verdict = "mismatch"
    if BEST_FIRST.index(opinion.verdict) > BEST_FIRST.index(evidence.verdict):
        return FinalVerdict(verdict=opinion.verdict, reason=opinion.reason, opinion=opinion)
    return FinalVerdict(verdict=evidence.verdict, reason=evidence.reason, opinion=opinion)


VERIFICATION = Role("verification", FinalVerdict, _by_rules, _by_model)


def _ask(agents: Agents, run: FinishedRun) -> Opinion:
    design, evidence = run.design, run.evidence

    def read_kernel_spec() -> str:
        """The declared kernel."""
        return as_text(design.spec)

    def read_code() -> str:
        """The program that ran."""
        return run.code.source

    def read_result_instance() -> str:
        """The instance that it was judged on."""
        return run.instance()

    def read_result_value() -> str:
        """The solution, its reported value, and the checks made outside the sandbox."""
        checked = evidence.model_dump(include={"reported", "objective", "checks"})
        return as_text({"solution": run.solution(), **checked})

    def solve_instance_classically() -> str:
        """An exact solver's optimum or bound for the whole instance, and the gap to it."""
        found = evidence.reference.model_dump(exclude={"values"})
        return as_text(found | {"gap": evidence.gap, "tolerance": evidence.tolerance})

    def verdict(verdict: Verdict, reason: str, wrong_problem: bool = False) -> Opinion:
        """Record your verdict, which ends your work."""
        return Opinion(verdict=verdict, reason=reason, wrong_problem=wrong_problem)

    readers = [
        read_kernel_spec,
        read_code,
        read_result_instance,
        read_result_value,
        solve_instance_classically,
    ]
    told = [data("requirement", design.brief.text), data("reading", design.understood)]
    if run.remarks:
        told.append(data("what earlier roles and checks left open", run.remarks))
    request = "\n".join([*told, results_of(readers)])
    return agents.ask("verification", request, Opinion, tools=[*readers, verdict])
