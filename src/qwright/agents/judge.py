"""The Judge: does a specification, or a formulation, mean the same as the problem?"""

from pydantic import BaseModel

from qwright.agents.loop import Agents
from qwright.agents.prompting import artifact_data


class Judgement(BaseModel):
    """No fault is a pass."""

    faults: list[str]


def judge(agents: Agents, context: str, name: str, work: BaseModel) -> list[str]:
    """Return the faults in a piece of work, seeing no more than its author did."""
    request = f"{context}\n{artifact_data(name, work)}\nJudge the {name}."
    return agents.ask("judge", request, Judgement).faults
