"""Compiled loops, cached in one folder that the sandbox can be given a copy of."""

import contextlib
import hashlib
import os
import platform
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_READY = "ready"


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Like `numba.njit(cache=True)`, but what is damaged in the cache is compiled again."""
    import numba
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    class MendingCache(FunctionCache):  # type: ignore[misc]
        def load_overload(self, signature: Any, context: Any) -> Any:
            try:
                # Numba would first import all that it needs to compile, which takes 0.3 s.
                rtsys.initialize(context)
                return self._load_overload(signature, context)
            except Exception:  # Unpickling damaged bytes can raise anything.
                return self.flush()

    def decorate(function: Function) -> Function:
        loop, users = numba.njit(**options)(function), numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_folder() or users)
        # With no folder that can be written, the loop is compiled in every process.
        with contextlib.suppress(RuntimeError):
            loop._cache = MendingCache(function)
        numba.config.CACHE_DIR = users
        return loop  # type: ignore[no-any-return]

    return decorate


def warm() -> Path | None:
    """The folder, with the kernel and the moves compiled in it, or None where none can be written.

    Numba unpickles its cache, so untrusted code gets a copy, and never this folder itself.
    """
    if (folder := _folder()) and not (folder / _READY).exists():
        from qwright.solver.kernel import compile_loops
        from qwright.solver.proposals import compile_move_loops

        compile_loops()
        compile_move_loops()
        with contextlib.suppress(OSError):
            (folder / _READY).touch()
    return folder


def is_warm() -> bool:
    return bool((folder := _folder()) and (folder / _READY).exists())


def _folder() -> Path | None:
    if (copy := os.environ.get("NUMBA_CACHE_DIR")) and Path(copy, _READY).exists():
        return Path(copy)
    folder = platformdirs.user_cache_path("qwright") / f"kernel-{_fingerprint()}"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    return None


def _fingerprint() -> str:
    """Changes whenever the compiled code goes stale; the host stands for its processor."""
    source = Path(__file__).with_name("kernel_loops.py")
    sources = [source, *map(source.with_name, ["kernel_vectors.py", "move_loops.py"])]
    code = [(file.stat().st_mtime, file.read_bytes()) for file in sources]
    facts = (source, code, version("numba"), sys.version, platform.node())
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
