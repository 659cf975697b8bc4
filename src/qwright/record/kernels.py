"""What a VQE or a Grover search did: the evidence that its answer came from a circuit."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat, NonNegativeInt


class VqeOutcome(BaseModel):
    """The lowest energy found, the ansatz's parameters there, and its circuit with them bound."""

    kernel: Literal["vqe"] = "vqe"
    energy: FiniteFloat
    parameters: dict[str, FiniteFloat]
    qasm: str
    num_qubits: NonNegativeInt
    # At the first random parameters.
    start_energy: FiniteFloat
    evaluations: NonNegativeInt
    # Only "deadline" depends on the clock.
    stopped_by: Literal["converged", "evaluations", "deadline"]


class GroverOutcome(BaseModel):
    """A sampled assignment that satisfies the formula (None if none did), and its circuit."""

    kernel: Literal["grover"] = "grover"
    assignment: dict[str, int] | None
    iterations: NonNegativeInt
    # Keys as Qiskit writes them: the first variable is the last character.
    counts: dict[str, int]
    qasm: str
    num_qubits: NonNegativeInt
    # Over all the rounds of the search.
    circuits: NonNegativeInt
    shots: NonNegativeInt
