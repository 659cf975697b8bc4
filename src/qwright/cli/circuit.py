"""`qwright circuit generate | check | select | deploy`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Context, Option

import qwright
from qwright.cli import options
from qwright.cli.output import conclude, conclude_with_consent

circuit = typer.Typer(
    help="Write, check, select and deploy circuits for VQE, QAOA and quantum kernels.",
    rich_markup_mode=None,
)

Task = Annotated[
    str,
    Option("--task", metavar="NAME|FILE", help="h2, maxcut-ring8, fashion-qsvm or a task file."),
]
Data = Annotated[
    Path | None,
    Option("--data", help="Fashion-MNIST's folder, or a table in place of the task's."),
]
Protocol = Annotated[
    str | None,
    Option(
        "--protocol",
        metavar="NAME|FILE",
        help="The clauses that a model is shown: full, interface, semantic, none, or your file.",
    ),
]
Audit = Annotated[
    Literal["during", "after"] | None,
    Option("--audit", help="With after, semantic faults are reported but decide nothing."),
]
TaskSeed = Annotated[int | None, Option("--seed", help="Replaces the task's seed.")]


@circuit.command()
def generate(
    context: Context,
    task: Task,
    request: Annotated[
        Path | None, Argument(help="A file with the request; by default, the task's own.")
    ] = None,
    text: Annotated[str | None, Option("--text", help="The request itself.")] = None,
    data: Data = None,
    model: options.Model = None,
    protocol: Protocol = None,
    audit: Audit = None,
    submissions: Annotated[
        int | None, Option("--submissions", help="How many modules may be handed in (5).")
    ] = None,
    seed: TaskSeed = None,
    allow_unsandboxed_code: options.AllowUnsandboxedCode = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Have a language model write a circuit module for a task."""
    conclude(lambda: qwright.circuit_generate(**options.given(context)), as_json)


@circuit.command()
def check(
    context: Context,
    module: Annotated[Path, Argument(help="A Python file that defines build_circuit().")],
    task: Task,
    data: Data = None,
    protocol: Protocol = None,
    seed: TaskSeed = None,
    sandbox_seconds: options.SandboxSeconds = None,
    sandbox_memory_mb: options.SandboxMemory = None,
    allow_unsandboxed_code: options.AllowUnsandboxedCode = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Say whether a module is complete and semantically valid, and score it."""
    conclude(lambda: qwright.circuit_check(**options.given(context)), as_json)


@circuit.command()
def select(
    context: Context,
    runs: Annotated[list[Path], Argument(help="Folders of circuit generate or circuit check.")],
    count: Annotated[int, Option("--count", help="How many to nominate.")] = 3,
    model: options.Model = None,
    protocol: Protocol = None,
    audit: Audit = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Nominate the runs that are best worth deploying."""
    conclude(lambda: qwright.circuit_select(**options.given(context)), as_json)


@circuit.command()
def deploy(
    context: Context,
    run: Annotated[Path, Argument(help="A folder of circuit generate or circuit check.")],
    backend: Annotated[
        str, Option("--backend", help="aer, a fake backend (fake_manila) or a device (ibm_fez).")
    ] = "aer",
    shots: Annotated[int | None, Option("--shots", help="For each circuit (1024).")] = None,
    repeats: Annotated[int, Option("--repeats", help="How many jobs to run.")] = 3,
    mitigate: Annotated[
        bool, Option("--mitigate", help="Also measure the readout errors, and undo them.")
    ] = False,
    decoupling: options.Decoupling = None,
    twirling: options.Twirling = None,
    yes: Annotated[bool, Option("--yes", help="Submit to a real device without asking.")] = False,
    audit: Audit = None,
    seed: options.Seed = None,
    allow_unsandboxed_code: options.AllowUnsandboxedCode = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Verify a run's circuit again, and measure it on a backend."""
    conclude_with_consent(lambda: qwright.circuit_deploy(**options.given(context)), as_json)
