"""Whether an untrusted trace is sound enough in form to be replayed at all."""

from qwright.model import Model
from qwright.record.trace import START, BlockRecord, Trace


def form_fault(trace: Trace, model: Model) -> str | None:
    """The first thing wrong with the trace's indices and sizes, if anything is."""
    size = len(model.variables)
    described = size if trace.encoding is None else len(trace.encoding)
    if trace.num_bits != described:
        return f"it has {trace.num_bits} bits, but says what {described} of them mean"
    if any(v is not None and not 0 <= v < size for v, _ in trace.encoding or ()):
        return "a bit stands for a variable that the model does not have"
    if not _distinct_below(trace.start, trace.num_bits):
        return "its start repeats a bit or names one that does not exist"
    if not START <= trace.final < len(trace.blocks):
        return f"it ends at block {trace.final}, which it does not have"
    for number, block in enumerate(trace.blocks):
        if fault := _block_fault(block, number, trace.num_bits):
            return f"in block {number}, {fault}"
    return None


def _block_fault(block: BlockRecord, number: int, num_bits: int) -> str | None:
    width = len(block.bits)
    if not START <= block.parent < number:
        return "the parent is not an earlier block"
    if not width or not _distinct_below(block.bits, num_bits):
        return "the bits are missing, repeated or unknown"
    if block.shots < 1:
        return "there are no shots"
    if block.accepted is not None and (len(block.accepted) != width or block.accepted.strip("01")):
        return f"the accepted sample is not {width} binary digits"
    if not all(0 <= (p or 0) <= 1 + 1e-9 for p in (block.optimum_chance, block.uniform_chance)):
        return "a chance is not between 0 and 1"
    return None


def _distinct_below(numbers: list[int], limit: int) -> bool:
    return len(set(numbers)) == len(numbers) and all(0 <= number < limit for number in numbers)
