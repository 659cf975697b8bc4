"""`circuit deploy`: verify a run's circuit again, then measure it on a backend."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from qiskit import QuantumCircuit, qasm3
from qiskit.exceptions import QiskitError
from qiskit.providers import BackendV2

from qwright.circuits.ansatz import Ansatz
from qwright.circuits.assessment import Assessment, examine
from qwright.circuits.deployment import (
    CALIBRATION,
    DeployResult,
    JobSize,
    calibration_snapshot,
    compared,
)
from qwright.circuits.experiment import Observable, estimates, measuring_circuits, quantities
from qwright.circuits.results import MODULE
from qwright.circuits.tasks import MOST_SHOTS
from qwright.errors import InputError, QwrightError
from qwright.listing import Listing
from qwright.record.folder import RunFolder
from qwright.settings import load_settings
from qwright.solver import backends
from qwright.workflows.circuit.inputs import read_circuit_run, stored_setup
from qwright.workflows.common import carry_out

_MOST_REPEATS = 100

log = logging.getLogger(__name__)


class ConsentNeededError(InputError):
    """Nothing has been sent to a real device, because the user has not agreed to it yet."""

    kind = "unconfirmed"

    def __init__(self, backend: str, size: JobSize) -> None:
        self.proposal = f"This would send {size} to {backend}, a real device that may cost money."
        super().__init__(f"{self.proposal} Nothing was sent: add --yes to go ahead.")


class LocalRun(BaseModel):
    """The module, run and optimized again."""

    assessment: Assessment
    listing: Listing


class Submission(BaseModel):
    """A job that has been submitted to a device."""

    id: str


class Counts(BaseModel):
    """One repeat's outcomes, for each circuit."""

    counts: list[dict[str, int]]


def circuit_deploy(
    run: str | Path,
    *,
    backend: str = "aer",
    repeats: int = 3,
    yes: bool = False,
    out: str | Path | None = None,
    **settings: Any,
) -> DeployResult:
    """Measure the circuit of an earlier run on `aer`, a fake backend or an IBM device.

    A real device needs `yes`; without it the error states the size of the jobs.
    """
    chosen, folder = load_settings(**settings), Path(run)
    if not 1 <= repeats <= _MOST_REPEATS or (chosen.shots or 1) > MOST_SHOTS:
        raise InputError(f"Use 1 to {_MOST_REPEATS} repeats, and at most {MOST_SHOTS:,} shots.")
    earlier = read_circuit_run(folder)
    if earlier.result is None or not earlier.result.passes(chosen):
        raise QwrightError(f"{folder} holds no accepted circuit: see `qwright show {folder}`.")
    arguments = earlier.record.arguments | {
        "run": str(folder),
        "source": earlier.source,
        "recorded": Assessment(**dict(earlier.result)).model_dump(mode="json"),
        "backend": backend,
        "repeats": repeats,
        "yes": yes,
    }
    deployment = RunFolder.create(
        out, command="circuit deploy", arguments=arguments, inputs=[], settings=chosen
    )
    return carry_out(deployment, proceed)


def proceed(run: RunFolder) -> DeployResult:
    arguments = run.record.arguments
    task, _ = stored_setup(arguments)
    local = run.stage("local run", LocalRun, lambda: _run_again(run))
    wanted = quantities(task, Ansatz(local.listing), local.assessment)
    target, repeats = _Target(run, wanted), range(arguments["repeats"])
    size = run.stage("transpilation", JobSize, target.prepare)
    if backends.is_remote(target.name):
        # Each id is in the record before anything else happens, so resuming submits nothing twice.
        ids = [run.stage("submission", Submission, partial(target.submit, n)).id for n in repeats]
        outcomes = [run.stage("result", Counts, partial(target.fetch, job)) for job in ids]
    else:
        ids = []
        outcomes = [run.stage("sampling", Counts, partial(target.sample, n)) for n in repeats]
    found, error, spread = compared(wanted, [estimates(wanted, o.counts) for o in outcomes])
    simulator = "ideal simulator" if target.name == "aer" else "noisy simulator"
    return run.finish(
        DeployResult(
            run=arguments["run"],
            task=task.name,
            source_sha256=local.assessment.source_sha256,
            semantic_valid=local.assessment.semantic_valid,
            backend=target.name,
            backend_kind="device" if ids else simulator,
            size=size,
            job_ids=ids,
            estimates=found,
            mean_absolute_error=error,
            spread=spread,
            calibration=CALIBRATION if (run.path / CALIBRATION).exists() else None,
        )
    )


def _run_again(run: RunFolder) -> LocalRun:
    """Nothing is taken from the earlier record on trust: it only says what to expect."""
    arguments = run.record.arguments
    recorded = Assessment.model_validate(arguments["recorded"])
    fresh, listing = examine(arguments["source"], *stored_setup(arguments), run.settings)
    if listing is None or not fresh.passes(run.settings):
        raise QwrightError(f"Run again, the module fails: {fresh.diagnostics[0]}")
    if fresh.circuit != recorded.circuit:
        raise QwrightError("Run again, the module builds another circuit than the one recorded.")
    for name in fresh.metrics.keys() & {"energy", "exact_ratio", "accuracy"}:
        now, then = fresh.metrics[name], recorded.metrics.get(name, math.nan)
        if not math.isclose(now, then, abs_tol=1e-3):
            raise QwrightError(f"Run again, the circuit's {name} is {now:.6g}, not {then:.6g}.")
    return LocalRun(assessment=fresh, listing=listing)


class _Target:
    """The backend's side of a deployment. A resumed run opens only what it still needs."""

    def __init__(self, run: RunFolder, wanted: list[Observable]) -> None:
        self.name: str = run.record.arguments["backend"]
        self._run, self._wanted = run, wanted
        self._shots = run.settings.shots or backends.DEFAULT_SHOTS

    @cached_property
    def _backend(self) -> BackendV2:
        return backends.resolve_backend(self.name)

    @cached_property
    def _circuits(self) -> list[QuantumCircuit]:
        return measuring_circuits(self._wanted, self._backend, self._run.settings.seed)

    def prepare(self) -> JobSize:
        run = self._run
        with self._reporting("Transpilation"):
            size = JobSize.of(self._circuits, self._shots, run.record.arguments["repeats"])
            if backends.is_remote(self.name) and not run.record.arguments["yes"]:
                raise ConsentNeededError(self.name, size)
            if snapshot := calibration_snapshot(self._backend):
                run.write(CALIBRATION, snapshot)
        run.write(MODULE, run.record.arguments["source"])
        for number, circuit in enumerate(self._circuits, start=1):
            run.write(f"circuits/{number}.qasm", qasm3.dumps(circuit))
        return size

    def submit(self, repeat: int) -> Submission:
        with self._reporting("Submission"):
            return Submission(id=self._start(repeat).job_id())

    def fetch(self, job_id: str) -> Counts:
        log.info(f"waiting for job {job_id}; if interrupted: qwright resume {self._run.path}")
        with self._reporting(f"Job {job_id}"):
            return self._counts(backends.ibm_service().job(job_id))

    def sample(self, repeat: int) -> Counts:
        with self._reporting("Sampling"):
            return self._counts(self._start(repeat))

    def _start(self, repeat: int) -> Any:
        seed = self._run.settings.seed * _MOST_REPEATS + repeat
        return backends.sampler(self._backend, seed).run(self._circuits, shots=self._shots)

    def _counts(self, job: Any) -> Counts:
        return Counts(counts=[result.join_data().get_counts() for result in job.result()])

    @contextmanager
    def _reporting(self, what: str) -> Iterator[None]:
        try:
            yield
        except (QiskitError, OSError) as error:
            raise QwrightError(f"{what} failed on {self.name}: {error}") from error
