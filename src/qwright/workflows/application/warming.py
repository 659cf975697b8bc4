"""Starting the application's sandbox early, so that its imports overlap with the parent's work."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from qwright.errors import InputError
from qwright.sandbox.execution import Sandbox, sandbox_limits
from qwright.settings import Settings
from qwright.solver.kernel_cache import is_warm, warm

_PRELOAD = """
import qwright.blocks.application, qwright.blocks.primitives, qwright.solver.search
import qwright.solver.kernel, qwright.suites.readers
qwright.solver.kernel.compile_loops(2)
"""

# The sandbox that waits for the built-in application, by the files and limits that it was given.
_waiting: ContextVar[dict[object, Sandbox]] = ContextVar("waiting")


def sandbox_for(files: Sequence[Path], settings: Settings, trusted: bool) -> Sandbox:
    """The sandbox that is waiting, if it was started for just this; or else a new one."""
    waiting = _waiting.get({}).pop((*files, sandbox_limits(settings)), None) if trusted else None
    return waiting or _start(files, settings, trusted)


@contextmanager
def warm_sandbox(files: Sequence[Path], settings: Settings) -> Iterator[None]:
    """Only for the built-in application on this machine; a model's replies would dwarf the gain."""
    alone = not (settings.model or settings.models or settings.scheduler or settings.workers)
    usual = settings.runs_application and not settings.uses_device
    with ExitStack() as stack:
        # What is wrong with the files is for their reader to say.
        with suppress(InputError, OSError, ValueError):
            if alone and usual and is_warm() and not _waiting.get({}):
                resolved = [file.resolve() for file in files]
                sandbox = stack.enter_context(closing(_start(resolved, settings, True, _PRELOAD)))
                token = _waiting.set({(*resolved, sandbox_limits(settings)): sandbox})
                stack.callback(_waiting.reset, token)
        yield


def _start(files: Sequence[Path], settings: Settings, trusted: bool, preload: str = "") -> Sandbox:
    return Sandbox(
        inputs=files,
        limits=sandbox_limits(settings),
        trusted=trusted,
        allow_unisolated=settings.allow_unsandboxed_code,
        numba_cache=warm(),
        preload=preload,
    )
