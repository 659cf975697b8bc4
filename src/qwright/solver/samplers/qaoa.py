"""QAOA with angles trained on the kernel."""

from collections.abc import Sequence

from qwright.listing.qaoa import QaoaLayers
from qwright.solver import training
from qwright.solver.ising import Ising
from qwright.solver.runner import CircuitRunner
from qwright.solver.samplers.base import Counts, Sampler


class QaoaSampler(Sampler):
    """A batch is one job on the backend; with no backend, the kernel simulates it exactly."""

    classical = False
    max_qubits = 30

    def __init__(self, seed: int = 0, layers: int = 3, backend: str | None = None) -> None:
        super().__init__(seed)
        self._angles, self._runner = training.ramp(layers), CircuitRunner(backend, seed)
        self.paid = (backend or "").startswith("ibm_")

    def draw(self, costs: Sequence[Ising], shots: int) -> list[Counts]:
        circuits = [
            QaoaLayers.of(cost.fields, cost.couplings, *self._train(cost))
            for cost in map(Ising.normalized, costs)
        ]
        return self._runner.sample(circuits, shots) if circuits else []

    def _train(self, cost: Ising) -> training.Angles:
        self._angles = training.retrain(cost.diagonal, self._angles)
        return self._angles
