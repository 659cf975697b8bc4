"""The propose-check-repair loop that every role played by a language model goes through."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from qwright.agents.messages import Place, Prompt, Reply, Request, Tokens, ToolResult, Turn
from qwright.agents.plaintext import request_text
from qwright.agents.prompting import FRAME, briefing, role_names
from qwright.agents.redaction import redact
from qwright.agents.replies import MalformedReplyError, ReplyT, read_calls, read_reply
from qwright.agents.tools import Tool, Toolbox
from qwright.agents.transcript import Answered, Asked, Transcript
from qwright.agents.transports.connect import Transport, connect, is_offline
from qwright.agents.transports.replay import ReplayEndedError
from qwright.errors import InputError, QwrightError
from qwright.record.folder import TRANSCRIPT, RunFolder
from qwright.record.schema import Usage
from qwright.settings import Settings
from qwright.wording import counted

RULES = "rules"


class AttemptsExhaustedError(QwrightError):
    """A role's last attempt still had faults."""

    def __init__(self, role: str, attempts: int, faults: Sequence[str]) -> None:
        last = " ".join(" ".join(faults).split())[:500]
        tries = counted(attempts, "attempt")
        super().__init__(f"The {role} role gave no acceptable reply in {tries}: {last}")
        self.faults = list(faults)


class BudgetError(QwrightError):
    """The run has spent the requests, tokens or time that its settings allow."""

    kind = "budget"


class Agents:
    """The language models of one run, with its transcript and its budgets."""

    def __init__(self, run: RunFolder, settings: Settings) -> None:
        if settings.model and (unknown := sorted(settings.models.keys() - set(role_names()))):
            raise InputError(
                f"Bad setting: models.{unknown[0]} names no role; "
                f"the roles are {', '.join(role_names())}."
            )
        self._run, self._settings = run, settings
        self._transcript = Transcript(run.path / TRANSCRIPT)
        self._transports: dict[str, Transport] = {}
        self._turns: Counter[tuple[str, int, str]] = Counter()

    def player(self, role: str) -> str:
        """Say who plays a role, for the record."""
        return self._transport(role).player(role)

    def notes(self) -> list[str]:
        """What the user should know of the replies."""
        notes = (answered.reply.note for answered in self._transcript.replies.values())
        return [note for note in dict.fromkeys(notes) if note]

    def ask(
        self,
        role: str,
        request: str,
        reply_type: type[ReplyT],
        *,
        tools: Sequence[Tool] = (),
        check: Callable[[ReplyT], Sequence[str]] | None = None,
        doubts: Callable[[ReplyT], Sequence[str]] | None = None,
        attempts: int | None = None,
        guidance: Sequence[str] = (),
        keep_last: bool = False,
    ) -> ReplyT:
        """Ask a role, inside a stage, until its reply is well formed and `check` finds no fault.

        Calls to tools use up no attempt, and a tool that returns a `reply_type` gives the answer.
        With `keep_last`, the last well-formed answer is returned when attempts run out.
        Each of `doubts` is sent back once and refuses nothing: the caller answers for those that
        remain. A recording that is older than a doubt therefore still replays.
        """
        instructions = briefing(role, guidance, reply_type, self._settings)
        toolbox, history = Toolbox(tools), list[Turn]()
        if self._settings.single_agent:
            # The one conversation is told of each role as its turn comes.
            instructions, request = "", f"Take on this role now.\n\n{instructions}\n\n{request}"
        instructions, prompt = f"{instructions}\n\n{FRAME}".strip(), Prompt(text=request)
        allowed, failed, told = attempts or self._settings.attempts, 0, set[str]()
        kept: ReplyT | None = None
        while True:
            prompt = self._redacted(prompt)
            if self._settings.single_agent:
                history = self._transcript.conversation()
            asked = Request(
                instructions=instructions, tools=toolbox.specs, history=history, prompt=prompt
            )
            try:
                reply = self._exchange(role, asked)
            except ReplayEndedError:
                if kept is None:
                    raise
                return kept
            history = [*history, Turn(prompt=prompt, reply=reply)]
            results, offered, faults = _take_in(reply, reply_type, toolbox)
            if offered is not None:
                faults = check(offered) if check else ()
                kept = offered if keep_last or not faults else kept
                if doubts and not faults:
                    faults = [doubt for doubt in doubts(offered) if doubt not in told]
                    told.update(faults)
                if not faults:
                    return offered
            failed += bool(faults)
            if failed == allowed:
                if kept is None:
                    raise AttemptsExhaustedError(role, allowed, faults)
                return kept
            self._run.current.repairs += bool(faults)
            prompt = Prompt(results=results, text=_repair_request(faults) if faults else "")

    def _exchange(self, role: str, request: Request) -> Reply:
        """Get a reply, from the transcript if it has been paid for already."""
        stage = self._run.current
        speaker = (stage.name, self._run.occurrence, role)
        place = Place(*speaker, self._turns[speaker])
        self._turns[speaker] += 1
        answered = self._transcript.replies.get(place) or self._send(place, request)
        tokens = answered.tokens
        stage.usage += Usage(
            requests=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            estimated=tokens.estimated,
        )
        return answered.reply

    def _send(self, place: Place, request: Request) -> Answered:
        self._check_budgets(request)
        transport = self._transport(place.role)
        asked = self._transcript.requests.get(place)
        if asked is None:
            number = len(self._transcript.requests) + 1
            asked = Asked(**place._asdict(), number=number, request=request)
            self._transcript.append(asked)
        began = time.monotonic()
        reply, tokens = transport.send(asked)
        answered = Answered(
            **place._asdict(),
            player=transport.player(place.role),
            reply=reply.model_copy(update={"text": redact(reply.text, self._run.path)}),
            tokens=tokens,
            seconds=round(time.monotonic() - began, 3),
        )
        self._transcript.append(answered)
        return answered

    def _check_budgets(self, request: Request) -> None:
        settings, replies = self._settings, self._transcript.replies.values()
        tokens = sum(answered.tokens.input + answered.tokens.output for answered in replies)
        coming = Tokens.estimate(request_text(request), "").input
        spent = {
            "max_requests": len(replies) >= settings.max_requests,
            "max_tokens": tokens + coming > settings.max_tokens,
            "run_seconds": self._run.elapsed() >= settings.run_seconds,
        }
        for name in (name for name, reached in spent.items() if reached):
            raise BudgetError(
                f"Stopped at the budget {name} = {getattr(settings, name):g}, after "
                f"{len(replies)} requests, {tokens:,} tokens and {self._run.elapsed():.0f} s."
            )

    def _transport(self, role: str) -> Transport:
        name = self._settings.model
        if self._settings.models.get(role) == RULES:
            raise InputError(f"Bad setting: the rules cannot play {role} in this command.")
        if name is None or not (is_offline(name) or self._settings.single_agent):
            name = self._settings.models.get(role, name)
        if name is None:
            raise InputError(f"The {role} role needs a language model: give --model.")
        if name not in self._transports:
            self._transports[name] = connect(name, self._run)
        return self._transports[name]

    def _redacted(self, prompt: Prompt) -> Prompt:
        results = [
            result.model_copy(update={"text": redact(result.text, self._run.path)})
            for result in prompt.results
        ]
        return Prompt(text=redact(prompt.text, self._run.path), results=results)


def _take_in(
    reply: Reply, reply_type: type[ReplyT], toolbox: Toolbox
) -> tuple[list[ToolResult], ReplyT | None, Sequence[str]]:
    """Return the results of a reply's calls, the answer that it offers, and its faults of form."""
    if reply.truncated:
        return [], None, ["The reply was truncated at the reply_tokens limit: be briefer."]
    try:
        calls = reply.calls or read_calls(reply.text, toolbox.specs)
        if not calls:
            return [], read_reply(reply.text, reply_type), []
    except MalformedReplyError as error:
        return [], None, [str(error)]
    results, outcomes = toolbox.run(calls)
    answers = (outcome for outcome in reversed(outcomes) if isinstance(outcome, reply_type))
    return results, next(answers, None), []


def _repair_request(faults: Sequence[str]) -> str:
    listed = "\n".join(f"- {fault}" for fault in faults)
    return f"Your answer was not accepted:\n{listed}\nSend the whole answer, mended."
