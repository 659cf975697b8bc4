"""The format of record.json."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel

Status = Literal["running", "done", "failed", "waiting", "interrupted"]
SummaryRows = list[tuple[str, str]]
# In place of a language model's name: a role's built-in player.
RULES = "rules"


class Usage(BaseModel):
    """What was asked of language models."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # True where a count comes from the text's length and not from a provider.
    estimated: bool = False

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Self) -> "Usage":
        return Usage(
            requests=self.requests + other.requests,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            estimated=self.estimated or other.estimated,
        )


class InputFile(BaseModel):
    """A file or folder that the run read."""

    path: str
    sha256: str


class Stage(BaseModel):
    """One step of a workflow and the artifact that it left."""

    name: str
    # RULES, "script" for plain computation, else the language model.
    player: str
    status: Status = "running"
    seconds: float = 0.0
    repairs: int = 0
    usage: Usage = Usage()
    artifact: dict[str, Any] | None = None


class Failure(BaseModel):
    """Why a run stopped without a result."""

    kind: str
    message: str


class Result(BaseModel):
    """What a command returns; `--json` prints it."""

    folder: str | None = None
    usage: Usage = Usage()

    def summary(self) -> SummaryRows:
        """Labelled lines of plain text for the terminal."""
        raise NotImplementedError

    def exit_status(self) -> int:
        return 0


class Record(BaseModel):
    """How a result came about."""

    format: Literal[1] = 1
    command: str
    status: Status = "running"
    started: datetime
    # Working time; waiting for a manual reply is not counted.
    seconds: float = 0.0
    seed: int
    arguments: dict[str, Any]
    settings: dict[str, Any]
    inputs: list[InputFile]
    versions: dict[str, str]
    stages: list[Stage] = []
    result: dict[str, Any] | None = None
    summary: SummaryRows = []
    error: Failure | None = None
    exit_status: int | None = None

    @property
    def usage(self) -> Usage:
        return sum((stage.usage for stage in self.stages), Usage())

    def artifact(self, name: str) -> dict[str, Any] | None:
        """The artifact of the last finished stage of that name."""
        done = (s.artifact for s in reversed(self.stages) if s.name == name and s.status == "done")
        return next(done, None)
