"""The whole problem in one circuit: its QUBO is the only block, and samples are then polished."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qwright.compiler.exports import pauli_terms
from qwright.compiler.qubo import Qubo, compile_model
from qwright.device.calibration import Device
from qwright.device.routing import without_dead_couplings
from qwright.errors import InputError, QwrightError
from qwright.model import Model
from qwright.record.trace import Witness
from qwright.record.whole import SampleScores, TrainedCircuit, WholeCircuit, WholeOutcome
from qwright.solver.ising import Ising
from qwright.solver.options import SearchOptions
from qwright.solver.training import Angles
from qwright.solver.wide_training import predict, train_wide

Bits = NDArray[np.float64]

# Without a device; a little more than IBM's largest has.
MOST_QUBITS = 200


def ising_of(qubo: Qubo) -> Ising:
    """The cost whose value on each basis state is the QUBO's energy."""
    (_, _, offset), *terms = pauli_terms(qubo)
    fields = {qubits[0]: weight for pauli, qubits, weight in terms if pauli == "Z"}
    couplings = tuple((on[0], on[1], weight) for pauli, on, weight in terms if pauli == "ZZ")
    return Ising(tuple(fields.get(q, 0.0) for q in range(qubo.num_bits)), couplings, offset)


class WholeCost:
    """A QUBO as one circuit's `cost`, which may lack a few couplings that `scored` has."""

    def __init__(self, qubo: Qubo, device: Device | None, keep_couplings: bool = False) -> None:
        most = device.num_qubits if device else MOST_QUBITS
        if not 0 < qubo.num_bits <= most:
            raise InputError(
                f"As one circuit, the problem needs {qubo.num_bits:,} qubits, and "
                f"{device.name if device else 'a simulation'} takes 1 to {most}. By default, "
                "`run` and `solve` split a problem into small circuits."
            )
        self.cost = self.scored = ising_of(qubo)
        if device and not keep_couplings:
            self.cost = replace(self.cost, couplings=without_dead_couplings(self.cost, device))

    def describe(self, angles: Angles, method: str) -> tuple[TrainedCircuit, float]:
        """The circuit with these angles, and its predicted mean energy."""
        prediction, kept = predict(self.cost, self.scored, angles), set(self.cost.couplings)
        circuit = TrainedCircuit(
            qubits=self.cost.num_qubits,
            gammas=angles[0],
            betas=angles[1],
            angles=method,
            prediction=prediction.method,
            exact=prediction.exact,
            omitted=[
                (i, j) for i, j, weight in self.scored.couplings if (i, j, weight) not in kept
            ],
        )
        return circuit, prediction.energy


@dataclass(frozen=True)
class WholeBlock:
    """Qubit q stands for the QUBO's bit q."""

    cost: Ising
    shots: int
    number: int = 0


class WholeSearch:
    """Driven as a `Search` is, but it hands out one block."""

    def __init__(self, model: Model, options: SearchOptions, device: Device | None = None) -> None:
        self.options, self._model, self._qubo = options, model, compile_model(model)
        self._whole = WholeCost(self._qubo, device)
        self.block = WholeBlock(self._whole.cost, options.shots)
        self._angles: Angles = ([], [])
        self._method = "none"
        self._outcome: WholeOutcome | None = None

    def __iter__(self) -> Iterator[WholeBlock]:
        return iter([self.block])

    def rounds(self) -> Iterator[list[WholeBlock]]:
        return iter([[self.block]])

    @property
    def best(self) -> tuple[float, bool]:
        return self.outcome().objective, self.outcome().feasible

    def train(self, block: WholeBlock) -> Angles:
        self._angles, self._method = train_wide(block.cost, self._whole.scored, self.options.layers)
        return list(self._angles[0]), list(self._angles[1])

    def accept(self, block: WholeBlock, circuit: Any, counts: Mapping[str, int]) -> None:
        """The answer is the best sample, polished or as it is."""
        samples = self._bits(counts)
        candidates = np.unique(np.vstack([samples, self._polished(samples)]), axis=0)
        values = min(map(self._decoded, candidates), key=self._rank)
        witness = Witness(
            fields=list(block.cost.fields),
            couplings=list(block.cost.couplings),
            gammas=self._angles[0],
            betas=self._angles[1],
            counts=dict(counts),
        )
        self._outcome = WholeOutcome(
            values=values,
            objective=self._model.evaluate(values),
            feasible=not self._model.violations(values),
            witness=witness,
            angles=self._method,
        )

    def outcome(self) -> WholeOutcome:
        if self._outcome is None:
            raise QwrightError("give the block's samples to accept before asking for the outcome")
        return self._outcome

    def compare(self, outcome: WholeOutcome) -> WholeCircuit:
        """The samples beside the prediction, and beside random bits that are treated alike."""
        witness = outcome.witness
        circuit, energy = self._whole.describe((witness.gammas, witness.betas), outcome.angles)
        samples = self._bits(witness.counts)
        random = np.random.default_rng(self.options.seed).random(samples.shape).round()
        return WholeCircuit(
            **dict(circuit),
            predicted_mean=self._model.sign * energy,
            samples=self._scores(samples),
            polished=self._scores(self._polished(samples)),
            random=self._scores(random),
            random_polished=self._scores(self._polished(random)),
        )

    def _bits(self, counts: Mapping[str, int]) -> Bits:
        width = self._qubo.num_bits
        if not counts or any(len(key) != width or key.strip("01") for key in counts):
            raise QwrightError(f"measure each of the {width} qubits once, into one register")
        return np.array([[*map(float, key[::-1])] for key in Counter(counts).elements()])

    def _polished(self, samples: Bits) -> Bits:
        """Steepest descent by single flips, which also repairs: a broken row has a penalty."""
        matrix, bits = self._qubo.matrix.toarray(), samples.copy()
        linear = matrix.diagonal()
        pairs, rows = matrix + matrix.T - 2 * np.diag(linear), np.arange(len(bits))
        rounding = 1e-12 * np.abs(matrix).max()
        while len(rows):
            change = (1 - 2 * bits[rows]) * (bits[rows] @ pairs + linear)
            falls = change.min(axis=1) < -rounding
            rows, flips = rows[falls], change.argmin(axis=1)[falls]
            bits[rows, flips] = 1 - bits[rows, flips]
        return bits

    def _decoded(self, bits: Bits) -> list[int | float]:
        return list(self._qubo.decoder.decode(bits.astype(int).tolist()).values())

    def _rank(self, values: list[int | float]) -> tuple[float, float]:
        missed = sum(by for _, by in self._model.violations(values))
        return missed, self._model.sign * self._model.evaluate(values)

    def _scores(self, samples: Bits) -> SampleScores:
        distinct, shots = np.unique(samples, axis=0, return_counts=True)
        missed, costs = np.array([self._rank(self._decoded(bits)) for bits in distinct]).T
        energy = np.average([self._qubo.energy(bits) for bits in distinct], weights=shots)
        feasible, sign = missed == 0, self._model.sign
        return SampleScores(
            mean=sign * energy,
            best=sign * costs[feasible].min() if feasible.any() else None,
            feasible_share=shots[feasible].sum() / len(samples),
        )
