"""Verification: the verdict, which an agent may lower and can never raise."""

from typing import get_args

from pydantic import BaseModel

from qwright.agents.codegen import Design, Program
from qwright.agents.loop import Agents
from qwright.agents.prompting import as_text, data
from qwright.record.evidence import Evidence, Verdict

BEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)


class Opinion(BaseModel):
    verdict: Verdict
    reason: str


class Judgement(BaseModel):
    """Verification's artifact."""

    verdict: Verdict
    reason: str
    # What the agent said, where one was asked.
    opinion: Opinion | None = None


def judge(
    agents: Agents | None, design: Design, program: Program, instance: str, evidence: Evidence
) -> Judgement:
    """`instance` describes the problem that was solved, in a size fit for a prompt."""
    if agents is None or evidence.verdict == "failed":
        return Judgement(verdict=evidence.verdict, reason=evidence.reason)
    opinion = _ask(agents, design, program.source, instance, evidence)
    lowered = BEST_FIRST.index(opinion.verdict) > BEST_FIRST.index(evidence.verdict)
    final = opinion if lowered else evidence
    return Judgement(verdict=final.verdict, reason=final.reason, opinion=opinion)


def _ask(agents: Agents, design: Design, source: str, instance: str, evidence: Evidence) -> Opinion:
    def read_kernel_spec() -> str:
        """The declared kernel."""
        return as_text(design.spec)

    def read_code() -> str:
        """The program that ran."""
        return source

    def read_result_instance() -> str:
        """The instance that it was judged on."""
        return instance

    def read_result_value() -> str:
        """The reported value, and the checks made outside the sandbox."""
        return as_text(evidence.model_dump(include={"reported", "objective", "checks"}))

    def solve_instance_classically() -> str:
        """An exact solver's optimum or bound for the whole instance, and the gap to it."""
        found = evidence.reference.model_dump(exclude={"values"})
        return as_text(found | {"gap": evidence.gap, "tolerance": evidence.tolerance})

    def verdict(verdict: Verdict, reason: str) -> Opinion:
        """Record your verdict, which ends your work."""
        return Opinion(verdict=verdict, reason=reason)

    return agents.ask(
        "verification",
        data("requirement", design.text),
        Opinion,
        tools=[
            read_kernel_spec,
            read_code,
            read_result_instance,
            read_result_value,
            solve_instance_classically,
            verdict,
        ],
    )
