"""The trusted side of sampling: it runs the circuits that an application hands over."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveInt, ValidationError

from qwright.errors import describe_invalid
from qwright.listing import Listing, ListingError
from qwright.listing.angles import AngleError
from qwright.listing.log import CircuitLog, Estimated, Sampled, digest
from qwright.listing.qaoa import QaoaLayers, recognize
from qwright.solver import clock
from qwright.solver.ising import Ising
from qwright.solver.samplers.base import Counts

if TYPE_CHECKING:
    from qwright.solver.aer import Aer
    from qwright.solver.device_runner import DeviceRunner

KERNEL = "Qwright's QAOA kernel"
# Of one batch. Work is gates times amplitudes, and this much takes a few minutes.
MAX_WORK, MAX_SHOTS = 10**11, 10**7
# A whole problem's circuit may be this wide, but has a statevector only up to the first.
_WIDEST_STATE, _WIDEST = 24, 200


class Expectations(BaseModel):
    """Every observable, as weights by Pauli label, at every point of the circuit's parameters."""

    circuit: Listing
    observables: list[dict[str, FiniteFloat]]
    points: list[list[FiniteFloat]]
    # Whether to simulate it exactly even where there is a device.
    noiseless: bool = False


class Batch(BaseModel):
    """One job: circuits with their shots, or expectation values."""

    samples: list[tuple[Listing, PositiveInt]] = []
    expectations: list[Expectations] = []


@dataclass
class CircuitRunner:
    """With no backend, the kernel simulates what is shown to be QAOA, and Aer all else."""

    backend: str | None = None
    seed: int = 0
    # Limits hold only for an application in the sandbox, which is not trusted.
    max_qubits: int | None = None
    # Whether QAOA may be wider still, as one circuit for a whole problem is.
    wide: bool = False
    device: "DeviceRunner | None" = None

    def __post_init__(self) -> None:
        self.log, self._random = CircuitLog(), np.random.default_rng(self.seed)
        if self.device is None and self.backend not in (None, "aer"):
            from qwright.solver.device_runner import DeviceRunner

            self.device = DeviceRunner.open(str(self.backend), self.seed)

    def serve(self, request: bytes) -> bytes:
        """A Batch in, and its results out, as JSON. A bad circuit is the application's fault."""
        waited = clock.waited()
        try:
            results = self._results(Batch.model_validate_json(request))
            return json.dumps({"results": results, "waited": clock.waited() - waited}).encode()
        except ValidationError as error:
            fault = describe_invalid(error, 2)
        except AngleError as error:
            fault = f"the angle {error!s:.80} is not a finite number"
        except ListingError as error:
            fault = str(error)
        return json.dumps({"error": f"The circuit cannot be run: {fault}."}).encode()

    def sample(self, circuits: Sequence[QaoaLayers | Listing], shots: int) -> list[Counts]:
        """One job."""
        if self.device:
            self.log.backends.add(self.device.name)
            drawn = self.device.sample(circuits, shots)
        else:
            drawn = [self._simulate(circuit, shots) for circuit in circuits]
        self.log.jobs += 1
        self.log.sampled += map(Sampled, circuits, repeat(shots), map(digest, drawn))
        return drawn

    def load(self, qaoa: bool) -> None:
        """Load the simulator that will probably be needed, before the first batch waits for it."""
        if qaoa and self.backend is None:
            from qwright.solver.kernel import compile_loops

            compile_loops(2)
        else:
            import_module("qwright.solver.aer")

    @cached_property
    def aer(self) -> "Aer":
        from qwright.solver.aer import Aer

        return Aer(self.seed)

    def _results(self, batch: Batch) -> list[Any]:
        circuits = [recognize(listing) or listing for listing, _ in batch.samples]
        self._check(batch, circuits)
        drawn: dict[int, Counts] = {}
        # A job has one number of shots.
        for shots in dict.fromkeys(shots for _, shots in batch.samples):
            places = [n for n, sample in enumerate(batch.samples) if sample[1] == shots]
            drawn |= zip(places, self.sample([circuits[n] for n in places], shots), strict=True)
        return [*map(drawn.get, sorted(drawn)), *map(self._estimate, batch.expectations)]

    def _check(self, batch: Batch, circuits: list[QaoaLayers | Listing]) -> None:
        if not all(listing.measured for listing, _ in batch.samples):
            raise ListingError("it measures nothing: end it with measure_all()")
        pairs = zip(batch.samples, circuits, strict=True)
        runs = [(listing, 1) for (listing, _), circuit in pairs if not self._is_wide(circuit)]
        runs += [(e.circuit, len(e.points) * len(e.observables)) for e in batch.expectations]
        if any(listing.qubits < 1 for listing, _ in runs):
            raise ListingError("it has no qubits")
        if self.max_qubits is None:
            return
        if (widest := max((listing.qubits for listing, _ in runs), default=0)) > self.max_qubits:
            raise ListingError(f"it has {widest} qubits, and the limits allow {self.max_qubits}")
        work = sum(times * (1 + len(one.steps)) << max(one.qubits, 10) for one, times in runs)
        if work > MAX_WORK or sum(shots for _, shots in batch.samples) > MAX_SHOTS:
            raise ListingError("the batch has too many gates or shots to simulate")

    def _is_wide(self, circuit: QaoaLayers | Listing) -> bool:
        widths = range(min(self.max_qubits or _WIDEST_STATE, _WIDEST_STATE) + 1, _WIDEST + 1)
        return self.wide and isinstance(circuit, QaoaLayers) and circuit.qubits in widths

    def _simulate(self, circuit: QaoaLayers | Listing, shots: int) -> Counts:
        if isinstance(circuit, QaoaLayers) and self.backend is None and not self._is_wide(circuit):
            from qwright.solver.kernel import qaoa_counts

            self.log.backends.add(KERNEL)
            diagonal = Ising.from_layers(circuit).diagonal
            return qaoa_counts(diagonal, circuit.gammas, circuit.betas, shots, self._random)
        from qwright.listing.reading import circuit_of

        self.log.backends.add("aer")
        built = circuit_of(circuit if isinstance(circuit, Listing) else circuit.listing())
        if not self._is_wide(circuit):
            return self.aer.counts(built, shots)
        from qwright.device.simulation import simulate

        counts, note = simulate(built, self.aer.backend, shots, self.seed)
        self.log.notes += [note] if note else []
        return counts

    def _estimate(self, wanted: Expectations) -> Any:
        """For each observable at each point, its value and standard error."""
        from qwright.listing.reading import template

        listing, labels = wanted.circuit, [label for one in wanted.observables for label in one]
        if listing.measured or not all(wanted.observables) or not (labels and wanted.points):
            raise ListingError("an estimate needs observables, and a circuit with no measurements")
        if any(len(label) != listing.qubits or label.strip("IXYZ") for label in labels):
            raise ListingError(f"an observable is not a Pauli sum on {listing.qubits} qubits")
        if any(len(point) != len(listing.parameters) for point in wanted.points):
            raise ListingError("it needs a value for each parameter")
        if measured := bool(self.device) and not wanted.noiseless:
            from qwright.solver.measuring import measure

            values, errors = measure(listing, wanted.observables, wanted.points, self.sample)
        else:
            circuit, formulas = template(listing)
            angles = [[formula.at(point) for formula in formulas] for point in wanted.points]
            values = self.aer.estimate(circuit, wanted.observables, np.array(angles))
            errors = np.zeros_like(values)
            self.log.backends.add("aer")
            self.log.jobs += 1
        earlier = self.log.estimated[-1].circuit if self.log.estimated else None
        shared = earlier if earlier == listing else listing
        observables = wanted.observables if measured else None
        self.log.estimated.append(Estimated(shared, np.array(wanted.points), values, observables))
        return values.tolist(), errors.tolist()
