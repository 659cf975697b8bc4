"""Evaluates a QAOA circuit for a maximum cut."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from qwright.circuits.ansatz import Ansatz
from qwright.circuits.evaluation import Evaluation
from qwright.circuits.interface import RunSettings
from qwright.circuits.qaoa_audit import QaoaAudit
from qwright.circuits.tasks import CutTask


def cut_values(task: CutTask) -> NDArray[np.float64]:
    """The cut of each bit string; node 0 is the lowest bit of its index."""
    index = np.arange(2**task.qubits)
    cuts = np.zeros(len(index))
    for (u, v), weight in task.weights.items():
        cuts += weight * ((index >> u ^ index >> v) & 1)
    return cuts


def evaluate(ansatz: Ansatz, task: CutTask, settings: RunSettings, layers: int) -> Evaluation:
    """Optimize on exact probabilities, score on seeded samples, and audit the circuit."""
    cuts = cut_values(task)
    audit = QaoaAudit(ansatz, task, cuts)
    # Negative weights can leave no cut above zero, and then no ratio.
    optimum = float(cuts.max())
    scale = optimum or np.inf
    landscape = ansatz.landscape(lambda state: -float(np.abs(state) ** 2 @ cuts))
    for start in _ramps(ansatz, audit.layer_of_parameters()):
        landscape(start)
    start_evaluations = landscape.evaluations
    landscape.descend(settings.optimizer, settings.iterations)

    values = (landscape.best * ansatz.units).tolist()
    probabilities = np.abs(ansatz.state(values)) ** 2
    random = np.random.default_rng(settings.seed)
    sampled = random.choice(cuts, settings.shots, p=probabilities / probabilities.sum())
    faults = list(audit.faults(layers))
    notes = []
    if not faults and len(ansatz.names) > 2 * layers:
        notes.append("Its layers have several angles each, so it can exceed plain QAOA's ratio.")
    return Evaluation(
        metrics={
            "approximation_ratio": float(sampled.mean() / scale),
            "standard_error": float(sampled.std() / np.sqrt(settings.shots) / scale),
            "exact_ratio": -landscape.lowest / scale,
            "best_cut": float(sampled.max()),
            "optimum": optimum,
            "shots": settings.shots,
            "start_evaluations": start_evaluations,
            "evaluations": landscape.evaluations - start_evaluations,
        },
        values=values,
        faults=faults,
        notes=notes,
    )


def _ramps(ansatz: Ansatz, layer: NDArray[np.int_]) -> Iterator[NDArray[np.float64]]:
    """Starts on which γ rises and β falls through the layers, in either relative sign."""
    progress = (layer + 0.5) / (layer.max() + 1)
    is_gamma = np.array([name.startswith("gamma") for name in ansatz.names])
    for gamma in (0.4, 0.8, 1.4, 2.2, 3.2):
        for beta in (0.8, -0.8, 1.6, -1.6):
            yield np.where(is_gamma, gamma * progress, beta * (1 - progress))
