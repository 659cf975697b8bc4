"""Analysis: whether a quantum kernel suits the task, which one, and what stays classical."""

from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.brief import Brief
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.errors import InputError, QwrightError
from qwright.settings import Settings
from qwright.solver.options import MOVE_KINDS, MoveKind

Kernel = Literal["qaoa", "vqe", "grover"]


class KernelSpec(BaseModel):
    """Analysis's artifact."""

    kernel: Kernel | Literal["none"]
    formulation: Literal["qubo", "ising", "hamiltonian", "cnf", "none"]
    qubits: int = Field(ge=0, description="no circuit will be wider")
    start: Literal["relaxation", "cold"] = Field(
        default="relaxation", description="for qaoa: how much is done classically first"
    )
    moves: list[MoveKind] = Field(default=[], description="for qaoa: what a qubit may switch")
    quantum_part: str
    classical_part: str
    reason: str

    def bind(self, settings: Settings, keep_start: bool) -> Settings:
        """The settings under which the run follows these decisions; the user's own start wins."""
        start = settings.start if keep_start or settings.start == "cold" else self.start
        changes = {"qubits": self.qubits, "start": start} if self.kernel == "qaoa" else {}
        return settings.model_copy(update=changes)


FORMULATIONS = {"qaoa": ("qubo", "ising"), "vqe": ("hamiltonian",), "grover": ("cnf",)}


def _by_rules(brief: Brief) -> KernelSpec:
    return KernelSpec(
        kernel="qaoa",
        formulation="qubo",
        qubits=brief.settings.qubits,
        start=brief.settings.start,
        quantum_part="Sample which of a block's moves to make, with all else held still.",
        classical_part="Presolve, the start, choosing moves, angles, scoring samples.",
        reason="The choice among moves is discrete, and its cost is quadratic or nearly so.",
    )


def _by_model(agents: Agents, brief: Brief) -> KernelSpec:
    settings = brief.settings
    block = min(settings.block_qubits, settings.qubits)
    width = f"QAOA blocks begin at {block}, and grow up to your `qubits` when the search stalls."
    if settings.decompose == "none":
        width = "The user wants one circuit for the whole problem."
    request = "\n".join(
        [
            brief.task_text,
            brief.data_text,
            f"The budget is {settings.qubits} qubits. {width} The kinds of move:",
            *(f"- {kind} {does}" for kind, does in MOVE_KINDS.items()),
        ]
    )
    return agents.ask(
        "analysis",
        request,
        KernelSpec,
        check=lambda spec: _faults(spec, brief),
        guidance=["kernels"],
    )


ANALYSIS = Role("analysis", KernelSpec, _by_rules, _by_model)


def stop_if_unsuited(spec: KernelSpec, settings: Settings) -> None:
    if spec.kernel == "none":
        raise QwrightError(f"No quantum kernel suits this task. {spec.reason}")
    if spec.kernel != "qaoa" and not settings.runs_application:
        solver = settings.solver_name(spec.kernel)
        raise InputError(f"{solver} optimizes; this is a {spec.kernel} task.")


def _faults(spec: KernelSpec, brief: Brief) -> list[str]:
    settings = brief.settings
    if spec.kernel == "none":
        return []
    faults = []
    if spec.formulation not in FORMULATIONS[spec.kernel]:
        faults.append(f"{spec.kernel} takes {' or '.join(FORMULATIONS[spec.kernel])}.")
    if not 1 <= spec.qubits <= settings.qubits:
        faults.append(f"`qubits` must be from 1 to the budget, {settings.qubits}.")
    if brief.suite and spec.kernel != "qaoa":
        faults.append("A selection of tests is an optimization over bits, which only qaoa solves.")
    return faults
