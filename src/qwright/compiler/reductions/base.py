"""What every reduction offers, and how they are chained."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from qwright.compiler.decoder import BitSum, Decoder
from qwright.model import Model


class Reduction(ABC):
    """Rewrites a model so that its optima map onto the original's, with the same value."""

    def __init__(self) -> None:
        self.notes: list[str] = []  # Any loss of exactness, with its bound.
        self._num_variables = 0

    def apply(self, model: Model) -> Model:
        """Return the rewritten model, leaving the given one as it is."""
        self._num_variables = len(model.variables)
        return self.rewrite(model.copy())

    @abstractmethod
    def rewrite(self, model: Model) -> Model:
        """Do the work on a private copy."""

    def invert(self, encodings: list[BitSum]) -> list[BitSum]:
        """From how bits give the rewritten model's variables, tell how they give the original's.

        Most steps only append variables, which are dropped here.
        """
        return encodings[: self._num_variables]


def reduce(model: Model, steps: Sequence[Reduction]) -> tuple[Model, Decoder]:
    """Apply steps that end in an all-binary model, then invert them in reverse order."""
    reduced = model
    for step in steps:
        reduced = step.apply(reduced)
    encodings = [BitSum(name, 0, [(bit, 1)]) for bit, name in enumerate(reduced.names)]
    for step in reversed(steps):
        encodings = step.invert(encodings)
    return reduced, Decoder(sign=model.sign, bits=reduced.names, variables=encodings)
