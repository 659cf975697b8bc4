"""`qwright mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument

from qwright.cli import options
from qwright.errors import InputError


def mcp(
    folder: Annotated[Path, Argument(help="The tools read and write only in here.")] = Path(),
    allow_unsandboxed_code: options.AllowUnsandboxedCode = None,
) -> None:
    """Serve Qwright to a coding agent, as an MCP server on standard input and output."""
    if find_spec("mcp") is None:
        raise InputError('The server needs an extra: in the clone, run pip install ".[mcp]".')
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    from qwright.mcp_server.tools import build_server
    from qwright.mcp_server.workspace import Workspace

    build_server(Workspace(folder, bool(allow_unsandboxed_code))).run()
