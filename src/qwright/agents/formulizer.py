"""The Formulizer: a specification to variables, an objective and constraints."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.loop import Agents


class Variables(BaseModel):
    """A family of variables."""

    name: str
    domain: str
    meaning: str


class Rule(BaseModel):
    """A family of constraints."""

    name: str
    formula: str


class Formulation(BaseModel):
    """The mathematics of a problem, for any instance."""

    title: str = Field(description="of the problem, in a few words")
    constants: list[str] = Field([], description="definitions of symbols")
    variables: list[Variables] = Field(min_length=1)
    sense: Literal["minimize", "maximize"]
    objective: str
    constraints: list[Rule] = Field(description="each named in a few plain words")
    assumptions: list[str] = []


def formulize(
    agents: Agents, context: str, check: Callable[[Formulation], list[str]], attempts: int
) -> Formulation:
    """Ask for a formulation until `check` finds no fault."""
    return agents.ask(
        "formulizer", context, Formulation, check=check, attempts=attempts, guidance=["formulating"]
    )
