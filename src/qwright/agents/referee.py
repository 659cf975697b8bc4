"""The Referee: is a case wrong, or the model? It sees answers, so no modeller sees its words."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from qwright.agents.debugger import Case, Layout
from qwright.agents.loop import Agents
from qwright.agents.prompting import artifact_data, data

Finding = Literal["case_wrong", "miscopied", "rule_missing", "rule_too_strict", "objective_wrong"]


class Ruling(BaseModel):
    """The decision on one case."""

    case: int
    reason: str = Field(description="the decisive rule or arithmetic, in two sentences at most")
    model_solution_value: float | None = Field(
        description="its objective by your own arithmetic; null if it is invalid or absent"
    )
    finding: Finding


class Rulings(BaseModel):
    """One ruling for each disagreement."""

    rulings: list[Ruling]


def referee(
    agents: Agents,
    problem: str,
    layout: Layout,
    original: str | None,
    disagreements: Mapping[int, tuple[Case, list[JsonValue]]],
) -> Rulings:
    """Rule on each numbered case, given the model's optimal solutions but not their value."""
    parts = [data("problem", problem), artifact_data("layout", layout)]
    if original:
        parts.append(data("original text of the cases", original))
    for number, (case, solutions) in disagreements.items():
        parts.append(artifact_data(f"case {number}, as stated", case))
        found = solutions or "None: it finds no valid solution."
        parts.append(data(f"case {number}, the model's optimal solutions", found))

    def check(reply: Rulings) -> list[str]:
        complete = sorted(ruling.case for ruling in reply.rulings) == sorted(disagreements)
        return [] if complete else [f"Give one ruling for each of cases {sorted(disagreements)}."]

    return agents.ask("referee", "\n".join(parts), Rulings, check=check)
