"""Which of a device's qubits a cost's qubits start on."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
import rustworkx as rx
from numpy.typing import NDArray

from qwright.device.calibration import DEAD_ERROR, Device, Pair

_LINES_KEPT = 150
_MOST_MOVES = 200_000
_EMBEDDINGS_TRIED = 200


class Region:
    """The working qubits of a device that are not yet taken, and the couplers between them."""

    def __init__(self, device: Device, taken: Collection[int] = ()) -> None:
        self.readout = device.readout_errors
        self.errors = {
            pair: error
            for pair, error in device.couplers.items()
            if error < DEAD_ERROR and pair[0] not in taken and pair[1] not in taken
        }
        self.neighbours: list[dict[int, float]] = [{} for _ in range(device.num_qubits)]
        for (a, b), error in self.errors.items():
            self.neighbours[a][b] = self.neighbours[b][a] = error
        self.typical_error = max(float(np.median([*self.errors.values()] or [0])), 1e-6)
        self._graph = graph_of(device.num_qubits, self.errors)
        # The largest connected part, within which any qubit can be brought to any other.
        self.qubits: list[int] = sorted(
            max(rx.connected_components(self._graph), key=len).difference(taken)
        )

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        """About one for each coupler on the way, and more for a bad one."""
        found = rx.graph_floyd_warshall_numpy(
            self._graph,
            lambda pair: 0.85 + 0.15 * self.errors[pair] / self.typical_error,
            parallel_threshold=10_000,
        )
        return np.asarray(np.minimum(found, 1e6))

    def best_line(self, uses: Sequence[float]) -> list[int] | None:
        """A path of little error, whose k-th coupler is used `uses[k]` times, by beam search."""
        lines = [(self.readout[q], [q]) for q, near in enumerate(self.neighbours) if near]
        for count in uses:
            longer = [
                (loss + count * error + self.readout[qubit], [*line, qubit])
                for loss, line in lines
                for qubit, error in self.neighbours[line[-1]].items()
                if qubit not in line
            ]
            # One line for each pair of ends, or all would crowd into one dead end.
            by_ends = {(s[1][0], s[1][-1]): s for s in sorted(longer, reverse=True)}
            lines = sorted(by_ends.values())[: _LINES_KEPT + 10 * len(uses)]
        return min(lines)[1] if lines else None

    def annealed(self, width: int, pairs: Sequence[Pair], rng: random.Random) -> list[int]:
        """A placement that keeps coupled qubits close, by simulated annealing."""
        partners: list[list[int]] = [[] for _ in range(width)]
        for i, j in pairs:
            partners[i].append(j)
            partners[j].append(i)
        apart = self.distances.tolist()
        # In swaps, each of which is three gates.
        misread = [error / (3 * self.typical_error) for error in self.readout]
        line = self.best_line([3] * (width - 1)) if width <= 20 else None
        line = line if line and line[0] in self.qubits else None
        centre = line[width // 2] if line else min(self.qubits, key=self._remoteness)
        place = sorted(self.qubits, key=apart[centre].__getitem__)[:width]
        holder = {qubit: i for i, qubit in enumerate(place)}

        def change(i: int, to: int, other: int | None) -> float:
            here, there = apart[place[i]], apart[to]
            moved = sum([there[place[j]] - here[place[j]] for j in partners[i] if j != other])
            return float(moved + misread[to] - misread[place[i]])

        moves = min(min(width, 30) * width**3 // max(len(pairs), width), _MOST_MOVES)
        for temperature in np.geomspace(0.7 * math.sqrt(width), 0.3, moves).tolist():
            i = rng.randrange(width)
            to = place[rng.choice(partners[i] or [i])]
            for _ in range(rng.randrange(7)):
                to = rng.choice([*self.neighbours[to]] or [to])
            other, origin = holder.get(to), place[i]
            rise = change(i, to, other) + (0 if other is None else change(other, origin, i))
            if other != i and rise < temperature * rng.expovariate(1):
                place[i], holder[to] = to, i
                if other is None:
                    del holder[origin]
                else:
                    place[other], holder[origin] = origin, other
        return place

    def _remoteness(self, qubit: int) -> float:
        return float(np.sqrt(self.distances[qubit, self.qubits]).sum())


def embeddings(
    width: int, pairs: Sequence[Pair], couplers: Collection[Pair]
) -> Iterator[list[int]]:
    """Some placements that put every pair on a coupler, if a short search finds any."""
    host, guest = rx.PyGraph(), graph_of(width, pairs)
    host.extend_from_edge_list(list(couplers))
    # A qubit with no coupling must not land on one that is taken or dead.
    host.remove_nodes_from([qubit for qubit in host.node_indices() if not host.degree(qubit)])
    if not couplers or max(map(guest.degree, range(width))) > max(
        map(host.degree, host.node_indices())
    ):
        return
    found = rx.vf2_mapping(
        host, guest, subgraph=True, induced=False, id_order=False, call_limit=60 * width**2
    )
    for mapping in islice(found, _EMBEDDINGS_TRIED):
        yield sorted(mapping, key=mapping.__getitem__)


def graph_of(size: int, pairs: Collection[Pair]) -> "rx.PyGraph[int, Pair]":
    graph: rx.PyGraph[int, Pair] = rx.PyGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from([(*pair, pair) for pair in pairs])
    return graph
