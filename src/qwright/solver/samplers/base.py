"""What every sampler is: costs go in, in batches, and counts come out."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from qwright.errors import InputError
from qwright.solver.ising import Ising

# Keyed as Qiskit does it: qubit 0 is the last digit.
Counts = dict[str, int]


class Sampler(ABC):
    # False only where the samples come from a quantum computer or a simulated circuit.
    classical = True
    paid = False
    max_qubits: int | None = None

    def __init__(self, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)

    def sample(self, costs: Sequence[Ising], shots: int) -> Iterator[Counts]:
        """At most `shots` samples of each cost, in order; each may be drawn only when asked for."""
        widest = max((cost.num_qubits for cost in costs), default=0)
        if self.max_qubits is not None and widest > self.max_qubits:
            raise InputError(f"This sampler takes {self.max_qubits} qubits at most, not {widest}.")
        return iter(self.draw(costs, shots))

    @abstractmethod
    def draw(self, costs: Sequence[Ising], shots: int) -> Iterable[Counts]:
        """The same, for costs that the sampler can take."""


def counts_of(bits: ArrayLike) -> Counts:
    """From a row of bits for each shot, in which column q is qubit q."""
    digits = np.asarray(bits, np.uint8)[:, ::-1] + ord("0")
    return dict(Counter(row.tobytes().decode() for row in digits))
