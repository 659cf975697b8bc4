"""A cost that is diagonal in the computational basis: Z and ZZ terms."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from qiskit.quantum_info import SparsePauliOp

    from qwright.listing.qaoa import QaoaLayers


@dataclass(frozen=True)
class Ising:
    """offset + Σ fields[i]·Z_i + Σ weight·Z_i·Z_j, where a bit is (1 − Z) / 2."""

    fields: tuple[float, ...]
    couplings: tuple[tuple[int, int, float], ...] = ()
    offset: float = 0.0

    def __post_init__(self) -> None:
        for i, j, _ in self.couplings:
            if not 0 <= i < j < self.num_qubits:
                raise ValueError(f"coupling ({i}, {j}) needs 0 <= i < j < {self.num_qubits}")

    @classmethod
    def from_qubo(cls, linear: ArrayLike, quadratic: ArrayLike, constant: float = 0.0) -> "Ising":
        """The cost constant + linear·x + xᵀ·quadratic·x; every entry of the matrix counts."""
        linear, quadratic = np.asarray(linear, float), np.asarray(quadratic, float)
        if linear.ndim != 1 or quadratic.shape != (linear.size, linear.size):
            raise ValueError(
                f"a QUBO needs n linear and n×n quadratic coefficients, not shapes "
                f"{linear.shape} and {quadratic.shape}"
            )
        linear = linear + quadratic.diagonal()
        weights = np.triu(quadratic + quadratic.T, 1) / 4
        fields = -linear / 2 - weights.sum(axis=0) - weights.sum(axis=1)
        rows, columns = weights.nonzero()
        couplings = zip(
            rows.tolist(), columns.tolist(), weights[rows, columns].tolist(), strict=True
        )
        offset = float(constant + linear.sum() / 2 + weights.sum())
        return cls(tuple(fields.tolist()), tuple(couplings), offset)

    @classmethod
    def from_layers(cls, layers: "QaoaLayers") -> "Ising":
        terms = layers.terms()
        couplings = tuple((on[0], on[1], weight) for on, weight in terms.items() if len(on) == 2)
        return cls(tuple(terms.get((qubit,), 0.0) for qubit in range(layers.qubits)), couplings)

    @property
    def num_qubits(self) -> int:
        return len(self.fields)

    @property
    def deviation(self) -> float:
        """The standard deviation over all states: distinct Pauli terms are orthogonal."""
        return math.hypot(*self.fields, *self._weights.ravel().tolist())

    def normalized(self) -> "Ising":
        """The same landscape with mean 0 and standard deviation 1, so that angles carry over."""
        scale = self.deviation or 1.0
        return Ising(
            tuple(field / scale for field in self.fields),
            tuple((i, j, weight / scale) for i, j, weight in self.couplings),
        )

    @cached_property
    def diagonal(self) -> NDArray[np.float64]:
        """The cost of every basis state, qubit 0 being the index's lowest bit. Takes O(2^n)."""
        costs = np.array([self.offset], float)
        # A row for each qubit still to add: the field it feels in each state of those added.
        felt = np.array(self.fields, float)[:, None]
        for qubit in range(self.num_qubits):
            costs = np.concatenate([costs + felt[0], costs - felt[0]])
            weights = self._weights[qubit, qubit + 1 :, None]
            felt = np.concatenate([felt[1:] + weights, felt[1:] - weights], axis=1)
        return costs

    def to_operator(self) -> "SparsePauliOp":
        """The cost as a Qiskit observable."""
        from qiskit.quantum_info import SparsePauliOp

        terms: list[tuple[str, list[int], float]] = [("", [], self.offset)]
        terms += [("Z", [qubit], field) for qubit, field in enumerate(self.fields) if field]
        terms += [("ZZ", [i, j], weight) for i, j, weight in self.couplings]
        return SparsePauliOp.from_sparse_list(terms, self.num_qubits)

    @cached_property
    def _weights(self) -> NDArray[np.float64]:
        weights = np.zeros((self.num_qubits, self.num_qubits))
        for i, j, weight in self.couplings:
            weights[i, j] += weight
        return weights
