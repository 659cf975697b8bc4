"""Backends by name: Aer, a noisy model of an IBM device, or the device itself."""

from functools import cache
from types import ModuleType
from typing import Any

from qiskit.providers import BackendV2, QiskitBackendNotFoundError
from qiskit_aer import AerSimulator

from qwright.errors import InputError, QwrightError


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
    service = ibm_service()
    try:
        return service.backend(name)
    except QiskitBackendNotFoundError:
        # The client hides a listing that failed, and takes it for an empty one.
        names = [backend.name for backend in service.backends()]
    if not names:
        raise QwrightError(
            "IBM's service listed no device at all: the listing failed, or your instance has "
            "none. Try again later."
        )
    raise InputError(
        f"your IBM Quantum account has no device called {name!r}; it has {', '.join(names)}"
    )


def ibm_service() -> Any:
    """The user's saved IBM Quantum account; `.job(id)` finds a job that was submitted before."""
    runtime = ibm_runtime()
    try:
        return runtime.QiskitRuntimeService()
    except runtime.exceptions.IBMError as error:
        raise InputError(
            f"cannot open an IBM Quantum account ({error.message}); "
            "save one with QiskitRuntimeService.save_account"
        ) from error


@cache
def _fake_backend(name: str) -> BackendV2:
    def plain(text: str) -> str:
        return text.lower().replace("_", "").removesuffix("v2")

    ibm_runtime()
    from qiskit_ibm_runtime import fake_provider

    for class_name, member in vars(fake_provider).items():
        if hasattr(member, "backend_name") and plain(class_name) == plain(name):
            return member()
    raise InputError(
        f"qiskit-ibm-runtime has no fake backend called {name!r}; try fake_manila or fake_fez"
    )


def ibm_runtime() -> ModuleType:
    try:
        import qiskit_ibm_runtime
    except ImportError:
        raise InputError(
            "fake backends and IBM devices need qiskit-ibm-runtime: install qwright[ibm]"
        ) from None
    runtime: ModuleType = qiskit_ibm_runtime
    return runtime
