"""What `circuit deploy` records: the size of its jobs, the calibration, and the errors."""

import json
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel
from qiskit import QuantumCircuit
from qiskit.providers import BackendV2

from qwright.circuits.experiment import Observable, physical_qubits
from qwright.record.schema import Result, SummaryRows

CALIBRATION = "calibration.json"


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


def calibration_snapshot(backend: BackendV2) -> str | None:
    """The backend's properties as it reports them now, as JSON; Aer has none."""
    properties = backend.properties() if hasattr(backend, "properties") else None
    if properties is None:
        return None
    return json.dumps({"format": 1, **properties.to_dict()}, default=str)


class Estimate(BaseModel):
    """One quantity, with its value in each repeat."""

    name: str
    reference: float
    noiseless: float
    values: list[float]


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

    def summary(self) -> SummaryRows:
        rows = [
            ("Circuit", f"{self.run} ({self.task}); its hash and its local result were verified"),
            ("Backend", f"{self.backend} ({self.backend_kind})"),
            ("Sent", str(self.size)),
        ]
        if not self.semantic_valid:
            rows.append(("Warning", "this circuit failed the semantic audit"))
        for estimate in self.estimates:
            values = ", ".join(f"{value:.5f}" for value in estimate.values)
            rows.append((estimate.name.capitalize(), f"{values}; exactly {estimate.reference:.5f}"))
        spread = "" if self.spread is None else f", spread between repeats {self.spread:.5f}"
        rows.append(("Mean absolute error", f"{self.mean_absolute_error:.5f}{spread}"))
        return rows + ([("Jobs", ", ".join(self.job_ids))] if self.job_ids else [])


def compared(
    wanted: Sequence[Observable], repeats: Sequence[Sequence[float]]
) -> tuple[list[Estimate], float, float | None]:
    """The estimates by quantity, their mean absolute error, and their spread."""
    values = np.array(repeats)
    found = [
        Estimate(name=q.name, reference=q.reference, noiseless=q.noiseless, values=column.tolist())
        for q, column in zip(wanted, values.T, strict=True)
    ]
    error = float(np.abs(values - [quantity.reference for quantity in wanted]).mean())
    return found, error, float(values.std(axis=0, ddof=1).mean()) if len(values) > 1 else None
