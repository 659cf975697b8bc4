"""Options that several commands share. None means "not given", so that settings can fill it in."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Context, Option

Out = Annotated[
    Path | None,
    Option(
        "--out", metavar="DIR", help="A new folder for the run; by default under qwright-runs/."
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, on failure too.")]
Seed = Annotated[int | None, Option("--seed", help="The same seed gives the same answer.")]
Model = Annotated[
    str | None,
    Option(
        "--model",
        metavar="NAME",
        help="PROVIDER:NAME (anthropic, openai, openai-chat, ollama, azure, google, bedrock), "
        "manual or replay:RUN.",
    ),
]
Qubits = Annotated[int | None, Option("--qubits", help="The most qubits in one circuit (24).")]
Solver = Annotated[
    Literal["qaoa", "exact", "anneal", "ga"] | None,
    Option("--solver", help="qaoa, the default, is the only quantum one."),
]
Start = Annotated[
    Literal["relaxation", "cold"] | None,
    Option("--start", help="cold leaves all the work to the quantum blocks."),
]
Decompose = Annotated[
    Literal["iterative", "disjoint", "none"] | None,
    Option("--decompose", help="Blocks in turn, independent blocks, or one circuit for all."),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="A Dask scheduler for independent work."),
]
Backend = Annotated[
    str | None,
    Option("--backend", metavar="NAME", help="aer, a fake backend such as fake_fez, or a device."),
]
Yes = Annotated[bool | None, Option("--yes", help="Submit to a real device without asking.")]
Estimate = Annotated[bool | None, Option("--estimate", help="Only say what would be sent.")]
MaxJobs = Annotated[int | None, Option("--max-jobs", help="The most jobs on a device (10).")]
Decoupling = Annotated[
    bool | None, Option("--decoupling", help="On a real device: dynamical decoupling.")
]
Twirling = Annotated[
    bool | None, Option("--twirling", help="On a real device: twirl gates and measurements.")
]
Strict = Annotated[bool | None, Option("--strict", help="Exit 0 only if cross_checked.")]
BestKnown = Annotated[
    float | None,
    Option("--best-known", metavar="VALUE", help="The best objective known, to compare with."),
]
SandboxSeconds = Annotated[
    float | None, Option("--sandbox-seconds", help="The application's time limit (60).")
]
SandboxMemory = Annotated[
    int | None, Option("--sandbox-memory-mb", help="The application's memory limit (2048).")
]
AllowUnsandboxedCode = Annotated[
    bool | None,
    Option(
        "--allow-unsandboxed-code",
        help="Where no sandbox exists, let model-written code run with your files and network.",
    ),
]


def given(context: Context, *own: str) -> dict[str, Any]:
    """A command's parameters, named as its workflow's are, less those that it handles itself."""
    return {name: value for name, value in context.params.items() if name not in ("as_json", *own)}
