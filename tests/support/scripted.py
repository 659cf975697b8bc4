"""A scripted stand-in for a language model. The record names it "scripted"."""

import json

from pydantic import BaseModel

from qwright.agents import loop
from qwright.agents.messages import Reply, Tokens, ToolCall
from qwright.agents.plaintext import reply_text, request_text


def call(tool, /, **arguments):
    return ToolCall(name=tool, arguments=arguments)


class Scripted:
    """Gives each role its replies in order, and keeps every request as (role, whole text)."""

    name = "scripted:replies"

    def __init__(self, replies):
        self.replies = {role: list(items) for role, items in replies.items()}
        self.requests = []

    def sent_to(self, role):
        return [text for asked, text in self.requests if asked == role]

    def player(self, role):
        return "scripted"

    def send(self, asked):
        text = request_text(asked.request)
        self.requests.append((asked.role, text))
        assert self.replies.get(asked.role), f"no reply left for {asked.role}:\n{text[-1500:]}"
        reply = _as_reply(self.replies[asked.role].pop(0))
        return reply, Tokens.estimate(text, reply_text(reply))


def script(monkeypatch, **replies):
    """Install replies by role: each a dict, a pydantic model, raw text or a list of `call`s."""
    model, connect = Scripted(replies), loop.connect
    monkeypatch.setattr(
        loop, "connect", lambda name, run: model if name == model.name else connect(name, run)
    )
    return model


def _as_reply(item):
    if isinstance(item, Reply):
        return item
    if isinstance(item, list):
        return Reply(calls=item)
    if isinstance(item, BaseModel):
        return Reply(text=item.model_dump_json())
    return Reply(text=item if isinstance(item, str) else json.dumps(item))
