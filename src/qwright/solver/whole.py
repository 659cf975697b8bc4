"""The whole problem in one circuit: its QUBO is the only block, and samples are then polished."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from qwright.compiler.exports import pauli_terms
from qwright.compiler.qubo import Qubo, compile_model
from qwright.device.calibration import Device
from qwright.device.routing import may_be_omitted, without_dead_couplings
from qwright.errors import InputError, QwrightError
from qwright.model import Model
from qwright.record.evidence import Check
from qwright.record.trace import Witness
from qwright.record.whole import TrainedCircuit, WholeCircuit, WholeOutcome
from qwright.solver.ising import Ising
from qwright.solver.options import SearchOptions
from qwright.solver.polishing import QuboSamples
from qwright.solver.training import Angles
from qwright.solver.wide_training import predict, train_wide

# Without a device; a little more than IBM's largest has.
MOST_QUBITS = 200


def ising_of(qubo: Qubo) -> Ising:
    """The cost whose value on each basis state is the QUBO's energy."""
    (_, _, offset), *terms = pauli_terms(qubo)
    fields = {qubits[0]: weight for pauli, qubits, weight in terms if pauli == "Z"}
    couplings = tuple((on[0], on[1], weight) for pauli, on, weight in terms if pauli == "ZZ")
    return Ising(tuple(fields.get(q, 0.0) for q in range(qubo.num_bits)), couplings, offset)


def require_fit(model: Model, backend: str | None) -> None:
    """Refuse, before anything else is done, a model that is too wide for one circuit."""
    from qwright.device.backends import resolve_backend

    device = None if backend is None or backend == "aer" else Device.of(resolve_backend(backend))
    # This spares compiling a model that is far too large.
    _require_width(max(sum(variable.is_binary for variable in model.variables), 1), device)
    _require_width(compile_model(model).num_bits, device)


def _require_width(qubits: int, device: Device | None) -> None:
    most = device.num_qubits if device else MOST_QUBITS
    if not qubits:
        raise InputError("The problem leaves nothing to decide, so it makes no circuit.")
    if qubits > most:
        raise InputError(
            f"As one circuit, the problem needs {qubits:,} qubits or more, and "
            f"{device.name if device else 'a simulation'} takes {most}. By default, `run` and "
            "`solve` split a problem into small circuits."
        )


class WholeCost:
    """A QUBO as one circuit's `cost`, which may lack a few couplings that `scored` has."""

    def __init__(self, qubo: Qubo, device: Device | None, keep_couplings: bool = False) -> None:
        _require_width(qubo.num_bits, device)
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
        self.options, self._model, self._samples = options, model, QuboSamples(model)
        self._whole = WholeCost(self._samples.qubo, device)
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
        values = self._samples.best(counts)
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


def replay(model: Model, outcome: WholeOutcome, values: Sequence[float]) -> Check:
    """Whether the circuit's cost is the model's QUBO, and the answer follows from its samples."""
    samples, witness = QuboSamples(model), outcome.witness
    cost = ising_of(samples.qubo)
    lacking = set(cost.couplings) - set(witness.couplings)
    if (
        tuple(witness.fields) != cost.fields
        or witness.couplings != [c for c in cost.couplings if c not in lacking]
        or not may_be_omitted(lacking, cost)
    ):
        fault = "The circuit's cost is not the model's QUBO: use block.cost unchanged."
    elif any(len(key) != cost.num_qubits or key.strip("01") for key in witness.counts or [""]):
        fault = "The counts are not samples of the QUBO's bits."
    elif samples.best(witness.counts) != list(values):
        fault = "The samples lead to another answer: report search.outcome() unchanged."
    else:
        detail = "The answer is the best of the samples, after classical polishing."
        return Check(name="moves", passed=True, detail=detail)
    return Check(name="moves", passed=False, detail=fault)


def compare(model: Model, outcome: WholeOutcome, seed: int) -> WholeCircuit:
    """The samples beside the prediction, and beside random bits that are treated alike."""
    samples, witness = QuboSamples(model), outcome.witness
    whole = WholeCost(samples.qubo, None)
    whole.cost = replace(whole.cost, couplings=tuple(witness.couplings))
    circuit, energy = whole.describe((witness.gammas, witness.betas), outcome.angles)
    drawn = samples.bits(witness.counts)
    # A stream of its own: a sampler of uniform shots may have the same seed.
    random = np.random.default_rng([seed, 1]).random(drawn.shape).round()
    return WholeCircuit(
        **dict(circuit),
        predicted_mean=model.sign * energy,
        samples=samples.scores(drawn),
        polished=samples.scores(samples.polished(drawn)),
        random=samples.scores(random),
        random_polished=samples.scores(samples.polished(random)),
    )
