"""What is measured on a backend for each kind of task, and how counts become estimates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.quantum_info import SparsePauliOp

from qwright.circuits.ansatz import Ansatz
from qwright.circuits.assessment import Assessment
from qwright.circuits.tasks import CutTask, EnergyTask, Task
from qwright.solver.backends import to_isa

# A whole kernel would take hundreds of circuits a repeat.
_KERNEL_SAMPLES = 4


@dataclass(frozen=True)
class Basis:
    """A Pauli letter for each logical qubit, qubit 0 first, and what each outcome is worth."""

    letters: str
    worth: Callable[[int], float]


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
    all_zeros = Basis("Z" * ansatz.qubits, lambda outcome: float(outcome == 0))
    return Observable(name, state, [all_zeros], exact, exact)


def bases_of(observable: SparsePauliOp) -> list[Basis]:
    """One basis for each group of terms that commute qubit by qubit."""
    return [_basis(group) for group in observable.group_commuting(qubit_wise=True)]


def _basis(group: SparsePauliOp) -> Basis:
    letters, terms = ["Z"] * group.num_qubits, []
    for paulis, qubits, weight in group.to_sparse_list():
        for letter, qubit in zip(paulis, qubits, strict=True):
            letters[qubit] = letter
        terms.append((sum(1 << int(qubit) for qubit in qubits), float(weight.real)))

    def worth(outcome: int) -> float:
        return sum(-w if (outcome & mask).bit_count() % 2 else w for mask, w in terms)

    return Basis("".join(letters), worth)


def measuring_circuits(
    wanted: Sequence[Observable], backend: BackendV2, seed: int
) -> list[QuantumCircuit]:
    """Each state is transpiled once, so that all its bases share the same gates and qubits."""
    compiled = [(to_isa(quantity.state, backend, seed), quantity.bases) for quantity in wanted]
    return [measured(isa, basis) for isa, bases in compiled for basis in bases]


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


def estimates(wanted: Sequence[Observable], counts: Sequence[Mapping[str, int]]) -> list[float]:
    """Each quantity, from counts in the order of `measuring_circuits`."""
    remaining = iter(counts)
    return [sum(_mean(basis, next(remaining)) for basis in quantity.bases) for quantity in wanted]


def _mean(basis: Basis, counts: Mapping[str, int]) -> float:
    total = sum(basis.worth(int(key.replace(" ", ""), 2)) * n for key, n in counts.items())
    return total / sum(counts.values())
