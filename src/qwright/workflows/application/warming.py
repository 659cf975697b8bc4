"""Starting the application's sandbox early, so that its imports overlap with the parent's work."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from qwright.sandbox.execution import Sandbox
from qwright.settings import Settings
from qwright.solver.kernel_cache import warm
from qwright.workflows.common import sandbox_limits

_PRELOADED = ("qwright.blocks.application", "qwright.blocks.primitives", "qwright.solver.search")

_waiting: ContextVar[list[tuple[object, Sandbox]]] = ContextVar("waiting")


def sandbox_for(files: Sequence[Path], settings: Settings, trusted: bool) -> Sandbox:
    """The sandbox that is waiting, if it was started for just this; or else a new one."""
    waiting = _waiting.get([])
    if waiting and waiting[0][0] == (list(files), settings, trusted):
        return waiting.pop()[1]
    return _start(files, settings, trusted, ())


@contextmanager
def warm_sandbox(files: Sequence[Path], settings: Settings) -> Iterator[None]:
    """Where a model writes the code, the wait for its replies would dwarf the gain."""
    resolved = [file.resolve() for file in files]
    alone = not (settings.model or settings.models or settings.scheduler or settings.workers)
    if not (alone and settings.runs_application):
        yield
        return
    with closing(_start(resolved, settings, True, _PRELOADED)) as sandbox:
        token = _waiting.set([((resolved, settings, True), sandbox)])
        try:
            yield
        finally:
            _waiting.reset(token)


def _start(
    files: Sequence[Path], settings: Settings, trusted: bool, preload: Sequence[str]
) -> Sandbox:
    return Sandbox(
        inputs=files,
        limits=sandbox_limits(settings),
        trusted=trusted,
        allow_unisolated=settings.allow_unsandboxed_code,
        numba_cache=warm(),
        preload=preload,
    )
