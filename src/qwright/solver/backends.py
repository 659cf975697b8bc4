"""Where circuits run: Aer, a noisy model of an IBM device, or the device itself."""

from collections.abc import Iterable
from types import ModuleType
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit.providers import BackendV2, QiskitBackendNotFoundError
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2, SamplerV2

from qwright.errors import InputError

DEFAULT_SHOTS = 1024


def is_remote(name: str) -> bool:
    """Whether the backend of this name is a real device, reached over the network."""
    return name.startswith("ibm_")


def resolve_backend(name: str) -> BackendV2:
    """The backend called `aer`, `fake_manila` (or `FakeManilaV2`), `ibm_fez` and so on."""
    if name == "aer":
        return AerSimulator()
    if name.lower().startswith("fake"):
        return _fake_backend(name)
    if not is_remote(name):
        raise InputError(
            f"unknown backend {name!r}: use aer, a fake backend such as fake_manila, "
            "or an IBM device such as ibm_fez"
        )
    try:
        return ibm_service().backend(name)
    except QiskitBackendNotFoundError:
        raise InputError(f"your IBM Quantum account has no device called {name!r}") from None


def ibm_service() -> Any:
    """The user's saved IBM Quantum account; `.job(id)` finds a job that was submitted before."""
    runtime = _runtime()
    try:
        return runtime.QiskitRuntimeService()
    except runtime.exceptions.IBMError as error:
        raise InputError(
            f"cannot open an IBM Quantum account ({error.message}); "
            "save one with QiskitRuntimeService.save_account"
        ) from error


def to_isa(circuit: QuantumCircuit, backend: BackendV2, seed: int = 0) -> QuantumCircuit:
    """The circuit in the backend's own gates; observables must follow its `layout`."""
    if circuit.layout is not None:
        return circuit
    if isinstance(backend, AerSimulator):
        # Aer rebuilds its target at every use, which takes longer than simulating a block.
        if circuit.count_ops().keys() <= {
            "barrier",
            "measure",
            *backend.configuration().basis_gates,
        }:
            return circuit
        return transpile(circuit, backend, optimization_level=0, seed_transpiler=seed)
    if circuit.num_qubits > backend.num_qubits:
        raise InputError(
            f"the circuit needs {circuit.num_qubits} qubits, "
            f"but {backend.name} has {backend.num_qubits}"
        )
    return transpile(circuit, backend, optimization_level=2, seed_transpiler=seed)


def sampler(backend: str | BackendV2 = "aer", seed: int = 0) -> BaseSamplerV2:
    """A SamplerV2 that transpiles for its backend and gives each job a fresh seed from `seed`."""
    return _Sampler(backend, seed)


def estimator(backend: str | BackendV2 = "aer", seed: int = 0) -> BaseEstimatorV2:
    """An EstimatorV2 that transpiles and lays observables out to match; exact on `aer`."""
    return _Estimator(backend, seed)


class _Primitive:
    def __init__(self, backend: str | BackendV2, seed: int) -> None:
        self._backend = resolve_backend(backend) if isinstance(backend, str) else backend
        self._seed = seed
        self._random = np.random.default_rng(seed)

    def _fresh_seed(self) -> int:
        return int(self._random.integers(2**31))

    def _runtime_options(self) -> dict[str, Any]:
        if is_remote(self._backend.name):
            return {}
        return {"simulator": {"seed_simulator": self._fresh_seed()}}


class _Sampler(_Primitive, BaseSamplerV2):  # type: ignore[misc]
    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> Any:
        coerced = [SamplerPub.coerce(pub, shots or DEFAULT_SHOTS) for pub in pubs]
        if any("measure" not in pub.circuit.count_ops() for pub in coerced):
            raise ValueError("the circuit measures nothing: end it with measure_all()")
        ready = [
            SamplerPub(
                to_isa(pub.circuit, self._backend, self._seed), pub.parameter_values, pub.shots
            )
            for pub in coerced
        ]
        if not isinstance(self._backend, AerSimulator):
            return _runtime().Sampler(self._backend, self._runtime_options()).run(ready)
        # Aer's sampler would repeat the same samples in every job that shared its seed.
        return SamplerV2.from_backend(self._backend, seed=self._fresh_seed()).run(ready)


class _Estimator(_Primitive, BaseEstimatorV2):  # type: ignore[misc]
    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> Any:
        ready = [self._laid_out(EstimatorPub.coerce(pub, precision)) for pub in pubs]
        if not isinstance(self._backend, AerSimulator):
            return _runtime().Estimator(self._backend, self._runtime_options()).run(ready)
        options = {"run_options": {"seed_simulator": self._fresh_seed()}}
        return EstimatorV2.from_backend(self._backend, options=options).run(ready)

    def _laid_out(self, pub: EstimatorPub) -> EstimatorPub:
        circuit = to_isa(pub.circuit, self._backend, self._seed)
        if circuit is pub.circuit:
            return pub
        observables = pub.observables.apply_layout(circuit.layout, circuit.num_qubits)
        return EstimatorPub(circuit, observables, pub.parameter_values, pub.precision)


def _fake_backend(name: str) -> BackendV2:
    def plain(text: str) -> str:
        return text.lower().replace("_", "").removesuffix("v2")

    _runtime()
    from qiskit_ibm_runtime import fake_provider

    for class_name, member in vars(fake_provider).items():
        if hasattr(member, "backend_name") and plain(class_name) == plain(name):
            return member()
    raise InputError(
        f"qiskit-ibm-runtime has no fake backend called {name!r}; try fake_manila or fake_fez"
    )


def _runtime() -> ModuleType:
    try:
        import qiskit_ibm_runtime
    except ImportError:
        raise InputError(
            "fake backends and IBM devices need qiskit-ibm-runtime: install qwright[ibm]"
        ) from None
    runtime: ModuleType = qiskit_ibm_runtime
    return runtime
