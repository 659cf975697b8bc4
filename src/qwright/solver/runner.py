"""The trusted side of sampling: it runs the circuits that an application hands over."""

import json
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveInt, ValidationError

from qwright.errors import describe_invalid
from qwright.listing import Listing, ListingError
from qwright.listing.angles import AngleError
from qwright.listing.log import CircuitLog, Estimated, Sampled, digest
from qwright.listing.qaoa import QaoaLayers, recognize
from qwright.solver.ising import Ising
from qwright.solver.samplers.base import Counts

KERNEL = "Qwright's QAOA kernel"
# Of one batch. Work is gates times amplitudes, and this much takes a few minutes.
MAX_WORK, MAX_SHOTS = 10**11, 10**7


class Expectations(BaseModel):
    """Every observable, as weights by Pauli label, at every point of the circuit's parameters."""

    circuit: Listing
    observables: list[dict[str, FiniteFloat]]
    points: list[list[FiniteFloat]]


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

    def __post_init__(self) -> None:
        self.log, self._random = CircuitLog(), np.random.default_rng(self.seed)

    def serve(self, request: bytes) -> bytes:
        """A Batch in, and its results out, as JSON. A bad circuit is the application's fault."""
        try:
            batch = Batch.model_validate_json(request)
            self._check(batch)
            results = self._sample(batch.samples) + list(map(self._estimate, batch.expectations))
            self.log.jobs += 1
            return json.dumps({"results": results}).encode()
        except ValidationError as error:
            fault = describe_invalid(error, 2)
        except AngleError as error:
            fault = f"the angle {error!s:.80} is not a finite number"
        except ListingError as error:
            fault = str(error)
        return json.dumps({"error": f"The circuit cannot be run: {fault}."}).encode()

    def load(self, qaoa: bool) -> None:
        """Load the simulator that will probably be needed, before the first batch waits for it."""
        if qaoa and self.backend is None:
            from qwright.solver.kernel import compile_loops

            compile_loops(2)
        else:
            import_module("qwright.solver.backends")

    def direct_sampler(self) -> Any:
        """For trusted code whose circuit has no listing, as with control flow."""
        return self._primitives[0]

    def _check(self, batch: Batch) -> None:
        runs = [(listing, 1) for listing, _ in batch.samples]
        runs += [(e.circuit, len(e.points) * len(e.observables)) for e in batch.expectations]
        if any(listing.qubits < 1 for listing, _ in runs):
            raise ListingError("it has no qubits")
        if not all(listing.measured for listing, _ in batch.samples):
            raise ListingError("it measures nothing: end it with measure_all()")
        if self.max_qubits is None:
            return
        if (widest := max((listing.qubits for listing, _ in runs), default=0)) > self.max_qubits:
            raise ListingError(f"it has {widest} qubits, and the limits allow {self.max_qubits}")
        work = sum(times * (1 + len(one.steps)) << max(one.qubits, 10) for one, times in runs)
        if work > MAX_WORK or sum(shots for _, shots in batch.samples) > MAX_SHOTS:
            raise ListingError("the batch has too many gates or shots to simulate")

    def _sample(self, wanted: list[tuple[Listing, int]]) -> list[Any]:
        circuits = [(recognize(listing) or listing, shots) for listing, shots in wanted]
        drawn = [self._counts(circuit, shots) for circuit, shots in circuits]
        for (circuit, shots), counts in zip(circuits, drawn, strict=True):
            self.log.sampled.append(Sampled(circuit, shots, digest(counts)))
        return drawn

    def _counts(self, circuit: QaoaLayers | Listing, shots: int) -> Counts:
        if isinstance(circuit, QaoaLayers) and self.backend is None:
            from qwright.solver.kernel import qaoa_counts

            self.log.backends.add(KERNEL)
            diagonal = cost_of(circuit).diagonal
            return qaoa_counts(diagonal, circuit.gammas, circuit.betas, shots, self._random)
        from qwright.listing.reading import circuit_of

        built = circuit_of(circuit if isinstance(circuit, Listing) else circuit.listing())
        return dict(self._primitives[0].run([built], shots=shots).result()[0].data.c.get_counts())

    def _estimate(self, wanted: Expectations) -> Any:
        from qwright.listing.reading import template

        listing, labels = wanted.circuit, [label for one in wanted.observables for label in one]
        if listing.measured or not all(wanted.observables) or not (labels and wanted.points):
            raise ListingError("an estimate needs observables, and a circuit with no measurements")
        if any(len(label) != listing.qubits or label.strip("IXYZ") for label in labels):
            raise ListingError(f"an observable is not a Pauli sum on {listing.qubits} qubits")
        if any(len(point) != len(listing.parameters) for point in wanted.points):
            raise ListingError("it needs a value for each parameter")
        circuit, formulas = template(listing)
        angles = [[formula.at(point) for formula in formulas] for point in wanted.points]
        pub = circuit, [[observable] for observable in wanted.observables], np.array(angles)
        data = self._primitives[1].run([pub]).result()[0].data
        earlier = self.log.estimated[-1].circuit if self.log.estimated else None
        shared = earlier if earlier == listing else listing
        self.log.estimated.append(Estimated(shared, np.array(wanted.points), data.evs))
        return data.evs.tolist(), data.stds.tolist()

    @cached_property
    def _primitives(self) -> tuple[Any, Any]:
        from qwright.solver import backends

        self.log.backends.add(name := self.backend or "aer")
        return backends.sampler(name, self.seed), backends.estimator(name, self.seed)


def cost_of(layers: QaoaLayers) -> Ising:
    terms = layers.terms()
    couplings = tuple((on[0], on[1], weight) for on, weight in terms.items() if len(on) == 2)
    return Ising(tuple(terms.get((qubit,), 0.0) for qubit in range(layers.qubits)), couplings)
