"""The Formulizer: a specification to variables, an objective and constraints."""

from typing import Literal

from pydantic import BaseModel, Field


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
