"""The one way that commands show progress, results and errors."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import typer

import qwright
from qwright.errors import QwrightError

if TYPE_CHECKING:
    from qwright.record.schema import Result, SummaryRows


def conclude(work: Callable[[], "Result"], as_json: bool) -> NoReturn:
    """Do a command's work under a progress line, print its result, and exit with its status."""
    with progress():
        result = work()
    if as_json:
        print(json.dumps(result.model_dump(mode="json")))
    else:
        print_rows(result.summary() + ([("Folder", result.folder)] if result.folder else []))
    raise typer.Exit(result.exit_status())


def conclude_with_consent(work: Callable[[], "Result"], as_json: bool) -> NoReturn:
    """Where the work stops for consent to use a real device, ask, and go on in its folder."""
    from qwright.record.estimate import ConsentNeededError

    try:
        conclude(work, as_json)
    except ConsentNeededError as pause:
        print(f"{pause.proposal}\nSubmit? [y/N] ", end="", file=sys.stderr, flush=True)
        if _reply().strip().lower() not in ("y", "yes"):
            raise
        conclude(partial(qwright.resume, str(pause.folder), yes=True), as_json)


def _reply() -> str:
    try:
        return input()
    except (EOFError, OSError):
        print(file=sys.stderr)
        return ""


def print_rows(rows: "SummaryRows") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows:
        table.add_row(Text(printable(label)), Text(printable(text)))
    # A log or a pipe has no width, and a folded path could not be copied from it.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n")


def print_error(error: QwrightError, as_json: bool) -> None:
    print(printable(str(error)), file=sys.stderr)
    if as_json:
        print(json.dumps(error.as_json()))


def printable(text: str) -> str:
    """Users' and models' text, with the characters that would steer a terminal spelled out."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


class _Shown(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(printable(record.getMessage()))


@contextmanager
def progress() -> Iterator[None]:
    """Show what the package logs: on one changing line in a terminal, else a line each."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    logger = logging.getLogger("qwright")
    logger.setLevel(logging.INFO)
    with console.status("") as status:
        handler = _Shown(
            (lambda line: status.update(Text(line)))
            if console.is_terminal
            else (lambda line: print(f"... {line}", file=sys.stderr))
        )
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
