"""Auditing a search's trace: did the answer come from samples of the declared circuits?"""

import math
import random
from collections.abc import Iterator, Sequence

from qwright.model import Expr, Model
from qwright.record.evidence import Check
from qwright.record.trace import START, BlockRecord, Trace
from qwright.verify.audit_form import form_fault

# Terms evaluated in recomputing objectives: about a tenth of a second.
EVALUATION_BUDGET = 250_000


def audit_trace(
    model: Model, trace: Trace, values: Sequence[int], cold: bool, max_qubits: int, seed: int
) -> list[Check]:
    """Check an untrusted trace against the model and the answer claimed, `values`."""
    if fault := form_fault(trace, model):
        return [Check(name="trace", passed=False, detail=f"The trace is malformed: {fault}.")]
    chance = random.Random(seed)
    return [
        _check_qubits(trace, max_qubits),
        _check_start(trace, cold),
        _check_moves(model, trace, values),
        _check_objectives(model, trace, chance),
    ]


def _check_qubits(trace: Trace, max_qubits: int) -> Check:
    widest = max((len(block.bits) for block in trace.blocks), default=0)
    detail = f"The widest block has {widest} qubits; the budget is {max_qubits}."
    return Check(name="qubit budget", passed=widest <= max_qubits, detail=detail)


def _check_start(trace: Trace, cold: bool) -> Check:
    empty = trace.start_kind == "cold" and not trace.start and not trace.fixed_by_presolve
    detail = (
        f"The search began with {len(trace.start)} bits set and {trace.fixed_by_presolve} fixed"
    )
    passed = empty or not (cold or trace.start_kind == "cold")
    remedy = "" if passed else ', but a cold start has none: pass start="cold" to SearchOptions'
    return Check(name="start", passed=passed, detail=f"{detail}{remedy}.")


def _check_moves(model: Model, trace: Trace, values: Sequence[int]) -> Check:
    def outcome(passed: bool, detail: str) -> Check:
        return Check(name="moves", passed=passed, detail=detail)

    for number, block in enumerate(trace.blocks):
        sampled = block.witness.counts if block.witness else {}
        if block.accepted is not None and block.accepted not in sampled:
            return outcome(
                False,
                f"Block {number} moved to {block.accepted}, which is not among its recorded "
                "samples: give search.accept the circuit and the counts that the sampler returned.",
            )
    moves = [trace.blocks[n] for n in _chain(trace) if trace.blocks[n].accepted is not None]
    ones = set(trace.start)
    for block in moves:
        ones ^= _flips(block, ones)
    replayed = _decode(model, trace, ones)
    if replayed == list(values):
        return outcome(True, f"{len(moves)} sampled moves lead from the start to the answer.")
    if len(values) != len(replayed):
        return outcome(False, f"The answer has {len(values)} values for {len(replayed)} variables.")
    wrong = [name for name, a, b in zip(model.names, replayed, values, strict=True) if a != b]
    cause = (
        f"The {len(moves)} sampled moves lead" if trace.blocks else "No circuit ran, which leads"
    )
    return outcome(
        False,
        f"{cause} to another answer than the one given, in {len(wrong)} of the variables "
        f"({wrong[0]!r:.60} first): report search.outcome() unchanged.",
    )


def _check_objectives(model: Model, trace: Trace, chance: random.Random) -> Check:
    size = 2 * len(model.variables) + _size(model.objective)
    size += sum(10 + _size(constraint.expr) for constraint in model.constraints)
    count = min(len(trace.blocks), EVALUATION_BUDGET // (size + 100))
    wanted = {START, trace.final, *chance.sample(range(len(trace.blocks)), count)}
    for number, ones in _states(trace):
        if number in wanted and (fault := _standing_fault(model, trace, number, ones)):
            return Check(name="objectives", passed=False, detail=fault)
    detail = f"Recomputed at the start and after {len(wanted) - 1} of {len(trace.blocks)} blocks."
    return Check(name="objectives", passed=True, detail=detail)


def _standing_fault(model: Model, trace: Trace, number: int, ones: set[int]) -> str | None:
    if number == START:
        place, objective, feasible = "The start", trace.start_objective, trace.start_feasible
    else:
        block = trace.blocks[number]
        place, objective, feasible = f"Block {number}", block.objective, block.feasible
    values = _decode(model, trace, ones)
    if any(not v.lower <= x <= v.upper for v, x in zip(model.variables, values, strict=True)):
        return f"{place} puts a variable outside its range."
    true = model.evaluate(values)
    if not math.isclose(objective, true, rel_tol=1e-6, abs_tol=1e-6):
        return f"{place} claims the objective {objective:.10g}, but the model gives {true:.10g}."
    broken = model.violations(values)
    if feasible and broken:
        return f"{place} is claimed to be feasible, but it breaks {broken[0].name!r:.80}."
    if not feasible and not broken:
        return f"{place} is claimed to be infeasible, but it meets every constraint."
    return None


def _chain(trace: Trace) -> list[int]:
    """The blocks that lead from the start to the answer."""
    numbers, number = [], trace.final
    while number != START:
        numbers.append(number)
        number = trace.blocks[number].parent
    return numbers[::-1]


def _states(trace: Trace) -> Iterator[tuple[int, set[int]]]:
    """The set bits at the start and after each block; one set is changed in place throughout."""
    children: dict[int, list[int]] = {}
    for number, block in enumerate(trace.blocks):
        children.setdefault(block.parent, []).append(number)
    ones = set(trace.start)
    yield START, ones
    path: list[tuple[int, set[int]]] = [(START, set())]
    while path:
        if waiting := children.get(path[-1][0]):
            number = waiting.pop()
            path.append((number, _flips(trace.blocks[number], ones)))
            ones ^= path[-1][1]
            yield number, ones
        else:
            ones ^= path.pop()[1]


def _flips(block: BlockRecord, ones: set[int]) -> set[int]:
    if block.accepted is None:
        return set()
    digits = zip(block.bits, reversed(block.accepted), strict=True)
    return {bit for bit, digit in digits if (digit == "1") != (bit in ones)}


def _decode(model: Model, trace: Trace, ones: set[int]) -> list[int]:
    values = [variable.lower for variable in model.variables]
    for bit in ones:
        variable, weight = (bit, 1) if trace.encoding is None else trace.encoding[bit]
        if variable is not None:
            values[variable] += weight
    return values


def _size(expr: Expr) -> int:
    """Roughly the work of evaluating it, in terms."""
    size = len(expr.terms) + sum(len(square.terms) for square in expr.squares)
    size += sum(500 + cover.incidence.nnz // 100 for cover in expr.covers)
    return size + sum(_size(part) for extreme in expr.extremes for part in extreme.parts)
