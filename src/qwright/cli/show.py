"""`qwright show`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import qwright
from qwright.cli import options
from qwright.cli.output import conclude


def show(
    run: Annotated[Path, Argument(help="A run's folder.")], as_json: options.Json = False
) -> None:
    """Print a run's summary again, or where it stopped."""
    conclude(lambda: qwright.show(run), as_json)
