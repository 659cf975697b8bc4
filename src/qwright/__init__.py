"""Qwright: an optimization problem in plain words in, a verified Qiskit application out.

Each command is a function here. Nothing heavy is imported until one is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qwright.errors import InputError, QwrightError, RequirementError, WaitingForReply
    from qwright.workflows.circuit_check import circuit_check
    from qwright.workflows.circuit_deploy import circuit_deploy
    from qwright.workflows.circuit_generate import circuit_generate
    from qwright.workflows.circuit_select import circuit_select
    from qwright.workflows.compile import compile
    from qwright.workflows.formulate import formulate
    from qwright.workflows.run import run
    from qwright.workflows.solve import solve
    from qwright.workflows.stored import resume, show

_HOMES = {
    "InputError": "errors",
    "QwrightError": "errors",
    "RequirementError": "errors",
    "WaitingForReply": "errors",
    "circuit_check": "workflows.circuit_check",
    "circuit_deploy": "workflows.circuit_deploy",
    "circuit_generate": "workflows.circuit_generate",
    "circuit_select": "workflows.circuit_select",
    "compile": "workflows.compile",
    "formulate": "workflows.formulate",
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
