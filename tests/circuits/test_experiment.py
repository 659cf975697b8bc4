"""Bit order, layout and bases: the faults that creep in between a circuit and a backend."""

import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.random import random_circuit
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import SparsePauliOp, Statevector

from qwright.circuits.ansatz import Ansatz
from qwright.circuits.experiment import (
    Basis,
    Observable,
    bases_of,
    estimates,
    kernel_entry,
    measured,
    measuring_circuits,
)
from qwright.circuits.readout import confusions
from qwright.device.calibration import Device
from qwright.device.jobs import Jobs
from qwright.listing import Listing

LINE = GenericBackendV2(5, coupling_map=[[q, q + 1] for q in range(4)], seed=1)


def quantity(state, terms):
    return Observable("q", state, bases_of(SparsePauliOp.from_list(terms)), 0, 0)


def counts_of(circuits, shots=100):
    return Jobs("aer").run("test", circuits, shots).counts


def test_an_observable_follows_the_layout():
    state = QuantumCircuit(2)
    state.x(0)
    wanted = quantity(state, [("IZ", 1)])
    isa = transpile(state, LINE, initial_layout=[3, 2])
    assert estimates([wanted], counts_of([measured(isa, wanted.bases[0])])) == [-1]


def test_samples_of_a_wide_backend_decode_to_the_logical_qubits_in_order():
    state = QuantumCircuit(3)
    state.x(0)
    # -3a + b + 2c, with each bit written as (1 - Z) / 2.
    wanted = [quantity(state, [("IIZ", 1.5), ("IZI", -0.5), ("ZII", -1)])]
    (circuit,) = measuring_circuits(wanted, Device.of(LINE), 0)
    assert (circuit.num_qubits, counts_of([circuit])) == (5, [{"001": 100}])
    assert estimates(wanted, [{"001": 100}]) == estimates(wanted, [{"0 01": 7}]) == [-3]


def test_a_kernel_is_composed_before_it_is_transpiled():
    ansatz = Ansatz(Listing(qubits=1, parameters=[], steps=[("sx", [0], [])]))
    wanted = [kernel_entry("k", ansatz, [], [])]
    (circuit,) = measuring_circuits(wanted, Device.of(LINE), 0)
    assert circuit.count_ops().keys() <= {"barrier", *LINE.operation_names}
    assert circuit.count_ops()["sx"] == 2
    assert estimates(wanted, counts_of([circuit])) == [1]


def test_mitigation_undoes_lopsided_readout_errors_on_the_right_qubits():
    # Qubit 4 reads 0 as 1 one time in ten, and qubit 2 reads 1 as 0 two times in ten.
    known = confusions([2, 4], {"00": 90, "10": 10}, {"11": 80, "10": 20})
    read = {"10": 72, "00": 18, "11": 8, "01": 2}
    parity = quantity(None, [("IZ", 1), ("ZI", 10), ("ZZ", 100)])
    zeros = Observable("k", None, [Basis("ZZ", [(1, [0, 1])], (1, 0))], 0, 0)
    found = estimates([parity, zeros], [read, read], [[known[4], known[2]]] * 2)
    assert found == pytest.approx([1 - 10 - 100, 0])


@pytest.mark.parametrize("seed", range(3))
def test_every_basis_survives_routing(seed):
    state = random_circuit(4, 6, max_operands=2, seed=seed)
    labels = ["".join(letters) for letters in np.random.default_rng(seed).choice([*"IXYZ"], (8, 4))]
    terms = [(label, 1) for label in [*labels, "IIIY", "XIII", "IIII"]]
    wanted = [quantity(state, terms)]
    exact = Statevector(state).expectation_value(SparsePauliOp.from_list(terms)).real
    found = estimates(
        wanted, counts_of(measuring_circuits(wanted, Device.of(LINE), seed), shots=8000)
    )
    assert found == [pytest.approx(exact, abs=0.13)]
