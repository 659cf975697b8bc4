"""The interface clauses: whether a module is complete enough for the harness to evaluate it."""

import math
import reprlib
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel

from qwright.circuits.protocol import CircuitLimits
from qwright.circuits.tasks import (
    MOST_ITERATIONS,
    MOST_QUBITS,
    MOST_SHOTS,
    CutTask,
    KernelTask,
    Optimizer,
    Task,
)
from qwright.listing import NOT_UNITARY, Listing

# A clause's name within its group, and what was observed.
Faults = Iterator[tuple[str, str]]


class Description(BaseModel):
    """What the sandbox says of a module."""

    declared: dict[str, Any]
    # The type of what build_circuit returned; None if there is no such function.
    returned: str | None
    listing: Listing | None = None
    unsupported: str | None = None


class RunSettings(BaseModel):
    """The task's settings; where it has none the module's, and then these."""

    seed: int
    optimizer: Optimizer = "COBYLA"
    iterations: int = 100
    shots: int = 1024


_SETTINGS = {"seed": "SEED", "optimizer": "OPTIMIZER", "iterations": "MAXITER", "shots": "SHOTS"}
_OPTIMIZERS = {name.lower(): name for name in get_args(Optimizer)}


def interface_faults(module: Description, task: Task, limits: CircuitLimits) -> Faults:
    """Every interface clause that the module breaks."""
    declared = module.declared
    if declared.get("APPLICATION") != task.application:
        found = _found(declared, "APPLICATION")
        yield "application", f"{found}; this task needs {task.application!r}."
    if not _is_integer(declared.get("SEED"), 0):
        yield "seed", f"{_found(declared, 'SEED')}; it must be an integer, 0 or more."
    yield from _setting_faults(declared, task)
    problem = declared.get("PROBLEM")
    if isinstance(problem, dict):
        yield from (("problem", message) for message in _problem_faults(problem, task))
    else:
        yield "problem", f"{_found(declared, 'PROBLEM')}; it must be a dict."
    if module.returned is None:
        yield "builder", "There is no function build_circuit."
    elif module.unsupported:
        yield "operations", f"The circuit cannot be evaluated: {module.unsupported}."
    elif module.listing is None:
        yield "return_type", f"build_circuit returned a {module.returned}, not a QuantumCircuit."
    else:
        stated = problem.get("num_qubits") if isinstance(problem, dict) else None
        yield from _circuit_faults(module.listing, task.qubits or stated, limits)
        yield from (("roles", message) for message in _role_faults(module.listing, task))


def run_settings(declared: dict[str, Any], task: Task) -> tuple[RunSettings, list[str]]:
    """The settings that a complete module is run with, and a note for each that was overruled."""
    chosen, notes = {}, []
    for field, name in _SETTINGS.items():
        wished, fixed = _wish(declared, name), getattr(task, field)
        if fixed is not None and wished not in (None, fixed):
            notes.append(f"{name} is {reprlib.repr(wished)}, but the task's {fixed} was used.")
        if (value := wished if fixed is None else fixed) is not None:
            chosen[field] = value
    return RunSettings(**chosen), notes


def _wish(declared: dict[str, Any], name: str) -> Any:
    """A declared setting. OPTIMIZER may also be a dict with a name and maxiter."""
    optimizer, value = declared.get("OPTIMIZER"), declared.get(name)
    if isinstance(optimizer, dict) and name == "OPTIMIZER":
        value = optimizer.get("name", optimizer.get("method"))
    elif isinstance(optimizer, dict) and name == "MAXITER" and value is None:
        value = optimizer.get("maxiter")
    return _OPTIMIZERS.get(value.lower(), value) if isinstance(value, str) else value


def _is_integer(value: Any, least: int) -> bool:
    return type(value) is int and value >= least


def _found(values: dict[str, Any], name: str) -> str:
    return f"{name} is {reprlib.repr(values[name]) if name in values else 'missing'}"


def _setting_faults(declared: dict[str, Any], task: Task) -> Faults:
    optimizer = _wish(declared, "OPTIMIZER")
    is_used = task.optimizer is None and not isinstance(task, KernelTask)
    if optimizer is not None and is_used and optimizer not in get_args(Optimizer):
        known = ", ".join(get_args(Optimizer))
        yield "settings", f"OPTIMIZER is {reprlib.repr(optimizer)}; the harness has {known}."
    for name, most in (("MAXITER", MOST_ITERATIONS), ("SHOTS", MOST_SHOTS)):
        value = _wish(declared, name)
        if value is not None and not (_is_integer(value, 1) and value <= most):
            yield "settings", f"{name} is {reprlib.repr(value)}; use 1 to {most:,} or leave it out."


def _problem_faults(problem: dict[str, Any], task: Task) -> Iterator[str]:
    wanted = {"num_qubits": task.qubits}
    if isinstance(task, CutTask):
        wanted["p"] = task.p
        yield from _edge_faults(problem, task)
    if isinstance(task, KernelTask):
        wanted["num_features"] = task.features
    for key, value in wanted.items():
        if not _is_integer(problem.get(key), 1) or value not in (None, problem[key]):
            needed = value or "a positive integer"
            yield f"In PROBLEM, {_found(problem, key)}; this task needs {needed}."


def _edge_faults(problem: dict[str, Any], task: CutTask) -> Iterator[str]:
    edges = problem.get("edges")
    if not isinstance(edges, list) or not all(map(_is_edge, edges)):
        yield f"In PROBLEM, {_found(problem, 'edges')}; it must list pairs of node numbers."
        return
    stated = {(int(min(e[:2])), int(max(e[:2]))): e[2:] for e in edges}
    if missing := sorted(task.weights.keys() - stated.keys()):
        yield f"PROBLEM's edges lack the task's {reprlib.repr(missing)}."
    if extra := sorted(stated.keys() - task.weights.keys()):
        yield f"PROBLEM's edges have {reprlib.repr(extra)}, which the task's graph has not."
    for edge, weight in task.weights.items():
        if (given := stated.get(edge)) and not math.isclose(given[0], weight, rel_tol=1e-6):
            yield f"PROBLEM gives edge {edge} the weight {given[0]}; the task's is {weight}."


def _is_edge(edge: Any) -> bool:
    return (
        isinstance(edge, list)
        and len(edge) in (2, 3)
        and all(type(number) in (int, float) and abs(number) < 1e300 for number in edge)
        and all(node == int(node) for node in edge[:2])
    )


def _circuit_faults(listing: Listing, qubits: Any, limits: CircuitLimits) -> Faults:
    if _is_integer(qubits, 1) and listing.qubits != qubits:
        yield "qubits", f"The circuit has {listing.qubits} qubits, not {qubits}."
    elif not 0 < listing.qubits <= MOST_QUBITS:
        yield "qubits", f"The circuit has {listing.qubits} qubits; 1 to {MOST_QUBITS} can be run."
    if len(listing.steps) > limits.operations:
        yield "operations", f"Decomposed, the circuit has over {limits.operations} operations."
    if not listing.parameters:
        yield "parameters", "The circuit has no unbound parameter."
    elif len(listing.parameters) > limits.parameters:
        yield "parameters", f"The circuit has over {limits.parameters} parameters."
    if message := _interruption(listing):
        yield "measurement", message


def _interruption(listing: Listing) -> str | None:
    """Final measurements do no harm, nor does resetting a qubit that nothing has touched."""
    touched: set[int] = set()
    measured: set[int] = set()
    for name, qubits, _ in listing.steps:
        if name in ("classical control", "break_loop", "continue_loop"):
            return "The circuit has classically controlled operations."
        if name == "reset" and touched.intersection(qubits):
            return f"Qubit {qubits[0]} is reset in mid-circuit."
        if name != "measure" and (reused := measured.intersection(qubits)):
            return f"Qubit {min(reused)} is measured in mid-circuit, before a {name[:40]}."
        if name == "measure":
            measured.update(qubits)
        elif name not in NOT_UNITARY:
            touched.update(qubits)
    return None


def _role_faults(listing: Listing, task: Task) -> Iterator[str]:
    names = listing.parameters
    roles = {"vqe": (), "qaoa": ("gamma", "beta"), "qsvm": ("x",)}[task.application]
    if not names or not roles:
        return
    if strays := [name for name in names if not name.startswith(roles)]:
        wanted = " or ".join(map(repr, roles))
        yield f"The parameter names {reprlib.repr(strays)} do not start with {wanted}."
    elif absent := [role for role in roles if not any(name.startswith(role) for name in names)]:
        yield f"No parameter's name starts with {absent[0]!r}."
    if isinstance(task, KernelTask) and len(names) != task.features:
        yield f"The circuit has {len(names)} parameters for {task.features} features."
