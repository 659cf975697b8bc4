"""The search that an application drives: it hands out blocks, and takes back their samples."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
from qiskit import QuantumCircuit

from qwright.compiler.lowering import lower
from qwright.errors import QwrightError
from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Outcome, Trace, Witness
from qwright.solver import clock, training
from qwright.solver.block_cost import block_cost
from qwright.solver.circuit import to_qasm
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.merge import merge, outcome_of
from qwright.solver.options import SearchOptions
from qwright.solver.schedule import Schedule
from qwright.solver.start import Group, Start
from qwright.solver.state import State
from qwright.solver.subproblem import Samples, Subproblem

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
class _PendingBlock:
    """A block that is waiting for its samples."""

    block: Block
    group: Group
    state: State
    subproblem: Subproblem
    angles: training.Angles | None = None


class Search:
    """Iterate to get blocks; give each one's samples to `accept`; then read `outcome()`."""

    def __init__(self, model: Model, options: SearchOptions | None = None) -> None:
        self.options = options = options or SearchOptions()
        self._reported = clock.now()
        self._deadline = self._reported + options.seconds
        self._lowered = lowered = lower(model)
        self._start = start = Start(lowered.problem, options, self._deadline)
        self._start_result = lowered.evaluate(start.bits)
        objective = model.sign * self._start_result[0]
        self._schedule = Schedule(start.groups, options, objective)
        if start.timed_out:
            self._schedule.stop("deadline")
        self._records: list[BlockRecord] = []
        # The best bits, the block that led to them, and the block that the next one follows.
        self._best, self._final, self._parent = start.bits, START, START
        self._angles = training.ramp(options.layers)
        self._pending: dict[int, _PendingBlock] = {}
        self._group: Group | None = None
        self._rounds, self._ended = self._hand_out(), False
        self._blocks = (block for blocks in self._rounds for block in blocks)

    def __iter__(self) -> Iterator[Block]:
        return self._blocks

    def rounds(self) -> Iterator[list[Block]]:
        """Lists of up to `round_blocks` blocks to sample at once, and then accept in any order."""
        return self._rounds

    @property
    def best(self) -> tuple[float, bool]:
        """The best objective so far, in the user's sense, and whether that solution is feasible."""
        return self._result_after(self._final)

    def train(self, block: Block) -> training.Angles:
        """QAOA angles for the block, trained on the kernel from those of the block before."""
        pending = self._pending_of(block)
        gammas, betas = training.retrain(block.cost.diagonal, self._angles)
        self._angles = pending.angles = gammas, betas
        return list(gammas), list(betas)

    def accept(
        self, block: Block, circuit: QuantumCircuit | None, counts: Mapping[str, int]
    ) -> None:
        """Score the samples on the true model, and move to the best if that is worth it.

        `circuit` is None where a classical sampler stands in for it.
        """
        pending, samples = self._pending_of(block), _samples(block, counts)
        self._enter(pending.group)
        descent, iterative = pending.group.descent, self.options.decompose == "iterative"
        if pending.state is not descent.state:
            pending.subproblem = Subproblem.of(descent.state, pending.subproblem.bits)
        subproblem, (optimum_chance, uniform_chance) = pending.subproblem, _chances(pending)
        sample = descent.pick(subproblem, samples, may_kick=self.options.round_blocks == 1)
        bits, (objective, feasible) = self._best.copy(), self._result_after(self._parent)
        if sample is not None:
            bits[pending.group.bits] = descent.state.bits
            bits[block.bits] = subproblem.setting(sample)
            objective, feasible = self._lowered.evaluate(bits)
        number = len(self._records)
        witnessed = circuit is not None and (sample is not None or number == 0)
        self._records.append(
            BlockRecord(
                parent=self._parent,
                bits=block.bits,
                shots=sum(counts.values()),
                accepted=None if sample is None else format(sample, f"0{len(block.bits)}b"),
                objective=objective,
                feasible=feasible,
                optimum_chance=optimum_chance,
                uniform_chance=uniform_chance,
                witness=self._witness(pending, circuit, counts) if witnessed else None,
            )
        )
        if iterative:
            if descent.advance(subproblem, sample):
                self._best, self._final = bits, number
            self._parent = self._final if descent.retreat() else number
        del self._pending[block.number]
        self._report()

    def outcome(self) -> Outcome:
        """The best solution so far, with the trace that leads to it."""
        start, options = self._start, self.options
        trace = Trace(
            num_bits=len(start.bits),
            encoding=self._lowered.encoding,
            start_kind=options.start,
            decompose=options.decompose,
            fixed_by_presolve=start.fixed,
            components=start.components,
            start=np.flatnonzero(start.bits).tolist(),
            start_objective=self._start_result[0],
            start_feasible=self._start_result[1],
            blocks=self._records,
            final=self._final,
            stopped_by=self._schedule.stopped_by if self._ended else "blocks",
        )
        if options.decompose == "disjoint" and options.part == (0, 1):
            return merge(self._lowered, [trace])
        return outcome_of(self._lowered, self._best, trace)

    def _hand_out(self) -> Iterator[list[Block]]:
        options, scheduled, last_seconds = self.options, iter(self._schedule), 0.0
        for _ in range(options.max_rounds or options.max_blocks + 1):
            began = clock.now()
            blocks = [self._block(*chosen) for chosen in islice(scheduled, options.round_blocks)]
            if not blocks:
                break
            if began + 2 * last_seconds >= self._deadline:
                self._schedule.stop("deadline")
                break
            yield blocks
            if self._pending:
                raise QwrightError("give each block's samples to accept before asking for the next")
            last_seconds = clock.now() - began
        else:
            self._schedule.stop("blocks")
        self._ended = True

    def _block(self, group: Group, subproblem: Subproblem) -> Block:
        cost = block_cost(subproblem, group.descent.weights, self.options.max_degree)
        number = len(self._records) + len(self._pending)
        block = Block(number, group.bits[subproblem.bits].tolist(), cost, self.options.shots)
        self._pending[number] = _PendingBlock(block, group, group.descent.state, subproblem)
        return block

    def _enter(self, group: Group) -> None:
        """Another group's blocks follow the best solution, which ends any excursion."""
        if group is not self._group:
            self._group, self._parent, group.descent.state = group, self._final, group.descent.best

    def _pending_of(self, block: Block) -> _PendingBlock:
        pending = self._pending.get(block.number)
        if pending is None or block is not pending.block:
            raise QwrightError("only a block just handed out can be trained, and accepted once")
        return pending

    def _result_after(self, number: int) -> tuple[float, bool]:
        if number == START:
            return self._start_result
        return self._records[number].objective, self._records[number].feasible

    def _witness(
        self, pending: _PendingBlock, circuit: QuantumCircuit, counts: Mapping[str, int]
    ) -> Witness:
        moves = sum(record.accepted is not None for record in self._records)
        gammas, betas = pending.angles or ([], [])
        return Witness(
            fields=list(pending.block.cost.fields),
            couplings=list(pending.block.cost.couplings),
            gammas=gammas,
            betas=betas,
            counts=dict(counts),
            qasm=to_qasm(circuit) if moves < MOVES_WITH_QASM else None,
        )

    def _report(self) -> None:
        if clock.now() - self._reported >= 1:
            self._reported = clock.now()
            objective, feasible = self.best
            note = "" if feasible else ", not yet feasible"
            log.info("block %d: best objective %.6g%s", len(self._records), objective, note)


def _chances(pending: _PendingBlock) -> tuple[float | None, float | None]:
    """Of one shot drawing the block's best state: by QAOA, and uniformly. This steers nothing."""
    if pending.angles is None or len(pending.block.bits) > MAX_LISTED_QUBITS:
        return None, None
    best = pending.group.descent.best_settings(pending.subproblem)
    if best[pending.subproblem.current]:
        return None, None
    chance = qaoa_probabilities(pending.block.cost.diagonal, *pending.angles)[best].sum()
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
