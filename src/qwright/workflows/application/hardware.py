"""What comes before an application runs on a backend: calibration, an estimate, and consent."""

from dataclasses import replace
from functools import partial

from qwright.device.backends import is_remote
from qwright.device.calibration import CALIBRATION, DEVICE, Device, calibration_snapshot
from qwright.device.jobs import Allowance, Jobs
from qwright.errors import QwrightError
from qwright.files import read_text
from qwright.record.estimate import ConsentNeededError, EstimateResult, JobEstimate, noise_warning
from qwright.record.folder import RunFolder
from qwright.solver import planning
from qwright.solver.device_runner import DeviceRunner
from qwright.verify.routing import check_routed
from qwright.workflows.application.launching import Application, launch
from qwright.workflows.application.problem import Problem


def estimate_only(run: RunFolder, problem: Problem, application: Application) -> EstimateResult:
    """The result of a run that is to send nothing."""
    found = JobEstimate(backend=run.settings.backend or "aer")
    if run.settings.runs_application:
        found = _estimate(run, *_fit(run, application))
    notes = noise_warning(found.backend, found.fidelity, found.two_qubit_gates)
    understood = (run.record.artifact("parse") or {}).get("understood") or [problem.describe()]
    return EstimateResult(estimate=found, understood=understood, notes=notes)


def prepare(run: RunFolder, application: Application) -> tuple[Application, DeviceRunner]:
    """The application fitted to the device, and a runner that sends no more than was agreed."""
    settings, name, allowed = run.settings, run.settings.backend or "aer", None
    application, device = _fit(run, application)
    if is_remote(name):
        found = _estimate(run, application, device)
        if found.jobs and not settings.yes:
            raise ConsentNeededError(f"{found} That is a real device, which may cost money.")
        allowed = Allowance(found.jobs, found.circuits, found.shots)
    jobs = Jobs(
        name,
        run.path,
        seed=settings.seed,
        allowed=allowed,
        decoupling=settings.decoupling,
        twirling=settings.twirling,
    )
    return application, DeviceRunner(name, device, jobs, settings.seed, check_routed)


def _fit(run: RunFolder, application: Application) -> tuple[Application, Device | None]:
    device = _device(run) if run.settings.uses_device else None
    given = application.options, device, application.source, run.settings.layers
    options = planning.fit_options(*given)
    settings = application.settings.model_copy(update={"sandbox_seconds": options.seconds})
    return replace(application, options=options, settings=settings), device


def _device(run: RunFolder) -> Device:
    """As it was when the run began, so that a resumed run makes the same circuits."""
    if not (run.path / DEVICE).exists():
        backend = Jobs(run.settings.backend or "aer").backend
        if snapshot := calibration_snapshot(backend):
            run.write(CALIBRATION, snapshot)
        run.write(DEVICE, Device.of(backend).model_dump_json())
    return Device.model_validate_json(read_text(run.path / DEVICE))


def _estimate(run: RunFolder, application: Application, device: Device | None) -> JobEstimate:
    rehearsal = DeviceRunner(run.settings.backend or "aer", device, seed=run.settings.seed)
    return run.stage("estimate", JobEstimate, partial(_rehearse, application, rehearsal))


def _rehearse(application: Application, rehearsal: DeviceRunner) -> JobEstimate:
    ran, answer = launch(application, rehearsal)
    if answer is None:
        raise QwrightError(f"Nothing was sent, since the rehearsal failed. {ran.failure}")
    return planning.estimate(rehearsal, answer, application.options)
