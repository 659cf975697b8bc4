"""Auditing a search's trace: did the answer come from samples of the declared circuits?"""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import compress

from qwright.model import Expr, Model
from qwright.record.evidence import Check
from qwright.record.trace import START, BlockRecord, Trace
from qwright.verify.audit_form import following_variables, form_fault
from qwright.wording import counted

# Terms evaluated in recomputing objectives: about a tenth of a second.
EVALUATION_BUDGET = 250_000


def audit_trace(
    model: Model, trace: Trace, values: Sequence[float], cold: bool, max_qubits: int, seed: int
) -> list[Check]:
    """Check an untrusted trace against the model and the answer claimed, `values`."""
    if fault := form_fault(trace, model):
        return [Check(name="trace", passed=False, detail=f"The trace is malformed: {fault}.")]
    chance = random.Random(seed)
    return [
        _check_qubits(trace, max_qubits),
        _check_start(model, trace, cold),
        _check_moves(model, trace, values),
        _check_objectives(model, trace, chance),
    ]


def _check_qubits(trace: Trace, max_qubits: int) -> Check:
    widest = max((len(block.bits) for block in trace.blocks), default=0)
    detail = f"The widest block has {widest} qubits; the budget is {max_qubits}."
    return Check(name="qubit budget", passed=widest <= max_qubits, detail=detail)


def _check_start(model: Model, trace: Trace, cold: bool) -> Check:
    raised = len(trace.start)
    if trace.start_values is not None:
        followers = set(trace.followers)
        raised = sum(
            -math.inf < variable.lower != value and not (variable.is_continuous or i in followers)
            for i, (variable, value) in enumerate(
                zip(model.variables, trace.start_values, strict=False)
            )
        )
    empty = trace.start_kind == "cold" and not raised and not trace.fixed_by_presolve
    what = "bits set" if trace.start_values is None else "integers above their least"
    detail = f"The search began with {raised} {what} and {trace.fixed_by_presolve} fixed"
    passed = empty or not (cold or trace.start_kind == "cold")
    remedy = "" if passed else ', but a cold start has none: pass start="cold" to SearchOptions'
    return Check(name="start", passed=passed, detail=f"{detail}{remedy}.")


def _check_moves(model: Model, trace: Trace, values: Sequence[float]) -> Check:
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
    point = _start(trace)
    for block in moves:
        _move(point, block)
    replayed = _decode(model, trace, point)
    if replayed == list(values):
        detail = f"{len(moves)} sampled moves lead from the start to the answer."
        if following := len(following_variables(trace, model)):
            detail += f" They also settle {counted(following, 'continuous or defined variable')}."
        return outcome(True, detail)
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
    for number, point in _states(trace):
        if number in wanted and (fault := _claim_fault(model, trace, number, point)):
            return Check(name="objectives", passed=False, detail=fault)
    detail = f"Recomputed at the start and after {len(wanted) - 1} of {len(trace.blocks)} blocks."
    return Check(name="objectives", passed=True, detail=detail)


def _claim_fault(model: Model, trace: Trace, number: int, point: list[float]) -> str | None:
    if number == START:
        place, objective, feasible = "The start", trace.start_objective, trace.start_feasible
    else:
        block = trace.blocks[number]
        place, objective, feasible = f"Block {number}", block.objective, block.feasible
    values = _decode(model, trace, point)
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


def _states(trace: Trace) -> Iterator[tuple[int, list[float]]]:
    """The point at the start and after each block; one list is changed in place throughout."""
    children: dict[int, list[int]] = {}
    for number, block in enumerate(trace.blocks):
        children.setdefault(block.parent, []).append(number)
    point = _start(trace)
    yield START, point
    path: list[tuple[int, dict[int, float]]] = [(START, {})]
    while path:
        if waiting := children.get(path[-1][0]):
            number = waiting.pop()
            path.append((number, _move(point, trace.blocks[number])))
            yield number, point
        else:
            for place, value in path.pop()[1].items():
                point[place] = value


def _start(trace: Trace) -> list[float]:
    point: list[float] = list(trace.start_values or [0] * trace.num_bits)
    for bit in trace.start:
        point[bit] = 1
    return point


def _move(point: list[float], block: BlockRecord) -> dict[int, float]:
    """Apply the block's accepted sample, and return the values that it replaced."""
    replaced: dict[int, float] = {}

    def put(place: int, value: float) -> None:
        replaced.setdefault(place, point[place])
        point[place] = value

    for qubit, digit in enumerate(reversed(block.accepted or "")):
        if block.moves is None:
            put(block.bits[qubit], int(digit))
        elif digit == "1":
            for place, step in block.moves[qubit]:
                put(place, point[place] + step)
    for place, value in block.followed:
        put(place, value)
    return replaced


def _decode(model: Model, trace: Trace, point: list[float]) -> list[float]:
    if trace.start_values is not None:
        return point[: len(model.variables)]
    values = [variable.lower for variable in model.variables]
    for bit in compress(range(len(point)), point):
        variable, weight = (bit, 1) if trace.encoding is None else trace.encoding[bit]
        if variable is not None:
            values[variable] += weight * point[bit]
    return values


def _size(expr: Expr) -> int:
    """Roughly the work of evaluating it, in terms."""
    size = len(expr.terms) + sum(len(square.terms) for square in expr.squares)
    size += sum(500 + cover.incidence.nnz // 100 for cover in expr.covers)
    return size + sum(_size(part) for extreme in expr.extremes for part in extreme.parts)
