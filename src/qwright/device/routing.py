"""Routes QAOA's layers onto a device's working couplers."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import rustworkx as rx

from qwright.device.calibration import DEAD_ERROR, Device, Pair
from qwright.device.networks import Cx, Network, SwapRouter, line_network
from qwright.device.placement import Region, embeddings, graph_of
from qwright.errors import InputError

Coupling = tuple[int, int, float]

# What a qubit loses while it waits for one two-qubit gate, as a share of that gate's error.
_IDLE_SHARE = 0.2
# Of the couplings' squared weights, the most that may be left out for lying on dead couplers.
_MOST_OMITTED = 0.05


class Cost(Protocol):
    """Σ fields[i]·Z_i + Σ weight·Z_i·Z_j, with i < j in each coupling."""

    @property
    def fields(self) -> Sequence[float]: ...
    @property
    def couplings(self) -> Sequence[Coupling]: ...


class NoSpaceError(InputError):
    """The device has too few working, connected qubits."""


@dataclass(frozen=True)
class Route:
    """A network for each layer, and what they take. `fidelity` is over two-qubit gates alone."""

    layers: list[Network]
    qubits: list[int]
    two_qubit_gates: int
    two_qubit_depth: int
    fidelity: float
    # Minus the logarithm of a fidelity that also counts readout and waiting; routes compete on it.
    loss: float

    @classmethod
    def of(cls, network: Network, layers: int, region: Region) -> "Route":
        later = [network if k % 2 == 0 else network.backwards() for k in range(1, layers)]
        networks = [network.on_uniform_state(), *later]
        gates = [step for layer in networks for step in layer.steps if isinstance(step, Cx)]
        busy_until: dict[int, int] = defaultdict(int)
        for a, b in gates:
            busy_until[a] = busy_until[b] = max(busy_until[a], busy_until[b]) + 1
        depth, measured = max(busy_until.values(), default=0), networks[-1].after
        loss = -sum(math.log1p(-region.neighbours[a][b]) for a, b in gates)
        waiting = _IDLE_SHARE * region.typical_error * depth * len(measured)
        return cls(
            layers=networks,
            qubits=sorted({*busy_until, *network.before, *network.after}),
            two_qubit_gates=len(gates),
            two_qubit_depth=depth,
            fidelity=math.exp(-loss),
            loss=loss + waiting + sum(region.readout[qubit] for qubit in measured),
        )


def route(
    cost: Cost, device: Device, layers: int = 1, seed: int = 0, taken: Collection[int] = ()
) -> Route:
    """The best of several routes on the qubits that are not `taken`; it depends on no angle."""
    region, width = Region(device, taken), len(cost.fields)
    if width > len(region.qubits):
        raise NoSpaceError(
            f"The circuit needs {width:,} qubits, but {device.name} has {len(region.qubits)} "
            "that work and are connected."
        )
    networks = _candidates(region, width, _pairs(cost), random.Random(seed))
    return min((Route.of(n, layers, region) for n in networks), key=lambda found: found.loss)


def without_dead_couplings(cost: Cost, device: Device) -> tuple[Coupling, ...]:
    """The cost's couplings; fewer, where it has the device's own shape but for dead couplers.

    Going round a dead coupler takes so many swaps that a few couplings are better left out.
    """
    width, pairs = len(cost.fields), _pairs(cost)

    def lost(place: list[int]) -> list[Coupling]:
        errors = (device.couplers[_coupler(place, c[:2])] for c in cost.couplings)
        return [c for c, error in zip(cost.couplings, errors, strict=True) if error >= DEAD_ERROR]

    omitted: list[Coupling] = []
    if not any(embeddings(width, pairs, Region(device).errors)):
        omitted = min(map(lost, embeddings(width, pairs, device.couplers)), key=_weight, default=[])
    if not may_be_omitted(omitted, cost):
        omitted = []
    return tuple(coupling for coupling in cost.couplings if coupling not in omitted)


def may_be_omitted(couplings: Collection[Coupling], cost: Cost) -> bool:
    return _weight(couplings) <= _MOST_OMITTED * _weight(cost.couplings)


def _weight(couplings: Collection[Coupling]) -> float:
    return sum(weight**2 for _, _, weight in couplings)


def in_parallel_order(cost: Cost) -> tuple[Coupling, ...]:
    """The couplings in few groups, within which no two share a qubit."""
    graph = graph_of(len(cost.fields), [(i, j) for i, j, _ in cost.couplings])
    colour = (
        rx.graph_bipartite_edge_color if rx.is_bipartite(graph) else rx.graph_misra_gries_edge_color
    )
    colours = colour(graph)
    return tuple(cost.couplings[k] for k in sorted(colours, key=lambda k: (colours[k], k)))


def _candidates(
    region: Region, width: int, pairs: list[Pair], rng: random.Random
) -> Iterator[Network]:
    line = line_network(region, width, pairs)
    if line:
        yield line
        # Swaps take more than three gates a pair.
        if width > 3 and 3.5 * len(pairs) >= (width - 1) ** 2:
            return

    def loss(place: list[int]) -> float:
        gates = sum(2 * region.errors[_coupler(place, pair)] for pair in pairs)
        return gates + sum(region.readout[qubit] for qubit in place)

    places = sorted(embeddings(width, pairs, region.errors), key=loss)[:1]
    # A wide circuit is routed once, and blocks hundreds of times in a run.
    placements, tries = (1, 2) if width <= 20 or len(pairs) > 500 else (3, 6)
    if width <= 20 or not places:
        places += [region.annealed(width, pairs, rng) for _ in range(placements)]
    for place in places:
        for _ in range(tries):
            yield SwapRouter(region, place, pairs, rng).network()


def _pairs(cost: Cost) -> list[Pair]:
    return sorted({(i, j) for i, j, _ in cost.couplings})


def _coupler(place: list[int], pair: Pair) -> Pair:
    a, b = place[pair[0]], place[pair[1]]
    return min(a, b), max(a, b)
