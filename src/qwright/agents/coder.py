"""The Coder: a formulation to Python. The direct baseline writes the matrix code unaided."""

from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.replies import Code


class Builder(BaseModel):
    """A module with `build_model` and `read_solution`."""

    source: Code = Field(description="the whole module")


class MatrixBuilder(Builder):
    """A module with `build_qubo`."""

    sense: Literal["minimize", "maximize"] = Field(description="of the problem")
