"""The protocol: clauses that guide a circuit's author, and by whose names faults are reported."""

import hashlib
from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, TypeAdapter

from qwright.circuits.tasks import BUILTIN
from qwright.errors import InputError
from qwright.yaml_file import read_yaml

Group = Literal["interface", "semantic"]
_ARMS: dict[str, list[Group]] = {
    "full": ["interface", "semantic"],
    "interface": ["interface"],
    "semantic": ["semantic"],
    "none": [],
}


class Diagnostic(BaseModel):
    """A broken clause and what was observed. It never quotes the protocol."""

    clause: str
    message: str

    def __str__(self) -> str:
        return f"[{self.clause}] {self.message}"


class CircuitLimits(BaseModel):
    """The largest circuit that is accepted, counted in standard gates."""

    model_config = ConfigDict(extra="forbid")

    operations: PositiveInt = Field(2000, le=100_000)
    parameters: PositiveInt = Field(256, le=10_000)


class Clauses(BaseModel):
    """A protocol file."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format: Literal[1] = 1
    name: str
    version: str
    limits: CircuitLimits = CircuitLimits()
    interface: dict[str, str] = {}
    semantic: dict[str, str] = {}
    # Semantic clauses whose failure is only noted.
    waive: list[str] = []


class Protocol(Clauses):
    """A protocol file, with the groups of its clauses that an author is shown."""

    sha256: str
    shown: list[Group]

    @classmethod
    def load(cls, choice: str) -> Self:
        """The built-in protocol as `full`, `interface`, `semantic` or `none`, or else a file."""
        builtin = BUILTIN / "protocol.yaml"
        path = builtin if choice in _ARMS else Path(choice)
        if not path.is_file():
            raise InputError(f"--protocol {choice} is no file, nor one of {', '.join(_ARMS)}.")
        clauses = read_yaml(path, TypeAdapter(Clauses))
        checked = read_yaml(builtin, TypeAdapter(Clauses)).semantic
        if unknown := [name for name in clauses.waive if name not in checked]:
            raise InputError(
                f"{path}: cannot waive {unknown[0]}; choose from {', '.join(checked)}."
            )
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        return cls(**dict(clauses), sha256=digest, shown=_ARMS.get(choice, _ARMS["full"]))

    def text(self, application: str, groups: tuple[Group, ...] = ("interface", "semantic")) -> str:
        """The shown clauses as YAML, less those for other applications; empty if there are none."""
        others = tuple({"vqe.", "qaoa.", "qsvm."} - {f"{application}."})
        content: dict[str, object] = {
            group: {
                name: clause
                for name, clause in getattr(self, group).items()
                if not name.startswith(others) and name not in self.waive
            }
            for group in groups
            if group in self.shown
        }
        if "interface" in content:
            content["limits"] = self.limits.model_dump()
        return yaml.safe_dump(content, sort_keys=False, width=10_000) if content else ""
