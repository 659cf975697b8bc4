"""QAOA with angles trained on the kernel."""

from collections.abc import Iterator, Sequence

from qwright.solver import training
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_counts
from qwright.solver.samplers.base import Counts, Sampler


class QaoaSampler(Sampler):
    """A batch is one job on the backend; with no backend, the kernel simulates it exactly."""

    classical = False
    max_qubits = 30

    def __init__(self, seed: int = 0, layers: int = 3, backend: str | None = None) -> None:
        super().__init__(seed)
        self._angles, self._primitive = training.ramp(layers), None
        if backend:
            from qwright.solver import backends

            self._primitive, self.paid = (
                backends.sampler(backend, seed),
                backends.is_remote(backend),
            )

    def draw(self, costs: Sequence[Ising], shots: int) -> Iterator[Counts]:
        trained = [(cost, self._train(cost)) for cost in map(Ising.normalized, costs)]
        if self._primitive is None:
            return (qaoa_counts(c.diagonal, *angles, shots, self.random) for c, angles in trained)
        from qwright.solver.circuit import qaoa_circuit

        circuits = [qaoa_circuit(cost, *angles) for cost, angles in trained]
        results = self._primitive.run(circuits, shots=shots).result() if circuits else []
        return (result.data.meas.get_counts() for result in results)

    def _train(self, cost: Ising) -> training.Angles:
        self._angles = training.retrain(cost.diagonal, self._angles)
        return self._angles
