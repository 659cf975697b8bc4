import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator
from support.devices import exact_chances, grid, random_block

from qwright.device import simulation
from qwright.device.backends import resolve_backend
from qwright.device.calibration import Device
from qwright.device.packing import pack
from qwright.device.simulation import simulate
from qwright.device.trajectories import NoisyGate, fused, sample
from qwright.solver.circuit import qaoa_circuit


def distance(counts, chances):
    found = np.zeros(len(chances))
    found[[int(key, 2) for key in counts]] = list(counts.values())
    return np.abs(found / found.sum() - chances).sum() / 2


@pytest.fixture
def manila():
    pytest.importorskip("qiskit_ibm_runtime")
    return resolve_backend("fake_manila")


@pytest.mark.parametrize("exact_up_to", [6, 0])
def test_noise_is_that_of_aers_model_of_the_whole_device(manila, monkeypatch, exact_up_to):
    monkeypatch.setattr(simulation, "MAX_DENSITY_QUBITS", exact_up_to)
    [packed] = pack([random_block(4, 1, layers=3, seed=3)], Device.of(manila))
    whole = AerSimulator.from_backend(manila).run(packed.circuit, shots=10_000, seed_simulator=1)
    theirs = whole.result().get_counts()
    counts, note = simulate(packed.circuit, manila, 10_000, seed=1)
    assert distance(counts, [theirs.get(f"{k:04b}", 0) / 10_000 for k in range(16)]) < 0.05
    assert distance(counts, exact_chances(packed.circuit)) > 0.1
    assert note is None if exact_up_to else "depolarizing" in note


@pytest.mark.parametrize("gate", ["cz", "ecr", "cx"])
def test_shots_without_a_fault_are_those_of_the_exact_state(gate):
    [packed] = pack([random_block(4, 1, seed=3)], grid(2, 2, gate))
    circuit = packed.circuit.remove_final_measurements(inplace=False)
    gates = [
        NoisyGate(step.operation.to_matrix(), tuple(circuit.find_bit(q)[0] for q in step.qubits), 0)
        for step in circuit.data
    ]
    drawn, _ = sample(fused(gates), 4, 20_000, 1, np.random.default_rng(0))
    found = np.bincount(drawn, minlength=16) / 20_000
    assert found == pytest.approx(Statevector(circuit).probabilities(), abs=0.01)


def test_blocks_side_by_side_keep_their_bits(manila):
    blocks = [random_block(2, 1, seed=seed) for seed in (2, 3)]
    [packed] = pack(blocks, Device.of(manila))
    counts, _ = simulate(packed.circuit, resolve_backend("aer"), 20_000, seed=0)
    for block, part in zip(blocks, packed.split(counts), strict=True):
        assert distance(part, exact_chances(qaoa_circuit(*block))) < 0.02


def test_a_wide_circuit_is_sampled_and_said_to_be_approximate():
    circuit = QuantumCircuit(80)
    circuit.h(0)
    circuit.cx(range(79), range(1, 80))
    circuit.x(0)
    circuit.measure_all()
    counts, note = simulate(circuit, resolve_backend("aer"), 50, seed=0)
    assert counts.keys() == {"0" * 79 + "1", "1" * 79 + "0"}
    assert "80 qubits was simulated as a matrix product state" in note
