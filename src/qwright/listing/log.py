"""What the trusted side ran for an application: the facts that its claims are held against."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from qwright.listing import Listing
from qwright.listing.qaoa import QaoaLayers


def digest(counts: Mapping[str, int]) -> bytes:
    return hashlib.sha256(ascii(sorted(counts.items())).encode()).digest()


@dataclass
class Sampled:
    circuit: QaoaLayers | Listing
    shots: int
    # The digest of its counts.
    counts: bytes

    @property
    def listing(self) -> Listing:
        return self.circuit if isinstance(self.circuit, Listing) else self.circuit.listing()


@dataclass
class Estimated:
    circuit: Listing
    # A row of parameter values for each evaluation, and a row of values for each observable.
    points: NDArray[np.float64]
    values: NDArray[np.float64]
    # The observables, where a device measured them.
    measured: list[dict[str, float]] | None = None


@dataclass
class CircuitLog:
    sampled: list[Sampled] = field(default_factory=list)
    estimated: list[Estimated] = field(default_factory=list)
    # Batches, and the names of whatever ran them.
    jobs: int = 0
    backends: set[str] = field(default_factory=set)
    # What a simulation approximated.
    notes: list[str] = field(default_factory=list)

    def last_with(self, counts: Mapping[str, int]) -> Sampled | None:
        """The last circuit that gave just these counts."""
        wanted = digest(counts)
        return next((one for one in reversed(self.sampled) if one.counts == wanted), None)
