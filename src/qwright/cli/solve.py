"""`qwright solve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context

import qwright
from qwright.cli import options
from qwright.cli.output import conclude_with_consent


def solve(
    context: Context,
    file: Annotated[Path, Argument(metavar="MODEL", help="An .lp, .mps or .json file.")],
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    qubits: options.Qubits = None,
    solver: options.Solver = None,
    start: options.Start = None,
    decompose: options.Decompose = None,
    strict: options.Strict = None,
    best_known: options.BestKnown = None,
    backend: options.Backend = None,
    yes: options.Yes = None,
    estimate: options.Estimate = None,
    max_jobs: options.MaxJobs = None,
    decoupling: options.Decoupling = None,
    twirling: options.Twirling = None,
    scheduler: options.Scheduler = None,
    sandbox_seconds: options.SandboxSeconds = None,
    sandbox_memory_mb: options.SandboxMemory = None,
) -> None:
    """Solve and verify a model, with no language model."""
    from qwright.settings import load_settings
    from qwright.workflows.application.warming import warm_sandbox

    settings = options.given(context, "file", "out")
    # The sandbox imports its libraries while this process imports its own.
    with warm_sandbox([file], load_settings(**settings)):
        conclude_with_consent(lambda: qwright.solve(file, out=out, **settings), as_json)
