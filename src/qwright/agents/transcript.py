"""A run's requests and replies, a line each: the source for resuming, replaying and auditing."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from qwright.agents.messages import Place, Reply, Request, Tokens, Turn
from qwright.errors import InputError


class _PlacedEntry(BaseModel):
    format: Literal[1] = 1
    stage: str
    occurrence: int
    role: str
    turn: int

    @property
    def place(self) -> Place:
        return Place(self.stage, self.occurrence, self.role, self.turn)


class Asked(_PlacedEntry):
    """A request, numbered in the order of asking."""

    kind: Literal["request"] = "request"
    number: int
    # Whether a resumed run asks again where the role had failed.
    retry: bool = False
    request: Request


class Answered(_PlacedEntry):
    """A reply, with who gave it and what it cost."""

    kind: Literal["reply"] = "reply"
    player: str
    reply: Reply
    tokens: Tokens
    seconds: float


_LINE: TypeAdapter[Asked | Answered] = TypeAdapter(
    Annotated[Asked | Answered, Field(discriminator="kind")]
)


class Transcript:
    """The entries of one file, by their place in the run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.requests: dict[Place, Asked] = {}
        self.replies: dict[Place, Answered] = {}
        content = path.read_bytes() if path.exists() else b""
        # A last line with no end was cut short by a crash, and the next entry overwrites it.
        self._end = content.rfind(b"\n") + 1
        for number, line in enumerate(content[: self._end].splitlines(), start=1):
            try:
                self._index(_LINE.validate_json(line))
            except ValidationError as error:
                raise InputError(
                    f"{path}, line {number}: not a transcript entry of format 1"
                ) from error

    def append(self, entry: Asked | Answered) -> None:
        """Save an entry."""
        line = entry.model_dump_json().encode() + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._end)
            file.write(line)
        self._end += len(line)
        self._index(entry)

    def conversation(self) -> list[Turn]:
        """Return every answered turn of every role, in order."""
        return [
            Turn(prompt=self.requests[place].request.prompt, reply=answered.reply)
            for place, answered in self.replies.items()
        ]

    def _index(self, entry: Asked | Answered) -> None:
        if isinstance(entry, Asked):
            self.requests[entry.place] = entry
        else:
            self.replies[entry.place] = entry
