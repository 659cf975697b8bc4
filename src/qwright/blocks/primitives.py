"""The application's side of sampling: Qiskit primitives that hand circuits over, and run none."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.primitives import (
    BaseEstimatorV2,
    BaseSamplerV2,
    BitArray,
    DataBin,
    PrimitiveJob,
    PrimitiveResult,
    PubResult,
    SamplerPubResult,
)
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.primitives.containers.sampler_pub import SamplerPub

from qwright.listing import ListingError
from qwright.listing.writing import final_measurements, listing_of
from qwright.sandbox import pipe
from qwright.solver import clock

DEFAULT_SHOTS = 1024

Serve = Callable[[bytes], bytes]


class ProxySampler(BaseSamplerV2):  # type: ignore[misc]
    """One call of `run` is one batch. `direct` samples what has no listing."""

    def __init__(self, serve: Serve, seed: int, direct: Callable[[Any], Any] | None = None) -> None:
        self._serve, self._random, self._direct = serve, np.random.default_rng(seed), direct

    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> Any:
        coerced = [SamplerPub.coerce(pub, shots or DEFAULT_SHOTS) for pub in pubs]
        try:
            samples = [(listing_of(one), pub.shots) for pub in coerced for one in _bound(pub)]
        except ListingError:
            if self._direct is None:
                raise
            return self._direct(coerced)
        drawn = iter(_ask(self._serve, samples=samples))
        return _done([self._result(pub, [next(drawn) for _ in range(pub.size)]) for pub in coerced])

    def _result(self, pub: SamplerPub, drawn: list[dict[str, int]]) -> SamplerPubResult:
        circuit = pub.circuit
        written = [bit for bit, _ in final_measurements(circuit)]
        bits = np.zeros((len(drawn), pub.shots, circuit.num_clbits), bool)
        for shots, counts in zip(bits, drawn, strict=True):
            states = np.frombuffer("".join(counts).encode(), np.uint8).reshape(len(counts), -1)
            rows = np.repeat(states[:, ::-1] == ord("1"), list(counts.values()), axis=0)
            shots[:, written] = self._random.permutation(rows)
        bits = bits.reshape(*pub.shape, pub.shots, -1)
        registers = {
            register.name: BitArray.from_bool_array(
                bits[..., [circuit.find_bit(bit).index for bit in register]], order="little"
            )
            for register in circuit.cregs
        }
        return SamplerPubResult(DataBin(**registers, shape=pub.shape), {"shots": pub.shots})


class ProxyEstimator(BaseEstimatorV2):  # type: ignore[misc]
    """A simulator's values are exact, which meets any precision."""

    def __init__(self, serve: Serve, on_device: bool = False) -> None:
        self._serve, self._on_device = serve, on_device
        # For the many evaluations of an optimizer, which no device's queue allows.
        self.noiseless = ProxyEstimator(serve) if on_device else self

    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> Any:
        coerced = [EstimatorPub.coerce(pub, precision) for pub in pubs]
        wanted = [_expectations(pub) | {"noiseless": not self._on_device} for pub in coerced]
        results = []
        for pub, table in zip(coerced, _ask(self._serve, expectations=wanted), strict=True):
            row, column = (
                np.arange(part.size).reshape(part.shape)
                for part in (pub.observables, pub.parameter_values)
            )
            values, errors = (np.asarray(np.array(part)[row, column]) for part in table)
            results.append(PubResult(DataBin(evs=values, stds=errors, shape=pub.shape)))
        return _done(results)


def _bound(pub: SamplerPub) -> Iterable[QuantumCircuit]:
    if not pub.circuit.num_parameters:
        return [pub.circuit] * int(pub.size)
    return list(pub.parameter_values.bind_all(pub.circuit).flat)


def _expectations(pub: EstimatorPub) -> dict[str, Any]:
    values = pub.parameter_values.as_array(pub.circuit.parameters)
    return {
        "circuit": listing_of(pub.circuit),
        "observables": pub.observables.ravel().tolist(),
        "points": values.reshape(pub.parameter_values.size, pub.circuit.num_parameters).tolist(),
    }


def _ask(serve: Serve, **batch: Any) -> list[Any]:
    reply = json.loads(serve(json.dumps(batch).encode()))
    if "error" in reply:
        # Not one of our own errors, so that the traceback shows the application's line.
        raise ValueError(reply["error"])
    if pipe.connected:
        clock.discount(reply["waited"])
    return list(reply["results"])


def _done(results: list[Any]) -> PrimitiveJob:
    job = PrimitiveJob(PrimitiveResult, results, {"version": 2})
    job._submit()
    return job
