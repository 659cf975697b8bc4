"""Qwright: an optimization problem in plain words in, a verified Qiskit application out.

Each command is a function here. Nothing heavy is imported until one is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qwright.errors import InputError, QwrightError, RequirementError, WaitingForReply
    from qwright.workflows.run import run
    from qwright.workflows.solve import solve
    from qwright.workflows.stored import resume, show

_HOMES = {
    "InputError": "errors",
    "QwrightError": "errors",
    "RequirementError": "errors",
    "WaitingForReply": "errors",
    "resume": "workflows.stored",
    "run": "workflows.run",
    "show": "workflows.stored",
    "solve": "workflows.solve",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qwright' has no attribute {name!r}")
    return getattr(import_module(f"qwright.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
