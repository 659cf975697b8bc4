"""What Codegen can read: facts generated from what is installed, and the cookbook."""

import dataclasses
import inspect
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from pydantic import BaseModel

from qwright import blocks
from qwright.settings import Settings

_COOKBOOK = Path(__file__).with_name("cookbook")


def environment_facts(settings: Settings) -> str:
    libraries = ", ".join(f"{n} {version(n)}" for n in ("qiskit", "qiskit-aer", "numpy", "scipy"))
    return (
        f"Python {platform.python_version()}, {libraries}. Limits: {settings.qubits} qubits, "
        f"{settings.sandbox_seconds:g} s, {settings.sandbox_memory_mb} MB; no files, network or "
        "processes. Imports: those, qwright.blocks, qwright.model and the pure standard library."
    )


def cookbook(kernel: str) -> str:
    return (_COOKBOOK / f"{kernel}.md").read_text("utf-8")


def blocks_manifest(kernel: str) -> str:
    """Signatures and first lines of the docstrings of `qwright.blocks`, for one kernel."""
    names = [*blocks.API["any"], *blocks.API[kernel]]
    return "\n".join(_entry(f"blocks.{name}", getattr(blocks, name)) for name in names)


def _entry(name: str, thing: Any) -> str:
    summary = (inspect.getdoc(thing) or "").partition("\n")[0]
    if not inspect.isclass(thing):
        return f"{name}{_signature(thing)}: {summary}"
    lines = [f"class {name}: {summary}"]
    if fields := _fields(thing):
        lines.append(f"  fields: {', '.join(fields)}")
    for member, value in vars(thing).items():
        if not member.startswith(("_", "model_")) and inspect.isfunction(value):
            lines.append(_entry(f"  .{member}", value))
        elif not member.startswith("_") and isinstance(value, property):
            lines.append(f"  .{member}")
    return "\n".join(lines)


def _fields(kind: type) -> list[str]:
    declared: dict[str, Any]
    if issubclass(kind, BaseModel):
        declared = {name: field.annotation for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        declared = {field.name: field.type for field in dataclasses.fields(kind)}
    else:
        return []
    public = {name: of for name, of in declared.items() if not name.startswith("_")}
    return [f"{name}: {_short(inspect.formatannotation(of))}" for name, of in public.items()]


def _signature(function: Any) -> str:
    written = re.sub(r"\(self(, )?", "(", str(inspect.signature(function)))
    return _short(written.replace(inspect.formatannotation(ArrayLike), "ArrayLike"))


def _short(annotation: str) -> str:
    """Without module paths and quotes, which cost tokens and say nothing."""
    return re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Za-z])|['~]", "", annotation)
