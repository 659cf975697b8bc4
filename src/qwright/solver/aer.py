"""Aer's primitives, for whatever gates a circuit has."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.exceptions import QiskitError
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2, SamplerV2

from qwright.listing import ListingError


@contextmanager
def _blaming_the_circuit() -> Iterator[None]:
    try:
        yield
    except QiskitError as error:
        raise ListingError(f"Aer says {error.message:.200}") from error


class Aer:
    def __init__(self, seed: int) -> None:
        self.backend, self._random = AerSimulator(), np.random.default_rng(seed)

    def run(self, pubs: Iterable[Any]) -> Any:
        """Sample with a new seed, as Aer would repeat its samples in every job of one seed."""
        ready = [
            SamplerPub(self._native(pub.circuit), pub.parameter_values, pub.shots)
            for pub in map(SamplerPub.coerce, pubs)
        ]
        seed = int(self._random.integers(2**31))
        return SamplerV2.from_backend(self.backend, seed=seed).run(ready)

    def counts(self, circuit: QuantumCircuit, shots: int) -> dict[str, int]:
        with _blaming_the_circuit():
            return dict(self.run([(circuit, None, shots)]).result()[0].join_data().get_counts())

    def estimate(self, circuit: QuantumCircuit, observables: list[Any], points: Any) -> Any:
        """Exact values, with a row for each observable and a column for each point."""
        with _blaming_the_circuit():
            pub = self._native(circuit), [[observable] for observable in observables], points
            return EstimatorV2.from_backend(self.backend).run([pub]).result()[0].data.evs

    def _native(self, circuit: QuantumCircuit) -> QuantumCircuit:
        # Aer rebuilds its target at every use, which takes longer than simulating a block.
        known = {"barrier", "measure", *self.backend.configuration().basis_gates}
        if circuit.count_ops().keys() <= known:
            return circuit
        return transpile(circuit, self.backend, optimization_level=0)
