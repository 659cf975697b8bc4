"""Tuning a circuit's parameters: for an application's VQE, and for the `circuit` commands."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from qiskit import QuantumCircuit
from qiskit.primitives import BaseEstimatorV2
from qiskit.quantum_info import SparsePauliOp
from scipy.optimize import minimize

from qwright.errors import QwrightError
from qwright.model.hamiltonian import PauliSum
from qwright.record.kernels import VqeOutcome
from qwright.solver.circuit import to_qasm

Floats = NDArray[np.float64]

_STEP = 1e-7
_FIRST_STEP = 0.25


def minimize_energy(
    ansatz: QuantumCircuit,
    hamiltonian: PauliSum,
    estimator: BaseEstimatorV2,
    seed: int = 0,
    starts: int = 3,
    max_evaluations: int = 40_000,
    seconds: float = 45.0,
) -> VqeOutcome:
    """Tune an unmeasured ansatz's parameters to the lowest energy, from several random starts."""
    if ansatz.num_qubits != hamiltonian.num_qubits:
        raise QwrightError(
            f"the ansatz has {ansatz.num_qubits} qubits, the Hamiltonian {hamiltonian.num_qubits}"
        )
    if not ansatz.num_parameters or "measure" in ansatz.count_ops():
        raise QwrightError("the ansatz needs unbound parameters, and no measurements")
    operator, noisy = SparsePauliOp.from_list(hamiltonian.terms.items()), False

    # A device measures only the tuned state, in one job.
    trainer = getattr(estimator, "noiseless", estimator)

    def energies(points: Floats) -> Floats:
        nonlocal noisy
        data = trainer.run([(ansatz, operator, points)]).result()[0].data
        noisy |= bool(np.any(data.stds))
        return np.asarray(data.evs)

    landscape = Landscape(energies, max_evaluations, seconds)
    # Dividing by it gives the optimizer's tolerance one meaning in any unit of energy.
    scale = max((abs(c) for k, c in hamiltonian.terms.items() if k.strip("I")), default=0) or 1
    shape = max(starts, 1), ansatz.num_parameters
    points = np.random.default_rng(seed).uniform(-np.pi, np.pi, shape)
    start_energy = landscape(points[0])
    with suppress(_BudgetSpentError):
        for point in points:
            if noisy:
                # Shot noise would swamp a finite difference.
                minimize(landscape, point, method="COBYLA", tol=1e-2)
            else:
                minimize(landscape.with_slope, point, (scale,), "BFGS", jac=True, tol=1e-3)
    energy = landscape.lowest
    if trainer is not estimator:
        energy = float(estimator.run([(ansatz, operator, landscape.best)]).result()[0].data.evs)
    return VqeOutcome(
        energy=energy,
        parameters={p.name: x for p, x in zip(ansatz.parameters, landscape.best, strict=True)},
        qasm=to_qasm(ansatz.assign_parameters(landscape.best)),
        num_qubits=ansatz.num_qubits,
        start_energy=start_energy,
        evaluations=landscape.evaluations,
        stopped_by=landscape.stopped_by,
    )


class _BudgetSpentError(Exception):
    pass


class Landscape:
    """A loss over a circuit's parameters, within a budget, which remembers its lowest point."""

    def __init__(
        self,
        losses: Callable[[Floats], ArrayLike],
        max_evaluations: float = math.inf,
        seconds: float = math.inf,
    ) -> None:
        self._losses, self._max_evaluations = losses, max_evaluations
        self._deadline = time.monotonic() + seconds
        self.lowest, self.best, self.evaluations = math.inf, np.zeros(0), 0
        self.stopped_by: Literal["converged", "evaluations", "deadline"] = "converged"

    def __call__(self, point: Floats) -> float:
        return float(self._heights(point[None])[0])

    def with_slope(self, point: Floats, scale: float) -> tuple[float, Floats]:
        """One batch holds the point and a step along each parameter."""
        heights = self._heights(np.vstack([point, point + _STEP * np.eye(point.size)])) / scale
        return heights[0], (heights[1:] - heights[0]) / _STEP

    def sweep(self, point: Floats, sweeps: int) -> None:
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
        minimize(self, self.best, method=optimizer, options=options)

    def _heights(self, points: Floats) -> Floats:
        if self.evaluations and self.evaluations + len(points) > self._max_evaluations:
            self.stopped_by = "evaluations"
        elif self.evaluations and time.monotonic() > self._deadline:
            self.stopped_by = "deadline"
        if self.stopped_by != "converged":
            raise _BudgetSpentError
        heights = np.asarray(self._losses(points), float)
        self.evaluations += len(points)
        if heights[0] < self.lowest:
            self.lowest, self.best = float(heights[0]), points[0].copy()
        return heights
