"""The `qwright` command."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from qwright.cli import bench, circuit, compile, formulate, mcp, resume, run, show, solve
from qwright.cli.output import print_error
from qwright.errors import InputError, QwrightError
from qwright.files import require_utf8

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    run.run,
    formulate.formulate,
    compile.compile,
    solve.solve,
    show.show,
    resume.resume,
    mcp.mcp,
):
    app.command()(command)
app.add_typer(circuit.circuit, name="circuit")
app.add_typer(bench.bench, name="bench")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"qwright {version('qwright')}")
        raise typer.Exit


@app.callback()
def qwright(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """From an optimization problem in plain words to a verified Qiskit application."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if arguments is None:
        arguments = sys.argv[1:]
        # The process is ours: spare it most passes of the collector over Qiskit's many objects.
        gc.set_threshold(10_000)
        atexit.register(gc.freeze)
    try:
        require_utf8(*arguments)
        return int(app([*arguments] or ["--help"], prog_name="qwright", standalone_mode=False) or 0)
    except typer.TyperException as misuse:
        error: QwrightError = InputError(f"{misuse.format_message().rstrip('.')}. See --help.")
    except QwrightError as failure:
        error = failure
    except OSError as failure:
        # Such as a full disk, which can strike anywhere.
        error = QwrightError(str(failure))
    print_error(error, as_json="--json" in arguments)
    return error.exit_status
