"""Requests and replies as text files, carried to a chat window by hand."""

from qwright.agents.messages import Reply, Tokens
from qwright.agents.plaintext import request_text
from qwright.agents.transcript import Asked
from qwright.errors import WaitingForReply
from qwright.files import read_text
from qwright.record.folder import RunFolder


class Manual:
    """Writes a request and stops the run; a resumed run finds the reply beside it."""

    def __init__(self, run: RunFolder) -> None:
        self._run = run

    def player(self, role: str) -> str:
        return "manual"

    def send(self, asked: Asked) -> tuple[Reply, Tokens]:
        stem = f"manual/{asked.number:03}-{asked.role}"
        reply_file = self._run.path / f"{stem}.reply.txt"
        request = request_text(asked.request)
        # An empty file has been made but not yet pasted into.
        if reply_file.is_file() and (text := read_text(reply_file).strip()):
            return Reply(text=text), Tokens.estimate(request, text)
        request_file = self._run.write(
            f"{stem}.request.txt",
            f"{request}\n\n(The whole reply is to be saved as {reply_file.name}, "
            "beside this file.)\n",
        )
        raise WaitingForReply(
            f"Give {request_file} to a language model, save its reply as {reply_file}, "
            f"then run: qwright resume {self._run.path}"
        )
