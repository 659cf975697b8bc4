"""The propose-check-repair loop that every role played by a language model goes through."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from qwright.agents.messages import Place, Prompt, Reply, Request, Tokens, ToolResult, Turn
from qwright.agents.plaintext import request_text
from qwright.agents.prompting import FRAME, briefing, role_names
from qwright.agents.redaction import redact
from qwright.agents.replies import MalformedReplyError, ReplyT, read_calls, read_reply
from qwright.agents.schemas import is_enforceable, schema_of
from qwright.agents.tools import Tool, Toolbox
from qwright.agents.transcript import Answered, Asked, Transcript
from qwright.agents.transports.connect import Transport, connect, is_offline
from qwright.agents.transports.replay import Replay, ReplayEndedError
from qwright.errors import InputError, QwrightError
from qwright.record.folder import TRANSCRIPT, RunFolder
from qwright.record.schema import RULES, Usage
from qwright.wording import counted

# After each reply that is cut off the limit doubles, up to this many times reply_tokens.
MOST_RAISED = 8


class AttemptsExhaustedError(QwrightError):
    """A role's last attempt still had faults."""

    def __init__(self, role: str, attempts: int, faults: Sequence[str]) -> None:
        last = " ".join(" ".join(faults).split())[:500]
        tries = counted(attempts, "attempt")
        super().__init__(f"The {role} role gave no acceptable reply in {tries}: {last}")


class RefusalError(QwrightError):
    """The model declined, and would only decline again."""

    def __init__(self, role: str, refusal: str) -> None:
        said = " ".join(refusal.split())[:500]
        super().__init__(f"The model declined to answer as the {role} role: {said}")


class BudgetError(QwrightError):
    """The run has spent the requests, tokens or time that its settings allow."""

    kind = "budget"


class Agents:
    """The language models of one run, with its transcript and its budgets."""

    def __init__(self, run: RunFolder) -> None:
        settings = run.settings
        if settings.model and (unknown := sorted(settings.models.keys() - set(role_names()))):
            raise InputError(
                f"Bad setting: models.{unknown[0]} names no role; "
                f"the roles are {', '.join(role_names())}."
            )
        self._run, self._settings = run, settings
        self._transcript = Transcript(run.path / TRANSCRIPT)
        self._transports: dict[str, Transport] = {}
        self._turns: Counter[tuple[str, int, str]] = Counter()
        # Whether the last reply was sent for, and whether the next request follows a failure.
        self._sent = self._retrying = False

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
        schema = schema_of(reply_type)
        schema = schema if not tools and is_enforceable(schema) else {}
        while True:
            prompt = self._redacted(prompt)
            if self._settings.single_agent:
                history = self._transcript.conversation()
            asked = Request(
                instructions=instructions,
                tools=toolbox.specs,
                history=history,
                prompt=prompt,
                reply_schema=schema,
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
                if kept is not None:
                    return kept
                self._fail_unless_resumed(role, AttemptsExhaustedError(role, allowed, faults))
                failed = 0
            self._run.current.repairs += bool(faults)
            prompt = Prompt(results=results, text=_repair_request(faults) if faults else "")

    def _next_place(self, role: str) -> Place:
        speaker = (self._run.current.name, self._run.occurrence, role)
        return Place(*speaker, self._turns[speaker])

    def _fail_unless_resumed(self, role: str, failure: QwrightError) -> None:
        """A failure that is only being read back from the transcript gets another try."""
        place = self._next_place(role)
        if place in self._transcript.requests:
            retry = self._transcript.requests[place].retry
        elif isinstance(transport := self._transport(role), Replay):
            retry = transport.was_retried(place)
        else:
            retry = not self._sent
        if not retry:
            raise failure
        self._retrying = True

    def _exchange(self, role: str, request: Request) -> Reply:
        while (reply := self._one_reply(role, request)).refusal:
            self._fail_unless_resumed(role, RefusalError(role, reply.refusal))
        return reply

    def _one_reply(self, role: str, request: Request) -> Reply:
        """Get a reply, from the transcript if it has been paid for already."""
        stage, place = self._run.current, self._next_place(role)
        self._turns[place[:3]] += 1
        self._sent = place not in self._transcript.replies
        answered = self._send(place, request) if self._sent else self._transcript.replies[place]
        self._retrying = False
        tokens = answered.tokens
        stage.usage += Usage(
            requests=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            estimated=tokens.estimated,
        )
        return answered.reply

    def _send(self, place: Place, request: Request) -> Answered:
        tokens_left = self._check_budgets(request)
        transport = self._transport(place.role)
        asked = self._transcript.requests.get(place)
        if asked is None:
            number = len(self._transcript.requests) + 1
            asked = Asked(**place._asdict(), number=number, request=request, retry=self._retrying)
            self._transcript.append(asked)
        asked.request.reply_schema = request.reply_schema
        asked.request.reply_tokens = min(
            self._reply_limit(transport.player(place.role)), tokens_left
        )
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

    def _reply_limit(self, player: str) -> int:
        """A model that has been cut off, as by long thinking, is likely to be again."""
        replies = (a.reply for a in self._transcript.replies.values() if a.player == player)
        cut_at = max((reply.limit or 0 for reply in replies if reply.truncated), default=0)
        usual = self._settings.reply_tokens
        return min(max(usual, 2 * cut_at), MOST_RAISED * usual)

    def _check_budgets(self, request: Request) -> int:
        """Return how many tokens the budget leaves for the reply."""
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
        return settings.max_tokens - tokens - coming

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
