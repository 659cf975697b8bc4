"""The options of a search."""

from dataclasses import dataclass
from typing import Literal

from qwright.errors import InputError


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """How to search; docs/solving.md says what each option does."""

    seed: int = 0
    qubits: int = 12
    start: Literal["relaxation", "cold"] = "relaxation"
    shots: int = 512
    layers: int = 3
    max_blocks: int = 1000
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
