"""Joining the traces of searches that each did a share of the work."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, zip_longest

import numpy as np

from qwright.compiler.arrays import Floats
from qwright.compiler.lowering import LoweredModel, lower
from qwright.errors import QwrightError
from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Outcome, Trace
from qwright.solver.schedule import weakest

# Blocks that are kept or dropped together, and the one that their best state follows.
Branch = tuple[Sequence[BlockRecord], int]


def merge_traces(model: Model, traces: Sequence[Trace]) -> Outcome:
    """Chain the parts' moves onto their common start, keeping those that help the true model."""
    return merge(lower(model, as_bits=not traces or traces[0].start_values is None), traces)


def merge(lowered: LoweredModel, traces: Sequence[Trace]) -> Outcome:
    _check(traces, lowered.problem.size)
    best = np.array(traces[0].start_values or [0] * lowered.problem.size, float)
    best[traces[0].start] = 1
    objective, feasible = lowered.evaluate(best)
    rank, tip = lowered.problem.rank(best), START
    merged: list[BlockRecord] = []
    for blocks, final in _branches(traces):
        first, states = len(merged), {START: best}
        for number, block in enumerate(blocks):
            states[number] = _moved(states[block.parent], block)
            changes = dict(
                zip(("objective", "feasible"), lowered.evaluate(states[number]), strict=True)
            )
            parent = tip if block.parent == START else first + block.parent
            merged.append(block.model_copy(update={"parent": parent, **changes}))
        reached = lowered.problem.rank(states[final])
        if reached < rank:
            best, rank, tip = states[final], reached, first + final
    summary = {
        "start_objective": objective,
        "start_feasible": feasible,
        "blocks": merged,
        "final": tip,
        "followers": sorted({variable for trace in traces for variable in trace.followers}),
        "move_kinds": sorted({kind for trace in traces for kind in trace.move_kinds}),
        "stopped_by": weakest(*(trace.stopped_by for trace in traces)),
    }
    return outcome_of(lowered, best, traces[0].model_copy(update=summary))


def outcome_of(lowered: LoweredModel, bits: Floats, trace: Trace) -> Outcome:
    model, values = lowered.model, lowered.decode(bits)
    objective, feasible = model.evaluate(values), not model.violations(values)
    return Outcome(values=values, objective=objective, feasible=feasible, trace=trace)


def _branches(traces: Sequence[Trace]) -> Iterator[Branch]:
    if traces[0].decompose == "iterative":
        yield from ((trace.blocks, trace.final) for trace in traces)
        return
    # Dealt back into their first order, so that the number of parts does not change it.
    for blocks in zip_longest(*(trace.blocks for trace in traces)):
        yield from (([block], 0) for block in blocks if block)


def _moved(x: Floats, block: BlockRecord) -> Floats:
    if block.accepted is None:
        return x
    x, digits = x.copy(), [digit == "1" for digit in reversed(block.accepted)]
    if block.moves is None:
        x[block.bits] = digits
    for variable, step in chain.from_iterable(compress(block.moves or [], digits)):
        x[variable] += step
    for variable, value in block.followed:
        x[variable] = value
    return x


def _check(traces: Sequence[Trace], size: int) -> None:
    if not traces:
        raise QwrightError("there is no trace to merge")
    for part, trace in enumerate(traces):
        if fault := _fault(trace, traces[0], size):
            raise QwrightError(f"the trace of part {part} cannot be merged: {fault}")


def _fault(trace: Trace, first: Trace, size: int) -> str | None:
    counts = trace.num_bits, size if trace.start_values is None else len(trace.start_values)
    if counts != (size, size) or not all(0 <= bit < size for bit in trace.start):
        return f"it is not over the model's {size} bits"
    if (trace.start, trace.decompose) != (first.start, first.decompose):
        return "it does not start as the first part does"
    if not START <= trace.final < len(trace.blocks):
        return f"it ends at block {trace.final}, which it does not have"
    for number, block in enumerate(trace.blocks):
        if not START <= block.parent < (0 if trace.decompose == "disjoint" else number):
            return f"block {number} cannot follow block {block.parent}"
        changes = chain(block.followed, *block.moves or [])
        if not all(0 <= bit < size for bit in chain(block.bits, (j for j, _ in changes))):
            return f"block {number} names a bit that the model does not have"
        sample = block.accepted
        if sample is not None and (len(sample) != len(block.bits) or set(sample) - {"0", "1"}):
            return f"block {number} accepts {sample[:40]!r}, which is no setting of its bits"
    return None
