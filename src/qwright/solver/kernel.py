"""Exact QAOA simulation: layers exp(−iβΣX)·exp(−iγC) on the uniform state."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qwright.solver import kernel_loops as loops

Floats = NDArray[np.float64]


def qaoa_energy(diagonal: ArrayLike, gammas: ArrayLike, betas: ArrayLike) -> float:
    """⟨C⟩ for the cost with this diagonal; qubit 0 is the lowest bit of the index."""
    return float(qaoa_probabilities(diagonal, gammas, betas) @ np.asarray(diagonal, float))


def qaoa_probabilities(diagonal: ArrayLike, gammas: ArrayLike, betas: ArrayLike) -> Floats:
    """The chance of measuring each basis state."""
    return np.abs(_evolve(*_checked(diagonal, gammas, betas))) ** 2


def qaoa_gradient(
    diagonal: ArrayLike, gammas: ArrayLike, betas: ArrayLike, observable: ArrayLike | None = None
) -> tuple[float, Floats, Floats]:
    """The mean of a diagonal observable (the cost by default) and its slopes by γ and by β."""
    diagonal, gammas, betas = _checked(diagonal, gammas, betas)
    state = _evolve(diagonal, gammas, betas)
    adjoint = state * (diagonal if observable is None else np.asarray(observable, float))
    value = np.vdot(state, adjoint).real
    by_gamma, by_beta = np.empty_like(gammas), np.empty_like(betas)
    for layer in reversed(range(gammas.size)):
        by_beta[layer] = 2 * loops.mixer_slope(adjoint, state)
        loops.mix(state, -betas[layer])
        loops.mix(adjoint, -betas[layer])
        by_gamma[layer] = 2 * np.vdot(adjoint, diagonal * state).imag
        loops.phase(state, diagonal, -gammas[layer])
        loops.phase(adjoint, diagonal, -gammas[layer])
    return float(value), by_gamma, by_beta


def _evolve(diagonal, gammas, betas):
    state = np.full(diagonal.size, diagonal.size**-0.5, complex)
    for gamma, beta in zip(gammas, betas, strict=True):
        loops.phase(state, diagonal, gamma)
        loops.mix(state, beta)
    return state


def _checked(diagonal, gammas, betas):
    diagonal, gammas, betas = (np.ascontiguousarray(a, float) for a in (diagonal, gammas, betas))
    if diagonal.ndim != 1 or diagonal.size.bit_count() != 1:
        raise ValueError(f"the diagonal needs 2^n entries in one row, not shape {diagonal.shape}")
    if gammas.ndim != 1 or gammas.shape != betas.shape:
        raise ValueError(f"a layer has one gamma and one beta: got {gammas.shape}, {betas.shape}")
    return diagonal, gammas, betas


def compile_loops() -> None:
    """Compile every loop now, or load it from numba's cache."""
    qaoa_gradient([0.0, 1.0], [0.1], [0.1])
