"""What the three evaluators share: their result, and the audit of what parameters do."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from qwright.circuits.ansatz import NEGLIGIBLE, Ansatz, State, Values, distance, evolved, zero_state
from qwright.circuits.interface import Faults

Metrics = dict[str, bool | int | float]


class Evaluation(BaseModel):
    """A task's figures, and the semantic clauses that the circuit broke, each with its message."""

    metrics: Metrics
    # The optimized parameter values, in the order of their names; a feature map has none.
    values: list[float] = []
    faults: list[tuple[str, str]]
    notes: list[str] = []


def audit_random() -> np.random.Generator:
    """The audit's own draws: its verdict must not depend on a seed that the module chooses."""
    return np.random.default_rng(0)


def probe_state(qubits: int) -> State:
    """A state with no amplitude near zero, on which different operators act differently."""
    random, size = audit_random(), 2**qubits
    state = random.uniform(1, 2, size) * np.exp(2j * np.pi * random.random(size))
    return np.asarray(state / np.linalg.norm(state), dtype=complex)


def idle_parameters(
    ansatz: Ansatz, first: Values, second: Values, on_any_input: bool = False
) -> list[str]:
    """The parameters that leave the state as it is when moved from one value to the other."""
    start = probe_state(ansatz.qubits) if on_any_input else zero_state(ansatz.qubits)
    state, idle = evolved(start, ansatz.circuit(first)), []
    for index, name in enumerate(ansatz.names):
        moved = np.array(first)
        moved[index] = second[index]
        if distance(state, evolved(start, ansatz.circuit(moved))) < NEGLIGIBLE:
            idle.append(name)
    return idle


def listed(items: Iterable[object]) -> str:
    """A short list of names, qubits or edges, for a message."""
    texts = [str(item)[:40] for item in items]
    return ", ".join(texts[:12]) + (f" and {len(texts) - 12} more" if len(texts) > 12 else "")


def effect_faults(idle: list[str]) -> Faults:
    if idle:
        yield "parameter_effect", f"Changing {listed(idle)} changes at most a global phase."
