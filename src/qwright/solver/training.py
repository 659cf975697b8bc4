"""Choosing QAOA angles on the fast kernel."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize

from qwright.solver.kernel import qaoa_energy, qaoa_gradient

Angles = tuple[list[float], list[float]]


def ramp(layers: int) -> Angles:
    """An annealing schedule for a normalized cost; β is negative because the cost is minimized."""
    progress = (np.arange(layers) + 0.5) / layers
    return (0.5 + 1.8 * progress).tolist(), (0.75 * progress - 0.9).tolist()


def retrain(diagonal: ArrayLike, previous: Angles) -> Angles:
    """A few steps from the angles of the block before, which are close already, or from a ramp."""
    starts = previous, ramp(len(previous[0]))
    return train(diagonal, min(starts, key=lambda angles: qaoa_energy(diagonal, *angles)), 4)


def train(
    diagonal: ArrayLike,
    start: tuple[Sequence[float], Sequence[float]],
    steps: int = 10,
) -> Angles:
    """Lower the mean cost with about `steps` gradients.

    `start` is a `ramp`, or the angles of a similar block. The result is deterministic.
    """

    def value_and_slope(angles: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        gammas, betas = angles.reshape(2, -1)
        value, by_gamma, by_beta = qaoa_gradient(diagonal, gammas, betas)
        return value, np.concatenate([by_gamma, by_beta])

    found = minimize(
        value_and_slope,
        np.concatenate(start),
        jac=True,
        method="L-BFGS-B",
        options={"maxfun": steps, "ftol": 1e-4},
    )
    gammas, betas = found.x.reshape(2, -1).tolist()
    return gammas, betas
