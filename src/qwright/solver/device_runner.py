"""Running a batch on a device as one job, with its QAOA blocks packed side by side."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit

from qwright.device.backends import is_remote
from qwright.device.calibration import Device
from qwright.device.jobs import Jobs
from qwright.device.packing import Qaoa, pack
from qwright.errors import QwrightError
from qwright.listing import Listing
from qwright.listing.qaoa import QaoaLayers
from qwright.listing.reading import circuit_of
from qwright.record.estimate import noise_warning
from qwright.solver import clock
from qwright.solver.ising import Ising
from qwright.solver.samplers.base import Counts, counts_of

# A block begins another circuit rather than take qubits on which it would do worse than this.
MIN_FIDELITY = 0.5


class BlockSize(NamedTuple):
    qubits: int
    two_qubit_gates: int
    two_qubit_depth: int
    fidelity: float


class IsaCircuit(NamedTuple):
    """`split` gives the counts of its `members`, which are places in the batch."""

    circuit: QuantumCircuit
    members: list[int]
    split: Callable[[Mapping[str, int]], list[Counts]]
    seconds_a_shot: float


@dataclass
class DeviceRunner:
    """Without `jobs` it rehearses: it fits each batch to the device, and answers random bits.

    Only a rehearsal may lack the `device`, and then takes circuits as they are.
    """

    name: str
    device: Device | None
    jobs: Jobs | None = None
    seed: int = 0
    # Shows that a routed circuit is the intended one, by returning a Check.
    check_routed: Callable[[QuantumCircuit, list[Qaoa]], Any] | None = None
    blocks: list[BlockSize] = field(default_factory=list)
    # For each job, the seconds of a shot of each circuit, and their shots.
    sent: list[tuple[list[float], int]] = field(default_factory=list)
    job_ids: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, name: str, seed: int) -> "DeviceRunner":
        """With no limit on its jobs, which are kept in memory only."""
        jobs = Jobs(name, seed=seed)
        return cls(name, Device.of(jobs.backend), jobs, seed)

    @property
    def worst(self) -> BlockSize | None:
        return min(self.blocks, key=lambda b: (b.fidelity, -b.two_qubit_gates), default=None)

    def remarks(self) -> list[str]:
        """What the user should know of the jobs that ran."""
        worst = self.worst
        noise = noise_warning(self.name, worst.fidelity, worst.two_qubit_gates) if worst else []
        return noise + self.notes

    def sample(self, batch: Sequence[QaoaLayers | Listing], shots: int) -> list[Counts]:
        fitted = self._packed(batch) + self._others(batch)
        found = self._run([one.circuit for one in fitted], shots)
        self.sent.append(([one.seconds_a_shot for one in fitted], shots))
        by_place = {
            place: own
            for one, counts in zip(fitted, found, strict=True)
            for place, own in zip(one.members, one.split(counts), strict=True)
        }
        return [by_place[place] for place in range(len(batch))]

    def _run(self, circuits: list[QuantumCircuit], shots: int) -> list[Counts]:
        if self.jobs is None:
            random = np.random.default_rng([self.seed, len(self.sent)])
            return [counts_of(random.integers(2, size=(shots, c.num_clbits))) for c in circuits]
        with clock.stopped() if is_remote(self.name) else nullcontext():
            job = self.jobs.run(f"job{len(self.sent) + 1:03}", circuits, shots)
        self.job_ids += [job.id] if job.id else []
        self.notes += [note for note in job.notes if note not in self.notes]
        return job.counts or []

    def _packed(self, batch: Sequence[QaoaLayers | Listing]) -> list[IsaCircuit]:
        places = [n for n, circuit in enumerate(batch) if isinstance(circuit, QaoaLayers)]
        if self.device is None:
            return []
        blocks = [
            Qaoa(Ising.from_layers(one), one.gammas, one.betas)
            for one in batch
            if isinstance(one, QaoaLayers)
        ]
        fitted = []
        for packed in pack(blocks, self.device, MIN_FIDELITY, self.seed):
            members = [blocks[n] for n in packed.members]
            if (
                self.check_routed
                and not (check := self.check_routed(packed.circuit, members)).passed
            ):
                raise QwrightError(f"The job was not sent, since {check.detail}.")
            self.blocks += [
                BlockSize(len(block.cost.fields), r.two_qubit_gates, r.two_qubit_depth, r.fidelity)
                for block, r in zip(members, packed.routes, strict=True)
            ]
            own = [places[n] for n in packed.members]
            fitted.append(IsaCircuit(packed.circuit, own, packed.split, packed.seconds))
        return fitted

    def _others(self, batch: Sequence[QaoaLayers | Listing]) -> list[IsaCircuit]:
        fitted = []
        for place, one in enumerate(batch):
            if isinstance(one, QaoaLayers) and self.device:
                continue
            circuit = circuit_of(one.listing() if isinstance(one, QaoaLayers) else one)
            fidelity, seconds = 1.0, 0.0
            if self.device:
                size = self.device.size(circuit := self.device.transpiled(circuit, self.seed))
                fidelity, seconds = size.fidelity, size.seconds_a_shot
            depth = circuit.depth(lambda step: len(step.qubits) > 1)
            self.blocks.append(BlockSize(one.qubits, circuit.num_nonlocal_gates(), depth, fidelity))
            fitted.append(IsaCircuit(circuit, [place], lambda counts: [dict(counts)], seconds))
        return fitted
