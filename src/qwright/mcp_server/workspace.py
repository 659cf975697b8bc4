"""The folder that the server was given, and the processes that work in it."""

import json
import os
import sys
import tempfile
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.text import TextReceiveStream
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

# How long a cancelled job has to stop its solvers and to say so in its record.
_GRACE_SECONDS = 30


class Workspace:
    """Each job has a process of its own, which can be stopped and cannot disturb the protocol."""

    def __init__(self, root: Path, allow_unsandboxed_code: bool) -> None:
        self.root = root.resolve()
        # No setting of the user's reaches a job: one could name a paid model or a device.
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("QWRIGHT_")}
        self._environment["QWRIGHT_ALLOW_UNSANDBOXED_CODE"] = str(allow_unsandboxed_code)

    async def carry_out(self, context: Context[Any, Any], job: str, **arguments: Any) -> Any:
        """Run a method of `jobs.ToolJobs`, and pass on its progress."""
        command = [sys.executable, "-P", "-m", "qwright.mcp_server.jobs"]
        with tempfile.TemporaryDirectory(prefix="qwright-") as empty:
            request, answer = Path(empty, "request.json"), Path(empty, "answer.json")
            request.write_text(json.dumps([str(self.root), job, arguments]))
            async with await anyio.open_process(
                [*command, request, answer], stdout=DEVNULL, cwd=empty, env=self._environment
            ) as process:
                last_line = await _follow(process, context)
            if not answer.exists():
                raise ToolError(f"The work ended with status {process.returncode}: {last_line}")
            ended = json.loads(answer.read_bytes())
        if "error" in ended:
            raise ToolError(ended["error"])
        return ended["value"]


async def _follow(process: Process, context: Context[Any, Any]) -> str:
    assert process.stderr is not None
    steps, line = 0, ""
    try:
        async for text in TextReceiveStream(process.stderr, errors="replace"):
            steps, line = steps + 1, text.strip().rpartition("\n")[2] or line
            await context.report_progress(steps, message=line)
    except anyio.get_cancelled_exc_class():
        with anyio.move_on_after(_GRACE_SECONDS, shield=True):
            process.terminate()
            await process.wait()
        raise
    return line
