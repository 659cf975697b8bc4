"""`qwright resume`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import qwright
from qwright.cli import options
from qwright.cli.output import conclude, printable, progress
from qwright.errors import QwrightError, WaitingForReply


def resume(
    context: Context,
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One or more run folders.")],
    as_json: options.Json = False,
    model: options.Model = None,
    max_requests: Annotated[int | None, Option(help="A new budget of requests.")] = None,
    max_tokens: Annotated[int | None, Option(help="A new budget of tokens.")] = None,
    reply_tokens: Annotated[int | None, Option(help="A new limit on one reply.")] = None,
    run_seconds: Annotated[float | None, Option(help="A new budget of time.")] = None,
    yes: options.Yes = None,
    resend: Annotated[
        bool, Option("--resend", help="Send the jobs that failed on a device once more.")
    ] = False,
) -> None:
    """Go on with interrupted or waiting runs, paying for nothing twice."""
    given = options.given(context, "runs")
    if len(runs) == 1:
        conclude(lambda: qwright.resume(runs[0], **given), as_json)
    rows: list[dict[str, Any]] = []
    for run in runs:
        try:
            with progress():
                result = qwright.resume(run, **given)
            status, shown = result.exit_status(), result.model_dump(mode="json")
            line = str(shown.get("verdict") or "done")
        except QwrightError as error:
            status, shown, line = error.exit_status, error.as_json(), str(error)
        rows.append(shown | {"folder": str(run), "exit_status": status})
        if not as_json:
            print(printable(f"{run}: {line}"))
    if as_json:
        print(json.dumps({"runs": rows}))
    statuses = [row["exit_status"] for row in rows]
    # Waiting comes first, so that a script can loop until no reply is wanted.
    waiting = WaitingForReply.exit_status
    raise Exit(waiting if waiting in statuses else max(statuses))
