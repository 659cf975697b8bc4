"""The search that an application drives: it hands out blocks, and takes back their samples."""

import logging
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from qwright.compiler.presolve import Presolve
from qwright.compiler.program import Indices, Program
from qwright.errors import InputError, QwrightError
from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Outcome, StopReason, Trace, Witness
from qwright.solver import training
from qwright.solver.block_cost import block_cost
from qwright.solver.components import components, grouped
from qwright.solver.descent import Descent
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.ledger import Ledger
from qwright.solver.merge import merge
from qwright.solver.relaxation import relax
from qwright.solver.window import Samples, Window

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

log = logging.getLogger(__name__)

# Past this size a block's states are too many to list, so its chances are not recorded.
MAX_LISTED_QUBITS = 16
PATIENCE = 200


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """How to search; docs/solving.md says what each option does."""

    seed: int = 0
    qubits: int = 12
    start: Literal["relaxation", "cold"] = "relaxation"
    shots: int = 512
    layers: int = 3
    max_blocks: int = 1500
    seconds: float = 50.0
    tolerance: float = 1e-3
    decompose: Literal["iterative", "disjoint"] = "iterative"
    # (i, n): do the i-th of n shares of the independent work.
    part: tuple[int, int] = (0, 1)

    def __post_init__(self) -> None:
        rules = {
            "seed": (self.seed >= 0, "at least 0"),
            "qubits": (1 <= self.qubits <= 30, "from 1 to 30"),
            "start": (self.start in ("relaxation", "cold"), "relaxation or cold"),
            "shots": (self.shots >= 1, "at least 1"),
            "layers": (self.layers >= 1, "at least 1"),
            "max_blocks": (self.max_blocks >= 1, "at least 1"),
            "seconds": (self.seconds >= 0, "at least 0"),
            "tolerance": (self.tolerance >= 0, "at least 0"),
            "decompose": (self.decompose in ("iterative", "disjoint"), "iterative or disjoint"),
            "part": (0 <= self.part[0] < self.part[1], "(i, n) with 0 <= i < n"),
        }
        for name, (holds, wanted) in rules.items():
            if not holds:
                raise InputError(f"{name} must be {wanted}, not {getattr(self, name)!r}")


@dataclass(frozen=True, eq=False)
class Block:
    """A few of the model's bits, as a normalized cost: qubit q stands for bit bits[q]."""

    number: int
    bits: list[int]
    cost: Ising
    shots: int
    _window: Window = field(repr=False)
    _descent: Descent = field(repr=False)


class Search:
    """Iterate to get blocks; give each one's samples to `accept`; then read `outcome()`."""

    def __init__(self, model: Model, options: SearchOptions | None = None) -> None:
        self.options = options = options or SearchOptions()
        self._deadline = time.monotonic() + options.seconds
        self._stopped_by: StopReason = "presolve"
        self._ledger = Ledger(model)
        cold = options.start == "cold"
        presolve = (Presolve.identity if cold else Presolve.apply)(self._ledger.program)
        parts = components(presolve.program)
        self._counts = len(presolve.fixed) - len(presolve.free), len(parts)
        self._start = presolve.fixed.copy()
        self._groups: list[tuple[Indices, Descent]] = []
        for number, group in enumerate(grouped(parts, options.qubits)):
            program = presolve.program.clamp(group, np.zeros(len(presolve.free), bool))
            descent = self._descent(program, number)
            self._groups.append((presolve.free[group], descent))
            self._start[presolve.free[group]] = descent.state.bits
        self._best, self._final = self._start.copy(), START
        self._standing = self._ledger.standing(self._start)
        self._records: list[BlockRecord] = []
        self._parent = START
        self._angles = training.ramp(options.layers)
        self._trained: Block | None = None
        self._pending: Block | None = None
        self._reported = time.monotonic()
        self._blocks = self._run()

    def __iter__(self) -> Iterator[Block]:
        return self._blocks

    def train(self, block: Block) -> training.Angles:
        """QAOA angles for the block, trained on the kernel from those of the block before."""
        self._angles = training.train(block.cost.diagonal, self._angles, steps=4)
        self._trained = block
        return list(self._angles[0]), list(self._angles[1])

    def accept(
        self, block: Block, circuit: "QuantumCircuit | None", counts: Mapping[str, int]
    ) -> None:
        """Score the samples on the true model and move to the best, if it is worth it.

        `circuit` is None where a classical sampler stands in for it.
        """
        if block is not self._pending:
            raise QwrightError("accept takes the block just handed out, and takes it once")
        window, descent = block._window, block._descent
        samples = _samples(block, counts)
        chances = self._chances(block) if circuit is not None else (None, None)
        sample = descent.pick(window, samples)
        bits, improved = self._best.copy(), False
        bits[self._active] = descent.state.bits
        if sample is not None:
            bits[block.bits] = window.unpack(np.array([sample]))[0]
        if self.options.decompose == "iterative":
            improved = descent.advance(window, sample)
        objective, feasible = self._ledger.standing(bits)
        witnessed = circuit is not None and (sample is not None or not self._records)
        self._records.append(
            BlockRecord(
                parent=self._parent,
                bits=block.bits,
                shots=block.shots,
                accepted=None if sample is None else format(sample, f"0{len(block.bits)}b"),
                objective=objective,
                feasible=feasible,
                optimum_chance=chances[0],
                uniform_chance=chances[1],
                witness=self._witness(block, circuit, counts) if witnessed else None,
            )
        )
        if improved:
            self._best, self._final, self._standing = bits, block.number, (objective, feasible)
        if self.options.decompose == "iterative":
            self._parent = self._final if descent.retreat() else block.number
        self._pending = None
        self._report()

    @property
    def best(self) -> tuple[float, bool]:
        """The best objective so far, in the user's sense, and whether that solution is feasible."""
        return self._standing

    def outcome(self) -> Outcome:
        """The best solution so far, with the trace that leads to it."""
        objective, feasible = self._ledger.standing(self._start)
        trace = Trace(
            num_bits=len(self._start),
            encoding=self._ledger.encoding,
            start_kind=self.options.start,
            decompose=self.options.decompose,
            fixed_by_presolve=self._counts[0],
            components=self._counts[1],
            start=np.flatnonzero(self._start).tolist(),
            start_objective=objective,
            start_feasible=feasible,
            blocks=self._records,
            final=self._final,
            stopped_by=self._stopped_by,
        )
        if self.options.decompose == "disjoint" and self.options.part == (0, 1):
            return merge(self._ledger, [trace])
        return self._ledger.outcome(self._best, trace)

    def _descent(self, program: Program, number: int) -> Descent:
        random = np.random.default_rng([self.options.seed, number])
        if self.options.start == "cold":
            return Descent(program, None, random)
        try:
            relaxation = relax(program, max(self._deadline - time.monotonic(), 0) / 2)
        except TimeoutError:
            relaxation, self._stopped_by = None, "deadline"
        return Descent(program, relaxation, random)

    def _run(self) -> Iterator[Block]:
        disjoint = self.options.decompose == "disjoint"
        slowest = 0.0
        for bits, descent, window in self._disjoint() if disjoint else self._iterative():
            began = time.monotonic()
            if began + slowest >= self._deadline:
                self._stop("deadline")
                return
            self._active = bits
            self._pending = Block(
                len(self._records),
                bits[window.bits].tolist(),
                block_cost(window, descent.weights),
                self.options.shots,
                window,
                descent,
            )
            yield self._pending
            if self._pending:
                raise QwrightError("give each block's samples to accept before asking for the next")
            slowest = time.monotonic() - began

    def _iterative(self) -> Iterator[tuple[Indices, Descent, Window]]:
        options, (share, shares) = self.options, self.options.part
        total = sum(len(bits) for bits, _ in self._groups)
        for bits, descent in self._groups[share::shares]:
            self._parent = self._final
            patience = PATIENCE if len(bits) > options.qubits else 30
            allowed = len(self._records) + options.max_blocks * len(bits) // total + 1
            while True:
                slack = options.tolerance / 4 * abs(self._standing[0]) * len(bits) / total
                if descent.room <= slack + descent.noise and self._records:
                    self._stop("bound")
                    break
                if descent.idle >= patience or len(self._records) >= min(
                    allowed, options.max_blocks
                ):
                    self._stop("blocks")
                    break
                yield bits, descent, descent.window(options.qubits)

    def _disjoint(self) -> Iterator[tuple[Indices, Descent, Window]]:
        (share, shares), number = self.options.part, 0
        for bits, descent in self._groups:
            self._stop("blocks")
            left = descent.candidates(self.options.qubits)
            while left.any() and number < self.options.max_blocks:
                window = descent.window(self.options.qubits, left)
                left[window.bits] = False
                if number % shares == share:
                    yield bits, descent, window
                number += 1

    def _stop(self, reason: StopReason) -> None:
        order = ["presolve", "bound", "blocks", "deadline"]
        self._stopped_by = max(self._stopped_by, reason, key=order.index)

    def _chances(self, block: Block) -> tuple[float | None, float | None]:
        """Of one shot drawing the block's best state. For the record only: it steers nothing."""
        window = block._window
        if self._trained is not block or len(block.bits) > MAX_LISTED_QUBITS:
            return None, None
        merits = block._descent.merits(window, np.arange(2 ** len(block.bits)))
        best = merits <= merits.min() + block._descent.noise
        if best[window.current]:
            return None, None
        return float(
            qaoa_probabilities(block.cost.diagonal, *self._angles)[best].sum()
        ), best.mean()

    def _witness(
        self, block: Block, circuit: "QuantumCircuit", counts: Mapping[str, int]
    ) -> Witness:
        from qiskit import qasm3

        moves = sum(record.accepted is not None for record in self._records)
        gammas, betas = self._angles if self._trained is block else ([], [])
        return Witness(
            fields=list(block.cost.fields),
            couplings=list(block.cost.couplings),
            gammas=gammas,
            betas=betas,
            counts=dict(counts),
            qasm=qasm3.dumps(circuit) if moves < 2 else None,
        )

    def _report(self) -> None:
        if time.monotonic() - self._reported >= 1:
            self._reported = time.monotonic()
            objective, feasible = self._standing
            note = "" if feasible else ", not yet feasible"
            log.info("block %d: best objective %.6g%s", len(self._records), objective, note)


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
    if (total := sum(counts.values())) != block.shots:
        raise QwrightError(f"the counts add up to {total}, not to block.shots = {block.shots}")
    return np.sort([int(key, 2) for key in counts])
