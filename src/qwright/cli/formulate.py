"""`qwright formulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import qwright
from qwright.cli import options
from qwright.cli.output import conclude


def formulate(
    context: Context,
    problem: Annotated[Path, Argument(help="A text file with the problem in words.")],
    cases: Annotated[
        Path | None,
        Option("--cases", metavar="FILE", help="Worked cases with answers, in prose or JSON."),
    ] = None,
    model: options.Model = None,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    allow_unsandboxed_code: options.AllowUnsandboxedCode = None,
) -> None:
    """Turn a problem in words into a verified QUBO builder and its write-up."""
    conclude(lambda: qwright.formulate(**options.given(context)), as_json)
