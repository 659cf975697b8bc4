"""What a requirement about a test suite means, whoever read it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

COUNT = "count"
CHANGE = "change"
SHARD = "shard"
MOST_SHARDS = 256

Sense = Literal["min", "max"]
Form = Literal["totals", "shares", "squared_shares"]
Comparison = Literal["<=", ">=", "==", "<", ">"]


def _optional(description: str | None = None, default: Any = None, **bounds: Any) -> Any:
    """A field that is not written out while it has its default."""
    return Field(default, description=description, exclude_if=lambda v: v == default, **bounds)


class _Meaning(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Term(_Meaning):
    """One objective."""

    of: str = Field(
        description="Totalled over the selected tests: a numeric column, 'count' (tests), a "
        "coverage's key (distinct items), or 'change' (how well changed code is exercised)."
    )
    sense: Sense
    weight: float = Field(default=1.0, gt=0, description="As stated; n equal weights are 1/n each.")
    under: str | None = _optional(
        "Only this path or glob: of the code for a coverage or a change ('a.py:60-110' for "
        "lines), else of the tests.",
        min_length=1,
    )


class Constraint(_Meaning):
    """A limit on a total over the selected tests."""

    of: str = Field(description="As in a term.")
    op: Comparison
    value: float = Field(description="In the column's own unit, or from 0 to 1 if `relative`.")
    relative: bool = Field(default=False, description="A share of the whole suite's total.")
    under: str | None = _optional("As in a term.", min_length=1)
    per: str | None = _optional(
        "Holds for each 'file', 'folder', 'marker', value of a text column, or 'shard' "
        "(wall time on `shards` workers)."
    )
    times: int = _optional("An item counts once this many tests cover it.", 1, ge=1)


class Condition(_Meaning):
    """A limit on each selected test's own value, such as 'no test over 5 s'."""

    of: str = Field(description="A numeric column.")
    op: Comparison
    value: float


class Group(_Meaning):
    """The tests that fit all that is given, found anew in each day's data."""

    path: str | None = _optional("Folder, file, class or glob of tests.", min_length=1)
    marker: str | None = _optional(min_length=1)
    covers: str | None = _optional("Tests that run this code, as in `under`.", min_length=1)
    of: str | None = _optional("A column, compared with `value`.")
    op: Comparison = _optional(default="==")
    value: float | str | None = _optional()

    @model_validator(mode="after")
    def _names_tests(self) -> "Group":
        if (self.of is None) != (self.value is None) or (self.of is None and self.op != "=="):
            raise ValueError("a condition needs both `of` and `value`")
        if not (self.path or self.marker or self.covers or self.of):
            raise ValueError("give `path`, `marker`, `covers`, or `of` and `value`")
        return self


class Dependency(_Meaning):
    """A test runs only after another, and in the same shard. Each is an id or a path."""

    test: str = Field(min_length=1)
    needs: str = Field(min_length=1)


class Priority(_Meaning):
    """The order in which the selected tests run."""

    by: str = Field(description="A column (highest first), a coverage's key or 'change'.")
    per: str | None = _optional("A cost column to divide by.")


class Requirement(_Meaning):
    """Which tests to select: an objective, limits, and tests that always or never run."""

    form: Form = Field(
        default="totals",
        description="'totals': weighted sum of raw totals, in the first term's sense. 'shares': "
        "each total over the whole suite's; minimizes the weighted distances from the ideal. "
        "'squared_shares': those distances squared.",
    )
    terms: list[Term] = Field(min_length=1, description="To run every test: max count.")
    constraints: list[Constraint] = []
    each_test: list[Condition] = Field(default=[], description="What each selected test meets.")
    include: list[str | Group] = Field(default=[], description="Always run: exact ids or groups.")
    exclude: list[str | Group] = Field(default=[], description="Never run.")
    dependencies: list[Dependency] = _optional(default=[])
    order: Priority | None = _optional()
    shards: int | None = _optional("Split into this many of equal time.", ge=1, le=MOST_SHARDS)

    @property
    def maximizes(self) -> bool:
        """Whether a larger value of the objective is better."""
        return self.form == "totals" and self.terms[0].sense == "max"

    @property
    def totalled(self) -> list[Term | Constraint]:
        """The goals and the limits on totals."""
        return [*self.terms, *self.constraints]

    @property
    def quantities(self) -> list[str]:
        """Everything that is totalled, in order of first mention; a stated change has no whole."""
        named = (part.of for part in self.totalled if not (part.of == CHANGE and part.under))
        return list(dict.fromkeys(named))

    @property
    def shard_limits(self) -> list[Constraint]:
        """The limits that hold for each shard."""
        return [limit for limit in self.constraints if limit.per == SHARD and self.shards]
