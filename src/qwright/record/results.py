"""The result of `run` and `solve`."""

import statistics
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from qwright.record.evidence import Check, Verdict
from qwright.record.schema import Result, SummaryRows
from qwright.record.trace import START, Trace
from qwright.record.whole import WholeCircuit
from qwright.wording import counted, number_text, share_text

REFERENCE_SOLUTION = "reference.json"
REFERENCE_FOLDER = "reference"
_SHOWN = 12
_STOPS = {
    "presolve": "nothing was left to decide",
    "bound": "stopped at its bound",
    "blocks": "stopped when its blocks stalled or ran out",
    "deadline": "stopped by the clock, so not reproducible",
}


def _unless_none() -> Any:
    return Field(default=None, exclude_if=lambda value: value is None)


def _unless_empty() -> Any:
    return Field(default={}, exclude_if=lambda value: not value)


class ReferenceValue(BaseModel):
    objective: float | None
    bound: float | None
    solver: str
    proven: bool
    unproven_because: str | None = _unless_none()
    best_known: float | None = _unless_none()
    # Its solution, where that is better than the answer.
    selected: list[str] | None = _unless_none()
    solution: dict[str, int | float] | None = _unless_none()
    quantities: dict[str, float] = _unless_empty()


class QuantumWork(BaseModel):
    """What the circuits did, and what was there before them."""

    # Whether a classical solver or sampler stood in for the circuits.
    classical: bool = False
    # What ran the circuits, and in how many batches.
    backend: str | None = None
    jobs: int = 0
    # On a device: IBM's ids, and the lowest product over a block's two-qubit gates.
    job_ids: list[str] = []
    fidelity: float | None = None
    blocks: int = 0
    max_qubits: int = 0
    shots: int = 0
    start_objective: float | None = None
    start: Literal["relaxation", "cold"] | None = None
    start_feasible: bool | None = None
    # Whether rounding failed, so that the start is an integer solver's first feasible point.
    start_by_solver: bool = False
    move_kinds: list[str] = []
    fixed_by_presolve: int = 0
    # The accepted samples that lead from the start to the answer.
    moves: int = 0
    stopped_by: str | None = None
    reproducible: bool = True
    # Medians, over the blocks that could be improved, of one shot drawing the block's optimum.
    optimum_chance: float | None = None
    uniform_chance: float | None = None
    # With `--decompose none`.
    whole: WholeCircuit | None = None

    @classmethod
    def of(cls, trace: Trace) -> Self:
        moves, at = 0, trace.final
        # The trace may be forged, so the walk only ever goes backwards.
        while START < at < len(trace.blocks):
            moves += trace.blocks[at].accepted is not None
            at = min(trace.blocks[at].parent, at - 1)
        chances = [
            (block.optimum_chance, block.uniform_chance)
            for block in trace.blocks
            if block.optimum_chance is not None and block.uniform_chance is not None
        ]
        optimum, uniform = (
            map(statistics.median, zip(*chances, strict=True)) if chances else (None, None)
        )
        return cls(
            blocks=len(trace.blocks),
            max_qubits=max((len(block.bits) for block in trace.blocks), default=0),
            shots=sum(block.shots for block in trace.blocks),
            start_objective=trace.start_objective,
            start=trace.start_kind,
            start_feasible=trace.start_feasible,
            start_by_solver=trace.start_by_solver,
            move_kinds=list(trace.move_kinds),
            fixed_by_presolve=trace.fixed_by_presolve,
            moves=moves,
            stopped_by=trace.stopped_by,
            reproducible=trace.stopped_by != "deadline",
            optimum_chance=optimum,
            uniform_chance=uniform,
        )


class Total(BaseModel):
    """A quantity over the whole suite and over the selection."""

    of: str
    unit: str | None
    before: float
    after: float


class RunResult(Result):
    """An answer and how far it can be trusted. Values are in the user's sense and units."""

    verdict: Verdict
    reason: str
    selected: list[str] | None = _unless_none()
    solution: dict[str, int | float] | None = _unless_none()
    # The values that the model asks to have reported.
    quantities: dict[str, float] = _unless_empty()
    objective: float | None
    reference: ReferenceValue
    gap: float | None
    # A quantum kernel (qaoa, vqe, grover), a classical solver (exact, anneal, ga), or a sampler.
    solver: str
    quantum: QuantumWork
    understood: list[str]
    totals: list[Total] = []
    shards: list[list[str]] | None = _unless_none()
    apfd: float | None = _unless_none()
    notes: list[str] = []
    checks: list[Check]
    accepted: bool

    def exit_status(self) -> int:
        return 0 if self.accepted else 1

    def summary(self) -> SummaryRows:
        rows = [*self._better_solution(), ("Understood", "\n".join(self.understood))]
        rows += [("Note", note) for note in self.notes]
        if self.totals:
            rows.append(("Totals", "\n".join(map(_before_and_after, self.totals))))
        if self.solution:
            rows.append(("Solution", _assignment(self.solution)))
        if self.quantities:
            rows.append(("Quantities", _quantities(self.quantities)))
        if self.objective is not None:
            rows += self._contributions()
        if (work := self.quantum).fidelity is not None:
            ran = (
                f"{work.backend}: {counted(work.jobs, 'job')}, lowest fidelity {work.fidelity:.2g}"
            )
            rows.append(("Backend", f"{ran}{''.join(f'; {job}' for job in work.job_ids[:12])}"))
        rows.append(self._reference())
        if self.gap is not None:
            exact = self.reference.proven or not self.gap
            rows.append(("Gap", f"{'' if exact else 'at most '}{share_text(self.gap, 4)}"))
        if self.reference.best_known is not None:
            rows.append(("Best known", self._against_best_known(self.reference.best_known)))
        return [*rows, ("Verdict", f"{self.verdict}. {self.reason}")]

    def _better_solution(self) -> SummaryRows:
        found = self.reference
        if found.selected is not None:
            where = f"{counted(len(found.selected), 'test')}, in {REFERENCE_FOLDER}/selected.txt"
        elif found.solution is not None:
            where = f"{_assignment(found.solution)}. It is in {REFERENCE_SOLUTION}"
        else:
            return []
        ours = "this run has no usable answer" if self._lacks_answer else None
        ours = ours or f"this run's answer has {number_text(self.objective)}"
        value = f"{'the optimum, ' if found.proven else ''}{number_text(found.objective)}"
        lines = [f"The classical reference ({found.solver}) found {value}; {ours}."]
        lines += [f"Its solution: {where}.", _quantities(found.quantities)]
        return [("Better solution", "\n".join(filter(None, lines)))]

    @property
    def _lacks_answer(self) -> bool:
        return self.objective is None or self.verdict == "failed"

    def _against_best_known(self, known: float) -> str:
        given = f"{number_text(known)}, as you gave it"
        if self.objective is None or self._lacks_answer or not known:
            return given
        return f"{given}; the answer differs by {(self.objective - known) / abs(known):+z.3%}"

    def _contributions(self) -> SummaryRows:
        work, value = self.quantum, number_text(self.objective)
        if work.whole:
            return work.whole.summary(value, None if self.solver == "qaoa" else self.solver)
        if work.classical and work.start is None:
            solver = f"the classical solver '{self.solver}'"
            solver += "" if work.reproducible else f", {_STOPS['deadline']}"
            return [("Value", f"{value}, from {solver}: no circuit ran")]
        if work.start is None:
            circuits = f"{self.solver} on {work.max_qubits} qubits" if work.blocks else "no circuit"
            return [("Value", f"{value}, from {circuits}")]
        fixed = counted(work.fixed_by_presolve, "bit")
        moves = counted(work.moves, "accepted sample")
        origin = "a classical rounded relaxation"
        if work.fixed_by_presolve:
            origin += f"; presolve fixed {fixed}"
        if work.start_by_solver:
            origin = "classical: rounding failed, so this is HiGHS's first feasible point"
        start = number_text(work.start_objective) + ("" if work.start_feasible else ", infeasible")
        gain = moves if work.moves else "the classical start, unchanged"
        circuits = f"{counted(work.blocks, 'QAOA block')} of up to {work.max_qubits} qubits"
        if self.solver != "qaoa":
            kind = "the classical sampler" if work.classical else "the quantum sampler"
            circuits = (
                f"{counted(work.blocks, 'block')} from {kind} '{self.solver}', with no circuit"
            )
        idle = "no circuit ran" if work.stopped_by == "deadline" else "no quantum step was needed"
        effort = f"{circuits}, {work.shots:,} shots" if work.blocks else idle
        rows = [
            ("Start", f"{start} ({'cold: nothing chosen' if work.start == 'cold' else origin})"),
            ("After blocks", f"{value} ({gain}; {effort}; {_STOPS[work.stopped_by or 'blocks']})"),
        ]
        if work.optimum_chance is not None and work.uniform_chance is not None:
            drawn, uniform = share_text(work.optimum_chance, 2), share_text(work.uniform_chance, 3)
            odds = f"{drawn} a shot, against {uniform} at random"
            rows.append(("Block optimum", f"sampled with median chance {odds}"))
        return rows

    def _reference(self) -> tuple[str, str]:
        found = self.reference
        if found.proven and found.objective is not None:
            return (
                "Optimum",
                f"{number_text(found.objective)} (proven classically by {found.solver})",
            )
        known = f"best {number_text(found.objective)}, bound {number_text(found.bound)}"
        cause = f": {found.unproven_because}" if found.unproven_because else ""
        return "Reference", f"{known} ({found.solver}, classical; no optimum proven{cause})"


def _before_and_after(total: Total) -> str:
    def amount(value: float) -> str:
        unit = total.unit or ""
        if value == 1 and unit not in ("s", "ms"):
            unit = "branch" if unit == "branches" else unit.removesuffix("s")
        return f"{number_text(value)} {unit}".rstrip()

    share = f" ({share_text(total.after / total.before)})" if total.before > 0 else ""
    return f"{total.of}: {amount(total.before)} -> {amount(total.after)}{share}"


def _quantities(quantities: dict[str, float]) -> str:
    return "\n".join(f"{name}: {number_text(value)}" for name, value in quantities.items())


def _assignment(solution: dict[str, int | float]) -> str:
    named = [f"{name} = {number_text(value)}" for name, value in solution.items() if value]
    more = f", and {len(named) - _SHOWN:,} more (see --json)" if len(named) > _SHOWN else ""
    zeros = "; the rest are 0" if len(named) < len(solution) else ""
    return ", ".join(named[:_SHOWN]) + more + zeros if named else "every variable is 0"
