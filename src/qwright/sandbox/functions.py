"""Calls a function of model-written code in the sandbox, with JSON in and JSON out."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from qwright.sandbox.checks import static_check
from qwright.sandbox.execution import Sandbox, sandbox_limits, without_host_details
from qwright.sandbox.watch import printable
from qwright.settings import Settings

_FAILURE_LENGTH = 3000


class Call(BaseModel):
    """What one call returned, or why it did not: text that is fit for a prompt."""

    value: Any = None
    failure: str | None = None


def call_each(
    source: str,
    name: str,
    calls: Sequence[Sequence[Any]],
    settings: Settings,
    inputs: Sequence[Path] = (),
) -> list[Call]:
    """Call `name` once for each list of arguments, in one process and within one set of limits.

    A result that has a `to_json` method is converted by it.
    """
    job = {"source": source, "function": name, "calls": list(calls)}
    return _run(job, settings, inputs)


def inspect_module(source: str, inspector: str, *arguments: Any, settings: Settings) -> Call:
    """Run the source as a module, and hand it to a function of ours, named `package:function`."""
    job = {"source": source, "inspector": inspector, "calls": [arguments]}
    return _run(job, settings, ())[0]


def _run(job: dict[str, Any], settings: Settings, inputs: Sequence[Path]) -> list[Call]:
    wanted = len(job["calls"])
    if findings := static_check(job["source"], may_read=bool(inputs)):
        return [Call(failure="\n".join(map(str, findings)))] * wanted
    limits, unisolated = sandbox_limits(settings), settings.allow_unsandboxed_code
    sandbox = Sandbox(inputs=inputs, limits=limits, allow_unisolated=unisolated)
    caller = Path(__file__).with_name("caller.py").read_text("utf-8")
    execution = sandbox.run(caller, files={"job.json": json.dumps(job)})
    # The text after the last line break is an answer that was cut short.
    answers = [_answer(line, inputs) for line in execution.stdout.split("\n")[:-1][:wanted]]
    stopped = Call(failure=execution.failure or "The code ended without returning a result.")
    skipped = Call(failure="Not run, because an earlier call ended the process.")
    return [*answers, stopped, *[skipped] * wanted][:wanted]


def _answer(line: str, inputs: Sequence[Path]) -> Call:
    try:
        call = Call.model_validate(json.loads(line))
    except (ValueError, RecursionError):
        return Call(failure="The code's result could not be read as JSON.")
    if call.failure is None:
        return call
    return Call(failure=printable(without_host_details(call.failure[:_FAILURE_LENGTH], inputs)))
