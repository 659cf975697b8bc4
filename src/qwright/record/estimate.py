"""What a run on a backend would send, worked out before anything is."""

from pydantic import BaseModel

from qwright.errors import InputError
from qwright.record.schema import Result, SummaryRows
from qwright.wording import counted

# Below this, nineteen shots in twenty hold an error.
NOISE_FIDELITY = 0.05


def noise_warning(backend: str, fidelity: float, gates: int) -> list[str]:
    if fidelity >= NOISE_FIDELITY:
        return []
    return [
        f"Expect little but noise from {backend}: a circuit has {gates:,} two-qubit gates, and "
        f"the chance that none of them goes wrong is {fidelity:.2g}."
    ]


class JobEstimate(BaseModel):
    """The most that will be sent, and the size of the block with the lowest fidelity."""

    backend: str
    jobs: int = 0
    circuits: int = 0
    shots: int = 0
    qpu_seconds: float = 0.0
    qubits: int = 0
    two_qubit_gates: int = 0
    two_qubit_depth: int = 0
    fidelity: float = 1.0

    def __str__(self) -> str:
        sentences = (
            f"This sends up to {counted(self.jobs, 'job')}, {counted(self.circuits, 'circuit')} "
            f"and {self.shots:,} shots to {self.backend}, for about {self.qpu_seconds:.0f} s of "
            "device time.",
            f"The worst block has {self.qubits} qubits, {self.two_qubit_gates:,} two-qubit gates "
            f"at a depth of {self.two_qubit_depth:,}, and a fidelity of {self.fidelity:.2g}.",
            *noise_warning(self.backend, self.fidelity, self.two_qubit_gates),
        )
        return " ".join(sentences) if self.jobs else "No circuit is needed, so nothing is sent."


class EstimateResult(Result):
    """The result of `run` and `solve` with `estimate`."""

    estimate: JobEstimate
    understood: list[str]
    notes: list[str]

    def summary(self) -> SummaryRows:
        reading = "\n".join(self.understood)
        return [("Understood", reading), ("Estimate", str(self.estimate)), ("Sent", "nothing")]


class ConsentNeededError(InputError):
    """Nothing has been sent to a real device, because the user has not agreed to it yet."""

    kind = "unconfirmed"

    def __init__(self, proposal: str) -> None:
        self.proposal = proposal
        super().__init__(f"{proposal} Nothing was sent: add --yes to go ahead.")
