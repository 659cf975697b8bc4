"""Hamiltonians as real sums of Pauli strings."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Self

from pydantic import Field, FiniteFloat, model_validator

from qwright.model.document import StoredProblem
from qwright.model.parts import ModelError, finite

Edges = Iterable[tuple[int, int]]


class PauliSum(StoredProblem, frozen=True):
    """Coefficients by Pauli string, such as {"IZ": 0.5}; qubit 0 is the last letter."""

    terms: dict[str, FiniteFloat] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        for label in self.terms:
            if len(label) != self.num_qubits or not re.fullmatch("[IXYZ]+", label):
                raise ModelError(
                    f"{label!r:.60} is not {self.num_qubits} of the letters I, X, Y and Z."
                )
        return self

    @property
    def num_qubits(self) -> int:
        return len(next(iter(self.terms)))

    @classmethod
    def from_terms(cls, num_qubits: int, terms: Iterable[tuple[str, Sequence[int], float]]) -> Self:
        """Add up (letters, their qubits, coefficient), such as ("XZ", [0, 2], 0.5)."""
        sums: dict[str, float] = {}
        for letters, qubits, coefficient in terms:
            known = set(qubits) & set(range(num_qubits))
            if not len(letters) == len(qubits) == len(known):
                raise ModelError(
                    f"{letters!r} needs {len(letters)} different qubits from 0 to "
                    f"{num_qubits - 1}, not {list(qubits)}."
                )
            placed = dict(zip(qubits, letters, strict=True))
            label = "".join(placed.get(qubit, "I") for qubit in reversed(range(num_qubits)))
            sums[label] = sums.get(label, 0.0) + finite(coefficient)
        return cls(terms={label: c for label, c in sums.items() if c} or {"I" * num_qubits: 0.0})

    def __add__(self, other: "PauliSum") -> "PauliSum":
        labels = self.terms | other.terms
        return PauliSum(terms={k: self.terms.get(k, 0) + other.terms.get(k, 0) for k in labels})


def transverse_field_ising(
    num_qubits: int, coupling: float, field: float, edges: Edges | None = None
) -> PauliSum:
    """−coupling·Σ Z_i·Z_j − field·Σ X_i, over `edges` (by default an open chain)."""
    bonds = [("ZZ", edge, -coupling) for edge in _or_chain(edges, num_qubits)]
    return PauliSum.from_terms(num_qubits, [*bonds, *_uniform("X", -field, num_qubits)])


def heisenberg(
    num_qubits: int, coupling: float, field: float = 0.0, edges: Edges | None = None
) -> PauliSum:
    """coupling·Σ (X_i·X_j + Y_i·Y_j + Z_i·Z_j) + field·Σ Z_i, over `edges` (or an open chain)."""
    bonds = [(2 * axis, edge, coupling) for edge in _or_chain(edges, num_qubits) for axis in "XYZ"]
    return PauliSum.from_terms(num_qubits, [*bonds, *_uniform("Z", field, num_qubits)])


def _or_chain(edges: Edges | None, num_qubits: int) -> Edges:
    return pairwise(range(num_qubits)) if edges is None else edges


def _uniform(axis: str, strength: float, num_qubits: int) -> list[tuple[str, list[int], float]]:
    return [(axis, [qubit], strength) for qubit in range(num_qubits)]
