"""Audits a QAOA circuit by what each layer does to a state, whatever gates it is written in.

With U(v) the whole circuit, and v zero outside one layer, U(v)·U(0)† is that layer alone: the
preparation, and every fixed CX or change of basis, cancel.
"""

import copy
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from qwright.circuits.ansatz import (
    NEGLIGIBLE,
    Ansatz,
    State,
    Values,
    distance,
    entangled_qubits,
    evolved,
)
from qwright.circuits.evaluation import (
    audit_random,
    effect_faults,
    idle_parameters,
    listed,
    probe_state,
)
from qwright.circuits.interface import Faults
from qwright.circuits.tasks import CutTask
from qwright.listing.angles import Angle
from qwright.listing.qaoa import ZTerms

# Weights that were rounded when typed still count as the task's.
_PROPORTION_TOLERANCE = 1e-3


class QaoaAudit:
    """Stage 2k holds the parameterized gates of layer k's cost, and stage 2k + 1 its mixer's."""

    def __init__(self, ansatz: Ansatz, task: CutTask, cuts: NDArray[np.float64]) -> None:
        self._ansatz, self._task, self._cuts = ansatz, task, cuts
        self._probe = probe_state(ansatz.qubits)
        self._stages: dict[int, set[int]] = defaultdict(set)
        self._mixes_roles = False
        reached = [0] * ansatz.qubits
        for position, gate in enumerate(ansatz.gates):
            stage = max(reached[qubit] for qubit in gate.qubits)
            if roles := {ansatz.names[index].startswith("beta") for index in gate.parameters}:
                self._mixes_roles |= len(roles) > 1
                stage += stage % 2 != max(roles)
                self._stages[stage].add(position)
            for qubit in gate.qubits:
                reached[qubit] = stage

    def layer_of_parameters(self) -> NDArray[np.int_]:
        layer = np.zeros(len(self._ansatz.names), dtype=int)
        for stage in self._stages:
            layer[self._parameters_in(stage)] = stage // 2
        return layer

    def faults(self, layers: int) -> Faults:
        faults = list(self._all_faults(layers))
        # An angle such as 2β + 0.1 only moves the point at which its layer does nothing.
        if faults and (centred := _without_offsets(self._ansatz)):
            retried = QaoaAudit(centred, self._task, self._cuts)._all_faults(layers)
            faults = faults if any(retried) else []
        yield from faults

    def _all_faults(self, layers: int) -> Faults:
        ansatz, random = self._ansatz, audit_random()
        points = ansatz.generic(random), ansatz.generic(random)
        yield from effect_faults(idle_parameters(ansatz, *points))
        start = ansatz.state(ansatz.zero)
        if np.ptp(np.abs(start)) * np.sqrt(len(start)) > NEGLIGIBLE:
            yield "qaoa.start", "At zero parameters, some bit strings are likelier than others."
        elif coupled := entangled_qubits(start):
            yield "qaoa.cost", f"Fixed gates couple qubits {listed(coupled)}, whatever gamma is."
        found = max(self._stages, default=0) // 2 + 1
        if self._mixes_roles:
            yield "qaoa.layers", "A gate's angle depends on both a gamma and a beta."
            return
        if found != layers or len(self._stages) != 2 * layers:
            order = ["mixer" if stage % 2 else "cost" for stage in sorted(self._stages)]
            yield "qaoa.layers", f"p is {layers}, but the gates come in the order: {listed(order)}."
        for stage in sorted(self._stages)[: 2 * layers + 1]:
            where = f"Layer {stage // 2 + 1}: " if found > 1 else ""
            faults = self._mixer_faults(stage) if stage % 2 else self._cost_faults(stage)
            yield from ((clause, where + message) for clause, message in faults)

    def _parameters_in(self, stage: int) -> list[int]:
        gates = self._ansatz.gates
        return sorted(
            {index for position in self._stages[stage] for index in gates[position].parameters}
        )

    def _alone(self, stage: int, values: Values) -> Callable[[State], State]:
        undo = self._ansatz.circuit(self._ansatz.zero).inverse()
        layer = undo.compose(self._ansatz.circuit(values, only=self._stages[stage]))
        return lambda state: evolved(state, layer)

    def _cost_faults(self, stage: int) -> Faults:
        ansatz, weights = self._ansatz, self._task.weights
        factors = self._alone(stage, ansatz.generic(audit_random()))(self._probe) / self._probe
        if np.ptp(np.abs(factors)) > NEGLIGIBLE:
            yield "qaoa.cost", "The gates under gamma are not diagonal: they flip bits."
            return
        by_parameter = [self._terms(stage, index) for index in self._parameters_in(stage)]
        evolved_terms = {qubits for terms in by_parameter for qubits in terms}
        if missing := sorted(weights.keys() - evolved_terms):
            yield "qaoa.cost", f"No gamma evolves these edges: {listed(missing)}."
        if extra := sorted(evolved_terms - weights.keys()):
            names = ["".join(f"Z{qubit}" for qubit in qubits) for qubits in extra]
            yield "qaoa.cost", f"Gamma evolves terms that are not edges: {listed(names)}."
        for terms in by_parameter:
            rates = {e: terms[e] / weight for e, weight in weights.items() if e in terms}
            usual = sorted(rates.values())[len(rates) // 2] if rates else 1
            if odd := [e for e in rates if abs(rates[e] / usual - 1) > _PROPORTION_TOLERANCE]:
                yield "qaoa.cost", f"Relative to their weights, {listed(odd)} turn unlike the rest."

    def _terms(self, stage: int, parameter: int) -> ZTerms:
        """The Z-strings that a parameter evolves, by a Walsh transform of the layer's phases."""
        ansatz = self._ansatz
        values = np.eye(len(ansatz.names))[parameter] * ansatz.units
        # So small that no phase wraps around.
        while np.abs(ansatz.angles(values) - ansatz.angles(ansatz.zero)).sum() > 1:
            values /= 2
            if values[parameter] < 1e-9 * ansatz.units[parameter]:
                break
        factors = self._alone(stage, values)(self._probe) / self._probe
        spectrum = np.angle(factors / factors[0])
        for qubit in range(ansatz.qubits):
            low, high = spectrum.reshape(-1, 2, 2**qubit).swapaxes(0, 1)
            spectrum = np.stack([low + high, low - high], axis=1).ravel() / 2
        spectrum[0] = 0
        floor = max(1e-12, 1e-8 * np.abs(spectrum).max())
        return {
            tuple(q for q in range(ansatz.qubits) if mask >> q & 1): float(spectrum[mask])
            for mask in np.flatnonzero(np.abs(spectrum) > floor)
        }

    def _mixer_faults(self, stage: int) -> Faults:
        mixer = self._alone(stage, self._ansatz.generic(audit_random()))
        mixed, index = mixer(self._probe), np.arange(len(self._probe))

        def commutes(diagonal: NDArray[np.float64]) -> bool:
            difference = mixer(diagonal * self._probe) - diagonal * mixed
            return bool(np.linalg.norm(difference) < NEGLIGIBLE * np.abs(diagonal).max())

        acts = distance(self._probe, mixed) > NEGLIGIBLE
        if acts and commutes(self._cuts):
            yield "qaoa.mixer_noncommuting", "The gates under beta commute with the cost."
            return
        nodes = sorted({node for edge in self._task.weights for node in edge})
        if still := [node for node in nodes if commutes(1.0 - 2 * (index >> node & 1))]:
            yield "qaoa.mixer_coverage", f"No beta flips these qubits: {listed(still)}."


def _without_offsets(ansatz: Ansatz) -> Ansatz | None:
    """The ansatz with each parameterized angle made zero at zero, or None if it is so already."""
    zero = ansatz.zero.tolist()
    if not any(a.parameters and a.at(zero) for gate in ansatz.gates for a in gate.angles):
        return None
    centred = copy.copy(ansatz)
    centred.gates = [
        gate._replace(
            angles=[Angle(f"({a.text}) - {a.at(zero)}") if a.parameters else a for a in gate.angles]
        )
        for gate in ansatz.gates
    ]
    return centred
