"""The search that an application drives: it hands out blocks, and takes back their samples."""

import logging
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from qiskit import QuantumCircuit

from qwright.errors import QwrightError
from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Outcome, Trace, Witness
from qwright.solver import training
from qwright.solver.block_cost import block_cost
from qwright.solver.circuit import to_qasm
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.ledger import Ledger
from qwright.solver.merge import merge
from qwright.solver.options import SearchOptions
from qwright.solver.schedule import Schedule
from qwright.solver.start import Group, Start
from qwright.solver.window import Samples, Window

__all__ = ["Block", "Search", "SearchOptions"]

log = logging.getLogger(__name__)

# Past this size a block's states are too many to score, so its chances are not recorded.
MAX_LISTED_QUBITS = 16
# Writing OpenQASM takes longer than running the circuit, so only the first moves keep theirs.
MOVES_WITH_QASM = 2


@dataclass(frozen=True)
class Block:
    """A few of the model's bits, as a normalized cost: qubit q stands for bit bits[q]."""

    number: int
    bits: list[int]
    cost: Ising
    shots: int


@dataclass
class _Turn:
    """A block that is waiting for its samples."""

    block: Block
    group: Group
    window: Window
    angles: training.Angles | None = None


class Search:
    """Iterate to get blocks; give each one's samples to `accept`; then read `outcome()`."""

    def __init__(self, model: Model, options: SearchOptions | None = None) -> None:
        self.options = options = options or SearchOptions()
        self._reported = time.monotonic()
        self._deadline = self._reported + options.seconds
        self._ledger = ledger = Ledger(model)
        self._start = start = Start(ledger.program, options, self._deadline)
        self._start_standing = ledger.standing(start.bits)
        objective = ledger.problem.sign * self._start_standing[0]
        self._schedule = Schedule(start.groups, options, objective)
        if start.timed_out:
            self._schedule.stop("deadline")
        self._records: list[BlockRecord] = []
        # The best bits, the block that led to them, and the block that the next one follows.
        self._best, self._final, self._parent = start.bits, START, START
        self._angles = training.ramp(options.layers)
        self._turn: _Turn | None = None
        self._blocks, self._ended = self._hand_out(), False

    def __iter__(self) -> Iterator[Block]:
        return self._blocks

    @property
    def best(self) -> tuple[float, bool]:
        """The best objective so far, in the user's sense, and whether that solution is feasible."""
        return self._standing_after(self._final)

    def train(self, block: Block) -> training.Angles:
        """QAOA angles for the block, trained on the kernel from those of the block before."""
        turn = self._turn_of(block)
        gammas, betas = training.retrain(block.cost.diagonal, self._angles)
        self._angles = turn.angles = gammas, betas
        return list(gammas), list(betas)

    def accept(
        self, block: Block, circuit: QuantumCircuit | None, counts: Mapping[str, int]
    ) -> None:
        """Score the samples on the true model, and move to the best if that is worth it.

        `circuit` is None where a classical sampler stands in for it.
        """
        turn, samples = self._turn_of(block), _samples(block, counts)
        window, descent = turn.window, turn.group.descent
        optimum_chance, uniform_chance = _chances(turn)
        sample = descent.pick(window, samples)
        bits, standing = self._best.copy(), self._standing_after(self._parent)
        if sample is not None:
            bits[turn.group.bits] = descent.state.bits
            bits[block.bits] = window.setting(sample)
            standing = self._ledger.standing(bits)
        witnessed = circuit is not None and (sample is not None or block.number == 0)
        self._records.append(
            BlockRecord(
                parent=self._parent,
                bits=block.bits,
                shots=sum(counts.values()),
                accepted=None if sample is None else format(sample, f"0{len(block.bits)}b"),
                objective=standing[0],
                feasible=standing[1],
                optimum_chance=optimum_chance,
                uniform_chance=uniform_chance,
                witness=self._witness(turn, circuit, counts) if witnessed else None,
            )
        )
        if self.options.decompose == "iterative":
            if descent.advance(window, sample):
                self._best, self._final = bits, block.number
            self._parent = self._final if descent.retreat() else block.number
        self._turn = None
        self._report()

    def outcome(self) -> Outcome:
        """The best solution so far, with the trace that leads to it."""
        start, options = self._start, self.options
        trace = Trace(
            num_bits=len(start.bits),
            encoding=self._ledger.encoding,
            start_kind=options.start,
            decompose=options.decompose,
            fixed_by_presolve=start.fixed,
            components=start.components,
            start=np.flatnonzero(start.bits).tolist(),
            start_objective=self._start_standing[0],
            start_feasible=self._start_standing[1],
            blocks=self._records,
            final=self._final,
            stopped_by=self._schedule.stopped_by if self._ended else "blocks",
        )
        if options.decompose == "disjoint" and options.part == (0, 1):
            return merge(self._ledger, [trace])
        return self._ledger.outcome(self._best, trace)

    def _hand_out(self) -> Iterator[Block]:
        last_group, last_seconds = None, 0.0
        for group, window in self._schedule:
            began = time.monotonic()
            if began + 2 * last_seconds >= self._deadline:
                self._schedule.stop("deadline")
                break
            if group is not last_group:
                last_group, self._parent = group, self._final
            cost = block_cost(window, group.descent.weights)
            bits = group.bits[window.bits].tolist()
            block = Block(len(self._records), bits, cost, self.options.shots)
            self._turn = _Turn(block, group, window)
            yield block
            if self._turn:
                raise QwrightError("give each block's samples to accept before asking for the next")
            last_seconds = time.monotonic() - began
        self._ended = True

    def _turn_of(self, block: Block) -> _Turn:
        if self._turn is None or block is not self._turn.block:
            raise QwrightError("only the block just handed out can be trained, and accepted once")
        return self._turn

    def _standing_after(self, number: int) -> tuple[float, bool]:
        if number == START:
            return self._start_standing
        return self._records[number].objective, self._records[number].feasible

    def _witness(self, turn: _Turn, circuit: QuantumCircuit, counts: Mapping[str, int]) -> Witness:
        moves = sum(record.accepted is not None for record in self._records)
        gammas, betas = turn.angles or ([], [])
        return Witness(
            fields=list(turn.block.cost.fields),
            couplings=list(turn.block.cost.couplings),
            gammas=gammas,
            betas=betas,
            counts=dict(counts),
            qasm=to_qasm(circuit) if moves < MOVES_WITH_QASM else None,
        )

    def _report(self) -> None:
        if time.monotonic() - self._reported >= 1:
            self._reported = time.monotonic()
            objective, feasible = self.best
            note = "" if feasible else ", not yet feasible"
            log.info("block %d: best objective %.6g%s", len(self._records), objective, note)


def _chances(turn: _Turn) -> tuple[float | None, float | None]:
    """Of one shot drawing the block's best state: by QAOA, and uniformly. This steers nothing."""
    if turn.angles is None or len(turn.block.bits) > MAX_LISTED_QUBITS:
        return None, None
    best = turn.group.descent.best_settings(turn.window)
    if best[turn.window.current]:
        return None, None
    chance = qaoa_probabilities(turn.block.cost.diagonal, *turn.angles)[best].sum()
    return min(float(chance), 1.0), float(best.mean())


def _samples(block: Block, counts: Mapping[str, int]) -> Samples:
    width = len(block.bits)
    for key, count in counts.items():
        if not isinstance(key, str) or len(key) != width or key.strip("01"):
            raise QwrightError(
                f"the block has {width} qubits, so {key!r} is not one of its samples: "
                "measure each qubit once, into one register"
            )
        if count < 1 or count != int(count):
            raise QwrightError(f"sample {key} has the count {count}: give whole numbers of shots")
    if not 0 < (total := sum(counts.values())) <= block.shots:
        raise QwrightError(f"the counts add up to {total}, not to block.shots = {block.shots}")
    return np.sort([int(key, 2) for key in counts])
