"""Replies from an earlier run's transcript."""

import logging
from pathlib import Path

from qwright.agents.messages import Place, Reply, Request, Tokens
from qwright.agents.prompting import data_in
from qwright.agents.transcript import Asked, Transcript
from qwright.errors import InputError, QwrightError
from qwright.record.folder import TRANSCRIPT

log = logging.getLogger(__name__)


class ReplayEndedError(QwrightError):
    """The recorded run was not asked this."""


class Replay:
    """Gives each request the reply recorded at its place. Tools and checks run afresh."""

    def __init__(self, source: Path) -> None:
        self._path = source / TRANSCRIPT if source.is_dir() else source
        if not self._path.is_file():
            raise InputError(f"Cannot replay {source}: it is neither a run nor a transcript.")
        recording = Transcript(self._path)
        self._requests, self._replies = recording.requests, recording.replies
        self._told = {""}
        if not self._replies:
            raise InputError(f"Cannot replay {source}: it holds no reply of a language model.")

    def player(self, role: str) -> str:
        players = (entry.player for entry in self._replies.values() if entry.role == role)
        original = next(players, None)
        return f"replay of {original.removeprefix('replay of ')}" if original else "replay"

    def was_retried(self, place: Place) -> bool:
        """Whether the recorded run was resumed here, after its role had failed."""
        return place in self._requests and self._requests[place].retry

    def send(self, asked: Asked) -> tuple[Reply, Tokens]:
        if asked.place not in self._replies:
            raise ReplayEndedError(
                f"{self._path} holds no reply {asked.turn + 1} of the {asked.role} role in stage "
                f"{asked.stage!r}: this run has gone differently from the recorded one."
            )
        recorded = self._replies[asked.place]
        then = self._requests.get(asked.place)
        note = _change(then.request, asked.request) if then else ""
        if note not in self._told:
            self._told.add(note)
            log.warning("%s", note)
        return recorded.reply.model_copy(update={"note": note}), recorded.tokens


def _change(then: Request, now: Request) -> str:
    """Say where a reply answers another request than the one that it is now given to."""
    was, is_now = data_in(then.prompt.text), data_in(now.prompt.text)
    for name in ("requirement", "problem", "cases", "data files"):
        if name in was and name in is_now and was[name] != is_now[name]:
            return f"Replayed replies were written before a change in the {name}."
    if (then.instructions, then.tools, then.prompt) != (now.instructions, now.tools, now.prompt):
        return "Replayed replies were written for requests in other words than today's."
    return ""
