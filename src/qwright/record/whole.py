"""What is recorded of one circuit for a whole problem."""

from typing import Literal

from pydantic import BaseModel

from qwright.record.estimate import noise_warning
from qwright.record.evidence import Check
from qwright.record.schema import SummaryRows
from qwright.record.trace import Witness
from qwright.wording import counted, number_text, share_text


class WholeOutcome(BaseModel):
    """The best of one circuit's samples after polishing, and that circuit."""

    kernel: Literal["whole"] = "whole"
    values: list[int | float]
    objective: float
    feasible: bool
    witness: Witness
    # How the angles were found.
    angles: str


class TrainedCircuit(BaseModel):
    """One QAOA circuit for a whole QUBO."""

    qubits: int
    gammas: list[float]
    betas: list[float]
    # How the angles were found, how the mean energy was predicted, and whether that is exact.
    angles: str
    prediction: str
    exact: bool
    # Pairs of bits whose couplings lie on dead couplers. Predictions and scores still count them.
    omitted: list[tuple[int, int]]

    def rows(self, mean: float) -> SummaryRows:
        kind = "exact" if self.exact else "approximate"
        rows = [
            ("Circuit", f"{self.qubits} qubits, {counted(len(self.gammas), 'layer')}"),
            ("Angles", self.angles),
            ("Predicted mean", f"{number_text(mean)} without noise; {kind}, by {self.prediction}"),
        ]
        if self.omitted:
            left_out = f"{counted(len(self.omitted), 'coupling')} on dead couplers"
            rows.append(("Left out", f"{left_out}; means still count every coupling"))
        return rows


class ExportedCircuit(TrainedCircuit):
    """What `compile --backend` wrote. Aer needs no routing, so it has none of these figures."""

    backend: str
    two_qubit_gates: int | None = None
    two_qubit_depth: int | None = None
    # The product over the two-qubit gates.
    fidelity: float | None = None
    seconds_a_shot: float | None = None
    checks: list[Check] = []

    def warnings(self) -> list[str]:
        if self.fidelity is None or self.two_qubit_gates is None:
            return []
        return noise_warning(self.backend, self.fidelity, self.two_qubit_gates)

    def rows(self, mean: float) -> SummaryRows:
        rows = super().rows(mean)
        if self.fidelity is not None:
            size = (
                f"{self.two_qubit_gates:,} two-qubit gates in a depth of {self.two_qubit_depth:,}"
            )
            rows.append(("Routed", f"for {self.backend}: {size}, fidelity {self.fidelity:.2g}"))
        return rows + [("Checked", check.detail) for check in self.checks]


class SampleScores(BaseModel):
    """In the user's sense and units. `mean` includes penalties; `best` is the best feasible one."""

    mean: float
    best: float | None
    feasible_share: float

    def __str__(self) -> str:
        best = "none feasible" if self.best is None else f"best {number_text(self.best)}"
        share = f", {share_text(self.feasible_share)} feasible" * (0 < self.feasible_share < 1)
        return f"mean {self.mean:.6g}, {best}{share}"


class WholeCircuit(TrainedCircuit):
    """The circuit's samples beside as many random bit strings, before and after polishing."""

    # Without angles, as for a sampler that is no circuit, it is that of random bits.
    predicted_mean: float
    samples: SampleScores
    polished: SampleScores
    random: SampleScores
    random_polished: SampleScores

    def summary(self, value: str, other_sampler: str | None) -> SummaryRows:
        source = f"the sampler '{other_sampler}', with no circuit" if other_sampler else "a circuit"
        gain = "as drawn" if self.samples.best == self.polished.best else "polished classically"
        return [
            *([] if other_sampler else self.rows(self.predicted_mean)),
            ("Samples", f"{self.samples}; after classical polishing, {self.polished}"),
            ("Random bits", f"{self.random}; after the same polishing, {self.random_polished}"),
            ("Value", f"{value}, from a sample of {source}, {gain}"),
        ]
