"""What a run sent to a device: its jobs, the estimate beside what was spent, and the qubits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from qwright.device.calibration import DEAD_ERROR, DEVICE, Device
from qwright.device.job_records import JobRecord, read_jobs
from qwright.report.chart import Point

_MAP_WIDTH = 100


@dataclass
class DeviceUse:
    name: str
    jobs: list[JobRecord]
    # What was counted, the most that the estimate allowed, and what was spent.
    spending: list[tuple[str, float | None, float | None]]
    places: list[Point]
    # Each with whether it is dead.
    couplers: dict[tuple[int, int], bool]
    used: set[int]


def device_use(folder: Path, estimate: dict[str, Any]) -> DeviceUse:
    """From a folder that has a device's description."""
    device, jobs = Device.model_validate_json((folder / DEVICE).read_bytes()), read_jobs(folder)
    timed = [job.qpu_seconds for job in jobs if job.qpu_seconds is not None]
    spent = {
        "jobs": len(jobs),
        "circuits": sum(job.circuits for job in jobs),
        "shots": sum(job.circuits * job.shots for job in jobs),
        "qpu_seconds": sum(timed) if timed else None,
    }
    return DeviceUse(
        name=device.name,
        jobs=jobs,
        spending=[
            (key.replace("qpu_", "device "), estimate.get(key), amount)
            for key, amount in spent.items()
        ],
        places=_places(device),
        couplers={pair: error >= DEAD_ERROR for pair, error in device.couplers.items()},
        used={qubit for job in jobs for qubit in job.qubits},
    )


def _places(device: Device) -> list[Point]:
    """A device states no coordinates, so these keep its distances as well as a plane can."""
    coupled = np.zeros((device.num_qubits,) * 2)
    for pair in device.couplers:
        coupled[pair] = 1
    squares = np.minimum(shortest_path(coupled, directed=False), device.num_qubits) ** 2
    centred = squares - squares.mean(0) - squares.mean(1)[:, None] + squares.mean()
    sizes, axes = np.linalg.eigh(-centred / 2)
    points = axes[:, [-1, -2]] * np.sqrt(np.abs(sizes[[-1, -2]]))
    points -= points.min(axis=0)
    return [(x, y) for x, y in (points * _MAP_WIDTH / points.max()).round(1).tolist()]
