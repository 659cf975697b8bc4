"""`circuit deploy`: verify a run's circuit again, then measure it on a backend."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from qiskit import QuantumCircuit, qasm3
from qiskit.exceptions import QiskitError

from qwright.circuits import readout
from qwright.circuits.ansatz import Ansatz
from qwright.circuits.assessment import Assessment, examine
from qwright.circuits.deployment import DeployResult, JobSize, compared
from qwright.circuits.experiment import (
    Observable,
    estimates,
    measuring_circuits,
    physical_qubits,
    quantities,
)
from qwright.circuits.results import MODULE
from qwright.circuits.tasks import MOST_SHOTS, EnergyTask
from qwright.device.backends import is_remote
from qwright.device.calibration import CALIBRATION, DEVICE, Device, calibration_snapshot
from qwright.device.job_records import JobRecord
from qwright.device.jobs import Jobs
from qwright.errors import InputError, QwrightError
from qwright.files import read_text
from qwright.listing import Listing
from qwright.record.estimate import ConsentNeededError
from qwright.record.folder import RunFolder
from qwright.settings import load_settings
from qwright.workflows.circuit.runs import read_circuit_run, stored_setup
from qwright.workflows.common import carry_out

_DEFAULT_SHOTS = 1024
_MOST_REPEATS = 100


class LocalRun(BaseModel):
    """The module, run and optimized again."""

    assessment: Assessment
    listing: Listing


class FinishedJobs(BaseModel):
    """The names of the repeats' records in the folder `jobs`."""

    names: list[str]


def circuit_deploy(
    run: str | Path,
    *,
    backend: str = "aer",
    repeats: int = 3,
    mitigate: bool = False,
    yes: bool = False,
    out: str | Path | None = None,
    **settings: Any,
) -> DeployResult:
    """Measure the circuit of an earlier run on `aer`, a fake backend or an IBM device.

    A real device needs `yes`; without it the error states the size of the jobs. With
    `mitigate`, each job also measures the readout errors, and the result undoes them.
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
        "mitigate": mitigate,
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
    target = _Target(run, wanted)
    size = run.stage("transpilation", JobSize, target.prepare)
    target.adopt_jobs_of_stages(size)
    names = run.stage("jobs", FinishedJobs, lambda: target.measure(size)).names
    jobs = [target.jobs.records[name] for name in names]
    counts = [job.counts or [] for job in jobs]
    found, error, spread = compared(wanted, [estimates(wanted, repeat) for repeat in counts])
    simulator = "ideal simulator" if target.name == "aer" else "noisy simulator"
    result = DeployResult(
        run=arguments["run"],
        task=task.name,
        source_sha256=local.assessment.source_sha256,
        semantic_valid=local.assessment.semantic_valid,
        backend=target.name,
        backend_kind="device" if is_remote(target.name) else simulator,
        size=size,
        job_ids=[job.id for job in jobs if job.id],
        estimates=found,
        mean_absolute_error=error,
        spread=spread,
        calibration=CALIBRATION if (run.path / CALIBRATION).exists() else None,
        notes=list(dict.fromkeys(note for job in jobs for note in job.notes)),
    )
    if arguments.get("mitigate"):
        try:
            better, error, _ = compared(wanted, [target.mitigated(size, c) for c in counts])
        except readout.UnreadableQubitError as reason:
            result.notes.append(f"Readout was not mitigated: {reason}")
        else:
            result.mitigated_error = error
            for estimate, mitigated in zip(result.estimates, better, strict=True):
                estimate.mitigated = mitigated.values
    if isinstance(task, EnergyTask):
        result.unit, result.tolerance = task.unit, task.tolerance
        result.within_tolerance = error <= task.tolerance
    return run.finish(result)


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
        self._run, self._wanted, settings = run, wanted, run.settings
        self._names = [f"repeat-{n + 1}" for n in range(run.record.arguments["repeats"])]
        self.jobs = Jobs(
            self.name,
            run.path,
            seed=settings.seed,
            decoupling=settings.decoupling,
            twirling=settings.twirling,
            quick=False,
        )

    @cached_property
    def _device(self) -> Device | None:
        """As it was when the run began, so that every repeat has the same circuits."""
        if (stored := self._run.path / DEVICE).exists():
            return Device.model_validate_json(read_text(stored))
        return None if self.name == "aer" else Device.of(self.jobs.backend)

    @cached_property
    def _measuring(self) -> list[QuantumCircuit]:
        try:
            return measuring_circuits(self._wanted, self._device, self._run.settings.seed)
        except QiskitError as error:
            raise QwrightError(f"Transpilation failed on {self.name}: {error}") from error

    def _circuits(self, size: JobSize) -> list[QuantumCircuit]:
        if not self._run.record.arguments.get("mitigate"):
            return self._measuring
        width = self._measuring[0].num_qubits
        return self._measuring + readout.calibration_circuits(width, size.physical_qubits)

    def prepare(self) -> JobSize:
        run = self._run
        size = JobSize.of(self._measuring, run.settings.shots or _DEFAULT_SHOTS, len(self._names))
        size.circuits = len(circuits := self._circuits(size))
        if is_remote(self.name) and not (run.record.arguments["yes"] or run.settings.yes):
            raise ConsentNeededError(
                f"This would send {size} to {self.name}, a real device that may cost money."
            )
        if self._device:
            run.write(DEVICE, self._device.model_dump_json())
        if snapshot := calibration_snapshot(self.jobs.backend):
            run.write(CALIBRATION, snapshot)
        run.write(MODULE, run.record.arguments["source"])
        for number, circuit in enumerate(circuits, start=1):
            run.write(f"circuits/{number}.qasm", qasm3.dumps(circuit))
        return size

    def adopt_jobs_of_stages(self, size: JobSize) -> None:
        """Release 0.1.0 kept each job's id, and then its counts, as stages of the record."""
        done = [stage for stage in self._run.record.stages if stage.status == "done"]
        ids = [stage.artifact for stage in done if stage.name == "submission"]
        counts = [stage.artifact for stage in done if stage.name in ("result", "sampling")]
        for name, sent, read in zip_longest(self._names, ids, counts):
            if (sent or read) and name not in self.jobs.records:
                known = (sent or {}) | (read or {})
                job = JobRecord(name=name, circuits=size.circuits, shots=size.shots, **known)
                self.jobs.save(job)

    def measure(self, size: JobSize) -> FinishedJobs:
        """All are sent before any is awaited, so that they queue together."""
        for name in self._names:
            if not self.jobs.was_sent(name):
                self.jobs.submit(name, self._circuits(size), size.shots)
        self.jobs.collect(self._names)
        return FinishedJobs(names=self._names)

    def mitigated(self, size: JobSize, counts: Sequence[readout.Counts]) -> list[float]:
        """One repeat's estimates, by the readout errors that its own job measured."""
        by_qubit = readout.confusions(size.physical_qubits, *counts[-2:])
        misreading = [[by_qubit[q] for q in physical_qubits(isa)] for isa in self._measuring]
        return estimates(self._wanted, counts, misreading)
