"""`qwright compile`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

import qwright
from qwright.cli import options
from qwright.cli.output import conclude
from qwright.errors import InputError


def compile(
    context: Context,
    model: Annotated[Path, Argument(help="An .lp or .mps file, or a model saved as .json.")],
    output: Annotated[
        Path,
        Option(
            "-o", "--output", metavar="FILE", help="The file to write; its decoder goes beside it."
        ),
    ],
    to: Annotated[
        Literal["dimod", "matrix", "ising", "qasm"], Option("--to", help="The form to write.")
    ] = "dimod",
    weight: Annotated[
        list[str] | None,
        Option(
            "--weight", metavar="NAME=WEIGHT", help="Set a constraint's penalty weight yourself."
        ),
    ] = None,
    step: Annotated[
        list[str] | None,
        Option(
            "--step",
            metavar="[NAME=]STEP",
            help="Keep a continuous variable to multiples of STEP; with no name, all that need it.",
        ),
    ] = None,
    certify_seconds: Annotated[
        float, Option("--certify-seconds", min=0, help="Time for the certificate; 0 skips it.")
    ] = 10.0,
    backend: Annotated[
        str | None,
        Option("--backend", help="With --to qasm: train the circuit, and route it for a device."),
    ] = None,
    layers: Annotated[int | None, Option("--layers", help="That circuit's layers (1).")] = None,
    keep_couplings: Annotated[
        bool, Option("--keep-couplings", help="Leave out no coupling for a dead coupler.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Turn a model into a certified QUBO, with no language model."""
    weights = dict(map(_name_and_weight, weight or []))
    steps = dict(map(_name_and_step, step or []))
    rest = options.given(context, "weight", "step")
    conclude(lambda: qwright.compile(weights=weights, steps=steps, **rest), as_json)


def _name_and_weight(text: str) -> tuple[str, float]:
    try:
        name, weight = text.rsplit("=", 1)
        return name, float(weight)
    except ValueError:
        raise InputError(f"--weight takes NAME=WEIGHT, such as budget=20, not {text!r}.") from None


def _name_and_step(text: str) -> tuple[str | None, float]:
    name, _, step = text.rpartition("=")
    try:
        return name or None, float(step)
    except ValueError:
        raise InputError(f"--step takes STEP or NAME=STEP, such as x=0.5, not {text!r}.") from None
