"""The circuit selector: weighs several runs and nominates some for hardware."""

from collections.abc import Sequence

from qwright.agents.loop import Agents
from qwright.agents.prompting import data
from qwright.circuits.protocol import Protocol
from qwright.circuits.selection import Candidate, Nomination, nomination_faults
from qwright.circuits.tasks import Task

ROLE = "circuit_selector"


def nominate(
    agents: Agents, candidates: Sequence[Candidate], count: int, task: Task, protocol: Protocol
) -> Nomination:
    """Ask for a nomination until the deterministic validator accepts one."""
    parts = [f"Nominate {count} of these runs.", data("task", f"{task.request} {task.facts()}")]
    if clauses := protocol.text(task.application, groups=("semantic",)):
        parts.append(f"A meaningful circuit keeps these clauses:\n```yaml\n{clauses}```")
    for candidate in candidates:
        facts = candidate.model_dump(exclude={"source": True, "circuit": {"sha256"}})
        parts += [data("run", facts), data(f"source of {candidate.id}", candidate.source)]
    return agents.ask(
        ROLE,
        "\n\n".join(parts),
        Nomination,
        check=lambda nomination: list(nomination_faults(nomination, candidates, count)),
    )
