"""Samples a circuit on Aer, with a fake device's noise.

Parts that share no gate are simulated apart, each by the best method that its size allows.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import rustworkx as rx
from numpy.typing import NDArray
from qiskit import QuantumCircuit, transpile
from qiskit.providers import BackendV2
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel
from qiskit_aer.noise.device import basic_device_gate_errors

from qwright.device import trajectories
from qwright.device.placement import graph_of
from qwright.device.trajectories import NoisyGate
from qwright.errors import QwrightError

Bits = NDArray[np.uint8]

MAX_DENSITY_QUBITS = 6
MAX_STATEVECTOR_QUBITS = 24
# Gates times amplitudes: what all of a part's noisy runs should take, and the most for one.
_WORK, _MOST_WORK_A_RUN = 1e8, 4e8
_FEWEST_RUNS = 8
_BONDS = 64, 32, 16, 8, 4
_MOST_BOND_WORK = 3e9
_DEPOLARIZING = f"Gate errors on over {MAX_DENSITY_QUBITS} qubits were simulated as depolarizing"


class Simulated(NamedTuple):
    """Counts over all classical bits, and what was approximate in them, if anything."""

    counts: dict[str, int]
    note: str | None


def simulate(
    circuit: QuantumCircuit, backend: BackendV2, shots: int, seed: int, quick: bool = True
) -> Simulated:
    """Sample bound gates and final measurements: any on `aer`, and a fake device's own there.

    With `quick`, a larger part's shots share a few draws of the gates' errors.
    """
    random, noisy = np.random.default_rng(seed), not isinstance(backend, AerSimulator)
    if not noisy and not circuit.count_ops().keys() <= _aer_gates():
        circuit = transpile(circuit, basis_gates=["u", "cx"], optimization_level=0)
    bits, notes = np.zeros((shots, circuit.num_clbits), np.uint8), dict[str | None, None]()
    for part in _parts(circuit):
        sampled, note = part.sample(backend if noisy else None, shots, random, quick)
        if noisy:
            errors = [_error(backend, "measure", (part.qubits[q],)) for q in part.measured]
            sampled ^= random.random(sampled.shape) < errors
        bits[:, part.clbits], notes[note] = sampled, None
    keys = (row.tobytes().decode() for row in bits[:, ::-1] + np.uint8(ord("0")))
    return Simulated(dict(Counter(keys)), " ".join(filter(None, notes)) or None)


class _Part:
    """Some of a circuit's qubits, numbered afresh, with their gates and measurements."""

    def __init__(self, qubits: list[int]) -> None:
        self.qubits, self.gates = qubits, QuantumCircuit(len(qubits))
        self.measured: list[int] = []
        self.clbits: list[int] = []
        self._steps: list[tuple[Any, tuple[int, ...]]] = []

    def add(self, operation: Any, qubits: tuple[int, ...], clbits: list[int]) -> None:
        if operation.name == "measure":
            self.measured += qubits
            self.clbits += clbits
        elif not set(qubits).isdisjoint(self.measured):
            raise QwrightError("Only measurements at the end of a circuit can be simulated.")
        else:
            self.gates._append(operation, [self.gates.qubits[qubit] for qubit in qubits], [])
            self._steps.append((operation, qubits))

    def sample(
        self, device: BackendV2 | None, shots: int, random: np.random.Generator, quick: bool
    ) -> tuple[Bits, str | None]:
        width, seed = len(self.qubits), int(random.integers(2**31))
        lost = " Its gates were noiseless; only readout errors were applied." if device else ""
        if width > MAX_STATEVECTOR_QUBITS:
            bits, approximation = self._sample_wide(shots, seed)
            return bits, approximation + lost
        options: dict[str, Any] = {"method": "statevector", "shots": 1}
        note = None
        if device and width <= MAX_DENSITY_QUBITS:
            options |= {"method": "density_matrix", "noise_model": self._noise_model(device)}
        elif device:
            gates = trajectories.fused(self._noisy_gates(device))
            if (work := len(gates) << width) <= _MOST_WORK_A_RUN or not quick:
                runs = max(int(_WORK / work), _FEWEST_RUNS) if quick else shots
                drawn, shared = trajectories.sample(gates, width, shots, runs, random)
                note = _DEPOLARIZING + (", and several shots shared each draw." if shared else ".")
                return _bits(drawn, self.measured), note
            note = f"A part of {width} qubits was too large to simulate with noise.{lost}"
        self.gates.save_probabilities(self.measured)
        chances = np.maximum(_run(self.gates, seed, options)["probabilities"], 0)
        drawn = random.choice(len(chances), shots, p=chances / chances.sum())
        return _bits(drawn, range(len(self.measured))), note

    def _sample_wide(self, shots: int, seed: int) -> tuple[Bits, str]:
        # A gate between far qubits first swaps them together, at the cube of the bond each time.
        swaps = sum(max(qubits) - min(qubits) for _, qubits in self._steps)
        bond = next((b for b in _BONDS if swaps * b**3 <= _MOST_BOND_WORK), _BONDS[-1])
        circuit = QuantumCircuit(len(self.qubits), len(self.measured)).compose(self.gates)
        circuit.measure(self.measured, range(len(self.measured)))
        options = {
            "method": "matrix_product_state",
            "matrix_product_state_max_bond_dimension": bond,
            "matrix_product_state_truncation_threshold": 1e-12,
            "shots": shots,
        }
        counts = Counter(_run(circuit, seed, options)["counts"])
        drawn = [int(outcome, 16) for outcome in counts.elements()]
        bits = [[outcome >> k & 1 for k in range(len(self.measured))] for outcome in drawn]
        return np.random.default_rng(seed).permutation(np.array(bits, np.uint8)), (
            f"A part of {len(self.qubits)} qubits was simulated as a matrix product state, which "
            f"is approximate wherever its entanglement needs bonds of more than {bond}."
        )

    def _noise_model(self, device: BackendV2) -> NoiseModel:
        places = dict.fromkeys((operation.name, qubits) for operation, qubits in self._steps)
        model = NoiseModel()
        for name, qubits in places:
            if (error := _full_error(device, name, self._physical(qubits))) is not None:
                model.add_quantum_error(error, name, qubits)
        return model

    def _noisy_gates(self, device: BackendV2) -> list[NoisyGate]:
        return [
            NoisyGate(gate.to_matrix(), qubits, _error(device, gate.name, self._physical(qubits)))
            for gate, qubits in self._steps
        ]

    def _physical(self, qubits: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.qubits[qubit] for qubit in qubits)


def _bits(states: NDArray[np.int64], qubits: Iterable[int]) -> Bits:
    return np.asarray(states[:, None] >> np.array(list(qubits)) & 1, np.uint8)


def _parts(circuit: QuantumCircuit) -> list[_Part]:
    index = {qubit: number for number, qubit in enumerate(circuit.qubits)}
    steps = [
        (step, [index[qubit] for qubit in step.qubits])
        for step in circuit.data
        if step.qubits and step.name not in ("barrier", "delay")
    ]
    joined = {(qubits[0], other) for _, qubits in steps for other in qubits[1:]}
    used = {qubits[0] for _, qubits in steps}
    groups = rx.connected_components(graph_of(circuit.num_qubits, joined))
    parts = [_Part(qubits) for qubits in sorted(sorted(group) for group in groups if group & used)]
    home = {qubit: (part, local) for part in parts for local, qubit in enumerate(part.qubits)}
    for step, qubits in steps:
        clbits = [circuit.find_bit(clbit).index for clbit in step.clbits]
        home[qubits[0]][0].add(step.operation, tuple(home[q][1] for q in qubits), clbits)
    return [part for part in parts if part.measured]


def _run(circuit: QuantumCircuit, seed: int, options: dict[str, Any]) -> dict[str, Any]:
    result = AerSimulator(**options).run(circuit, seed_simulator=seed).result()
    if not result.success:
        raise QwrightError(f"The circuit cannot be simulated: {result.status}")
    return dict(result.data())


@cache
def _aer_gates() -> set[str]:
    """Those that both a statevector and a matrix product state take."""
    methods = "statevector", "matrix_product_state"
    first, second = (set(AerSimulator(method=m).configuration().basis_gates) for m in methods)
    return first & second | {"barrier", "measure"}


@cache
def _full_error(device: BackendV2, name: str, qubits: tuple[int, ...]) -> Any:
    """Aer's own model of one gate, relaxation included; for a whole device that takes seconds."""
    known = device.target
    properties = known.qubit_properties and [known.qubit_properties[qubit] for qubit in qubits]
    target = Target(num_qubits=len(qubits), qubit_properties=properties)
    local = tuple(range(len(qubits)))
    target.add_instruction(known.operation_from_name(name), {local: known[name][qubits]})
    errors = basic_device_gate_errors(target=target, thermal_relaxation=bool(properties))
    return errors[0][2] if errors else None


@cache
def _error(device: BackendV2, name: str, qubits: tuple[int, ...]) -> float:
    known = device.target[name][qubits]
    return float((known and known.error) or 0.0)
