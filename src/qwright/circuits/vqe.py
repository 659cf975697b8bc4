"""Evaluates and audits an ansatz for a Hamiltonian's ground state."""

from collections.abc import Iterator

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import SparsePauliOp

from qwright.circuits.ansatz import NEGLIGIBLE, Ansatz, State, entangled_qubits, evolved, zero_state
from qwright.circuits.evaluation import (
    Evaluation,
    audit_random,
    effect_faults,
    idle_parameters,
    listed,
)
from qwright.circuits.interface import Faults, RunSettings
from qwright.circuits.tasks import EnergyTask
from qwright.solver.vqe import Landscape
from qwright.verify.spectrum import lowest_eigenvalue

# The search for a starting point stops after about this many evaluations.
_START_EVALUATIONS = 600
_SWEEPS = 6


class Hamiltonian:
    """A task's Pauli sum, with its exact ground energy."""

    def __init__(self, task: EnergyTask) -> None:
        operator = SparsePauliOp.from_list(list(task.hamiltonian.items()))
        self._matrix = operator.to_matrix(sparse=True, force_serial=True)
        self.diagonal = self._matrix.diagonal().real
        self.ground = lowest_eigenvalue(self._matrix)

    def energy(self, state: State) -> float:
        return float(np.vdot(state, self._matrix @ state).real)


def evaluate(ansatz: Ansatz, task: EnergyTask, settings: RunSettings) -> Evaluation:
    """Minimize the exact energy, and audit the ansatz."""
    hamiltonian = Hamiltonian(task)
    landscape = _started(ansatz, hamiltonian, np.random.default_rng(settings.seed))
    start_energy, start_evaluations = landscape.lowest, landscape.evaluations
    landscape.descend(settings.optimizer, settings.iterations)
    error = abs(landscape.lowest - hamiltonian.ground)

    random = audit_random()
    points = ansatz.generic(random), ansatz.generic(random)
    idle = idle_parameters(ansatz, *points)
    # Library ansatzes often begin with a phase on a basis state: redundant, but not wrong.
    inert = idle
    if 0 < len(idle) < len(ansatz.names):
        inert = idle_parameters(ansatz, *points, on_any_input=True)
    redundant = [name for name in idle if name not in inert]
    return Evaluation(
        metrics={
            "energy_error": error,
            "chemical_accuracy": error <= task.tolerance,
            "energy": landscape.lowest,
            "ground_energy": hamiltonian.ground,
            "start_energy": start_energy,
            "start_evaluations": start_evaluations,
            "evaluations": landscape.evaluations - start_evaluations,
        },
        values=(landscape.best * ansatz.units).tolist(),
        faults=[
            *effect_faults(inert),
            *_reference_faults(ansatz, hamiltonian),
            *_correlation_faults(ansatz, hamiltonian, landscape.lowest, task.tolerance),
        ],
        notes=[f"Redundant on this initial state: {listed(redundant)}."] if redundant else [],
    )


def _started(ansatz: Ansatz, hamiltonian: Hamiltonian, random: np.random.Generator) -> Landscape:
    """Sweeps from near the reference and from random points: the reference is often a saddle."""
    landscape, count = ansatz.landscape(hamiltonian.energy), len(ansatz.names)
    landscape(ansatz.zero)
    sweeps = min(_SWEEPS, max(1, _START_EVALUATIONS // (3 * count)))
    for spread in (0.3, np.pi, np.pi, np.pi):
        landscape.sweep(random.uniform(-spread, spread, count), sweeps)
        if landscape.evaluations + 3 * count * sweeps > _START_EVALUATIONS:
            break
    return landscape


def _reference_faults(ansatz: Ansatz, hamiltonian: Hamiltonian) -> Faults:
    diagonal = hamiltonian.diagonal
    lowest = np.flatnonzero(diagonal <= diagonal.min() + 1e-9 * np.ptp(diagonal))
    occupations = {int(index).bit_count() for index in lowest}
    seen = []
    for state in _possible_references(ansatz):
        index = int(np.argmax(np.abs(state)))
        if abs(state[index]) ** 2 > 1 - NEGLIGIBLE:
            if index.bit_count() in occupations:
                return
            seen.append(index)
    if not seen:
        yield "vqe.reference", "The fixed gates prepare a superposition, not a basis state."
    elif not any(seen):
        yield "vqe.reference", "The ansatz starts from the vacuum: no qubit is occupied."
    else:
        start = f"|{next(filter(None, seen)):0{ansatz.qubits}b}>"
        yield "vqe.reference", f"The ansatz starts from {start}, which has the wrong occupation."


def _possible_references(ansatz: Ansatz) -> Iterator[State]:
    """The state that the fixed gates prepare, then those between layers at zero parameters.

    Entanglers and basis changes move the reference about, so no single point would do.
    """
    vacuum = zero_state(ansatz.qubits)
    at_zero = ansatz.circuit(ansatz.zero)
    fixed, reached = QuantumCircuit(ansatz.qubits), set[int]()
    for gate, instruction in zip(ansatz.gates, at_zero.data, strict=True):
        if gate.parameters or reached.intersection(gate.qubits):
            reached.update(gate.qubits)
        else:
            fixed.append(instruction)
    yield evolved(vacuum, fixed)
    state, pending, begun = vacuum, QuantumCircuit(ansatz.qubits), False
    for gate, instruction in zip(ansatz.gates, at_zero.data, strict=True):
        begun = begun or bool(gate.parameters)
        if gate.parameters or (begun and len(gate.qubits) > 1):
            state, pending = evolved(state, pending), QuantumCircuit(ansatz.qubits)
            yield state
        pending.append(instruction)
    yield evolved(state, pending)


def _correlation_faults(
    ansatz: Ansatz, hamiltonian: Hamiltonian, reached: float, tolerance: float
) -> Faults:
    random = audit_random()
    states = (ansatz.state(ansatz.generic(random)) for _ in range(3))
    if ansatz.qubits > 1 and not any(map(entangled_qubits, states)):
        yield "vqe.correlation", "The state is a product state for all parameter values tried."
        return
    uncorrelated = hamiltonian.diagonal.min()
    gain = uncorrelated - hamiltonian.ground
    goal = uncorrelated - 1e-3 * gain
    if gain <= tolerance or reached < goal:
        return
    # The task's optimizer may simply have been given too few iterations.
    landscape = _started(ansatz, hamiltonian, random)
    landscape.descend("L-BFGS-B", max(5, 2000 // len(ansatz.names)))
    if landscape.lowest >= goal:
        yield (
            "vqe.correlation",
            "The state can be entangled, but no parameter values were found that bring its energy "
            "below the best basis state's. Look at the phases and basis states that it can reach.",
        )
