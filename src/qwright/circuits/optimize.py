"""Minimizes a function of an ansatz's parameters, from a start that is chosen with care."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import scipy.optimize
from numpy.typing import NDArray

from qwright.circuits.angles import AngleError
from qwright.circuits.ansatz import Ansatz, State

Point = NDArray[np.float64]

_OUTSIDE_DOMAIN = 1e9
_FIRST_STEP = 0.25


class Landscape:
    """A loss over parameters in the ansatz's own units, which remembers its lowest point."""

    def __init__(self, ansatz: Ansatz, loss: Callable[[State], float]) -> None:
        self._ansatz, self._loss = ansatz, loss
        self.evaluations = 0
        self.lowest, self.best = math.inf, ansatz.zero

    @property
    def values(self) -> list[float]:
        """The best parameter values so far, as the circuit takes them."""
        return [float(value) for value in self.best * self._ansatz.units]

    def __call__(self, point: Point) -> float:
        self.evaluations += 1
        try:
            height = self._loss(self._ansatz.state(point * self._ansatz.units))
        except AngleError:
            return _OUTSIDE_DOMAIN
        if height < self.lowest:
            self.lowest, self.best = height, point.copy()
        return height

    def visit(self, points: Iterable[Point]) -> None:
        for point in points:
            self(point)

    def sweep(self, point: Point, sweeps: int) -> None:
        """Move one parameter at a time to the bottom of the sinusoid through three samples.

        That is exact for a parameter which turns one rotation, and a guess to be tested otherwise.
        """
        height = self(point)
        for step in np.tile(np.eye(len(point)), (sweeps, 1)):
            ahead, behind = self(point + step * np.pi / 2), self(point - step * np.pi / 2)
            bottom = point + step * math.atan2(behind - ahead, ahead + behind - 2 * height)
            if (reached := self(bottom)) < height:
                point, height = bottom, reached

    def descend(self, optimizer: str, iterations: int) -> None:
        """Run a SciPy optimizer from the best point so far."""
        options: dict[str, float] = {"maxiter": iterations}
        if optimizer == "COBYLA":
            # COBYLA's iterations are evaluations, and it cannot begin with fewer than these.
            options = {"maxiter": max(iterations, len(self.best) + 2), "rhobeg": _FIRST_STEP}
        scipy.optimize.minimize(self, self.best, method=optimizer, options=options)
