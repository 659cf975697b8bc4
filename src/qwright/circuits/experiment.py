"""What is measured on a backend for each kind of task, and how counts become estimates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, repeat

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.quantum_info import SparsePauliOp

from qwright.circuits.ansatz import Ansatz
from qwright.circuits.assessment import Assessment
from qwright.circuits.readout import Confusion, Counts, outcomes
from qwright.circuits.tasks import CutTask, EnergyTask, Task
from qwright.device.calibration import Device

# A whole kernel would take hundreds of circuits a repeat.
_KERNEL_SAMPLES = 4


@dataclass(frozen=True)
class Basis:
    """A Pauli letter for each logical qubit, qubit 0 first, and what each outcome is worth.

    That is a sum of weighted products over some qubits, each of which gives `factors[its bit]`.
    """

    letters: str
    terms: list[tuple[float, list[int]]]
    factors: tuple[float, float] = (1, -1)


@dataclass(frozen=True)
class Observable:
    """A number to estimate: the sum, over bases, of the mean worth of a state's outcomes."""

    name: str
    state: QuantumCircuit
    bases: list[Basis]
    # What this circuit gives without noise, and the value from which errors are measured.
    noiseless: float
    reference: float


def quantities(task: Task, ansatz: Ansatz, local: Assessment) -> list[Observable]:
    """The energy, the approximation ratio, or a corner of the kernel."""
    metrics = local.metrics
    if isinstance(task, EnergyTask):
        bases = bases_of(SparsePauliOp.from_list(list(task.hamiltonian.items())))
        state = ansatz.circuit(local.optimized_values)
        return [Observable("energy", state, bases, metrics["energy"], metrics["ground_energy"])]
    if isinstance(task, CutTask):
        terms = [("ZZ", edge, -weight / 2) for edge, weight in task.weights.items()]
        terms += [("II", edge, weight / 2) for edge, weight in task.weights.items()]
        ratio = SparsePauliOp.from_sparse_list(terms, task.qubits) / (metrics["optimum"] or 1)
        state, exact = ansatz.circuit(local.optimized_values), metrics["exact_ratio"]
        return [Observable("approximation ratio", state, bases_of(ratio), exact, exact)]
    assert task.samples is not None
    train = task.samples.train
    # The samples are sorted by class, so an even spread meets several classes.
    chosen = sorted(set(np.linspace(0, len(train) - 1, _KERNEL_SAMPLES, dtype=int).tolist()))
    pairs = combinations_with_replacement(chosen, 2)
    return [kernel_entry(f"kernel[{i}, {j}]", ansatz, train[i], train[j]) for i, j in pairs]


def kernel_entry(name: str, ansatz: Ansatz, x: Sequence[float], y: Sequence[float]) -> Observable:
    """Composed first and transpiled afterwards: the inverse of an ISA circuit is not one."""
    state = ansatz.circuit(x)
    # Without the barrier the transpiler would cancel the very gates that are under test.
    state.barrier()
    state.compose(ansatz.circuit(y).inverse(), inplace=True)
    exact = float(abs(np.vdot(ansatz.state(y), ansatz.state(x))) ** 2)
    all_zeros = Basis("Z" * ansatz.qubits, [(1, [*range(ansatz.qubits)])], factors=(1, 0))
    return Observable(name, state, [all_zeros], exact, exact)


def bases_of(observable: SparsePauliOp) -> list[Basis]:
    """One basis for each group of terms that commute qubit by qubit."""
    return [_basis(group) for group in observable.group_commuting(qubit_wise=True)]


def _basis(group: SparsePauliOp) -> Basis:
    letters, terms = ["Z"] * group.num_qubits, []
    for paulis, qubits, weight in group.to_sparse_list():
        for letter, qubit in zip(paulis, qubits, strict=True):
            letters[qubit] = letter
        terms.append((float(weight.real), [int(qubit) for qubit in qubits]))
    return Basis("".join(letters), terms)


def measuring_circuits(
    wanted: Sequence[Observable], device: Device | None, seed: int
) -> list[QuantumCircuit]:
    """Each state is transpiled once, so that all its bases share the same gates and qubits."""
    states = [device.transpiled(o.state, seed) if device else o.state for o in wanted]
    return [measured(isa, b) for isa, o in zip(states, wanted, strict=True) for b in o.bases]


def physical_qubits(isa: QuantumCircuit) -> list[int]:
    """Where each logical qubit ends up, after layout and routing."""
    return list(isa.layout.final_index_layout() if isa.layout else range(isa.num_qubits))


def measured(isa: QuantumCircuit, basis: Basis) -> QuantumCircuit:
    """The basis, laid out to match the circuit. Bit i of an outcome is logical qubit i."""
    circuit, physical = isa.copy(), physical_qubits(isa)
    circuit.add_register(ClassicalRegister(len(physical), "outcome"))
    for letter, qubit in zip(basis.letters, physical, strict=True):
        # Every IBM device has these two gates: rz turns X into Y, and sx turns Y into Z.
        if letter == "X":
            circuit.rz(np.pi / 2, qubit)
        if letter != "Z":
            circuit.sx(qubit)
    circuit.measure(physical, range(len(physical)))
    return circuit


def estimates(
    wanted: Sequence[Observable],
    counts: Sequence[Counts],
    misreading: Sequence[Sequence[Confusion]] | None = None,
) -> list[float]:
    """From counts in the order of `measuring_circuits`; `misreading` is by circuit, then by bit."""
    remaining = zip(counts, misreading or repeat(None), strict=False)
    return [sum(_mean(basis, *next(remaining)) for basis in o.bases) for o in wanted]


def _mean(basis: Basis, counts: Counts, misreading: Sequence[Confusion] | None) -> float:
    bits, shares = outcomes(counts)
    # What each reading must be worth, so that on average it gives the true bit's factor.
    worth = np.linalg.solve(misreading or [np.eye(2)] * bits.shape[1], np.array(basis.factors))
    factors = worth[np.arange(bits.shape[1]), bits]
    return float(sum(w * shares @ factors[:, qubits].prod(axis=1) for w, qubits in basis.terms))
