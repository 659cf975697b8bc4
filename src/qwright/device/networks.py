"""Networks of CX gates that bring the parity of each coupled pair onto some qubit.

A rotation about Z there is the pair's ZZ rotation. These all commute, so any order will do, and a
network that is run backwards serves for the next layer.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qwright.device.calibration import Pair
from qwright.device.placement import Region


class Cx(NamedTuple):
    control: int
    target: int


class Phase(NamedTuple):
    """At this point the device's `qubit` holds the parity of the cost's `pair`."""

    qubit: int
    pair: Pair


Step = Cx | Phase


@dataclass(frozen=True)
class Network:
    """One cost layer, with the device's qubit for each of the cost's before it and after it."""

    before: list[int]
    steps: list[Step]
    after: list[int]

    def backwards(self) -> "Network":
        return Network(self.after, self.steps[::-1], self.before)

    def on_uniform_state(self) -> "Network":
        """Without each CX whose target is still in |+⟩, on which it does nothing."""
        touched: set[int] = set()
        steps = []
        for step in self.steps:
            if isinstance(step, Phase) or step.target in touched:
                touched.update(step if isinstance(step, Cx) else [step.qubit])
                steps.append(step)
        return Network(self.before, steps, self.after)


def line_network(region: Region, width: int, pairs: Sequence[Pair]) -> Network | None:
    """Every pair's parity along a line, at two CX a pair; a network of swaps would take three.

    Each pass carries one value down the line and leaves its parity with each of the others.
    """
    line = region.best_line([2 * (width - k) - 3 for k in range(width - 1)])
    if line is None:
        return None
    wanted, steps = set(pairs), list[Step]()
    for carried in range(width - 1):
        span = range(width - 1 - carried)
        for k in span:
            steps += [Cx(line[k + 1], line[k]), Cx(line[k], line[k + 1])]
        phases = (Phase(line[k], (carried, carried + 1 + k)) for k in span)
        steps += [phase for phase in phases if phase.pair in wanted]
    steps += [Cx(line[k], line[k - 1]) for k in range(width - 1, 0, -1)]
    return Network(line, steps, line[::-1])


class SwapRouter:
    """Brings pairs together by swaps. At each tick, idle couplers start the most useful work."""

    def __init__(
        self, region: Region, placement: list[int], pairs: Sequence[Pair], rng: random.Random
    ) -> None:
        self._region, self._rng, self._before = region, rng, placement
        width, size = len(placement), len(region.neighbours)
        # The last row stands for a qubit that holds none of the cost's.
        self._pending = np.zeros((width + 1, width + 1))
        for i, j in pairs:
            self._pending[i, j] = self._pending[j, i] = 1
        self._place = np.array([*placement, 0])
        self._holder = np.full(size, width)
        self._holder[placement] = range(width)
        self._idle_from = np.zeros(size, int)
        self._steps: list[Step] = []
        self._couplers = np.array(list(region.errors), int).reshape(-1, 2)
        # Near pairs count for more, so that they get finished; how much differs between tries.
        self._strain = region.distances ** rng.uniform(0.65, 1.05)
        self._least_gain = rng.uniform(0.05, 0.2)

    def network(self) -> Network:
        tick = 0
        while self._pending.any():
            if not self._start_work(tick) and self._idle_from.max() <= tick:
                self._join_nearest()
            tick += 1
        return Network(self._before, self._steps, self._place[:-1].tolist())

    def _start_work(self, tick: int) -> bool:
        a, b = self._couplers[(self._idle_from[self._couplers] <= tick).all(axis=1)].T
        i, j = self._holder[a], self._holder[b]
        # What each of the cost's qubits would feel at each of the device's.
        felt = self._pending @ self._strain[self._place]
        due, load = self._pending[i, j], felt[i, a] + felt[j, b]
        gain = load - felt[i, b] - felt[j, a] - 2 * due * self._strain[a, b]
        # A swap costs one more CX after a rotation, and three alone.
        swaps = gain > self._least_gain * np.where(due, 0.3, self._strain[a, b])
        urgency = np.where(swaps, gain, 0) + 1.5 * due + 0.1 * load
        useful = np.flatnonzero(swaps | (due > 0)).tolist()
        started, moved = False, set[int]()
        for k in sorted(useful, key=lambda k: -urgency[k] * self._rng.uniform(0.8, 1.2)):
            if max(self._idle_from[a[k]], self._idle_from[b[k]]) > tick:
                continue
            # Two partners that move at once may step past each other for ever.
            if swaps[k] and moved and self._gain(a[k], b[k]) <= 1e-9:
                continue
            self._apply(int(a[k]), int(b[k]), bool(swaps[k]), tick)
            started = True
            moved.update([i[k], j[k]] if swaps[k] else [])
        return started

    def _gain(self, a: int, b: int) -> float:
        i, j = self._holder[a], self._holder[b]
        closer = (self._strain[a] - self._strain[b])[self._place]
        kept = 2 * self._pending[i, j] * self._strain[a, b]
        return float((self._pending[i] - self._pending[j]) @ closer - kept)

    def _join_nearest(self) -> None:
        """Where no single swap helps, walk one qubit all the way to its partner."""
        apart = self._region.distances
        i, j = min(np.argwhere(self._pending), key=lambda pair: apart[*self._place[pair]])
        while self._pending[i, j]:
            here, goal = int(self._place[i]), int(self._place[j])
            near = self._region.neighbours[here]
            step = (
                goal if goal in near else min(near, key=lambda q: apart[here, q] + apart[q, goal])
            )
            self._apply(here, step, step != goal, int(self._idle_from[[here, step]].max()))

    def _apply(self, a: int, b: int, swap: bool, tick: int) -> None:
        """The pair's rotation if it is due, and a swap if asked; together they take three CX."""
        if not self._idle_from[a]:
            # As a target, a qubit that is untouched saves the first layer a gate.
            a, b = b, a
        i, j = int(self._holder[a]), int(self._holder[b])
        self._steps.append(Cx(a, b))
        if self._pending[i, j]:
            self._steps.append(Phase(b, (min(i, j), max(i, j))))
            self._pending[i, j] = self._pending[j, i] = 0
        if swap:
            self._steps.append(Cx(b, a))
            self._holder[[a, b]], self._place[[i, j]] = (j, i), (b, a)
        self._steps.append(Cx(a, b))
        self._idle_from[[a, b]] = tick + 2 + swap - (not self._idle_from[b])
