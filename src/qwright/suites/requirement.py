"""What a requirement about a test suite means, whoever read it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

COUNT = "count"

Sense = Literal["min", "max"]
Form = Literal["totals", "shares", "squared_shares"]
Comparison = Literal["<=", ">=", "==", "<", ">"]

_QUANTITY = (
    "What is totalled over the selected tests: a numeric column's exact name, 'count' for the "
    "number of tests, or a coverage's key ('coverage', 'faults') for the distinct items covered."
)


class _Meaning(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Term(_Meaning):
    """One objective."""

    of: str = Field(description=_QUANTITY)
    sense: Sense
    weight: float = Field(default=1.0, gt=0, description="As stated; n equal weights are 1/n each.")


class Constraint(_Meaning):
    """A limit on a total over the selected tests."""

    of: str = Field(description=_QUANTITY)
    op: Comparison
    value: float = Field(
        description="In the column's own unit (10 minutes is 600 in a column of seconds), "
        "or a share from 0 to 1 where `relative` is true."
    )
    relative: bool = Field(
        default=False, description="Whether `value` is a share of the whole suite's total."
    )


class Condition(_Meaning):
    """A limit on each selected test's own value, such as 'no test over 5 s'."""

    of: str = Field(description="A numeric column's exact name.")
    op: Comparison = Field(description="What a test must satisfy to be selected.")
    value: float = Field(description="In the column's own unit.")


class Requirement(_Meaning):
    """Which tests to select: an objective, limits, and tests that always or never run."""

    form: Form = Field(
        default="totals",
        description="'totals': the weighted sum of raw totals; right for a single objective. "
        "'shares': each total is divided by the whole suite's, and the weighted sum of distances "
        "from the ideal (0 when minimized, 1 when maximized) is minimized. "
        "'squared_shares': the same, with each distance squared.",
    )
    terms: list[Term] = Field(
        min_length=1,
        description="With 'totals', the value is reported in the sense of the first term.",
    )
    constraints: list[Constraint] = []
    each_test: list[Condition] = Field(default=[], description="Limits on single tests.")
    include: list[str] = Field(default=[], description="Exact ids of tests that always run.")
    exclude: list[str] = Field(default=[], description="Exact ids of tests that never run.")

    @property
    def maximizes(self) -> bool:
        """Whether a larger value of the objective is better."""
        return self.form == "totals" and self.terms[0].sense == "max"

    @property
    def quantities(self) -> list[str]:
        """Everything that is totalled, in order of first mention."""
        totalled = [term.of for term in self.terms] + [limit.of for limit in self.constraints]
        return list(dict.fromkeys(totalled))

    @property
    def shared_quantities(self) -> list[str]:
        """The quantities that are measured against the whole suite's total."""
        scaled = [term.of for term in self.terms if self.form != "totals"]
        scaled += [limit.of for limit in self.constraints if limit.relative]
        return list(dict.fromkeys(scaled))
