"""What an application prints for the verifier, and how each of its runs went."""

from pydantic import BaseModel, FiniteFloat

from qwright.record.results import QuantumWork
from qwright.record.trace import Outcome


class Answer(BaseModel):
    """An application's claims; nothing here is believed until it has been recomputed."""

    selected: list[str] | None = None
    solution: dict[str, int | FiniteFloat] | None = None
    objective: FiniteFloat
    # The application's steps, in the order in which each first finished.
    steps: list[str] = []
    evidence: Outcome | None = None

    @property
    def claims_feasible(self) -> bool:
        return getattr(self.evidence, "feasible", True)

    def quantum_work(self) -> QuantumWork:
        return QuantumWork.of(self.evidence.trace) if self.evidence else QuantumWork()


class Launch(BaseModel):
    """One run of the application, or of a classical solver in its place."""

    isolation: str
    seconds: float
    peak_memory_mb: float | None = None
    # The file in the run folder that holds its Answer, or else why there is none.
    output: str | None = None
    failure: str | None = None


class Launches(BaseModel):
    """The artifact of the execution stage."""

    solver: str
    runs: list[Launch]
