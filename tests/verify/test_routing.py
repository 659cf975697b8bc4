import math

import numpy as np
import pytest
from qiskit.circuit.library import CXGate, RZGate, XGate
from support.devices import exact_chances, grid, random_block

from qwright.device.packing import Qaoa, pack
from qwright.solver.ising import Ising
from qwright.verify.routing import check_routed


@pytest.fixture(scope="module")
def wide():
    block = random_block(20, 0.15, layers=2)
    others = [random_block(18, 0.15, seed=seed) for seed in (1, 2)]
    [packed] = pack([block, *others], grid(9, 9))
    return packed.circuit, [block, *others]


def places(circuit, name):
    return [k for k, step in enumerate(circuit.data) if step.name == name]


def test_a_circuit_too_wide_to_simulate_is_shown_right(wide):
    assert check_routed(*wide).passed


@pytest.mark.parametrize("share", [0.3, 0.6, 0.99])
def test_a_planted_swap_is_caught(wide, share):
    circuit = wide[0].copy()
    gates = places(circuit, "cz")
    step = circuit.data[at := gates[int(share * len(gates))]]
    for qubits in step.qubits, step.qubits[::-1], step.qubits:
        circuit.data.insert(at, step.replace(operation=CXGate(), qubits=qubits))
    assert not check_routed(circuit, wide[1]).passed


def test_exchanged_bits_other_angles_and_a_lost_coupling_are_caught(wide):
    circuit, (first, *rest) = wide[0].copy(), wide[1]
    fewer = Ising(first.cost.fields, first.cost.couplings[1:])
    for wrong in first._replace(cost=fewer), first._replace(betas=np.add(first.betas, 1e-6)):
        assert not check_routed(circuit, [wrong, *rest]).passed
    assert "not 36" in check_routed(circuit, rest).detail
    a, b = places(circuit, "measure")[:2]
    one, two = circuit.data[a], circuit.data[b]
    circuit.data[a], circuit.data[b] = (
        one.replace(clbits=two.clbits),
        two.replace(clbits=one.clbits),
    )
    assert not check_routed(circuit, wide[1]).passed


@pytest.mark.parametrize("gamma", [math.pi / 4, math.pi / 8, math.pi / 2, 0.0])
def test_angles_that_happen_to_be_clifford_pass(gamma):
    cost = Ising((1.0, 0.0, 2.0), ((0, 1, 1.0), (0, 2, -1.0), (1, 2, 0.3)))
    block = Qaoa(cost, [gamma, gamma], [math.pi / 4, 0.0])
    assert check_routed(pack([block], grid(1, 3))[0].circuit, [block]).passed


def test_no_damaged_circuit_passes_that_samples_differently():
    random, block = np.random.default_rng(0), random_block(4, 0.7, layers=2)
    right = pack([block], grid(2, 2))[0].circuit
    chances, changed = exact_chances(right), 0
    for _ in range(30):
        circuit = right.copy()
        step = circuit.data.pop(at := int(random.choice(places(right, "sx") + places(right, "cz"))))
        if gate := [None, XGate(), RZGate(0.2)][random.integers(3)]:
            circuit.data.insert(at, step.replace(operation=gate, qubits=step.qubits[:1]))
        if not np.allclose(exact_chances(circuit), chances):
            changed += 1
            assert not check_routed(circuit, [block]).passed
    assert changed > 20
