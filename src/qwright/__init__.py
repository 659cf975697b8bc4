"""Qwright: an optimization problem in plain words in, a verified Qiskit application out.

Each command is a function here. Nothing heavy is imported until one is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qwright.bench.protocol import bench_protocol
    from qwright.bench.qpipe import bench_qpipe
    from qwright.bench.qubobench import bench_qubobench
    from qwright.compiler.decoder import Decoder
    from qwright.compiler.exports import to_bqm, to_operator
    from qwright.compiler.qubo import compile_model
    from qwright.compiler.reading import read_model
    from qwright.errors import InputError, QwrightError, RequirementError, WaitingForReply
    from qwright.verify.certificate import certify
    from qwright.workflows.circuit.check import circuit_check
    from qwright.workflows.circuit.deploy import circuit_deploy
    from qwright.workflows.circuit.generate import circuit_generate
    from qwright.workflows.circuit.select import circuit_select
    from qwright.workflows.compile import compile
    from qwright.workflows.formulate import formulate
    from qwright.workflows.run import run
    from qwright.workflows.solve import solve
    from qwright.workflows.stored import resume, show

_HOMES = {
    "Decoder": "compiler.decoder",
    "InputError": "errors",
    "QwrightError": "errors",
    "RequirementError": "errors",
    "WaitingForReply": "errors",
    "bench_protocol": "bench.protocol",
    "bench_qpipe": "bench.qpipe",
    "bench_qubobench": "bench.qubobench",
    "certify": "verify.certificate",
    "circuit_check": "workflows.circuit.check",
    "circuit_deploy": "workflows.circuit.deploy",
    "circuit_generate": "workflows.circuit.generate",
    "circuit_select": "workflows.circuit.select",
    "compile": "workflows.compile",
    "compile_model": "compiler.qubo",
    "formulate": "workflows.formulate",
    "read_model": "compiler.reading",
    "resume": "workflows.stored",
    "run": "workflows.run",
    "show": "workflows.stored",
    "solve": "workflows.solve",
    "to_bqm": "compiler.exports",
    "to_operator": "compiler.exports",
}
# Spelled out, since a type checker does not compute it.
__all__ = [
    "Decoder",
    "InputError",
    "QwrightError",
    "RequirementError",
    "WaitingForReply",
    "bench_protocol",
    "bench_qpipe",
    "bench_qubobench",
    "certify",
    "circuit_check",
    "circuit_deploy",
    "circuit_generate",
    "circuit_select",
    "compile",
    "compile_model",
    "formulate",
    "read_model",
    "resume",
    "run",
    "show",
    "solve",
    "to_bqm",
    "to_operator",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qwright' has no attribute {name!r}")
    return getattr(import_module(f"qwright.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
