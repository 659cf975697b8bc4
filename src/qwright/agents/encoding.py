"""Encoding: the model builder, how the instance is split, and how the parts are combined."""

from typing import Literal, Protocol

from pydantic import BaseModel, Field

from qwright.agents.analysis import KernelSpec
from qwright.agents.brief import Brief
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data
from qwright.agents.replies import Code
from qwright.agents.stated_numbers import Number, missing_from, numbers_in
from qwright.errors import InputError
from qwright.suites.model_source import is_plain

_SUITE = (
    "`data` is a suite: `data.ids` (test ids), `data.column(name)` (floats, a test each), "
    "`data.text(name)` (strings), `data.coverages[key].matrix` (tests x items, for `covered`). "
    "Begin with `model.binaries(data.ids)`, and return the Model. Where the task has a "
    "`selection`, add no other variable, and state exactly that objective: its share forms "
    "minimize the weighted sum of share (min) or 1 - share (max), each squared for "
    "squared_shares."
)
_FILES = (
    "`data` is a list with the contents of each data file: a table's rows as dicts, a JSON file's "
    "value, any other file's text. Return a {returns}."
)
_FEW = 12
RETURNS = {"qaoa": "Model", "vqe": "PauliSum", "grover": "Cnf"}


class BuilderChecks(Protocol):
    """Runs a builder's source."""

    def faults(self, source: str) -> list[str]: ...

    def doubts(self, source: str) -> list[str]: ...


class Encoding(BaseModel):
    """Encoding's artifact."""

    decomposition: Literal["iterative", "disjoint", "none"]
    combination: Literal["merge", "best", "agent"]
    repeats: int = Field(default=1, ge=1, le=5, description="runs to choose among; 1 with merge")
    preference: str = Field(default="", description="with agent: how to choose, in words")
    assumptions: list[str] = Field(
        default=[], description="for the user: readings or bounds of yours, beyond the task's own"
    )
    builder: Code = Field(description="its imports and `def build_model(data)`")


def _by_rules(
    brief: Brief,
    spec: KernelSpec,
    checks: BuilderChecks,
    earlier: Encoding | None,
    findings: list[str],
) -> Encoding:
    if not brief.builder:
        raise InputError("The rules cannot state this problem: let a model play encoding.")
    decomposition = brief.settings.decompose or "iterative"
    return Encoding(decomposition=decomposition, combination="merge", builder=brief.builder)


def _by_model(
    agents: Agents,
    brief: Brief,
    spec: KernelSpec,
    checks: BuilderChecks,
    earlier: Encoding | None,
    findings: list[str],
) -> Encoding:
    decompose = brief.settings.decompose
    contract = _SUITE if brief.suite else _FILES.format(returns=RETURNS[spec.kernel])
    if brief.suite and brief.requirement and not is_plain(brief.requirement, brief.suite):
        stated = f"from qwright.blocks import selection_model\n\n\n{brief.builder}"
        contract = f"The library states this kind of selection. Use:\n{data('builder', stated)}"
    asked = [data("requirement", brief.text), brief.task_text, data("kernel", spec)]
    request = "\n".join([*asked, brief.data_text, contract])
    if decompose and spec.kernel == "qaoa":
        request += f"\nThe user chose the decomposition: {decompose}."
    if earlier:
        request += f"\n{data('your builder', earlier.builder)}"
        request += f"\n{data('review: mend these', findings)}"
    return agents.ask(
        "encoding",
        request,
        Encoding,
        check=lambda plan: _faults(plan, spec, decompose) + checks.faults(plan.builder),
        doubts=lambda plan: dropped_limits(brief, plan.builder) + checks.doubts(plan.builder),
        guidance=["modelling"] if spec.kernel == "qaoa" else ["operators"],
    )


ENCODING = Role("encoding", Encoding, _by_rules, _by_model)


def unused_numbers(brief: Brief, builder: str) -> list[Number]:
    """The requirement's numbers that a builder lacks, where no known model vouches for it."""
    if brief.task is None or brief.model is not None:
        return []
    if brief.suite:
        in_use = [quote.words for quote in brief.task.quotes if quote.became != []]
        return missing_from(builder, numbers_in("\n".join(in_use)))
    # "3 months" and "product 2" only count or name what the builder lists.
    stated = [n for n in numbers_in(brief.text) if n.limits or n.value not in range(_FEW + 1)]
    return missing_from(builder, stated)


def dropped_limits(brief: Brief, builder: str) -> list[str]:
    """Parse has set aside each idle number of a test requirement; other texts keep theirs."""
    return [
        f"The builder does not hold the requirement's '{number.words}', in code or in a comment "
        "that says why not."
        for number in unused_numbers(brief, builder)
        if number.limits or brief.suite
    ]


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
