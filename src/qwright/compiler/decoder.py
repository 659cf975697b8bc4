"""The way back from bits to a model's variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from qwright.errors import InputError


@dataclass(frozen=True)
class Encoding:
    """A variable's value: `offset` plus the weights of its set bits."""

    name: str
    offset: int
    bits: list[tuple[int, int]]  # (bit number, weight)


class Decoder(BaseModel, frozen=True):
    """Bit names, and each variable's encoding; the objective is `sign` times the energy."""

    format: Literal[1] = 1
    sign: int
    bits: list[str]
    variables: list[Encoding]

    def decode(self, bits: Sequence[int] | Mapping[str, int] | str) -> dict[str, int]:
        """Return values by name, from bits in order, bits by name, or a Qiskit counts key."""
        if isinstance(bits, str):
            bits = [int(digit) for digit in reversed(bits.replace(" ", ""))]
        elif isinstance(bits, Mapping):
            bits = [bits[name] for name in self.bits]
        if len(bits) != len(self.bits) or not set(bits) <= {0, 1}:
            raise InputError(f"Decoding needs {len(self.bits)} bits, each 0 or 1.")
        return {
            variable.name: variable.offset + sum(w for bit, w in variable.bits if bits[bit])
            for variable in self.variables
        }
