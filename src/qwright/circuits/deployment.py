"""What `circuit deploy` records: the size of its jobs, the calibration, and the errors."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel
from qiskit import QuantumCircuit

from qwright.circuits.experiment import Observable, physical_qubits
from qwright.record.schema import Result, SummaryRows


class JobSize(BaseModel):
    """What will be sent: a job a repeat, each with the same circuits."""

    jobs: int
    circuits: int
    shots: int
    depth: int
    two_qubit_gates: int
    physical_qubits: list[int]

    @classmethod
    def of(cls, circuits: Sequence[QuantumCircuit], shots: int, repeats: int) -> Self:
        return cls(
            jobs=repeats,
            circuits=len(circuits),
            shots=shots,
            depth=max(circuit.depth() for circuit in circuits),
            two_qubit_gates=max(circuit.num_nonlocal_gates() for circuit in circuits),
            physical_qubits=sorted({q for circuit in circuits for q in physical_qubits(circuit)}),
        )

    def __str__(self) -> str:
        return (
            f"{self.jobs * self.circuits * self.shots:,} shots (jobs {self.jobs} × circuits "
            f"{self.circuits} × shots {self.shots:,}) on qubits {self.physical_qubits}; "
            f"depth up to {self.depth}, two-qubit gates up to {self.two_qubit_gates}"
        )


class Estimate(BaseModel):
    """One quantity, with its value in each repeat."""

    name: str
    reference: float
    noiseless: float
    values: list[float]
    # With readout mitigation; `values` are always as measured.
    mitigated: list[float] | None = None


class DeployResult(Result):
    """How a verified circuit fared on a backend."""

    run: str
    task: str
    source_sha256: str
    semantic_valid: bool
    backend: str
    backend_kind: Literal["ideal simulator", "noisy simulator", "device"]
    size: JobSize
    job_ids: list[str]
    estimates: list[Estimate]
    mean_absolute_error: float
    # The standard deviation between repeats, averaged over quantities; None for a single repeat.
    spread: float | None
    calibration: str | None
    mitigated_error: float | None = None
    # Only an energy has these; the tolerance is held against the mitigated error, if there is one.
    unit: str = ""
    tolerance: float | None = None
    within_tolerance: bool | None = None
    notes: list[str] = []

    def summary(self) -> SummaryRows:
        rows = [
            ("Circuit", f"{self.run} ({self.task}); its hash and its local result were verified"),
            ("Backend", f"{self.backend} ({self.backend_kind})"),
            ("Sent", str(self.size)),
        ]
        if not self.semantic_valid:
            rows.append(("Warning", "this circuit failed the semantic audit"))
        for estimate in self.estimates:
            rows.append((estimate.name.capitalize(), _values_text(estimate)))
        spread = "" if self.spread is None else f", spread between repeats {self.spread:.5f}"
        rows.append(("Mean absolute error", self._error_text(self.mean_absolute_error) + spread))
        if self.mitigated_error is not None:
            rows.append(("With readout mitigation", self._error_text(self.mitigated_error)))
        rows += [("Jobs", ", ".join(self.job_ids))] if self.job_ids else []
        return rows + [("Note", note) for note in self.notes]

    def _error_text(self, error: float) -> str:
        text = f"{error:.5f} {self.unit}".strip()
        if self.tolerance is None:
            return text
        times = "within" if error <= self.tolerance else f"{error / self.tolerance:.3g} times"
        return f"{text} ({times} the tolerance of {self.tolerance:g})"


def _values_text(estimate: Estimate) -> str:
    def listed(values: list[float]) -> str:
        return ", ".join(f"{value:.5f}" for value in values)

    mitigated = f"; mitigated {listed(estimate.mitigated)}" if estimate.mitigated else ""
    return f"{listed(estimate.values)}{mitigated}; exactly {estimate.reference:.5f}"


def compared(
    wanted: Sequence[Observable], repeats: Sequence[Sequence[float]]
) -> tuple[list[Estimate], float, float | None]:
    """The estimates by observable, their mean absolute error, and their spread."""
    values = np.array(repeats)
    found = [
        Estimate(name=o.name, reference=o.reference, noiseless=o.noiseless, values=column.tolist())
        for o, column in zip(wanted, values.T, strict=True)
    ]
    error = float(np.abs(values - [observable.reference for observable in wanted]).mean())
    return found, error, float(values.std(axis=0, ddof=1).mean()) if len(values) > 1 else None
