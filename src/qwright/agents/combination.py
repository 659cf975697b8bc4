"""Combination: make one answer of the recorded outputs, by script wherever the rule allows."""

from pydantic import BaseModel, Field

from qwright.agents.encoding import Encoding
from qwright.agents.loop import Agents
from qwright.agents.prompting import data
from qwright.record.answers import Answer

_SHOWN_CHOICES = 60


class Combined(BaseModel):
    """Combination's artifact."""

    rule: str
    # What each run of the application reported.
    values: list[float]
    reason: str
    answer: Answer


class Choice(BaseModel):
    candidate: int = Field(ge=0, description="its number")
    reason: str


def needs_agent(plan: Encoding, answers: list[Answer]) -> bool:
    return plan.combination == "agent" and len(answers) > 1


def merged(answers: list[Answer], whole: Answer) -> Combined:
    """`whole` holds those of the parts' moves that help on the whole instance."""
    reason = "Each part's moves were kept only where the true objective and constraints allow."
    return _combined("merge", answers, reason, whole)


def best(answers: list[Answer], sign: int) -> Combined:
    """`sign` is 1 where lower is better."""
    winner = min(answers, key=lambda answer: (not answer.claims_feasible, sign * answer.objective))
    reason = "The best value." if len(answers) > 1 else "One run gave the whole answer."
    return _combined("best", answers, reason, winner)


def by_model(agents: Agents, text: str, plan: Encoding, answers: list[Answer]) -> Combined:
    """The agent only chooses, so it cannot make up a solution or a value."""
    candidates = [
        {"number": number, "objective": answer.objective, "choices": _choices(answer)}
        for number, answer in enumerate(answers)
    ]
    parts = {"requirement": text, "preference": plan.preference, "candidates": candidates}
    choice = agents.ask(
        "combination",
        "\n".join(data(name, content) for name, content in parts.items()),
        Choice,
        check=lambda choice: [] if choice.candidate < len(answers) else ["No such candidate."],
    )
    return _combined("agent", answers, choice.reason, answers[choice.candidate])


def _choices(answer: Answer) -> list[str]:
    named = [f"{name}={value:g}" for name, value in (answer.solution or {}).items() if value]
    return (answer.selected or named)[:_SHOWN_CHOICES]


def _combined(rule: str, answers: list[Answer], reason: str, answer: Answer) -> Combined:
    return Combined(rule=rule, values=[a.objective for a in answers], reason=reason, answer=answer)
