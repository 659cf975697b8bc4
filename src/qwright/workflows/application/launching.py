"""Running an application in the sandbox, whole or in parts, here or on workers."""

import logging
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from qwright.agents.codegen import Design
from qwright.agents.encoding import Encoding
from qwright.blocks.application import OPTIONS_FILE
from qwright.errors import InputError, describe_invalid
from qwright.record.answers import Answer, Launch
from qwright.sandbox.checks import static_check
from qwright.settings import Settings
from qwright.solver import clock
from qwright.solver.executors import run_each
from qwright.solver.options import SearchOptions
from qwright.solver.runner import CircuitRunner
from qwright.workflows.application.observing import observe
from qwright.workflows.application.warming import sandbox_for

if TYPE_CHECKING:
    from qwright.solver.device_runner import DeviceRunner

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Application:
    """All that one run needs; it travels to a worker, which must see the same data files."""

    source: str
    files: Sequence[Path]
    options: SearchOptions
    settings: Settings
    # Whether no model wrote any of it.
    trusted: bool = False
    part: tuple[int, int] = (0, 1)

    @classmethod
    def of(cls, design: Design, source: str, trusted: bool = False) -> Self:
        """A program with the options that the settings and the roles have chosen for it."""
        settings, moves = design.brief.settings, design.spec.moves
        if settings.decompose == "none":
            options = SearchOptions.of(settings, moves=moves, layers=settings.layers or 1)
        else:
            blocks = "disjoint" if design.encoding.decomposition == "disjoint" else "iterative"
            options = SearchOptions.of(settings, moves=moves, decompose=blocks)
        return cls(source, design.brief.files, options, settings, trusted)


def divide(application: Application, plan: Encoding) -> list[Application]:
    """The runs that the plan and the settings call for: repeats, shares of the work, or one."""
    if plan.combination != "merge":
        seeds = range(application.options.seed, application.options.seed + plan.repeats)
        return [
            replace(application, options=application.options.model_copy(update={"seed": s}))
            for s in seeds
        ]
    settings = application.settings
    if settings.decompose == "none":
        return [application]
    spread = plan.decomposition == "disjoint" or settings.scheduler
    parts = settings.workers or (min(os.cpu_count() or 1, 4) if spread else 1)
    return [replace(application, part=(part, parts)) for part in range(parts)]


def launch_all(
    copies: list[Application], device: "DeviceRunner | None" = None
) -> list[tuple[Launch, Answer | None]]:
    """Only this process holds a device's credentials, so a launch with one stays here."""
    settings = copies[0].settings
    if device or (len(copies) == 1 and not settings.scheduler):
        return [launch(copy, device) for copy in copies]
    ended = {}
    for done in run_each(launch, copies, scheduler=settings.scheduler, workers=settings.workers):
        if isinstance(done.error, InputError):
            raise done.error
        lost = Launch(isolation="none", seconds=0, failure=f"A worker failed: {done.error!r}")
        ended[done.index] = done.value or (lost, None)
        log.info("part %d of %d ended", len(ended), len(copies))
    return [ended[index] for index in range(len(copies))]


def _load_meanwhile(runner: CircuitRunner, source: str) -> None:
    """What the parent will need, while it would only wait for the application's imports."""
    from qwright.report.templates import page_templates

    runner.load(qaoa=".search(" in source)
    for name in ("page.html", "figures.html"):
        page_templates().get_template(name)


def launch(
    application: Application, device: "DeviceRunner | None" = None
) -> tuple[Launch, Answer | None]:
    """Only the circuits of a launch with a `device` go there, so a trial's never do."""
    settings, options = application.settings, application.options
    if findings := static_check(application.source):
        return Launch(isolation="none", seconds=0, failure=f"Not run: {findings[0]}"), None
    files = [file.resolve() for file in application.files]
    # A simulated state and its chances take 32 bytes an amplitude.
    widest = min(settings.qubits, (settings.sandbox_memory_mb * 2**20 // 32).bit_length() - 1)
    seed, backend = options.seed + (application.part[0] << 32), settings.backend
    wide = options.decompose == "none"
    runner = CircuitRunner(None if settings.uses_device else backend, seed, widest, wide, device)
    beside = {OPTIONS_FILE: options.model_dump_json()}
    if device and device.device:
        from qwright.device.calibration import DEVICE

        beside[DEVICE] = device.device.model_dump_json()
    sandbox = sandbox_for(files, settings, application.trusted)
    # The sandbox's clock also runs while the application imports its libraries.
    arguments = [
        *(f"--data={file}" for file in files),
        "--evidence",
        f"--started={time.monotonic()}",
    ]
    ran = sandbox.run(
        application.source,
        [*arguments, "--part", *map(str, application.part)],
        beside,
        on_progress=lambda line: log.info("%s", line) if line.startswith("block ") else None,
        serve=runner.serve,
        meanwhile=partial(_load_meanwhile, runner, application.source),
        now=clock.now,
    )
    record = Launch(**ran.model_dump(include={"isolation", "seconds", "peak_memory_mb", "failure"}))
    if ran.failure:
        return record, None
    try:
        answer = Answer.model_validate_json(ran.stdout.rstrip().rpartition("\n")[2])
    except ValidationError as error:
        record.failure = f"The program printed no answer ({describe_invalid(error, 2)})."
        return record, None
    observe(answer, runner.log, device)
    return record, answer
