"""A circuit as plain data: the one form in which circuits leave the sandbox."""

import hashlib
import re

from pydantic import BaseModel

from qwright.errors import QwrightError

NOT_UNITARY = ("measure", "reset", "classical control")
# A name, its qubits, and its angles: numbers, or formulas in the parameters p0, p1, ...
Step = tuple[str, list[int], list[float | str]]


class ListingError(QwrightError):
    """A circuit cannot be written as a listing, or a listing is no circuit."""


class Listing(BaseModel):
    """Parameter names in order, and the steps. The k-th measurement gives bit k of a sample."""

    qubits: int
    parameters: list[str] = []
    steps: list[Step]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @property
    def measured(self) -> list[int]:
        return [qubit for name, on, _ in self.steps if name == "measure" for qubit in on]

    def spelled(self, formula: str) -> str:
        """A formula with the module's own parameter names."""
        names = {f"p{index}": name for index, name in enumerate(self.parameters)}
        return re.sub(r"\bp\d+\b", lambda slot: names.get(slot[0], slot[0]), formula)[:200]
