"""What the roles know of a task: the user's words and data, and Parse's reading of them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from qwright.agents.prompting import data
from qwright.blocks.data import describe_data
from qwright.errors import InputError
from qwright.model import Model
from qwright.settings import Settings
from qwright.suites.describe import describe
from qwright.suites.requirement import Requirement
from qwright.suites.suite import Suite

# A small model can repeat itself in a list without end. Only a provider's grammar holds it to this.
Phrases = Annotated[list[str], Field(json_schema_extra={"maxItems": 20})]


class StatedRule(BaseModel):
    """A stated or plainly implied constraint."""

    text: str
    hard: bool = Field(default=True, description="false where it may be broken at a stated cost")


class Question(BaseModel):
    """Something that only the user can settle."""

    kind: Literal["ambiguous", "ungrounded", "infeasible"]
    text: str


class Task(BaseModel):
    """An optimization problem in the user's terms."""

    decisions: Phrases = Field(description="what is chosen, and from what")
    sense: Literal["minimize", "maximize", "satisfy"]
    objective: str
    constraints: list[StatedRule] = []
    given: Phrases = Field(default=[], description="the inputs and parameters that it rests on")
    questions: list[Question] = []


class Quote(BaseModel):
    """A piece of the requirement and what was made of it."""

    words: str = Field(description="one clause, copied exactly")
    read_as: str
    became: list[str] | None = Field(
        default=None,
        description='always give it: parts of `selection`, as "terms[0]", "constraints[1]" or '
        '"include"; with no selection, "objective" or "constraints[0]"; [] for a title, a reason '
        "or a withdrawn limit, each quoted apart. A quote's numbers must be in what it became",
    )


class RunTask(Task):
    """A task together with its grounding in the data."""

    assumptions: Phrases = Field(
        default=[], description="each usual reading that you took where the words are silent"
    )
    about_tests: bool = Field(
        description="whether the data's rows are software tests, and the answer is a subset of them"
    )
    selection: Requirement | None = Field(
        default=None,
        description="only if about_tests, there are no questions, and this holds every clause",
    )
    quotes: list[Quote] = Field(
        default=[], description="if about_tests: every word of the requirement, clause by clause"
    )
    about_hamiltonian: SkipJsonSchema[bool] = False


class GeneralTask(RunTask):
    """What Parse is asked for where nothing points to a test suite."""

    about_tests: bool = Field(
        default=False, description="true if the answer is a subset of a data file's software tests"
    )
    about_hamiltonian: bool = Field(
        default=False, description="true if the answer is the lowest energy of a quantum system"
    )
    selection: SkipJsonSchema[Requirement | None] = None
    quotes: SkipJsonSchema[list[Quote]] = []


@dataclass(frozen=True)
class Brief:
    """What every role of `run` is given."""

    text: str
    files: list[Path]
    settings: Settings
    # The files as a test suite, or why they are none.
    suite: Suite | None = None
    no_suite: InputError | None = None
    # Parse's reading; a model file needs none.
    task: RunTask | None = None
    understood: list[str] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Where the rules can state the problem: its model, and the source that builds it.
    model: Model | None = None
    builder: str = ""

    @property
    def requirement(self) -> Requirement | None:
        return self.task.selection if self.task and self.task.about_tests else None

    @property
    def beyond_rules(self) -> set[str]:
        """The roles after Parse that the built-in rules cannot play for this task."""
        if self.builder:
            return set()
        # No rule can tell whether a builder means what the words do, so Review goes with Encoding.
        roles = {"encoding", "review", "combination"}
        # The rules write only QAOA.
        other_kernel = self.task and self.task.about_hamiltonian
        return roles | {"analysis", "blueprint", "codegen"} if other_kernel else roles

    def tests(self) -> Suite:
        """Once the files are known to be about tests, a fault in them is the user's to hear of."""
        if self.suite is None:
            raise self.no_suite or InputError("Give the test suite with --data.")
        return self.suite

    @cached_property
    def data_text(self) -> str:
        """The data in a few lines, for a prompt."""
        return data("data files", describe(self.suite) if self.suite else describe_data(self.files))

    @property
    def task_text(self) -> str:
        """What later roles need of Parse's reading."""
        assert self.task is not None
        shown = self.task.model_dump(exclude={"quotes", "questions"}, exclude_defaults=True)
        if self.requirement:
            # Its defaults are spelled out, as only Parse is told what they are.
            shown["selection"] = {k: v for k, v in self.requirement.model_dump().items() if v}
        return data("task", shown)
