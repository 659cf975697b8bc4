"""Puts routed QAOA blocks side by side in circuits of a device's own gates."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qiskit import QuantumCircuit, transpile

from qwright.device.calibration import Device, Pair
from qwright.device.networks import Cx
from qwright.device.routing import Cost, NoSpaceError, Route, route


class Qaoa(NamedTuple):
    """Layers exp(−iβΣX)·exp(−iγC) on the uniform state, with every qubit measured."""

    cost: Cost
    gammas: Sequence[float]
    betas: Sequence[float]


@dataclass(frozen=True)
class PackedCircuit:
    """An ISA circuit whose classical bits are those of its blocks, the first block's lowest."""

    circuit: QuantumCircuit
    # Where its blocks stood in the list that was packed.
    members: list[int]
    routes: list[Route]
    # Of one shot.
    seconds: float

    def split(self, counts: Mapping[str, int]) -> list[dict[str, int]]:
        """Each block's own counts."""
        parts, end = [], self.circuit.num_clbits
        for width in (len(found.layers[0].before) for found in self.routes):
            part = Counter[str]()
            for key, count in counts.items():
                part[key[end - width : end]] += count
            parts.append(dict(part))
            end -= width
        return parts


def pack(
    blocks: Sequence[Qaoa], device: Device, min_fidelity: float = 0.0, seed: int = 0
) -> list[PackedCircuit]:
    """Each block takes the best qubits that the newest circuit has left.

    One that finds too few there, or would fall below `min_fidelity`, begins another circuit.
    """
    groups: list[dict[int, Route]] = [{}]
    for number, (cost, gammas, _) in enumerate(blocks):
        taken = {qubit for found in groups[-1].values() for qubit in found.qubits}
        try:
            found = route(cost, device, len(gammas), seed, taken)
        except NoSpaceError:
            found = None
        if found is None or (taken and found.fidelity < min_fidelity):
            found = route(cost, device, len(gammas), seed)
            groups.append({})
        groups[-1][number] = found
    packed = []
    for group in filter(None, groups):
        circuit = isa_circuit([(blocks[n], found) for n, found in group.items()], device)
        seconds = circuit.estimate_duration(device.target)
        packed.append(PackedCircuit(circuit, [*group], [*group.values()], seconds))
    return packed


def isa_circuit(routed: Sequence[tuple[Qaoa, Route]], device: Device) -> QuantumCircuit:
    """The blocks along their routes, which must share no qubit."""
    writer = _GateWriter(device.num_qubits, sum(len(block.cost.fields) for block, _ in routed))
    for block, found in routed:
        writer.add(block, found)
    writer.measure([qubit for _, found in routed for qubit in found.layers[-1].after])
    # This only translates, for devices with other gates. Merging one-qubit gates would hide the
    # rotations from the check of the routed circuit, and would save next to nothing.
    return transpile(
        writer.circuit,
        target=device.target,
        initial_layout=list(range(device.num_qubits)),
        routing_method="none",
        optimization_level=0,
    )


class _GateWriter:
    """Writes CZ, RZ and SX. A Hadamard gate is held back, since the next one often cancels it."""

    def __init__(self, qubits: int, bits: int) -> None:
        self.circuit = QuantumCircuit(qubits, bits)
        self._held: set[int] = set()

    def add(self, block: Qaoa, found: Route) -> None:
        weights: dict[Pair, float] = defaultdict(float)
        for i, j, weight in block.cost.couplings:
            weights[i, j] += weight
        self._held.update(found.qubits)
        for network, gamma, beta in zip(found.layers, block.gammas, block.betas, strict=True):
            for step in network.steps:
                if isinstance(step, Cx):
                    self._held ^= {step.target}
                    self.circuit.cz(self._ready(step.control), self._ready(step.target))
                    self._held ^= {step.target}
                else:
                    self.circuit.rz(2 * gamma * weights[step.pair], self._ready(step.qubit))
            for qubit, field in zip(network.after, block.cost.fields, strict=True):
                if field:
                    self.circuit.rz(2 * gamma * field, self._ready(qubit))
                self._held ^= {qubit}
                self.circuit.rz(2 * beta, self._ready(qubit))
                self._held ^= {qubit}

    def measure(self, qubits: list[int]) -> None:
        self.circuit.measure([self._ready(qubit) for qubit in qubits], range(len(qubits)))

    def _ready(self, qubit: int) -> int:
        if qubit in self._held:
            self._held.remove(qubit)
            self.circuit.rz(math.pi / 2, qubit)
            self.circuit.sx(qubit)
            self.circuit.rz(math.pi / 2, qubit)
        return qubit
