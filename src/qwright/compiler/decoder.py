"""The way back from bits to a model's variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, Field

from qwright.errors import InputError
from qwright.model import Model


@dataclass(frozen=True)
class BitSum:
    """A variable's value: `offset` plus the weights of its set bits."""

    name: str
    offset: int
    bits: list[tuple[int, int]]  # (bit number, weight)


class Decoder(BaseModel, frozen=True):
    """Bit names, and each variable's encoding; the objective is `sign` times the energy."""

    format: Literal[1, 2] = 1
    sign: int
    bits: list[str]
    variables: list[BitSum]
    # Format 2: a stored model over `variables`, whose reported quantities are the solution.
    definitions: dict[str, Any] | None = Field(None, exclude_if=lambda given: given is None)
    # Format 2: continuous variables that are multiples of a step, whose number is in `variables`.
    steps: dict[str, float] = Field({}, exclude_if=lambda given: not given)

    def decode(self, bits: Sequence[int] | Mapping[str, int] | str) -> dict[str, Any]:
        """Return values by name, from bits in order, bits by name, or a Qiskit counts key."""
        if isinstance(bits, str):
            bits = ["01".find(digit) for digit in reversed(bits.replace(" ", ""))]
        elif isinstance(bits, Mapping):
            if missing := [name for name in self.bits if name not in bits]:
                raise InputError(f"Decoding needs a value for the bit {missing[0]!r}.")
            bits = [bits[name] for name in self.bits]
        if len(bits) != len(self.bits) or not set(bits) <= {0, 1}:
            raise InputError(f"Decoding needs {len(self.bits)} bits, each 0 or 1.")
        values = {
            variable.name: variable.offset + sum(w for bit, w in variable.bits if bits[bit])
            for variable in self.variables
        }
        if self._defining is None:
            return values
        return {
            name: values[name] if name in values and name not in self.steps else value
            for name, value in self._defining.quantities(values).items()
        }

    @cached_property
    def _defining(self) -> Model | None:
        return None if self.definitions is None else Model.from_json(self.definitions)
