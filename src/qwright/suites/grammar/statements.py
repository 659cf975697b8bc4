"""What single clauses say, before they are checked against the data and each other."""

from dataclasses import dataclass, field, replace
from typing import Literal

from qwright.suites.requirement import COUNT, Comparison, Form, Group, Sense

# How a limit is introduced where no "at most" or "at least" gives its direction.
Verb = Literal["keep", "pick", "with", "cut", "lose"]

MIRRORED: dict[Comparison, Comparison] = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "==": "=="}
NEGATED: dict[Comparison, Comparison] = {"<=": ">", ">=": "<", "<": ">=", ">": "<="}


@dataclass(frozen=True)
class Quantity:
    """Everything in the data that some words can mean: one thing, if all is well."""

    names: tuple[str, ...]
    said: str = field(default="", compare=False)
    # All of the names are meant, as in "line and branch coverage".
    joined: bool = False


TEST_COUNT = Quantity((COUNT,))


@dataclass(frozen=True)
class Amount:
    """A number as written. Its unit is "s", "share" (80% of), "%" (a bare 80%), another or none."""

    value: float
    unit: str | None = None
    of: Quantity | None = None

    def applied_to(self, quantity: Quantity | None) -> "Amount | None":
        """This amount as one of the quantity, unless it says that it is of another."""
        if quantity is None:
            return self
        if quantity == TEST_COUNT and self.unit == "s":  # "the tests must take 5 minutes"
            return None
        return Amount(self.value, self.unit, quantity) if self.of in (None, quantity) else None


@dataclass(frozen=True)
class Goal:
    """A quantity to minimize or maximize; no sense stands for "the best"."""

    of: Quantity
    sense: Sense | None
    weight: float | None = None
    normalized: bool = False


@dataclass(frozen=True)
class Limit:
    """A bound on a total, on what is `removed` from it, or on `each` test."""

    amount: Amount
    op: Comparison | Verb
    removed: bool = False
    each: bool = False


@dataclass(frozen=True)
class Tests:
    """Tests that were named together."""

    ids: tuple[str, ...]
    notes: tuple[str, ...] = ()
    # Why the words name no definite tests after all.
    doubt: str | None = None
    joined_by_or: bool = False
    # "any P0 test" is all of them when it is barred, and perhaps one when it is asked for.
    any_of: bool = False
    bare_number: bool = False
    # "run the smoke tests" may say where to choose from; "run all smoke tests" does not.
    loose_group: bool = False
    # What the requirement holds in place of the ids, where a rule can find these tests again.
    named: tuple[str | Group, ...] | None = None

    @property
    def entries(self) -> tuple[str | Group, ...]:
        """The tests as a requirement lists them."""
        return self.ids if self.named is None else self.named


@dataclass(frozen=True)
class Fixed:
    """Tests that always run, or never do."""

    tests: Tests
    runs: bool


@dataclass(frozen=True)
class Weights:
    """Weights stated apart from the goals: by name, in the goals' order, or (none) all equal."""

    values: tuple[float, ...] = ()
    names: tuple[Quantity, ...] = ()
    each: float | None = None


@dataclass(frozen=True)
class Scale:
    """How the goals are put on one scale."""

    form: Form | Literal["formula"]


@dataclass(frozen=True)
class Unit:
    """The user's word on a column's unit, in seconds."""

    of: Quantity
    seconds: float


@dataclass(frozen=True)
class Indifferent:
    """A quantity that is said not to matter."""

    of: Quantity


@dataclass(frozen=True)
class Aside:
    """Words that set no rule: a title, the reason for a rule, or a mark that one is taken back."""

    kind: Literal["title", "shrinking title", "remark", "occasion", "background", "correction"]


Statement = Goal | Limit | Fixed | Weights | Scale | Unit | Indifferent | Aside
Statements = tuple[Statement, ...]


def one_by_one(statement: Statement) -> Statements:
    """A goal or a share for each of the quantities that were named together."""
    if isinstance(statement, Goal) and statement.of.joined:
        return tuple(replace(statement, of=Quantity((name,))) for name in statement.of.names)
    if isinstance(statement, Limit):
        amount = statement.amount
        if amount.of and amount.of.joined and amount.unit in ("%", "share"):
            parts = (replace(amount, of=Quantity((name,))) for name in amount.of.names)
            return tuple(replace(statement, amount=part) for part in parts)
    return (statement,)


@dataclass(frozen=True)
class Said:
    """A statement with the tokens of its clause."""

    statement: Statement
    start: int = field(compare=False)
    end: int = field(compare=False)
