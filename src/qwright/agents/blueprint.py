"""Blueprint: the application's workflow as a graph, each node of which becomes a function."""

import graphlib
import keyword
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field

from qwright.agents.analysis import KernelSpec
from qwright.agents.brief import Brief
from qwright.agents.loop import Agents
from qwright.agents.players import Role
from qwright.agents.prompting import data
from qwright.errors import InputError
from qwright.record.evidence import Check
from qwright.settings import Settings

BUILDER = "build_model"


class Step(BaseModel):
    name: str = Field(description="a Python function's name")
    kind: Literal["classical", "quantum"]
    does: str


class Feasibility(BaseModel):
    qubits: int = Field(ge=1)
    circuits: int = Field(ge=1, description="about how many are run")
    seconds: float = Field(gt=0)


class Blueprint(BaseModel):
    """Blueprint's artifact."""

    nodes: list[Step] = Field(min_length=3, max_length=10)
    edges: list[tuple[str, str]] = Field(description="[from, to]: the flow of data, with no cycle")
    feasibility: Feasibility


def _by_model(agents: Agents, brief: Brief, spec: KernelSpec) -> Blueprint:
    settings = brief.settings
    request = (
        f"{brief.task_text}\n{data('kernel', spec)}\n"
        f"The application has {settings.sandbox_seconds:g} s."
    )
    return agents.ask(
        "blueprint",
        request,
        Blueprint,
        check=lambda blueprint: graph_faults(blueprint, spec, settings),
        guidance=["workflows"],
    )


def _by_rules(brief: Brief, spec: KernelSpec) -> Blueprint:
    settings = brief.settings
    if spec.kernel != "qaoa":
        raise InputError(f"The rules plan and write only for qaoa; this is a {spec.kernel} task.")
    nodes = [
        Step(name="load", kind="classical", does="Read the data."),
        Step(name=BUILDER, kind="classical", does="State the objective and constraints."),
        Step(name="build_circuit", kind="quantum", does="Write a block's QAOA circuit."),
        Step(name="sample", kind="quantum", does="Run the circuit and count the outcomes."),
        Step(name="decode", kind="classical", does="Name the best solution's choices."),
    ]
    # A block takes a few hundredths of a second, and the search keeps to its time limit.
    circuits = settings.max_blocks or 300
    block = min(settings.block_qubits, spec.qubits)
    seconds = min(2 + 0.03 * circuits * 2 ** max(block - 14, 0), settings.sandbox_seconds)
    return Blueprint(
        nodes=nodes,
        edges=list(pairwise(node.name for node in nodes)),
        feasibility=Feasibility(qubits=block, circuits=circuits, seconds=seconds),
    )


BLUEPRINT = Role("blueprint", Blueprint, _by_rules, _by_model)


def graph_faults(blueprint: Blueprint, spec: KernelSpec, settings: Settings) -> list[str]:
    """Why a blueprint cannot be built, if it cannot."""
    names = [node.name for node in blueprint.nodes]
    if len(set(names)) < len(names) or not all(map(_is_function_name, names)):
        return ["Node names must be distinct Python identifiers, other than `main`."]
    if strangers := sorted({name for edge in blueprint.edges for name in edge} - set(names)):
        return [f"An edge names {strangers[0]!r}, which is no node."]
    try:
        ancestors = _ancestors(blueprint)
    except graphlib.CycleError:
        return ["The graph has a cycle; a loop over blocks or iterations is not an edge."]
    quantum = {node.name for node in blueprint.nodes if node.kind == "quantum"}
    estimate = blueprint.feasibility
    needs = {
        f"There must be a node `{BUILDER}`, with a quantum node downstream of it.": any(
            BUILDER in ancestors[name] for name in quantum
        ),
        "All nodes must lead to one last node, a classical one.": any(
            len(ancestors[name]) == len(names) - 1 for name in set(names) - quantum
        ),
        f"The kernel has {spec.qubits} qubits.": estimate.qubits <= spec.qubits,
        "The estimate exceeds the time limit.": estimate.seconds <= settings.sandbox_seconds,
    }
    return [fault for fault, met in needs.items() if not met]


def was_followed(blueprint: Blueprint, steps: list[str], ran_circuits: bool) -> Check:
    """Compare the graph with the order in which the application's steps first finished."""
    ancestors = _ancestors(blueprint)
    # Where presolve and the start leave nothing to sample, the loop's steps never run.
    needed = list(ancestors) if ran_circuits else [BUILDER]
    faults = [f"`{name}` never ran as a @blocks.step" for name in needed if name not in steps]
    faults += [
        f"`{later}` finished before `{earlier}`, which feeds it"
        for earlier, later in blueprint.edges
        if earlier in steps and later in steps and steps.index(later) < steps.index(earlier)
    ]
    detail = "; ".join(faults) or " → ".join(name for name in steps if name in ancestors)
    return Check(name="blueprint followed", passed=not faults, detail=detail)


def _ancestors(blueprint: Blueprint) -> dict[str, set[str]]:
    feeders = {
        node.name: [earlier for earlier, later in blueprint.edges if later == node.name]
        for node in blueprint.nodes
    }
    ancestors: dict[str, set[str]] = {}
    for name in graphlib.TopologicalSorter(feeders).static_order():
        ancestors[name] = set(feeders[name]).union(*(ancestors[one] for one in feeders[name]))
    return ancestors


def _is_function_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and name not in ("main", "blocks")
