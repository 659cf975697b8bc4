"""Encoding: the model builder, how the instance is split, and how the parts are combined."""

from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.analysis import KernelSpec, brief
from qwright.agents.loop import Agents
from qwright.agents.parse import RunTask
from qwright.agents.prompting import data
from qwright.agents.replies import Code


class Encoding(BaseModel):
    """Encoding's artifact."""

    decomposition: Literal["iterative", "disjoint", "none"]
    combination: Literal["merge", "best", "agent"]
    repeats: int = Field(default=1, ge=1, le=5, description="runs to choose among; 1 with merge")
    preference: str = Field(default="", description="with agent: how to choose, in words")
    builder: Code = Field(description="its imports and `def build_model(data)`")


def by_rules(builder: str, decompose: Literal["iterative", "disjoint"] | None) -> Encoding:
    return Encoding(decomposition=decompose or "iterative", combination="merge", builder=builder)


def by_model(
    agents: Agents,
    text: str,
    task: RunTask,
    spec: KernelSpec,
    interface: str,
    decompose: Literal["iterative", "disjoint"] | None,
    try_builder: Callable[[str], list[str]],
) -> Encoding:
    """`interface` says what the builder is given and must return; `try_builder` runs one."""
    request = "\n".join(
        [data("requirement", text), data("task", brief(task)), data("kernel", spec), interface]
    )
    if decompose and spec.kernel == "qaoa":
        request += f"\nThe user chose the decomposition: {decompose}."
    return agents.ask(
        "encoding",
        request,
        Encoding,
        check=lambda plan: _faults(plan, spec, decompose) + try_builder(plan.builder),
        guidance=["modelling"] if spec.kernel == "qaoa" else ["operators"],
    )


def _faults(plan: Encoding, spec: KernelSpec, decompose: str | None) -> list[str]:
    in_blocks = spec.kernel == "qaoa"
    allowed = [decompose] if decompose else ["iterative", "disjoint"]
    allowed = allowed if in_blocks else ["none"]
    merges = plan.combination == "merge"
    needs = {
        f"The decomposition must be {' or '.join(allowed)}.": plan.decomposition in allowed,
        "Only qaoa's blocks can be merged: take best.": in_blocks or not merges,
        "Disjoint blocks must be merged.": merges or plan.decomposition != "disjoint",
        "With merge, repeats is 1.": plan.repeats == 1 or not merges,
        "With agent, give a preference and at least 2 repeats.": plan.combination != "agent"
        or (plan.repeats > 1 and plan.preference != ""),
    }
    return [fault for fault, met in needs.items() if not met]
