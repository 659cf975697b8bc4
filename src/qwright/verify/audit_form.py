"""Whether an untrusted trace is sound enough in form to be replayed at all."""

from itertools import chain

from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Trace

# Of a value or a step: their products must stay far from overflow.
MAX_MAGNITUDE = 1e30


def form_fault(trace: Trace, model: Model) -> str | None:
    """The first thing wrong with the trace's indices and sizes, if anything is."""
    size = len(model.variables)
    described = size if trace.encoding is None else len(trace.encoding)
    if trace.start_values is not None:
        described = max(len(trace.start_values), size)
        if trace.start or trace.encoding or len(trace.start_values) < size:
            return "its start is not one value for each variable"
    elif any(variable.is_continuous for variable in model.variables):
        return "it has bits for a continuous variable"
    if trace.num_bits != described:
        return f"it has {trace.num_bits} bits, but says what {described} of them mean"
    if any(v is not None and not 0 <= v < size for v, _ in trace.encoding or ()):
        return "a bit stands for a variable that the model does not have"
    if not _distinct_below(trace.start, trace.num_bits):
        return "its start repeats a bit or names one that does not exist"
    if not START <= trace.final < len(trace.blocks):
        return f"it ends at block {trace.final}, which it does not have"
    if not _distinct_below(trace.followers, trace.num_bits):
        return "its followers repeat a variable or name one that does not exist"
    following = following_variables(trace, model)
    auxiliary = range(size, trace.num_bits if trace.start_values is not None else 0)
    settings = chain(enumerate(trace.start_values or []), *(b.followed for b in trace.blocks))
    if any(
        abs(value) > MAX_MAGNITUDE
        or (value % 1 and 0 <= i < size and not model.variables[i].is_continuous)
        for i, value in settings
    ):
        return "an integer is given a fraction, or a value is too large"
    for number, block in enumerate(trace.blocks):
        fault = _block_fault(block, number, trace.num_bits)
        if fault := fault or _moves_fault(block, trace, following, auxiliary):
            return f"in block {number}, {fault}"
    return None


def following_variables(trace: Trace, model: Model) -> set[int]:
    """Those that are set classically after each move."""
    continuous = (i for i, variable in enumerate(model.variables) if variable.is_continuous)
    return {*trace.followers, *continuous}


def _moves_fault(
    block: BlockRecord, trace: Trace, following: set[int], auxiliary: range
) -> str | None:
    if block.moves is None:
        if block.followed:
            return "variables follow no move"
        flips = trace.start_values is None and len(set(block.bits)) == len(block.bits)
        return None if flips or block.accepted is None else "its bits are repeated, or are no bits"
    if len(block.moves) != len(block.bits) or "1" not in (block.accepted or ""):
        return "there is not one move for each qubit, and a sample that takes some"
    for place, step in chain(*block.moves):
        if not 0 <= place < trace.num_bits or place in following or abs(step) > MAX_MAGNITUDE:
            return "a move changes a variable that follows the others, or does not exist"
    if not all(place in following or place in auxiliary for place, _ in block.followed):
        return "a variable that only a move may change is set without one"
    return None


def _block_fault(block: BlockRecord, number: int, num_bits: int) -> str | None:
    width = len(block.bits)
    if not START <= block.parent < number:
        return "the parent is not an earlier block"
    if not width or not all(0 <= bit < num_bits for bit in block.bits):
        return "the bits are missing or unknown"
    if block.shots < 1:
        return "there are no shots"
    if block.accepted is not None and (len(block.accepted) != width or block.accepted.strip("01")):
        return f"the accepted sample is not {width} binary digits"
    if not all(0 <= (p or 0) <= 1 + 1e-9 for p in (block.optimum_chance, block.uniform_chance)):
        return "a chance is not between 0 and 1"
    return None


def _distinct_below(numbers: list[int], limit: int) -> bool:
    return len(set(numbers)) == len(numbers) and all(0 <= number < limit for number in numbers)
