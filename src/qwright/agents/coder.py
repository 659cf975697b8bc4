"""The Coder: a formulation to Python. The direct baseline writes the matrix code unaided."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.loop import Agents
from qwright.agents.replies import Code


class Builder(BaseModel):
    """A module with `build_model` and `read_solution`."""

    source: Code = Field(description="the whole module")


class MatrixBuilder(Builder):
    """A module with `build_qubo`."""

    sense: Literal["minimize", "maximize"] = Field(description="of the problem")


def write_builder(
    agents: Agents, context: str, check: Callable[[Builder], list[str]], attempts: int
) -> Builder:
    """Ask for code until `check` finds no coding error; the last attempt stands regardless."""
    return agents.ask(
        "coder",
        context,
        Builder,
        check=check,
        attempts=attempts,
        guidance=["modelling"],
        keep_last=True,
    )


def write_matrix_builder(agents: Agents, context: str) -> MatrixBuilder:
    """Ask once, with no guidance and no repair."""
    return agents.ask("direct", context, MatrixBuilder, attempts=1)
