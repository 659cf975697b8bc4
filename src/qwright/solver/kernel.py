"""Exact QAOA simulation: layers exp(−iβΣX)·exp(−iγC) on the uniform state."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qwright.solver import kernel_loops as loops
from qwright.solver.kernel_loops import Floats
from qwright.solver.kernel_vectors import ROWS, WIDTH

# Below this many amplitudes, handing work to a thread takes longer than doing it.
_THREADED_SIZE = 2**19
_CACHE_LINE = 8  # In numbers.


def qaoa_energy(diagonal: ArrayLike, gammas: ArrayLike, betas: ArrayLike) -> float:
    """⟨C⟩ for the cost with this diagonal; qubit 0 is the lowest bit of the index."""
    state = _State(diagonal)
    state.evolve(_layers(gammas, betas))
    return state.measure()


def qaoa_probabilities(diagonal: ArrayLike, gammas: ArrayLike, betas: ArrayLike) -> Floats:
    """The chance of measuring each basis state."""
    state = _State(diagonal)
    state.evolve(_layers(gammas, betas))
    parts = state.planes[:, : state.size].reshape(2, -1, np.size(diagonal))
    probabilities: Floats = np.einsum("pck,pck->k", parts, parts)
    _require_finite(probabilities[0])
    return probabilities


def qaoa_counts(
    diagonal: ArrayLike,
    gammas: ArrayLike,
    betas: ArrayLike,
    shots: int,
    random: np.random.Generator,
) -> dict[str, int]:
    """Measure the state `shots` times; qubit 0 is a key's last digit."""
    chances = qaoa_probabilities(diagonal, gammas, betas)
    drawn = random.multinomial(shots, chances / chances.sum())
    digits = chances.size.bit_length() - 1
    return {f"{state:0{digits}b}": int(drawn[state]) for state in np.flatnonzero(drawn).tolist()}


def qaoa_gradient(
    diagonal: ArrayLike, gammas: ArrayLike, betas: ArrayLike
) -> tuple[float, Floats, Floats]:
    """⟨C⟩ and its slopes by γ and by β.

    The adjoint method: the state and the cost times the state go back through the layers
    together, and each slope is an overlap of the two.
    """
    layers = _layers(gammas, betas)
    state = _State(diagonal, with_adjoint=True)
    state.evolve(layers)
    mean = state.measure()
    by_gamma, by_beta = 2 * state.rewind(layers)
    return mean, by_gamma, by_beta


def compile_loops(size: int = _THREADED_SIZE) -> None:
    """Compile every loop that a state of this size needs, or load it from numba's cache."""
    qaoa_gradient(np.zeros(size), [0.0], [0.0])


class _State:
    def __init__(self, diagonal: ArrayLike, with_adjoint: bool = False) -> None:
        self.diagonal = _padded(diagonal)
        self.size = self.diagonal.size
        self.planes = _allocate(4 if with_adjoint else 2, self.size)

    def evolve(self, layers: list[tuple[float, float]]) -> None:
        state = self.planes[:2]
        self._share(loops.prepare, state, self.size, self.size**-0.5)
        for gamma, beta in layers:
            self._apply(state, gamma, beta)

    def measure(self) -> float:
        mean = float(self._share(loops.measure, self.planes, self.size, self.diagonal))
        _require_finite(mean)
        return mean

    def rewind(self, layers: list[tuple[float, float]]) -> Floats:
        """Undo the layers, and return half the slopes. A sweep undoes a mixer after the cost
        of the layer above it."""
        slopes = np.zeros((2, len(layers) + 1))
        gamma_above = 0.0
        for layer, (gamma, beta) in reversed(list(enumerate(layers))):
            slopes[0, layer + 1], slopes[1, layer] = self._apply(self.planes, -gamma_above, -beta)
            gamma_above = gamma
        slopes[0, 0] = self._share(loops.cost_slope, self.planes, self.size, self.diagonal)
        return slopes[:, :-1]

    def _apply(self, planes: Floats, gamma: float, beta: float) -> tuple[float, float]:
        by_gamma, by_beta = self._share(loops.sweep, planes, self.size, self.diagonal, gamma, beta)
        if self.size >= _THREADED_SIZE:
            # The three highest qubits lie across the shares.
            stride, cos, tan = self.size // ROWS, math.cos(beta), math.tan(beta)
            by_beta += self._share(loops.mix_rows, planes, stride, stride, cos, tan)
        return by_gamma, by_beta

    def _share(self, loop: Callable[..., Any], planes: Floats, stop: int, *arguments: Any) -> Any:
        """The sum of a loop over the indices below `stop`, the same for any number of threads."""
        if self.size < _THREADED_SIZE:
            return loop(planes, 0, stop, *arguments)
        share, threads = stop // ROWS, _thread_count()
        # Numba's own thread pool would kill any child that the process forks afterwards.
        with ThreadPoolExecutor(threads) as pool:
            results = (pool.map if threads > 1 else map)(
                lambda start: loop(planes, start, start + share, *arguments), range(0, stop, share)
            )
            return np.sum(list(results), axis=0)


def _thread_count() -> int:
    """OMP_NUM_THREADS, which Aer obeys too, or else every core."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return (int(wanted) if wanted.isdecimal() else 0) or os.cpu_count() or 1


def _allocate(count: int, size: int) -> Floats:
    """Planes that start on cache lines, and are staggered so as not to compete for cache sets."""
    pitch = size + 17 * _CACHE_LINE
    memory = np.empty(count * pitch + _CACHE_LINE)
    skip = -memory.ctypes.data // memory.itemsize % _CACHE_LINE
    return memory[skip : skip + count * pitch].reshape(count, pitch)


def _padded(diagonal: ArrayLike) -> Floats:
    """The diagonal as the loops need it; a tiny one gets idle qubits until it fills a vector."""
    if np.iscomplexobj(diagonal):
        raise ValueError("the diagonal must be real; pass its .real")
    values: Floats = np.require(diagonal, np.float64, ["C", "A", "W", "E"])
    if values.ndim != 1 or values.size.bit_count() != 1:
        raise ValueError(f"the diagonal needs 2^n entries in one row, not shape {values.shape}")
    return values if values.size >= WIDTH else np.tile(values, WIDTH // values.size)


def _layers(gammas: ArrayLike, betas: ArrayLike) -> list[tuple[float, float]]:
    gammas, betas = np.asarray(gammas, float), np.asarray(betas, float)
    if gammas.ndim != 1 or gammas.shape != betas.shape:
        raise ValueError(
            "gammas and betas must be lists with one angle a layer, "
            f"not shapes {gammas.shape} and {betas.shape}"
        )
    return list(zip(gammas.tolist(), betas.tolist(), strict=True))


def _require_finite(result: float) -> None:
    if not math.isfinite(result):
        raise ValueError("the diagonal and the angles must be finite numbers")
