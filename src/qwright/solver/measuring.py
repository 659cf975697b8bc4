"""Expectation values from samples, for a device: one circuit for each set of commuting terms."""

import math
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from qiskit.quantum_info import SparsePauliOp

from qwright.listing import Listing, Step
from qwright.listing.reading import bound

SHOTS = 4096

_TURNS = {"X": ["h"], "Y": ["sdg", "h"]}


def measure(
    circuit: Listing,
    observables: list[dict[str, float]],
    points: list[list[float]],
    sample: Callable[[list[Listing], int], list[dict[str, int]]],
) -> NDArray[np.float64]:
    """In one job: the values, and their standard errors, of each observable at each point."""
    operators = [SparsePauliOp.from_list(observable.items()) for observable in observables]
    grouped = [operator.group_commuting(qubit_wise=True) for operator in operators]
    states = [bound(circuit, point) for point in points]
    circuits = [
        _measuring(state, group) for groups in grouped for state in states for group in groups
    ]
    drawn = iter(sample(circuits, SHOTS))
    table = [[_mean_and_error(groups, drawn) for _ in states] for groups in grouped]
    return np.moveaxis(np.array(table), -1, 0)


def _measuring(circuit: Listing, group: SparsePauliOp) -> Listing:
    """The bound circuit, then a turn of each qubit to the group's basis, and measurements."""
    bases = {
        q: p for label in group.paulis.to_labels() for q, p in enumerate(label[::-1]) if p != "I"
    }
    steps: list[Step] = [(gate, [q], []) for q, p in bases.items() for gate in _TURNS.get(p, [])]
    steps += [("measure", [qubit], []) for qubit in range(circuit.qubits)]
    return Listing(qubits=circuit.qubits, steps=circuit.steps + steps)


def _mean_and_error(parts: list[SparsePauliOp], drawn: Iterator[Mapping[str, int]]) -> list[float]:
    """Of the sum of the groups, each of which takes the next counts."""
    mean = variance = 0.0
    for group, counts in zip(parts, drawn, strict=False):
        bits = np.array([list(map(int, key[::-1])) for key in counts])
        values = (1 - 2 * (bits @ (group.paulis.x | group.paulis.z).T % 2)) @ group.coeffs.real
        times = list(counts.values())
        mean += (own := np.average(values, weights=times))
        variance += np.average((values - own) ** 2, weights=times) / sum(times)
    return [mean, math.sqrt(variance)]
