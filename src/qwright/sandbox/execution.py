"""Runs a Python script in the sandbox, and says how it ended."""

import json
import math
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel

from qwright.errors import InputError
from qwright.sandbox import isolation
from qwright.sandbox.cache import bytecode_folder, private_copy
from qwright.sandbox.isolation import PACKAGE, PYTHON, Isolation
from qwright.sandbox.launcher import TRACEBACK_HEADING
from qwright.sandbox.syscalls import syscall_filter
from qwright.sandbox.watch import MEGABYTE, Limits, Overrun, Watch, tell
from qwright.settings import Settings

_DEFAULT_LIMITS = Limits()
Ending = Literal["finished", "error", "killed"] | Overrun

_STDERR_KEPT = 20_000
# How Python, Rust, C++, OpenBLAS and the loader each say that an allocation failed.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|[Mm]emory allocation (of|still)|bad_alloc|Cannot allocate memory|failed to map"
)


class Execution(BaseModel):
    """How a script ended. `failure` holds no timing or host path, so it can go into a prompt."""

    stdout: str
    stderr: str
    ending: Ending
    exit_code: int
    isolation: Isolation
    seconds: float
    peak_memory_mb: float
    failure: str | None


class Sandbox:
    """A confined interpreter for one script, with `inputs` readable at their absolute paths.

    It starts at once, and runs our code `preload` while it waits for the script. Trusted code is
    confined like any other, but may fill the bytecode cache, and still runs without isolation.
    """

    def __init__(
        self,
        *,
        inputs: Iterable[Path] = (),
        limits: Limits = _DEFAULT_LIMITS,
        trusted: bool = False,
        allow_unisolated: bool = False,
        numba_cache: Path | None = None,
        preload: str = "",
    ) -> None:
        isolation.require_isolation(trusted or allow_unisolated)
        self._inputs, self._limits = _existing(list(inputs)), limits
        with ExitStack() as stack:
            with _temporary_space():
                temporary = TemporaryDirectory(prefix="qwright-", ignore_cleanup_errors=True)
                scratch = self._scratch = Path(stack.enter_context(temporary)).resolve()
                if numba_cache:
                    private_copy(numba_cache, scratch / isolation.NUMBA_CACHE)
                command, plan = _launch(self._inputs, scratch, limits, trusted)
            self._child = _start(command, scratch)
            stack.callback(self._end)
            tell(self._child, json.dumps(plan | {"preload": preload}).encode())
            self.close = stack.pop_all().close

    def run(
        self,
        source: str,
        args: Sequence[str] = (),
        files: Mapping[str, str] = {},
        on_progress: Callable[[str], None] | None = None,
        serve: Callable[[bytes], bytes] | None = None,
        meanwhile: Callable[[], object] = lambda: None,
        now: Callable[[], float] = time.monotonic,
    ) -> Execution:
        """Run the source as main.py, with `files` beside it, and close the sandbox.

        `on_progress` is given each line of standard error, and `serve` answers `pipe.ask`.
        `meanwhile` is called while the script starts. The time limit is measured by `now`.
        """
        started, child = time.monotonic(), self._child
        with closing(self):
            with _temporary_space():
                for name, text in files.items():
                    (self._scratch / name).write_text(text, "utf-8")
            watch = Watch(child, self._limits, self._scratch, now)
            task = json.dumps({"source": source, "arguments": list(args)}).encode()
            overrun = watch.until_end(task, on_progress, serve, meanwhile)
        stderr = "\n".join(watch.stderr)[-_STDERR_KEPT:]
        ending = overrun or _ending(child.returncode, _last_words(stderr))
        failure = _failure(ending, child.returncode, _last_words(stderr), self._limits)
        return Execution(
            stdout=watch.stdout.decode(errors="replace") if ending != "output" else "",
            stderr=stderr,
            ending=ending,
            exit_code=child.returncode,
            isolation=isolation.best_isolation(),
            seconds=time.monotonic() - started,
            peak_memory_mb=watch.peak_memory / MEGABYTE,
            failure=failure and without_host_details(failure, self._inputs),
        )

    def _end(self) -> None:
        self._child.kill()
        # Leaving closes the pipes and waits; what was still to be told no longer matters.
        with suppress(BrokenPipeError), self._child:
            pass


@contextmanager
def _temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write in the temporary folder ({error.strerror}): make room there, or name "
            "another with TMPDIR."
        ) from error


def sandbox_limits(settings: Settings) -> Limits:
    return Limits(seconds=settings.sandbox_seconds, memory_mb=settings.sandbox_memory_mb)


def without_host_details(text: str, inputs: Iterable[Path]) -> str:
    """The text with this machine's folders and memory addresses taken out."""
    folders = {PACKAGE.parent, *isolation.site_folders(), *(p.resolve().parent for p in inputs)}
    folders.add(Path(os.__file__).resolve().parent)
    text = re.sub(r"[^\s'\"]*[/\\]qwright-\w{8}\b[/\\]?", "", text)
    for folder in sorted(folders, key=lambda path: -len(path.parts)):
        if folder != folder.parent:
            text = text.replace(f"{folder}{os.sep}", "")
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def _existing(paths: list[Path]) -> list[Path]:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    return [path.resolve() for path in paths]


def _launch(
    given: list[Path], scratch: Path, limits: Limits, trusted: bool
) -> tuple[list[str], dict[str, Any]]:
    """The command that starts the launcher, and the plan that the launcher is to read."""
    method = isolation.best_isolation()
    cache = bytecode_folder(scratch)
    readable = [*isolation.runtime_paths(), cache, *given]
    writable = [scratch, cache] if trusted else [scratch]
    plan = {
        "isolation": method,
        "readable": [str(path) for path in readable],
        "writable": [str(path) for path in writable],
        "filter": syscall_filter().hex() if method != "none" else "",
        "limits": _resource_limits(limits),
        "site": [str(path) for path in isolation.site_folders()],
        "package": str(PACKAGE),
        "bytecode": str(cache),
    }
    command = [str(PYTHON), "-S", "-P", *([] if trusted else ["-B"])]
    command.append(str(PACKAGE / "sandbox" / "launcher.py"))
    if method == "bubblewrap":
        prefix = isolation.bubblewrap_command(readable, writable)
        command = [*prefix, "--chdir", str(scratch), *command]
    return command, plan


def _start(command: list[str], scratch: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        cwd=scratch,
        env=isolation.environment(scratch),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A session of its own has no controlling terminal to type into.
        start_new_session=True,
    )


def _resource_limits(limits: Limits) -> dict[str, int]:
    return {
        "RLIMIT_DATA": limits.memory_mb * MEGABYTE,
        "RLIMIT_FSIZE": limits.output_mb * MEGABYTE,
        "RLIMIT_NOFILE": 128,
        "RLIMIT_CORE": 0,
        # The clock ends a run first; this is for a parent that has been suspended.
        "RLIMIT_CPU": math.ceil(min(limits.seconds, 1e7) + 1) * (os.cpu_count() or 1),
    }


def _last_words(stderr: str) -> str:
    """The traceback, or else the last line: earlier lines are progress."""
    _, heading, rest = stderr.rpartition(TRACEBACK_HEADING)
    return (heading + rest if heading else stderr.rstrip().rpartition("\n")[2])[:2000]


def _ending(exit_code: int, last_words: str) -> Ending:
    if exit_code == 0:
        return "finished"
    if _OUT_OF_MEMORY.search(last_words):
        return "memory"
    if "File too large" in last_words:
        return "output"
    # Bubblewrap reports a signal as 128 plus its number.
    return "killed" if exit_code < 0 or 128 < exit_code <= 192 else "error"


def _failure(ending: Ending, exit_code: int, last_words: str, limits: Limits) -> str | None:
    return {
        "finished": None,
        "timeout": "The code did not finish within its time limit.",
        "memory": f"The code needed more than its {limits.memory_mb} MB of memory.",
        "output": f"The code wrote more than its {limits.output_mb} MB of output or files.",
        "killed": "The code crashed the interpreter.",
        "error": f"The code ended with exit status {exit_code}. {last_words}".rstrip(),
    }[ending]
