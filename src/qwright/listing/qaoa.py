"""Recognizing QAOA in a listing by its gates alone, with no simulation."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qwright.listing import Listing, Step

# The weight of each product of Zs, by its qubits in rising order.
ZTerms = dict[tuple[int, ...], float]

_SHAPES = {("h", 1, 0), ("rz", 1, 1), ("p", 1, 1), ("rzz", 2, 1), ("rx", 1, 1), ("measure", 1, 0)}
_RZZ = "gate rzz(t) a, b { cx a, b; rz(t) b; cx a, b; }"


@dataclass(frozen=True)
class QaoaLayers:
    """exp(−iβΣX)·exp(−iγC) for each pair of angles, on the uniform state; qubit k gives bit k."""

    qubits: int
    # The qubits of each term of C, padded to two, and its weight. Arrays keep a long log small.
    pairs: NDArray[np.int32]
    weights: NDArray[np.float64]
    gammas: list[float]
    betas: list[float]

    @classmethod
    def of(
        cls,
        fields: Sequence[float],
        couplings: Iterable[tuple[int, int, float]],
        gammas: Sequence[float],
        betas: Sequence[float],
    ) -> Self:
        terms = [*((q, q, field) for q, field in enumerate(fields)), *couplings]
        pairs = np.array([sorted(term[:2]) for term in terms], np.int32).reshape(-1, 2)
        return cls(len(fields), pairs, np.array([t[2] for t in terms]), list(gammas), list(betas))

    def terms(self) -> ZTerms:
        terms: ZTerms = defaultdict(float)
        for (i, j), weight in zip(self.pairs.tolist(), self.weights.tolist(), strict=True):
            terms[(i,) if i == j else (i, j)] += weight
        return terms

    def listing(self) -> Listing:
        every, terms = range(self.qubits), self.terms()
        steps: list[Step] = [("h", [qubit], []) for qubit in every]
        for gamma, beta in zip(self.gammas, self.betas, strict=True):
            steps += [("r" + "z" * len(on), [*on], [2 * gamma * w]) for on, w in terms.items()]
            steps += [("rx", [qubit], [2 * beta]) for qubit in every]
        steps += [("measure", [qubit], []) for qubit in every]
        return Listing(qubits=self.qubits, steps=steps)

    def qasm(self) -> str:
        """As OpenQASM 3, without the half second that loading Qiskit takes."""
        lines = ["OPENQASM 3.0;", 'include "stdgates.inc";', _RZZ]
        lines += [f"qubit[{self.qubits}] q;", f"bit[{self.qubits}] meas;"]
        for name, on, angles in self.listing().steps:
            target = f"meas[{on[0]}] = " if name == "measure" else ""
            operands = ", ".join(f"q[{qubit}]" for qubit in on)
            lines.append(f"{target}{name}{''.join(f'({angle})' for angle in angles)} {operands};")
        return "\n".join(lines) + "\n"


def recognize(listing: Listing) -> QaoaLayers | None:
    """The QAOA that a circuit of h, rz, p, rzz and rx gates is, in whatever order they commute."""
    if not (layers := _layers(listing)):
        return None
    phases, mixers = layers
    if any(max(turns) != min(turns) for turns in mixers):
        return None
    keys = list({on: None for layer in phases for on in layer})
    table = np.array([[layer.get(on, 0.0) for on in keys] for layer in phases]) / 2
    # Every cost layer must be a multiple of the strongest.
    cost = table[np.abs(table).sum(axis=1).argmax()]
    gammas = table @ cost / (cost @ cost or 1.0)
    if not np.allclose(np.outer(gammas, cost), table, rtol=0, atol=1e-10):
        return None
    pairs = np.array([(on[0], on[-1]) for on in keys], np.int32).reshape(-1, 2)
    return QaoaLayers(listing.qubits, pairs, cost, gammas.tolist(), [m[0] / 2 for m in mixers])


def _layers(listing: Listing) -> tuple[list[ZTerms], list[list[float]]] | None:
    """The angles of each layer's diagonal gates, and of its mixer's, by measured bit."""
    bits = {qubit: bit for bit, qubit in enumerate(listing.measured)}
    if not bits or len(bits) != listing.qubits or sorted(bits) != list(range(len(bits))):
        return None
    # The layer that each qubit has reached: -1 before its h, and None once it is measured.
    reached: dict[int, int | None] = dict.fromkeys(bits, -1)
    phases: dict[int, ZTerms] = defaultdict(lambda: defaultdict(float))
    mixers: dict[int, list[float]] = defaultdict(list)
    for name, on, angles in listing.steps:
        angle = angles[0] if angles else 0.0
        if (name, len(on), len(angles)) not in _SHAPES or isinstance(angle, str):
            return None
        layer = reached.get(on[0])
        if layer is None or layer != reached.get(on[-1]) or (layer < 0) != (name == "h"):
            return None
        if not math.isfinite(angle) or abs(angle) > 1e50 or (name == "rzz" and on[0] == on[1]):
            return None
        if name in ("rz", "p", "rzz"):
            phases[layer][tuple(sorted([bits[qubit] for qubit in on]))] += angle
            continue
        reached[on[0]] = None if name == "measure" else layer + 1
        if name == "rx":
            mixers[layer].append(angle)
    if not mixers or any(len(turns) != len(bits) for turns in mixers.values()):
        return None
    # Phases after the last mixer change no sample.
    return [phases[layer] for layer in range(len(mixers))], list(mixers.values())
