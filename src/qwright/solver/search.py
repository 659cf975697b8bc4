"""The search that an application drives: it hands out blocks, and takes back their samples."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from qwright.compiler.arrays import Floats
from qwright.compiler.lowering import lower
from qwright.errors import QwrightError
from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Outcome, Trace, Witness
from qwright.solver import clock, training
from qwright.solver.descent import Choices
from qwright.solver.group import Group
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.merge import merge, outcome_of
from qwright.solver.moves import MoveBlock
from qwright.solver.options import SearchOptions
from qwright.solver.schedule import Schedule
from qwright.solver.start import Start
from qwright.solver.state import State
from qwright.solver.subproblem import Samples, unpack

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

__all__ = ["Block", "Search", "SearchOptions"]

log = logging.getLogger(__name__)

# Past this size a block's states are too many to score, so its chances are not recorded.
MAX_LISTED_QUBITS = 16
# Moves take longer to score than flips, so the chances of only one block in this many are.
LISTED_MOVE_BLOCKS = 10


@dataclass(frozen=True)
class Block:
    """A few choices, as a normalized cost: qubit q is bit bits[q], or a move that changes it."""

    number: int
    bits: list[int]
    cost: Ising
    shots: int


@dataclass
class _PendingBlock:
    """A block that is waiting for its samples."""

    block: Block
    group: Group
    choices: Choices
    made_for: State
    angles: training.Angles | None = None


class Search:
    """Iterate to get blocks; give each one's samples to `accept`; then read `outcome()`."""

    def __init__(self, model: Model, options: SearchOptions | None = None) -> None:
        options = options or SearchOptions()
        has_continuous = any(variable.is_continuous for variable in model.variables)
        if has_continuous:
            # A linear program ties every block to every other.
            options = options.model_copy(update={"decompose": "iterative"})
        if model.is_ranked:
            # The lower ranks are a tiny share of the objective.
            options = options.model_copy(update={"tolerance": 0.0})
        self.options = options
        as_bits = options.decompose == "disjoint" or options.moves == ("flip",)
        self._reported = clock.now()
        self._deadline = self._reported + options.seconds
        self._lowered = lowered = lower(model, as_bits and not has_continuous)
        self._start = start = Start(lowered.problem, options, self._deadline)
        self._start_result = lowered.evaluate(start.x)
        objective = model.sign * self._start_result[0]
        self._schedule = Schedule(start.groups, options, objective)
        if start.timed_out:
            self._schedule.stop("deadline")
        self._records: list[BlockRecord] = []
        # The best point, the block that led to them, and the block that the next one follows.
        self._best, self._final, self._parent = start.x, START, START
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
        self, block: Block, circuit: "QuantumCircuit | None", counts: Mapping[str, int]
    ) -> None:
        """Score the samples on the true model, and move to the best if that is worth it.

        `circuit` is None where a classical sampler stands in for it.
        """
        pending, samples = self._pending_of(block), _samples(block, counts)
        self._enter(pending.group)
        group, choices, number = pending.group, pending.choices, len(self._records)
        optimum_chance, uniform_chance = _chances(pending)
        step = choices.pick(samples, may_kick=self.options.round_blocks == 1)
        x, (objective, feasible) = self._best.copy(), self._result_after(self._parent)
        if step:
            x[group.variables] = step.state.x
            objective, feasible = self._lowered.evaluate(x)
        record = BlockRecord(
            parent=self._parent,
            bits=block.bits,
            shots=sum(counts.values()),
            accepted=format(step.sample, f"0{len(block.bits)}b") if step else None,
            objective=objective,
            feasible=feasible,
            optimum_chance=optimum_chance,
            uniform_chance=uniform_chance,
        )
        if circuit is not None and (step or number == 0):
            record.witness = _witness(pending, counts)
        if step and isinstance(choices, MoveBlock):
            self._record_moves(record, group, choices, step.state.x)
        self._records.append(record)
        if self.options.decompose != "disjoint":
            if group.descent.advance(step):
                self._best, self._final = x, number
            retreats = group.descent.retreat(choices.short_excursions)
            self._parent = self._final if retreats else number
        del self._pending[block.number]
        self._report()

    def outcome(self) -> Outcome:
        """The best solution so far, with the trace that leads to it."""
        start, options, in_bits = self._start, self.options, self._lowered.decoder is not None
        trace = Trace(
            num_bits=len(start.x),
            encoding=self._lowered.encoding,
            start_kind=options.start,
            decompose="disjoint" if options.decompose == "disjoint" else "iterative",
            fixed_by_presolve=start.fixed,
            components=start.components,
            start=np.flatnonzero(start.x).tolist() if in_bits else [],
            start_values=None if in_bits else list(map(_number, start.x.tolist())),
            start_by_solver=start.by_solver,
            followers=np.flatnonzero(start.followers).tolist(),
            move_kinds=sorted({kind for group in start.groups for kind in group.used_kinds}),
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
        options, scheduled, seconds_a_state = self.options, iter(self._schedule), 0.0
        for _ in range(options.max_rounds or options.max_blocks + 1):
            began = clock.now()
            blocks = [self._block(*chosen) for chosen in islice(scheduled, options.round_blocks)]
            if not blocks:
                break
            # Simulating takes time by the state, once blocks have grown.
            states = 2 ** max(options.qubits, *(len(block.bits) for block in blocks))
            if began + 2 * seconds_a_state * states >= self._deadline:
                self._schedule.stop("deadline")
                break
            yield blocks
            if self._pending:
                raise QwrightError("give each block's samples to accept before asking for the next")
            seconds_a_state = (clock.now() - began) / states
        else:
            self._schedule.stop("blocks")
        self._ended = True

    def _block(self, group: Group, choices: Choices) -> Block:
        cost, bits, options = choices.quadratic(), choices.bits, self.options
        if options.max_degree is not None:
            cost = cost.thinned(
                options.max_degree, unpack(np.array([choices.current]), len(bits))[0]
            )
        number = len(self._records) + len(self._pending)
        block = Block(number, group.variables[bits].tolist(), cost.as_ising(), options.shots)
        self._pending[number] = _PendingBlock(block, group, choices, group.descent.state)
        return block

    def _record_moves(self, record: BlockRecord, group: Group, block: MoveBlock, x: Floats) -> None:
        numbers, neighbourhood = group.variables, block.neighbourhood
        record.moves = [[(int(numbers[j]), step) for j, step in move] for move in block.decisions]
        followed = np.flatnonzero((x != group.descent.state.x) & ~neighbourhood.decided)
        record.followed = [(int(numbers[j]), _number(float(x[j]))) for j in followed]
        self._start.followers[numbers] = neighbourhood.followers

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

    def _report(self) -> None:
        if clock.now() - self._reported >= 1:
            self._reported = clock.now()
            objective, feasible = self.best
            note = "" if feasible else ", not yet feasible"
            log.info("block %d: best objective %.6g%s", len(self._records), objective, note)


def _witness(pending: _PendingBlock, counts: Mapping[str, int]) -> Witness:
    cost, (gammas, betas) = pending.block.cost, pending.angles or ([], [])
    return Witness(
        fields=list(cost.fields),
        couplings=list(cost.couplings),
        gammas=gammas,
        betas=betas,
        counts=dict(counts),
    )


def _chances(pending: _PendingBlock) -> tuple[float | None, float | None]:
    """Of one shot drawing the block's best state: by QAOA, and uniformly. This steers nothing."""
    block, choices = pending.block, pending.choices
    skipped = isinstance(choices, MoveBlock) and block.number % LISTED_MOVE_BLOCKS
    # In a round, an earlier block may have left the state for which this circuit was trained.
    skipped = skipped or pending.made_for is not pending.group.descent.state
    if pending.angles is None or len(block.bits) > MAX_LISTED_QUBITS or skipped:
        return None, None
    merits = choices.merits(np.arange(2 ** len(block.bits)))
    best = merits <= merits.min() + pending.group.descent.noise
    if best[choices.current]:
        return None, None
    chance = qaoa_probabilities(pending.block.cost.diagonal, *pending.angles)[best].sum()
    return min(float(chance), 1.0), float(best.mean())


def _number(value: float) -> float:
    return int(value) if value.is_integer() else value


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
