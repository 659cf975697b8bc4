"""A run's jobs as its folder keeps them."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from qwright.errors import InputError
from qwright.files import read_text, write_atomically

JOBS = "jobs"


class JobRecord(BaseModel):
    """The format of jobs/NAME.json."""

    format: Literal[1] = 1
    name: str
    circuits: int
    # For each circuit.
    shots: int
    # The device's qubits that any circuit acts on.
    qubits: list[int] = []
    # Saved before the job is sent, to find it again if its id never arrives.
    tag: str | None = None
    id: str | None = None
    counts: list[dict[str, int]] | None = None
    failure: str | None = None
    failed_ids: list[str] = []
    notes: list[str] = []
    waited_seconds: float = 0.0
    # As IBM reports it.
    qpu_seconds: float | None = None


def read_jobs(folder: Path) -> list[JobRecord]:
    """The jobs that a run's folder has saved."""
    jobs = []
    for path in sorted((folder / JOBS).glob("*.json")):
        try:
            jobs.append(JobRecord.model_validate_json(read_text(path)))
        except ValueError as error:
            raise InputError(f"{path} is not a job's record that this release reads.") from error
    return jobs


def allow_resending(folder: Path) -> None:
    """Let a resumed run send each of its failed jobs once more."""
    for job in read_jobs(folder):
        if job.failure and job.id:
            job.failed_ids.append(job.id)
            job.tag = job.id = job.failure = None
            write_job(folder, job)


def write_job(folder: Path, job: JobRecord) -> None:
    write_atomically(folder / JOBS / f"{job.name}.json", job.model_dump_json())
