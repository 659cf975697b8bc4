"""`qwright bench`: the three studies."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option, Typer

import qwright
from qwright.cli import options
from qwright.cli.output import conclude

bench = Typer(
    help="Rerun the three papers' studies. The same command on the same --out goes on.",
    rich_markup_mode=None,
)

Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help="Repeat it for several models, side by side."),
]
Repeats = Annotated[int, Option(help="Runs of each case.")]
Workers = Annotated[int | None, Option(help="Runs at once (4).")]
RunSeconds = Annotated[float | None, Option(help="The time limit of one run (1500).")]
Out = Annotated[
    Path | None,
    Option("--out", metavar="DIR", help="The study's folder; by default under qwright-runs/."),
]


def _names(flag: str, meaning: str) -> object:
    return Option(flag, metavar="NAME", help=f"Repeatable. {meaning}")


@bench.command()
def qpipe(
    context: Context,
    data: Annotated[
        Path, Option(metavar="DIR", help="The folder that holds requirements/reference.json.")
    ],
    model: Models = None,
    requirements: Annotated[
        list[str] | None,
        _names(
            "--requirement",
            "By default all; the ten largest for ablations, and for models after the first.",
        ),
    ] = None,
    arms: Annotated[
        list[str] | None,
        _names(
            "--arm",
            "full, disjoint, lean, single_agent, no_skill, no_knowledge or no_review; "
            "by default all.",
        ),
    ] = None,
    baselines: Annotated[
        list[str] | None,
        _names("--baseline", "ga, anneal, greedy, uniform, or none; by default all four."),
    ] = None,
    repeats: Repeats = 3,
    out: Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    qubits: options.Qubits = None,
    start: options.Start = None,
    workers: Workers = None,
    scheduler: options.Scheduler = None,
    run_seconds: RunSeconds = None,
) -> None:
    """Requirements to applications, against classical baselines; `--model rules` is built in."""
    conclude(lambda: qwright.bench_qpipe(**options.given(context)), as_json)


@bench.command()
def qubobench(
    context: Context,
    data: Annotated[
        Path, Option(metavar="DIR", help="The folder that holds a folder for each problem.")
    ],
    model: Models = None,
    problems: Annotated[list[str] | None, _names("--problem", "By default all.")] = None,
    first: Annotated[
        int | None, Option(metavar="N", help="Only the first N problems, alphabetically.")
    ] = None,
    arms: Annotated[
        list[str] | None,
        _names("--arm", "full, no_feedback, no_judge_no_feedback or direct; by default all."),
    ] = None,
    repeats: Repeats = 1,
    out: Out = None,
    as_json: options.Json = False,
    workers: Workers = None,
    scheduler: options.Scheduler = None,
    run_seconds: RunSeconds = None,
) -> None:
    """Problems in words to QUBOs, with ablations and the direct baseline."""
    conclude(lambda: qwright.bench_qubobench(**options.given(context)), as_json)


@bench.command()
def protocol(
    context: Context,
    model: Models = None,
    tasks: Annotated[
        list[str] | None, _names("--task", "h2, maxcut-ring8 or fashion-qsvm; by default all.")
    ] = None,
    arms: Annotated[
        list[str] | None, _names("--arm", "full, none, interface or semantic; by default all.")
    ] = None,
    repeats: Repeats = 10,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of Fashion-MNIST's files.")
    ] = None,
    backends: Annotated[
        list[str] | None, _names("--backend", "Also run the hardware follow-up there.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Agree to jobs on real devices.")] = False,
    out: Out = None,
    as_json: options.Json = False,
    workers: Workers = None,
    scheduler: options.Scheduler = None,
    run_seconds: RunSeconds = None,
) -> None:
    """Circuits written with and without the protocol, in matched arms."""
    conclude(lambda: qwright.bench_protocol(**options.given(context)), as_json)
