import itertools

import numpy as np
import pytest
from support.devices import exact_chances, grid, random_block

from qwright.device.packing import pack
from qwright.device.routing import route, without_dead_couplings
from qwright.errors import InputError
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising
from qwright.verify.routing import check_routed

DEAD = {(1, 2): 1.0, (4, 7): 1.0}


@pytest.mark.parametrize("seed", range(24))
def test_a_routed_block_samples_as_the_plain_circuit_does(seed):
    device = grid(3, 3, ("cz", "ecr", "cx")[seed % 3], DEAD)
    block = random_block(1 + seed % 8, (0.3, 0.5, 1, 0, 0.4)[seed % 5], 1 + seed // 8, seed)
    [packed] = pack([block], device, seed=seed)
    assert exact_chances(packed.circuit) == pytest.approx(exact_chances(qaoa_circuit(*block)))
    assert check_routed(packed.circuit, [block]).passed
    size, [found] = device.size(packed.circuit), packed.routes
    assert found.two_qubit_gates == size.two_qubit_gates
    assert found.two_qubit_depth == size.two_qubit_depth
    # A dead coupler would make it zero.
    assert found.fidelity == pytest.approx(0.996**size.two_qubit_gates)
    assert packed.seconds >= 1e-6 + 1e-7 * size.two_qubit_depth


def test_a_complete_graph_takes_fewer_than_two_gates_a_pair():
    found = route(random_block(12, 1).cost, grid(2, 8))
    assert (found.two_qubit_gates, found.two_qubit_depth) == (121, 40)


def test_a_block_takes_the_better_qubits():
    poor = {(q, q + 1): 0.05 for q in range(6)}
    assert min(route(random_block(4, 1).cost, grid(1, 10, errors=poor)).qubits) == 6


def test_blocks_share_a_circuit_until_it_is_full_and_get_their_own_bits_back():
    blocks = [random_block(width, 1, seed=width) for width in (3, 2, 4, 5)]
    first, second = pack(blocks, grid(2, 6))
    assert (first.members, second.members) == ([0, 1, 2], [3])
    assert check_routed(first.circuit, blocks[:3]).passed
    parts = first.split({"1000" + "01" + "110": 2, "1000" + "11" + "000": 1})
    assert parts == [{"110": 2, "000": 1}, {"01": 2, "11": 1}, {"1000": 3}]


def test_a_block_that_poor_qubits_would_spoil_waits_for_the_next_circuit():
    device = grid(1, 8, errors={(q, q + 1): 0.2 for q in range(4)})
    blocks = [random_block(4, 1)] * 2
    assert [len(pack(blocks, device, least)) for least in (0, 0.5)] == [1, 2]


def test_only_a_cost_of_the_devices_own_shape_loses_couplings_to_dead_couplers():
    device = grid(4, 5, errors={(6, 7): 1.0})
    own = Ising((0.0,) * 20, tuple((*pair, 1.0) for pair in device.couplers))
    kept = without_dead_couplings(own, device)
    assert len(kept) == len(own.couplings) - 1
    assert route(Ising(own.fields, kept), device).two_qubit_depth <= 10
    chain = Ising((0.0,) * 9, tuple((*pair, 1.0) for pair in itertools.pairwise(range(9))))
    for other in chain, random_block(9, 0.6).cost:
        assert without_dead_couplings(other, device) == other.couplings


def test_a_cost_wider_than_the_working_qubits_is_refused():
    with pytest.raises(InputError, match="needs 4 qubits, but grid has 3 that work"):
        route(Ising(tuple(np.ones(4))), grid(1, 4, errors={(0, 1): 1.0}))
