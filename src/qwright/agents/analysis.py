"""Analysis: whether a quantum kernel suits the task, which one, and what stays classical."""

from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.loop import Agents
from qwright.agents.parse import RunTask
from qwright.agents.prompting import data
from qwright.settings import Settings

Kernel = Literal["qaoa", "vqe", "grover"]


class KernelSpec(BaseModel):
    """Analysis's artifact."""

    kernel: Kernel | Literal["none"]
    formulation: Literal["qubo", "ising", "hamiltonian", "cnf", "none"]
    qubits: int = Field(ge=0, description="the widest circuit")
    quantum_part: str
    classical_part: str
    reason: str


FORMULATIONS = {"qaoa": ("qubo", "ising"), "vqe": ("hamiltonian",), "grover": ("cnf",)}


def analyse(agents: Agents | None, task: RunTask, described: str, settings: Settings) -> KernelSpec:
    block = min(settings.block_qubits, settings.qubits)
    if agents is None:
        return KernelSpec(
            kernel="qaoa",
            formulation="qubo",
            qubits=block,
            quantum_part="Sample good assignments of one block of variables, the others clamped.",
            classical_part="Presolve, the start, choosing blocks, angles, scoring samples.",
            reason="The decisions are discrete, and a block's cost is quadratic or nearly so.",
        )
    request = (
        f"{data('task', brief(task))}\n{data('data files', described)}\n"
        f"The budget is {settings.qubits} qubits; QAOA blocks have at most {block}."
    )
    return agents.ask(
        "analysis",
        request,
        KernelSpec,
        check=lambda spec: _faults(spec, task, settings),
        guidance=["kernels"],
    )


def brief(task: RunTask) -> dict[str, object]:
    """What later roles need of a task."""
    shown = task.model_dump(exclude={"quotes", "questions"}, exclude_defaults=True)
    if task.selection:
        # Its defaults are spelled out, as only Parse is told what they are.
        shown["selection"] = {k: v for k, v in task.selection.model_dump().items() if v}
    return shown


def _faults(spec: KernelSpec, task: RunTask, settings: Settings) -> list[str]:
    if spec.kernel == "none":
        return []
    faults = []
    if spec.formulation not in FORMULATIONS[spec.kernel]:
        faults.append(f"{spec.kernel} takes {' or '.join(FORMULATIONS[spec.kernel])}.")
    if not 1 <= spec.qubits <= settings.qubits:
        faults.append(f"`qubits` must be from 1 to the budget, {settings.qubits}.")
    if task.about_tests and spec.kernel != "qaoa":
        faults.append("A selection of tests is an optimization over bits, which only qaoa solves.")
    return faults
