"""Before a run on a device: blocks that suit its errors, and an estimate of what will be sent."""

import math
import random
from itertools import combinations

from qwright.device.backends import is_remote
from qwright.device.calibration import Device
from qwright.device.jobs import qpu_seconds
from qwright.device.packing import Qaoa, pack
from qwright.device.routing import NoSpaceError, route
from qwright.errors import InputError
from qwright.record.answers import Answer
from qwright.record.estimate import JobEstimate
from qwright.record.kernels import GroverOutcome, VqeOutcome
from qwright.solver.device_runner import MIN_FIDELITY, DeviceRunner
from qwright.solver.ising import Ising
from qwright.solver.options import SearchOptions

DEFAULT_JOBS, ROUND_BLOCKS = 10, 32
# On the device's best qubits. The margin lets further blocks keep MIN_FIDELITY on worse ones.
BEST_FIDELITY = 0.75
# Ten rounds take a simulator with noise longer than the usual time limit.
FAKE_SECONDS = 270

_USUAL = SearchOptions()


def fit_options(
    options: SearchOptions, device: Device | None, source: str, layers: int | None
) -> SearchOptions:
    """The widest blocks that the device runs well, and then the deepest.

    `layers` is kept if given. So is a width above the usual one, whose couplings are then thinned.
    """
    if device and not is_remote(device.name) and options.seconds == _USUAL.seconds:
        options = options.model_copy(update={"seconds": FAKE_SECONDS})
    if options.decompose == "none":
        return options.model_copy(update={"max_rounds": 1})
    if device is None:
        return options

    def fits(width: int, depth: int, degree: int | None = None) -> bool:
        try:
            return route(_block(width, degree), device, depth).fidelity >= BEST_FIDELITY
        except NoSpaceError:
            return False

    fewest, width, degree = layers or 1, options.qubits, options.max_degree
    if width > _USUAL.qubits:
        degree = next((d for d in (degree, 8, 6, 4, 3, 2) if fits(width, fewest, d)), 1)
    else:
        width = next((w for w in range(width, 2, -1) if fits(w, fewest, degree)), min(width, 2))
    deeper = (p for p in range(layers or options.layers, fewest, -1) if fits(width, p, degree))
    shape = {
        "qubits": width,
        "max_qubits": None,
        "max_degree": degree,
        "layers": next(deeper, fewest),
    }
    # A program that takes its blocks one by one makes a job of each.
    if ".rounds(" in source:
        shape["round_blocks"] = min(ROUND_BLOCKS, options.max_blocks)
        shape["max_rounds"] = options.max_rounds or DEFAULT_JOBS
    return options.model_copy(update=shape)


def estimate(rehearsal: DeviceRunner, answer: Answer, options: SearchOptions) -> JobEstimate:
    """From a rehearsal's sizes. Where true samples could call for more jobs, those count too."""
    if (worst := rehearsal.worst) is None:
        return JobEstimate(backend=rehearsal.name)
    jobs, circuits = len(rehearsal.sent), max(len(seconds) for seconds, _ in rehearsal.sent)
    if isinstance(answer.evidence, GroverOutcome):
        # The iterations double, up to less than the root of the number of states.
        jobs = max(jobs, len(next(iter(answer.evidence.counts), "")) // 2 + 2)
    elif not isinstance(answer.evidence, VqeOutcome):
        jobs = max(jobs, min(options.max_rounds or options.max_blocks, options.max_blocks))
        circuits = max(circuits, _circuits_a_round(options, rehearsal.device))
    if options.max_rounds and jobs > options.max_rounds:
        raise InputError(f"The application may need {jobs} jobs: allow them with --max-jobs.")
    shots = max(shots for _, shots in rehearsal.sent)
    slowest = max(max(seconds) for seconds, _ in rehearsal.sent)
    return JobEstimate(
        backend=rehearsal.name,
        jobs=jobs,
        circuits=jobs * circuits,
        shots=jobs * circuits * shots,
        qpu_seconds=jobs * qpu_seconds([slowest] * circuits, shots) if rehearsal.device else 0,
        **worst._asdict(),
    )


def _circuits_a_round(options: SearchOptions, device: Device | None) -> int:
    """For blocks of the densest kind, and one more, since others may fit together less well."""
    if options.round_blocks == 1 or device is None:
        return options.round_blocks
    angles = [1.0] * options.layers
    block = Qaoa(_block(options.qubits, options.max_degree), angles, angles)
    slots = len(pack([block] * options.round_blocks, device, MIN_FIDELITY)[0].members)
    return min(math.ceil(options.round_blocks / slots) + 1, options.round_blocks)


def _block(width: int, degree: int | None) -> Ising:
    """A stand-in for any block in which each qubit keeps that many couplings."""
    pairs, chance = set(combinations(range(width), 2)), random.Random(0)
    if degree is not None and degree < width - 1:
        others = {
            q: chance.sample([p for p in range(width) if p != q], degree) for q in range(width)
        }
        pairs = {(i, j) for i, j in pairs if j in others[i] or i in others[j]}
    return Ising((1.0,) * width, tuple((i, j, 1.0) for i, j in sorted(pairs)))
