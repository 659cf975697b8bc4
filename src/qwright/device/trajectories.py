"""Samples gates with depolarizing noise, many shots at once.

Aer takes a second over one block, as it copies the circuit for each shot. Here the shots without
a fault share one state, and the others are the columns of one array.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Amplitudes = NDArray[np.complex64]

_PAULIS = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
_CZ = np.diag([1, 1, 1, -1])
_AMPLITUDES_AT_ONCE = 2**16


class NoisyGate(NamedTuple):
    """A matrix in Qiskit's order, and its average infidelity."""

    matrix: NDArray[np.complex128]
    qubits: tuple[int, ...]
    error: float


def fused(gates: Sequence[NoisyGate]) -> list[NoisyGate]:
    """Each run of one-qubit gates as one; depolarizing noise commutes with them."""
    done: list[NoisyGate] = []
    pending: dict[int, NoisyGate] = {}
    for gate in gates:
        if len(gate.qubits) > 1:
            done += [*(pending.pop(qubit) for qubit in gate.qubits if qubit in pending), gate]
        elif before := pending.get(gate.qubits[0]):
            error = before.error + gate.error - 2 * before.error * gate.error
            pending[gate.qubits[0]] = NoisyGate(gate.matrix @ before.matrix, gate.qubits, error)
        else:
            pending[gate.qubits[0]] = gate
    return [*done, *pending.values()]


def sample(
    gates: Sequence[NoisyGate], width: int, shots: int, runs: int, random: np.random.Generator
) -> tuple[NDArray[np.int64], bool]:
    """A basis state for each shot, and whether the faulty shots had to share `runs` states."""
    faults: list[list[int]] = [[] for _ in range(shots)]
    for number, gate in enumerate(gates):
        chance = min(gate.error * (1 + 0.5 ** len(gate.qubits)), 1 - 0.25 ** len(gate.qubits))
        for shot in random.choice(shots, random.binomial(shots, chance), replace=False):
            faults[shot].append(number)
    faulty = list(filter(None, faults))
    patterns = [[], *faulty[:runs]]
    shares = [shots - len(faulty), *np.bincount(np.arange(len(faulty)) % runs)]
    drawn, at_once = [], max(_AMPLITUDES_AT_ONCE >> width, 8)
    for first in range(0, len(patterns), at_once):
        states = _evolved(gates, width, patterns[first : first + at_once], random)
        for chances, share in zip(
            np.abs(states.T).astype(float) ** 2, shares[first:], strict=False
        ):
            drawn.append(random.choice(len(chances), share, p=chances / chances.sum()))
    return random.permutation(np.concatenate(drawn)), len(faulty) > runs


def _evolved(
    gates: Sequence[NoisyGate], width: int, patterns: list[list[int]], random: np.random.Generator
) -> Amplitudes:
    struck: list[list[int]] = [[] for _ in gates]
    for column, pattern in enumerate(patterns):
        for number in pattern:
            struck[number].append(column)
    states = np.zeros((2**width, len(patterns)), np.complex64)
    states[0] = 1
    for (matrix, qubits, _), columns in zip(gates, struck, strict=True):
        states = _applied(matrix, qubits, states)
        for column in columns:
            letters = int(random.integers(1, 4 ** len(qubits)))
            for k, qubit in enumerate(qubits):
                pauli = _PAULIS[letters >> 2 * k & 3]
                states[:, [column]] = _applied(pauli, (qubit,), states[:, [column]])
    return states


def _applied(
    matrix: NDArray[np.complex128], qubits: tuple[int, ...], states: Amplitudes
) -> Amplitudes:
    run = states.shape[1] << min(qubits)
    if len(qubits) == 1:
        return (matrix.astype(np.complex64) @ states.reshape(-1, 2, run)).reshape(states.shape)
    parts = states.reshape(-1, 2, 1 << abs(qubits[0] - qubits[1]) - 1, 2, run)
    if np.array_equal(matrix, _CZ):
        parts[:, 1, :, 1] *= -1
    else:
        axes = (1, 3) if qubits[1] > qubits[0] else (3, 1)
        tensor = matrix.astype(np.complex64).reshape(2, 2, 2, 2)
        parts = np.moveaxis(np.tensordot(tensor, parts, ((2, 3), axes)), (0, 1), axes)
    return parts.reshape(states.shape)
