"""Evaluates and audits a feature map through its exact fidelity kernel."""

import numpy as np
from numpy.typing import NDArray

from qwright.circuits.ansatz import Ansatz, State, entangled_qubits
from qwright.circuits.evaluation import (
    Evaluation,
    audit_random,
    effect_faults,
    idle_parameters,
    listed,
)
from qwright.circuits.interface import Faults
from qwright.circuits.tasks import KernelTask

_RANK_TOLERANCE = 1e-9


def fidelities(rows: State, columns: State) -> NDArray[np.float64]:
    return np.asarray(np.abs(rows.conj() @ columns.T) ** 2, dtype=float)


def evaluate(ansatz: Ansatz, task: KernelTask) -> Evaluation:
    """Train a support vector machine on the kernel, test it, and audit the map."""
    from sklearn.svm import SVC

    samples = task.samples
    assert samples is not None
    train = np.array([ansatz.state(features) for features in samples.train])
    test = np.array([ansatz.state(features) for features in samples.test])
    kernel = fidelities(train, train)
    machine = SVC(kernel="precomputed").fit(kernel, samples.train_classes)
    rank = int(np.linalg.matrix_rank(kernel, tol=_RANK_TOLERANCE, hermitian=True))
    faults, notes = list(_faults(ansatz, rank)), []
    if not faults and _entangles_only_at_the_end(ansatz):
        notes.append("It entangles only after the last input, which leaves the kernel unchanged.")
    return Evaluation(
        metrics={
            "accuracy": float(machine.score(fidelities(test, train), samples.test_classes)),
            "train_accuracy": float(machine.score(kernel, samples.train_classes)),
            "kernel_rank": rank,
            "train_samples": len(train),
            "test_samples": len(test),
        },
        faults=faults,
        notes=notes,
    )


def _faults(ansatz: Ansatz, rank: int) -> Faults:
    points = audit_random().uniform(0, np.pi, (6, len(ansatz.names)))
    trials = [idle_parameters(ansatz, *pair) for pair in (points[:2], points[2:4], points[4:])]
    idle = [name for name in ansatz.names if all(name in trial for trial in trials)]
    if idle == ansatz.names:
        yield from effect_faults(idle)
    if idle:
        yield "qsvm.inputs", f"The state does not respond to {listed(idle)}."
    if ansatz.qubits > 1 and not any(entangled_qubits(ansatz.state(point)) for point in points):
        yield "qsvm.entanglement", "The state is a product state for all inputs tried."
    if rank <= 1:
        yield (
            "qsvm.kernel_rank",
            "The training kernel has rank 1: every sample gets the same state.",
        )


def _entangles_only_at_the_end(ansatz: Ansatz) -> bool:
    joined: set[int] = set()
    for gate in ansatz.gates:
        if len(gate.qubits) > 1:
            joined.update(gate.qubits)
        if gate.parameters and joined.intersection(gate.qubits):
            return False
    return bool(joined)
