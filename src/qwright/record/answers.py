"""What an application prints for the verifier, and how each of its runs went."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat

from qwright.listing import Listing
from qwright.record.evidence import Check
from qwright.record.kernels import GroverOutcome, VqeOutcome
from qwright.record.results import QuantumWork
from qwright.record.trace import Outcome
from qwright.record.whole import WholeOutcome


class Sampling(BaseModel):
    """What the trusted side knows of where an answer's samples came from."""

    classical: bool = False
    # Whether the time limit ended a classical solver's search.
    timed_out: bool = False
    # What ran the circuits, and how much of it.
    backend: str | None = None
    jobs: int = 0
    shots: int = 0
    # The application's claims, held against what was run.
    checks: list[Check] = []
    # The circuit behind the answer of a VQE or a Grover search.
    circuit: Listing | None = None
    # On a device: the ids of the jobs, the lowest fidelity of a block, and a VQE's observable.
    job_ids: list[str] = []
    fidelity: float | None = None
    measured: dict[str, float] | None = None
    notes: list[str] = []

    @classmethod
    def of_parts(cls, parts: list["Sampling"]) -> "Sampling":
        """A check passes only if it passes in every part."""
        checks: dict[str, Check] = {}
        for number, part in enumerate(parts, start=1):
            for check in part.checks:
                if check.name not in checks or checks[check.name].passed:
                    said = f"Part {number}: {check.detail}"
                    checks[check.name] = check.model_copy(update={"detail": said})
        return cls(
            backend=next((part.backend for part in parts if part.backend), None),
            jobs=sum(part.jobs for part in parts),
            shots=sum(part.shots for part in parts),
            checks=list(checks.values()),
        )


class Answer(BaseModel):
    """An application's claims; nothing here is believed until it has been recomputed."""

    selected: list[str] | None = None
    solution: dict[str, int | FiniteFloat] | None = None
    objective: FiniteFloat
    # The application's steps, in the order in which each first finished.
    steps: list[str] = []
    evidence: Outcome | WholeOutcome | VqeOutcome | GroverOutcome | None = None
    # No claim: the trusted side replaces whatever the application put here.
    sampling: Sampling | None = None

    @property
    def claims_feasible(self) -> bool:
        if isinstance(self.evidence, GroverOutcome):
            return self.evidence.assignment is not None
        return not isinstance(self.evidence, Outcome | WholeOutcome) or self.evidence.feasible

    def quantum_work(self) -> QuantumWork:
        work = self._claimed_work()
        if self.sampling and self.sampling.classical:
            work.classical, work.max_qubits = True, 0
            if self.sampling.timed_out:
                work.stopped_by, work.reproducible = "deadline", False
        elif self.sampling and self.sampling.backend:
            work.backend, work.jobs = self.sampling.backend, self.sampling.jobs
            work.shots, work.job_ids = self.sampling.shots, self.sampling.job_ids
            work.fidelity = self.sampling.fidelity
        return work

    def _claimed_work(self) -> QuantumWork:
        match self.evidence:
            case Outcome(trace=trace):
                return QuantumWork.of(trace)
            case WholeOutcome(witness=witness):
                shots = sum(witness.counts.values())
                return QuantumWork(blocks=1, max_qubits=len(witness.fields), shots=shots)
            case VqeOutcome() as vqe:
                return QuantumWork(
                    blocks=1,
                    max_qubits=vqe.num_qubits,
                    start_objective=vqe.start_energy,
                    stopped_by=vqe.stopped_by,
                    reproducible=vqe.stopped_by != "deadline",
                )
            case GroverOutcome() as grover:
                return QuantumWork(blocks=1, max_qubits=grover.num_qubits, shots=grover.shots)
        return QuantumWork()


class UnusableAnswerError(Exception):
    """An answer does not even name a solution of its problem."""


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

    # In format 1 the application sampled for itself, and its outputs have no `sampling`.
    format: Literal[1, 2] = 1
    solver: str
    runs: list[Launch]
