"""Replies from an earlier run's transcript."""

from pathlib import Path

from qwright.agents.messages import Reply, Tokens
from qwright.agents.transcript import Asked, Transcript
from qwright.errors import InputError, QwrightError
from qwright.record.folder import TRANSCRIPT


class Replay:
    """Gives each request the reply recorded at its place. Tools and checks run afresh."""

    def __init__(self, source: Path) -> None:
        self._path = source / TRANSCRIPT if source.is_dir() else source
        if not self._path.is_file():
            raise InputError(f"Cannot replay {source}: it is neither a run nor a transcript.")
        self._replies = Transcript(self._path).replies
        if not self._replies:
            raise InputError(f"Cannot replay {source}: it holds no reply of a language model.")

    def player(self, role: str) -> str:
        players = (entry.player for entry in self._replies.values() if entry.role == role)
        original = next(players, None)
        return f"replay of {original.removeprefix('replay of ')}" if original else "replay"

    def send(self, asked: Asked) -> tuple[Reply, Tokens]:
        if asked.place not in self._replies:
            raise QwrightError(
                f"{self._path} holds no reply {asked.turn + 1} of the {asked.role} role in stage "
                f"{asked.stage!r}: this run has gone differently from the recorded one."
            )
        recorded = self._replies[asked.place]
        return recorded.reply, recorded.tokens
