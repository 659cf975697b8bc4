"""What comes before an application runs on a backend by hand: an estimate, and consent."""

import argparse
import json
import sys
from collections.abc import Callable

from qwright.device.backends import is_remote
from qwright.device.calibration import Device
from qwright.device.jobs import Allowance, Jobs
from qwright.errors import QwrightError
from qwright.record.answers import Answer
from qwright.solver import planning
from qwright.solver.device_runner import DeviceRunner
from qwright.solver.options import SearchOptions


def prepare(
    arguments: argparse.Namespace,
    options: SearchOptions,
    source: str,
    rehearse: Callable[[SearchOptions, DeviceRunner], Answer],
) -> tuple[SearchOptions, DeviceRunner]:
    """Options fitted to the device, and a runner that sends no more than was agreed."""
    name, allowed = arguments.backend or "aer", None
    device = None if name == "aer" else Device.of(Jobs(name).backend)
    layers = None if options.layers == SearchOptions().layers else options.layers
    options = planning.fit_options(options, device, source, layers)
    if arguments.estimate or is_remote(name):
        rehearsal = DeviceRunner(name, device, seed=options.seed)
        found = planning.estimate(rehearsal, rehearse(options, rehearsal), options)
        if arguments.estimate:
            print(json.dumps({"estimate": found.model_dump()}) if arguments.json else found)
            sys.exit(0)
        print(found, file=sys.stderr)
        if found.jobs and not arguments.yes and not _agrees():
            raise QwrightError(
                "Nothing was sent. Limit the jobs with --max-jobs; agree with --yes."
            )
        allowed = Allowance(found.jobs, found.circuits, found.shots)
    noise = {"decoupling": arguments.decoupling, "twirling": arguments.twirling}
    jobs = Jobs(name, arguments.jobs, seed=options.seed, allowed=allowed, **noise)
    return options, DeviceRunner(name, device, jobs, options.seed)


def _agrees() -> bool:
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
