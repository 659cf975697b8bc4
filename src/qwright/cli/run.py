"""`qwright run`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

import qwright
from qwright.cli import options
from qwright.cli.output import conclude_with_consent
from qwright.errors import InputError


def run(
    context: Context,
    file: Annotated[Path | None, Argument(help="The requirement, in plain words.")] = None,
    text: Annotated[str | None, Option(help="The requirement, in place of a file.")] = None,
    spec: Annotated[
        Path | None, Option(metavar="FILE", help="A test requirement as YAML or JSON.")
    ] = None,
    data: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A data file or folder; repeat for more.")
    ] = None,
    example: Annotated[
        bool, Option("--example", help="Run the bundled requirement on the bundled suite.")
    ] = False,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    model: options.Model = None,
    lean: Annotated[
        bool | None, Option("--lean", help="The model plays only the roles that the rules cannot.")
    ] = None,
    qubits: options.Qubits = None,
    solver: options.Solver = None,
    start: options.Start = None,
    decompose: options.Decompose = None,
    time_unit: Annotated[
        Literal["ms", "s", "min", "h"] | None,
        Option(help="Of a time column whose header names none (s)."),
    ] = None,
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
    allow_unsandboxed_code: options.AllowUnsandboxedCode = None,
) -> None:
    """Turn a requirement into a verified Qiskit application."""
    from qwright.settings import load_settings
    from qwright.workflows.application.warming import warm_sandbox

    if example:
        if file or data:
            raise InputError("--example brings its own requirement and data.")
        folder = Path(__file__).parents[1] / "examples" / "webshop"
        file = None if text or spec else folder / "requirement.txt"
        data = [folder / "tests.csv", folder / "coverage.json"]
    settings = options.given(context, "file", "text", "spec", "data", "example", "out")
    # The sandbox imports its libraries while this process imports its own.
    with warm_sandbox(data or [], load_settings(**settings)):
        conclude_with_consent(
            lambda: qwright.run(file, text=text, spec=spec, data=data or (), out=out, **settings),
            as_json,
        )
