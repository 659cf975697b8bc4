"""Classical controls, which show what the circuits add to the search around them."""

from collections.abc import Iterator, Sequence

import numpy as np

from qwright.solver.ising import Ising
from qwright.solver.samplers.base import Counts, Sampler, counts_of

# The coins' inverse temperature, for a cost with standard deviation 1.
COLDNESS = 2.0


class UniformSampler(Sampler):
    """Every state alike."""

    def draw(self, costs: Sequence[Ising], shots: int) -> Iterator[Counts]:
        for cost in costs:
            yield counts_of(self.random.integers(2, size=(shots, cost.num_qubits)))


class CoinSampler(Sampler):
    """Each bit by itself, leaning the way of its field."""

    def draw(self, costs: Sequence[Ising], shots: int) -> Iterator[Counts]:
        for cost in costs:
            chances = (1 + np.tanh(COLDNESS * np.array(cost.normalized().fields))) / 2
            yield counts_of(self.random.random((shots, cost.num_qubits)) < chances)
