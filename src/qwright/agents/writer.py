"""The Writer: the write-up's prose. Formulas and numbers come from the verified artifacts."""

from pydantic import BaseModel, Field

from qwright.agents.formulizer import Formulation
from qwright.agents.loop import Agents
from qwright.agents.prompting import artifact_data, data


class Prose(BaseModel):
    """The sentences around the formulas."""

    summary: str = Field(description="one paragraph: the problem, and the idea of the model")
    explanations: dict[str, str] = Field(
        {}, description="by each constraint's exact name: one sentence on why it is needed"
    )


def write_prose(agents: Agents, problem: str, formulation: Formulation) -> Prose:
    """Describe a formulation that has been verified."""
    described = artifact_data("formulation", formulation)
    return agents.ask("writer", f"{data('problem', problem)}\n{described}", Prose)
