"""The optimizer's side of VQE; the application brings the ansatz."""

import time
from contextlib import suppress
from typing import Literal

import numpy as np
from numpy.typing import NDArray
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
    landscape = _Landscape(ansatz, hamiltonian, estimator, max_evaluations, seconds)
    shape = max(starts, 1), ansatz.num_parameters
    points = np.random.default_rng(seed).uniform(-np.pi, np.pi, shape)
    start_energy = landscape.energy(points[0])
    with suppress(_BudgetSpentError):
        for point in points:
            if landscape.noisy:
                # Shot noise would swamp a finite difference.
                minimize(landscape.energy, point, method="COBYLA", tol=1e-2)
            else:
                minimize(landscape.energy_and_slope, point, jac=True, method="BFGS", tol=1e-3)
    return VqeOutcome(
        energy=landscape.lowest,
        parameters={p.name: x for p, x in zip(ansatz.parameters, landscape.best, strict=True)},
        qasm=to_qasm(ansatz.assign_parameters(landscape.best)),
        num_qubits=ansatz.num_qubits,
        start_energy=start_energy,
        evaluations=landscape.evaluations,
        stopped_by=landscape.stopped_by,
    )


class _BudgetSpentError(Exception):
    pass


class _Landscape:
    """Energies from the estimator, within a budget, remembering the lowest."""

    def __init__(
        self,
        ansatz: QuantumCircuit,
        hamiltonian: PauliSum,
        estimator: BaseEstimatorV2,
        max_evaluations: int,
        seconds: float,
    ) -> None:
        self._problem = ansatz, SparsePauliOp.from_list(hamiltonian.terms.items())
        self._estimator, self._max_evaluations = estimator, max_evaluations
        self._deadline = time.monotonic() + seconds
        # Dividing by it gives the optimizer's tolerance one meaning in any unit of energy.
        self._scale = max((abs(c) for k, c in hamiltonian.terms.items() if k.strip("I")), default=0)
        self.lowest, self.best = np.inf, np.zeros(0)
        self.evaluations, self.noisy = 0, False
        self.stopped_by: Literal["converged", "evaluations", "deadline"] = "converged"

    def energy(self, point: Floats) -> float:
        return float(self._energies(point[None])[0])

    def energy_and_slope(self, point: Floats) -> tuple[float, Floats]:
        """One job holds the point and a step along each parameter."""
        points = np.vstack([point, point + _STEP * np.eye(point.size)])
        energies = self._energies(points) / (self._scale or 1)
        return energies[0], (energies[1:] - energies[0]) / _STEP

    def _energies(self, points: Floats) -> Floats:
        if self.evaluations and self.evaluations + len(points) > self._max_evaluations:
            self.stopped_by = "evaluations"
        elif self.evaluations and time.monotonic() > self._deadline:
            self.stopped_by = "deadline"
        if self.stopped_by != "converged":
            raise _BudgetSpentError
        data = self._estimator.run([(*self._problem, points)]).result()[0].data
        self.evaluations += len(points)
        self.noisy |= bool(np.any(data.stds))
        if data.evs[0] < self.lowest:
            self.lowest, self.best = float(data.evs[0]), points[0].copy()
        return np.asarray(data.evs)
