"""Combination: make one answer of the recorded outputs, by script wherever the rule allows."""

from pydantic import BaseModel, Field

from qwright.agents.codegen import Design
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data
from qwright.errors import InputError
from qwright.record.answers import Answer

_SHOWN_CHOICES = 60


class Combined(BaseModel):
    """Combination's artifact."""

    rule: str
    # What each run of the application reported.
    values: list[float]
    reason: str
    answer: Answer


class PreferredRun(BaseModel):
    candidate: int = Field(ge=0, description="its number")
    reason: str


def merged(answers: list[Answer], whole: Answer) -> Combined:
    """`whole` holds those of the parts' moves that help on the whole instance."""
    reason = "Each part's moves were kept only where the true objective and constraints allow."
    return _combined("merge", answers, reason, whole)


def best(answers: list[Answer], sign: int) -> Combined:
    """`sign` is 1 where lower is better."""
    winner = min(answers, key=lambda answer: (not answer.claims_feasible, sign * answer.objective))
    reason = "The best value." if len(answers) > 1 else "One run gave the whole answer."
    return _combined("best", answers, reason, winner)


def _by_rules(design: Design, answers: list[Answer], sign: int) -> Combined:
    raise InputError("The rules cannot follow a preference in words: let a model play combination.")


def _by_model(agents: Agents, design: Design, answers: list[Answer], sign: int) -> Combined:
    """The agent only chooses, so it cannot make up a solution or a value."""
    candidates = [
        {"number": number, "objective": answer.objective, "choices": choices(answer)}
        for number, answer in enumerate(answers)
    ]
    text, preference = design.brief.text, design.encoding.preference
    parts = {"requirement": text, "preference": preference, "candidates": candidates}
    choice = agents.ask(
        "combination",
        "\n".join(data(name, content) for name, content in parts.items()),
        PreferredRun,
        check=lambda choice: [] if choice.candidate < len(answers) else ["No such candidate."],
    )
    return _combined("agent", answers, choice.reason, answers[choice.candidate])


COMBINATION = Role("combination", Combined, _by_rules, _by_model)


def choices(answer: Answer) -> list[str]:
    """The selected tests, or the variables that are not 0, cut short for a prompt."""
    named = [f"{name}={value:.10g}" for name, value in (answer.solution or {}).items() if value]
    made = named if answer.selected is None else answer.selected
    more = len(made) - _SHOWN_CHOICES
    return made[:_SHOWN_CHOICES] + [f"and {more:,} more"] * (more > 0)


def _combined(rule: str, answers: list[Answer], reason: str, answer: Answer) -> Combined:
    return Combined(rule=rule, values=[a.objective for a in answers], reason=reason, answer=answer)
