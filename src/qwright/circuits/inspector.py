"""Runs inside the sandbox: describes a module's declarations and circuit as plain JSON.

Nothing here is trusted. Whatever circuit comes out is the one that is judged, scored and deployed.
"""

import re
from collections.abc import Mapping
from itertools import islice
from types import ModuleType
from typing import Any

from qiskit import QuantumCircuit

from qwright.listing import ListingError
from qwright.listing.writing import formula, standard_steps

_DECLARED = ("APPLICATION", "PROBLEM", "SEED", "OPTIMIZER", "MAXITER", "SHOTS")
_MOST_ITEMS = 1000


def describe(module: ModuleType, most_operations: int) -> dict[str, Any]:
    """The module's declarations, what its builder returned, and that circuit's standard gates."""
    builder = getattr(module, "build_circuit", None)
    circuit = builder() if callable(builder) else None
    description: dict[str, Any] = {
        "declared": {n: _plain(getattr(module, n)) for n in _DECLARED if hasattr(module, n)},
        "returned": type(circuit).__name__ if callable(builder) else None,
    }
    if not isinstance(circuit, QuantumCircuit):
        return description
    parameters = sorted(circuit.parameters, key=lambda parameter: _natural(parameter.name))
    slots = {parameter: index for index, parameter in enumerate(parameters)}
    # One step past the limit is enough to show that it was passed.
    steps = islice(standard_steps(circuit, range(circuit.num_qubits)), most_operations + 1)
    try:
        written = [(name, on, [formula(a, slots) for a in angles]) for name, on, angles in steps]
    except ListingError as error:
        return description | {"unsupported": str(error)}
    names = [parameter.name for parameter in parameters]
    listing = {"qubits": circuit.num_qubits, "parameters": names, "steps": written}
    return description | {"listing": listing}


def _natural(name: str) -> list[str | int]:
    """Qiskit sorts x10 before x2."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _plain(value: Any, depth: int = 4) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Mapping) and depth:
        items = list(islice(value.items(), _MOST_ITEMS))
        if items and all(isinstance(key, tuple) for key, _ in items):
            return _plain([(*key, weight) for key, weight in items], depth)
        return {str(key): _plain(item, depth - 1) for key, item in items}
    if isinstance(value, list | tuple | set | frozenset | range) and depth:
        return [_plain(item, depth - 1) for item in islice(value, _MOST_ITEMS)]
    return f"<{type(value).__name__}>"
