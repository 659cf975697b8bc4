"""Readout mitigation: measures how each qubit is misread, and undoes that in the estimates.

Each qubit is taken to be misread independently of the others.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit

Counts = Mapping[str, int]
# The chance of reading each value (the column) from each true one (the row).
Confusion = NDArray[np.float64]

_LEAST_CONTRAST = 0.1


class UnreadableQubitError(ValueError):
    """Undoing such errors would only magnify the noise."""


def outcomes(counts: Counts) -> tuple[NDArray[np.int_], NDArray[np.float64]]:
    """A row of bits for each outcome, bit 0 first, and each one's share of the shots."""
    bits = np.array([[int(bit) for bit in reversed(key.replace(" ", ""))] for key in counts])
    return bits, np.array([*counts.values()]) / sum(counts.values())


def calibration_circuits(width: int, qubits: Sequence[int]) -> list[QuantumCircuit]:
    """These qubits all at zero, and all at one."""
    zeros, ones = QuantumCircuit(width, len(qubits)), QuantumCircuit(width, len(qubits))
    ones.x(qubits)
    for circuit in zeros, ones:
        circuit.measure(qubits, range(len(qubits)))
    return [zeros, ones]


def confusions(qubits: Sequence[int], zeros: Counts, ones: Counts) -> dict[int, Confusion]:
    """By qubit, from the counts of `calibration_circuits`."""
    read_as_one = [shares @ bits for bits, shares in (outcomes(zeros), outcomes(ones))]
    found = {}
    for qubit, from_zero, from_one in zip(qubits, *read_as_one, strict=True):
        if from_one - from_zero < _LEAST_CONTRAST:
            raise UnreadableQubitError(f"qubit {qubit} hardly tells 0 from 1.")
        found[qubit] = np.array([[1 - from_zero, from_zero], [1 - from_one, from_one]])
    return found
