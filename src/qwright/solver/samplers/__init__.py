"""Where a block's samples can come from, and a search that takes them from any of these."""

import pkgutil
from typing import Any

from qwright.errors import InputError
from qwright.solver.samplers.base import Counts, Sampler

__all__ = ["SAMPLERS", "Counts", "Sampler", "drive", "make_sampler"]

SAMPLERS = {
    "qaoa": "qaoa:QaoaSampler",
    "uniform": "controls:UniformSampler",
    "coins": "controls:CoinSampler",
}


def make_sampler(wanted: Any, seed: int = 0) -> Sampler:
    """The sampler of a name in SAMPLERS, or one around a dimod sampler."""
    if not isinstance(wanted, str):
        from qwright.solver.samplers.from_dimod import DimodSampler

        return DimodSampler(wanted, seed)
    if wanted not in SAMPLERS:
        raise InputError(
            f"There is no sampler {wanted!r}: use {', '.join(SAMPLERS)}, or in Python pass a "
            "dimod sampler as sampler=, to resume too."
        )
    sampler: Sampler = pkgutil.resolve_name(f"{__name__}.{SAMPLERS[wanted]}")(seed)
    return sampler


def drive(search: Any, sampler: Sampler) -> Any:
    """Run a Search or a WholeSearch to its end on the sampler's samples."""
    for blocks in search.rounds():
        drawn = sampler.sample([block.cost for block in blocks], blocks[0].shots)
        for block, counts in zip(blocks, drawn, strict=True):
            search.accept(block, None, counts)
    return search.outcome()
