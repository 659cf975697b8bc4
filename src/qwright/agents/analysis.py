"""Analysis: whether a quantum kernel suits the task, which one, and what stays classical."""

from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.brief import Brief
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.errors import InputError, QwrightError
from qwright.settings import Settings

Kernel = Literal["qaoa", "vqe", "grover"]


class KernelSpec(BaseModel):
    """Analysis's artifact."""

    kernel: Kernel | Literal["none"]
    formulation: Literal["qubo", "ising", "hamiltonian", "cnf", "none"]
    qubits: int = Field(ge=0, description="no circuit will be wider")
    quantum_part: str
    classical_part: str
    reason: str

    def bind(self, settings: Settings) -> Settings:
        """The settings under which the run follows these decisions."""
        return settings.model_copy(update={"qubits": self.qubits} if self.kernel == "qaoa" else {})


FORMULATIONS = {"qaoa": ("qubo", "ising"), "vqe": ("hamiltonian",), "grover": ("cnf",)}


def _by_rules(brief: Brief) -> KernelSpec:
    return KernelSpec(
        kernel="qaoa",
        formulation="qubo",
        qubits=brief.settings.qubits,
        quantum_part="Sample good assignments of one block of variables, the others clamped.",
        classical_part="Presolve, the start, choosing blocks, angles, scoring samples.",
        reason="The decisions are discrete, and a block's cost is quadratic or nearly so.",
    )


def _by_model(agents: Agents, brief: Brief) -> KernelSpec:
    budget = brief.settings.qubits
    request = (
        f"{brief.task_text}\n{brief.data_text}\nThe budget is {budget} qubits; "
        f"QAOA blocks have at most {min(brief.settings.block_qubits, budget)}."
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
