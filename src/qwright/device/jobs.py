"""Sends jobs to a backend. Each one's id and result are saved as they come, so none is lost."""

import hashlib
import logging
import math
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from qiskit import QuantumCircuit, qasm3
from qiskit.exceptions import QiskitError
from qiskit.providers import BackendV2

from qwright.device import backends
from qwright.device.calibration import acted_on
from qwright.device.job_records import JOBS, JobRecord, read_jobs, write_job
from qwright.device.simulation import simulate
from qwright.errors import QwrightError
from qwright.files import write_atomically

# IBM's own rule for usage: about two seconds a job, and this pause before each shot.
_SECONDS_A_JOB, _SECONDS_BETWEEN_SHOTS = 2.0, 250e-6
_MOST_TWIRLS = 32

log = logging.getLogger(__name__)


def qpu_seconds(seconds_a_shot: Sequence[float], shots: int) -> float:
    """About what one job uses, with `shots` for each circuit of these durations."""
    return _SECONDS_A_JOB + shots * sum(took + _SECONDS_BETWEEN_SHOTS for took in seconds_a_shot)


class Allowance(NamedTuple):
    """The most that may be sent in all."""

    jobs: int
    circuits: int
    shots: int


class JobFailedError(QwrightError):
    """A device ended a job without a result. Only the user may have it sent again."""

    kind = "job_failed"


class Jobs:
    """A run's jobs on one backend, by name; without a `folder`, they are kept in memory only."""

    def __init__(
        self,
        backend: str,
        folder: Path | None = None,
        *,
        seed: int = 0,
        allowed: Allowance | None = None,
        decoupling: bool = False,
        twirling: bool = False,
        quick: bool = True,
    ) -> None:
        self.name, self._folder, self._seed, self._allowed = backend, folder, seed, allowed
        self._decoupling, self._twirling, self._quick = decoupling, twirling, quick
        self.records = {job.name: job for job in read_jobs(folder)} if folder else {}

    @cached_property
    def backend(self) -> BackendV2:
        with self._reporting("Opening the backend"):
            return backends.resolve_backend(self.name)

    def run(self, name: str, circuits: Sequence[QuantumCircuit], shots: int) -> JobRecord:
        """Send ISA circuits and wait. Stored counts stand in only for the very same circuits."""
        texts = [qasm3.dumps(circuit) for circuit in circuits]
        name += "-" + hashlib.sha256(f"{shots}{texts}".encode()).hexdigest()[:12]
        self.submit(name, circuits, shots, texts)
        return self.collect([name])[0]

    def submit(
        self, name: str, circuits: Sequence[QuantumCircuit], shots: int, texts: Sequence[str] = ()
    ) -> None:
        """Send ISA circuits unless the job of that name was sent; `texts` are kept as theirs."""
        if self.was_sent(name):
            return
        job = self.records.get(name) or JobRecord(name=name, circuits=len(circuits), shots=shots)
        self._require_allowed(job)
        job.qubits = sorted({q for c in circuits for place in acted_on(c) for q in place})
        if self._folder:
            for number, text in enumerate(texts, start=1):
                write_atomically(self._folder / JOBS / f"{name}.{number}.qasm", text)
        if backends.is_remote(self.name):
            self._send(job, circuits)
        else:
            self._simulate(job, circuits)
        self.save(job)

    def was_sent(self, name: str) -> bool:
        job = self.records.get(name)
        if job and job.tag and not job.id:
            with self._reporting("Looking for a job that may have been sent"):
                for found in self._service.jobs(limit=1, job_tags=[job.tag]):
                    job.id = found.job_id()
                    self.save(job)
        return bool(job and (job.id or job.counts))

    def collect(self, names: Sequence[str]) -> list[JobRecord]:
        """Wait for these jobs. If some have failed, the others are saved before that is raised."""
        jobs = [self.records[name] for name in names]
        for job in jobs:
            if not job.counts and not job.failure:
                self._fetch(job)
                self.save(job)
        if failures := [f"Job {job.id} failed: {job.failure}." for job in jobs if job.failure]:
            again = f" Every other result is saved; `qwright resume {self._folder} --resend` sends"
            again += " only what failed again."
            raise JobFailedError(" ".join(failures) + (again if self._folder else ""))
        return jobs

    def save(self, job: JobRecord) -> None:
        self.records[job.name] = job
        if self._folder:
            write_job(self._folder, job)

    @cached_property
    def _service(self) -> Any:
        # Not the backend's: results can be read after a device has been retired.
        return backends.ibm_service()

    def _require_allowed(self, new: JobRecord) -> None:
        jobs = [*(self.records | {new.name: new}).values()]
        total = len(jobs), sum(j.circuits for j in jobs), sum(j.circuits * j.shots for j in jobs)
        for noun, count, most in zip(Allowance._fields, total, self._allowed or (), strict=False):
            if count > most:
                raise QwrightError(
                    f"The next job would make {count:,} {noun} on {self.name}, and at most "
                    f"{most:,} were agreed. It was not sent."
                )

    def _simulate(self, job: JobRecord, circuits: Sequence[QuantumCircuit]) -> None:
        seed = int(hashlib.sha256(f"{self._seed} {job.name}".encode()).hexdigest()[:15], 16)
        results = [
            simulate(circuit, self.backend, job.shots, seed + number, self._quick)
            for number, circuit in enumerate(circuits)
        ]
        job.counts = [result.counts for result in results]
        job.notes = list(dict.fromkeys(result.note for result in results if result.note))
        if self._decoupling or self._twirling:
            job.notes.append(
                "Decoupling and twirling were left out: a simulator has neither the idle nor the "
                "coherent errors that they treat."
            )

    def _send(self, job: JobRecord, circuits: Sequence[QuantumCircuit]) -> None:
        with self._reporting("Submission"):
            if self._service.usage().get("usage_limit_reached"):
                raise QwrightError(
                    "Your IBM Quantum instance has used up its time, so the job was not sent. "
                    "Resume the run when it has time again."
                )
            job.tag = job.tag or f"qwright-{secrets.token_hex(8)}"
            self.save(job)
            sampler = backends.ibm_runtime().Sampler(self.backend, self._options(job, circuits))
            job.id = sampler.run(circuits, shots=job.shots).job_id()

    def _options(self, job: JobRecord, circuits: Sequence[QuantumCircuit]) -> dict[str, Any]:
        seconds = [circuit.estimate_duration(self.backend.target) for circuit in circuits]
        # Left to itself, the runtime rounds the shots up, past what was agreed.
        twirls = max(n for n in range(1, _MOST_TWIRLS + 1) if job.shots % n == 0)
        return {
            # Generous, since a job that is cut off is paid for and gives nothing.
            "max_execution_time": math.ceil(3 * qpu_seconds(seconds, job.shots)) + 10,
            "environment": {"job_tags": [job.tag]},
            "dynamical_decoupling": {"enable": self._decoupling},
            "twirling": {
                "enable_gates": self._twirling,
                "enable_measure": self._twirling,
                "num_randomizations": twirls,
                "shots_per_randomization": job.shots // twirls,
            },
        }

    def _fetch(self, job: JobRecord) -> None:
        hint = f"; if interrupted: qwright resume {self._folder}" if self._folder else ""
        log.info(f"waiting for job {job.id}{hint}")
        began = time.monotonic()
        with self._reporting(f"Reading job {job.id}"):
            remote = self._service.job(job.id)
            remote.wait_for_final_state()
            job.waited_seconds += time.monotonic() - began
            if not remote.done():
                reason = remote.error_message() or "it was cancelled"
                job.failure = reason.strip().splitlines()[-1].rstrip(".")[:300]
                return
            counts = [result.join_data().get_counts() for result in remote.result() or ()]
        if len(counts) == job.circuits and all(counts):
            job.counts = counts
        else:
            job.failure = "IBM reports it as done, but its result is empty"
        with suppress(QiskitError):
            job.qpu_seconds = remote.usage() or None

    @contextmanager
    def _reporting(self, what: str) -> Iterator[None]:
        try:
            yield
        except (QiskitError, OSError) as error:
            raise QwrightError(f"{what} failed on {self.name}: {error}") from error
