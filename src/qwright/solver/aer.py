"""Aer's primitives, for whatever gates a circuit has."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2, SamplerV2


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

    def estimate(self, circuit: QuantumCircuit, observables: list[Any], points: Any) -> Any:
        """Exact values, with a row for each observable and a column for each point."""
        pub = self._native(circuit), [[observable] for observable in observables], points
        return EstimatorV2.from_backend(self.backend).run([pub]).result()[0].data.evs

    def _native(self, circuit: QuantumCircuit) -> QuantumCircuit:
        # Aer rebuilds its target at every use, which takes longer than simulating a block.
        known = {"barrier", "measure", *self.backend.configuration().basis_gates}
        if circuit.count_ops().keys() <= known:
            return circuit
        return transpile(circuit, self.backend, optimization_level=0)
