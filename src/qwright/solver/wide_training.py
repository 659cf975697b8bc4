"""QAOA's angles and mean cost at any width, without the whole statevector."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar

from qwright.solver.circuit import qaoa_circuit
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.training import Angles

Floats = NDArray[np.float64]
Cones = list[tuple[Floats, Floats]]

# Amplitudes, summed over the light cones; and the same summed over all of the training's layers.
_MOST_AMPLITUDES, _TRAINING_WORK = 2**24, 600_000_000
_MOST_STEPS, _ESTIMATE_SHOTS = 15, 1024
_BETAS = np.linspace(-np.pi / 2, np.pi / 2, 1441)


class Prediction(NamedTuple):
    """A circuit's noiseless mean cost, and how it was found."""

    energy: float
    exact: bool
    method: str


def train_wide(cost: Ising, scored: Ising, layers: int) -> tuple[Angles, str]:
    """Angles for a circuit of `cost` that lower the mean of `scored`, and how they were found."""
    gamma, beta = _best_single_layer(cost, scored)
    if layers == 1:
        return ([gamma], [beta]), "trained on the closed form for one layer"
    # Good schedules of any depth lie near this ramp around the best single layer.
    progress = (np.arange(layers) + 0.5) / layers
    start = np.concatenate([0.5 + 1.05 * progress, beta * (1.6 - 1.2 * progress)])

    def angles(point: Floats) -> Angles:
        return (gamma * point[:layers]).tolist(), point[layers:].tolist()

    cones, evaluations = _light_cones(cost, scored, layers), 2 * layers + 1
    work = sum(max(phases.size, 2**12) for phases, _ in cones or ()) * layers * evaluations
    if not cones or work > _TRAINING_WORK:
        return angles(start), "transferred from the best single layer"
    found = minimize(
        lambda point: _cone_mean(cones, angles(point)) / scored.deviation,
        start,
        method="L-BFGS-B",
        options={"maxfun": min(_TRAINING_WORK // work, _MOST_STEPS) * evaluations, "ftol": 1e-5},
    )
    return angles(found.x), "trained on light cones"


def predict(cost: Ising, scored: Ising, angles: Angles) -> Prediction:
    """The mean of `scored` in the state that these angles give with `cost`."""
    gammas, betas = angles
    if not gammas:
        return Prediction(scored.offset, True, "the uniform state")
    if len(gammas) == 1:
        [energy] = single_layer(cost, scored)(gammas[0], np.array(betas)).tolist()
        return Prediction(energy, True, "the closed form for one layer")
    if (cones := _light_cones(cost, scored, len(gammas))) is not None:
        return Prediction(scored.offset + _cone_mean(cones, angles), True, "light cones")
    method = f"{_ESTIMATE_SHOTS:,} samples of a truncated matrix product state"
    return Prediction(_sampled_mean(cost, scored, gammas, betas), False, method)


def single_layer(cost: Ising, scored: Ising) -> Callable[[float, Floats], Floats]:
    """The mean of `scored` after one layer of `cost`, for one γ and many β."""
    fields, weights = np.array(cost.fields), np.zeros((cost.num_qubits,) * 2)
    for i, j, weight in cost.couplings:
        weights[[i, j], [j, i]] += weight
    u, v = np.array([c[:2] for c in scored.couplings], int).reshape(-1, 2).T
    scores, pair = np.array([c[2] for c in scored.couplings]), np.arange(len(u))
    # What each end of a pair feels: the third qubits, and its own field in its own column.
    first, second = weights[u], weights[v]
    first[pair, v] = second[pair, u] = 0
    first[pair, u], second[pair, u] = fields[u], fields[v]

    def means(gamma: float, betas: Floats) -> Floats:
        def damping(felt: Floats) -> Floats:
            return np.asarray(np.cos(2 * gamma * felt).prod(axis=1))

        alone = np.array(scored.fields) @ (np.sin(2 * gamma * fields) * damping(weights))
        direct = scores @ (np.sin(2 * gamma * weights[u, v]) * (damping(first) + damping(second)))
        shared = scores @ (damping(first - second) - damping(first + second))
        turn = np.sin(2 * betas)
        varying = alone * turn + direct * np.sin(4 * betas) / 2 + shared * turn**2 / 2
        return np.asarray(scored.offset + varying)

    return means


def _best_single_layer(cost: Ising, scored: Ising) -> tuple[float, float]:
    means = single_layer(cost, scored)
    # The best γ is near the inverse of the field that a typical qubit feels.
    typical = (cost.deviation or 1) / np.sqrt(max(cost.num_qubits, 1))
    gammas = np.geomspace(0.01, 3, 40) / typical
    best = int(np.argmin([means(gamma, _BETAS).min() for gamma in gammas]))
    gamma = minimize_scalar(
        lambda gamma: means(gamma, _BETAS).min(),
        bounds=(gammas[max(best - 1, 0)], gammas[min(best + 1, len(gammas) - 1)]),
        options={"xatol": 1e-3 * gammas[best]},
    ).x
    return float(gamma), float(_BETAS[means(gamma, _BETAS).argmin()])


def _light_cones(cost: Ising, scored: Ising, layers: int) -> Cones | None:
    """For each set of qubits that some terms depend on: the cost there, and those terms' values."""
    near: list[set[int]] = [{qubit} for qubit in range(cost.num_qubits)]
    for _ in range(layers):
        before = [set(qubits) for qubits in near]
        for i, j, _ in cost.couplings:
            near[i] |= before[j]
            near[j] |= before[i]
    terms = [*scored.couplings, *((q, q, field) for q, field in enumerate(scored.fields) if field)]
    cones: dict[frozenset[int], list[tuple[int, int, float]]] = {}
    for term in sorted(terms, key=lambda term: -len(near[term[0]] | near[term[1]])):
        cone = frozenset(near[term[0]] | near[term[1]])
        cones.setdefault(next((other for other in cones if cone <= other), cone), []).append(term)
        if sum(2 ** len(cone) for cone in cones) > _MOST_AMPLITUDES:
            if 2**cost.num_qubits > _MOST_AMPLITUDES:
                return None
            cones = {frozenset(range(cost.num_qubits)): terms}
            break
    own = [*cost.couplings, *((q, q, field) for q, field in enumerate(cost.fields))]
    return [(_diagonal(own, cone), _diagonal(inside, cone)) for cone, inside in cones.items()]


def _cone_mean(cones: Cones, angles: Angles) -> float:
    return float(sum(qaoa_probabilities(phases, *angles) @ values for phases, values in cones))


def _diagonal(terms: list[tuple[int, int, float]], cone: frozenset[int]) -> Floats:
    """Of the terms within the cone; one that names a qubit twice is its field."""
    local = {qubit: number for number, qubit in enumerate(sorted(cone))}
    within = [(local[i], local[j], weight) for i, j, weight in terms if i in cone and j in cone]
    fields = {i: weight for i, j, weight in within if i == j}
    couplings = tuple(term for term in within if term[0] != term[1])
    return Ising(tuple(fields.get(q, 0.0) for q in range(len(cone))), couplings).diagonal


def _sampled_mean(cost: Ising, scored: Ising, gammas: list[float], betas: list[float]) -> float:
    from qwright.device.backends import resolve_backend
    from qwright.device.simulation import simulate

    circuit = qaoa_circuit(cost, gammas, betas)
    counts, _ = simulate(circuit, resolve_backend("aer"), _ESTIMATE_SHOTS, seed=0)
    spins = np.array([[1 - 2 * int(bit) for bit in reversed(key)] for key in counts])
    pairs = sum(weight * spins[:, i] * spins[:, j] for i, j, weight in scored.couplings)
    costs = scored.offset + spins @ scored.fields + pairs
    return float(np.average(costs, weights=list(counts.values())))
