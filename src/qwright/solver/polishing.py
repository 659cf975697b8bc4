"""Samples of a model's QUBO: polished classically, decoded, and scored on the model itself."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from qwright.compiler.qubo import compile_model
from qwright.errors import QwrightError
from qwright.model import Model
from qwright.record.whole import SampleScores

Bits = NDArray[np.float64]

_LEVEL_SWEEPS = 20


class QuboSamples:
    """`Bits` have a row for each shot."""

    def __init__(self, model: Model) -> None:
        self.model, self.qubo = model, compile_model(model)

    def best(self, counts: Mapping[str, int]) -> list[int | float]:
        """The model's values in the best sample, polished or as it is."""
        samples = self.bits(counts)
        candidates = np.unique(np.vstack([samples, self.polished(samples)]), axis=0)
        return min(map(self._decoded, candidates), key=self._rank)

    def bits(self, counts: Mapping[str, int]) -> Bits:
        width = self.qubo.num_bits
        if not counts or any(len(key) != width or key.strip("01") for key in counts):
            raise QwrightError(f"measure each of the {width} qubits once, into one register")
        return np.array([[*map(float, key[::-1])] for key in sorted(Counter(counts).elements())])

    def polished(self, samples: Bits) -> Bits:
        """Descent by single flips, which also repairs: a broken row has a penalty."""
        matrix, bits = self.qubo.matrix.toarray(), samples.copy()
        linear = matrix.diagonal()
        pairs, rows = matrix + matrix.T - 2 * np.diag(linear), np.arange(len(bits))
        rounding = 1e-12 * np.abs(matrix).max()
        while len(rows):
            change = (1 - 2 * bits[rows]) * (bits[rows] @ pairs + linear)
            falls = change.min(axis=1) < -rounding
            rows, flips = rows[falls], change.argmin(axis=1)[falls]
            bits[rows, flips] = 1 - bits[rows, flips]
        # Flips that change nothing lead off plateaus, which equal weights make common.
        coins = np.random.default_rng(0)
        for bit in np.tile(np.arange(len(linear)), _LEVEL_SWEEPS):
            change = (1 - 2 * bits[:, bit]) * (bits @ pairs[bit] + linear[bit])
            flipped = change < coins.choice([-rounding, rounding], len(bits))
            bits[flipped, bit] = 1 - bits[flipped, bit]
        return bits

    def _decoded(self, bits: Bits) -> list[int | float]:
        return self.model.ordered(self.qubo.decoder.decode(bits.astype(int).tolist()))

    def _rank(self, values: list[int | float]) -> tuple[float, float]:
        missed = sum(by for _, by in self.model.violations(values))
        return missed, self.model.sign * self.model.evaluate(values)

    def scores(self, samples: Bits) -> SampleScores:
        distinct, shots = np.unique(samples, axis=0, return_counts=True)
        missed, costs = np.array([self._rank(self._decoded(bits)) for bits in distinct]).T
        energy = np.average([self.qubo.energy(bits) for bits in distinct], weights=shots)
        feasible, sign = missed == 0, self.model.sign
        return SampleScores(
            mean=sign * energy,
            best=sign * costs[feasible].min() if feasible.any() else None,
            feasible_share=shots[feasible].sum() / len(samples),
        )
