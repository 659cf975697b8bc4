"""Choose the transport that a model's name asks for."""

from pathlib import Path
from typing import Protocol

from qwright.agents.messages import Reply, Tokens
from qwright.agents.transcript import Asked
from qwright.agents.transports.manual import Manual
from qwright.agents.transports.replay import Replay
from qwright.errors import InputError
from qwright.record.folder import RunFolder


class Transport(Protocol):
    """Something that answers requests."""

    def player(self, role: str) -> str:
        """Say who answers, for the record."""

    def send(self, asked: Asked) -> tuple[Reply, Tokens]:
        """Get one reply."""


def is_offline(name: str) -> bool:
    """Tell whether the name promises that nothing is sent anywhere."""
    return name == "manual" or name.startswith("replay:")


def connect(name: str, run: RunFolder) -> Transport:
    """Return the transport for `manual`, `replay:RUN` or `PROVIDER:MODEL`."""
    kind, _, rest = name.partition(":")
    if name == "manual":
        return Manual(run)
    if not rest:
        raise InputError(
            f"Unknown model {name!r}: give anthropic:NAME, openai:NAME, openai-chat:NAME, "
            "ollama:NAME, azure:NAME, google:NAME, bedrock:NAME, manual or replay:RUN."
        )
    if kind == "replay":
        return Replay(Path(rest).expanduser())
    # pydantic-ai takes two seconds to import.
    from qwright.agents.transports.provider import Provider

    return Provider(name, run)
