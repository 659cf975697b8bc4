"""The options of a search, which are also the format of an application's settings.json."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from qwright.record.trace import MoveKind

if TYPE_CHECKING:
    from qwright.settings import Settings

__all__ = ["MOVE_KINDS", "MoveKind", "SearchOptions"]

MOVE_KINDS: dict[MoveKind, str] = {
    "flip": "flips one bit; for knapsacks, covers and QUBOs",
    "chain": "steps one variable and repairs the rows that this breaks; for one-hot groups, "
    "swaps in a permutation, integers and equalities",
    "reverse": "reverses or rotates a stretch of a permutation; for tours",
    "dive": "steps one variable and rounds a linear program over its neighbours; for continuous "
    "variables, flows and fixed charges",
}

Width = Annotated[int, Field(ge=1, le=30)]


class SearchOptions(BaseModel):
    """How to search; docs/solving.md says what each option does."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    seed: NonNegativeInt = 0
    qubits: Width = 12
    max_qubits: Width | None = None
    max_degree: NonNegativeInt | None = None
    moves: tuple[MoveKind, ...] = ()
    start: Literal["relaxation", "cold"] = "relaxation"
    decompose: Literal["iterative", "disjoint", "none"] = "iterative"
    shots: PositiveInt = 512
    layers: PositiveInt = 3
    max_blocks: PositiveInt = 2500
    round_blocks: PositiveInt = 1
    max_rounds: PositiveInt | None = None
    tolerance: NonNegativeFloat = 1e-3
    seconds: NonNegativeFloat = 60
    # (i, n): do the i-th of n shares of the independent work.
    part: tuple[NonNegativeInt, PositiveInt] = Field(default=(0, 1), exclude=True)

    @classmethod
    def of(cls, settings: "Settings", **changes: Any) -> "SearchOptions":
        """The options that a run's settings call for."""
        options = settings.model_dump(include=set(cls.model_fields) - {"format"})
        options["qubits"] = min(settings.block_qubits, settings.qubits)
        options |= {"max_qubits": settings.qubits, "seconds": settings.sandbox_seconds}
        options["max_rounds"] = settings.max_jobs
        return cls(**options | changes)

    @property
    def most_blocks(self) -> int:
        return min(self.max_blocks, (self.max_rounds or self.max_blocks) * self.round_blocks)

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}
