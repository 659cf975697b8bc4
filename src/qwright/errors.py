"""The errors that Qwright reports to its user, each with its exit status."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pydantic import ValidationError


class QwrightError(Exception):
    """The work failed; the message says why in one line."""

    exit_status = 1
    kind: str = "failed"
    # The run folder that records the failure, where one had been made.
    folder: Path | None = None

    def as_json(self) -> dict[str, Any]:
        """What `--json` prints in place of a result."""
        return {
            "verdict": None if isinstance(self, WaitingForReply) else "failed",
            "error": {"kind": self.kind, "message": str(self)},
            "folder": self.folder and str(self.folder),
        }


class InputError(QwrightError):
    """A file, an argument or a setting cannot be used."""

    exit_status = 2
    kind = "bad_input"


class RequirementError(QwrightError):
    """The requirement cannot be met as written; the message holds the question to answer."""

    exit_status = 3

    def __init__(
        self,
        message: str,
        kind: Literal["ambiguous", "ungrounded", "infeasible", "unbounded"] = "ambiguous",
        draft: str | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        # A requirement file with what was understood, and the rest marked.
        self.draft = draft


class WaitingForReply(QwrightError):  # noqa: N818 (a pause, not a fault)
    """The manual transport has written a request, and the run goes on once its reply is saved."""

    exit_status = 4
    kind = "waiting"


def describe_invalid(error: "ValidationError", most: int = 5, whole: str = "") -> str:
    """The first few faults that pydantic found, on one line; `whole` names what has no field."""
    faults = [
        ": ".join(filter(None, [".".join(map(str, fault["loc"])) or whole, fault["msg"]]))
        for fault in error.errors()[:most]
    ]
    return "; ".join(faults)


@contextmanager
def validating(source: str | Path) -> Iterator[None]:
    """Report what pydantic refuses as bad input from that source."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        raise InputError(f"{source}: {describe_invalid(error)}") from error
