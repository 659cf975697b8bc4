"""The first code of a sandboxed interpreter: confine this process, then run the script.

It is started as a script with `python -S`, so it imports nothing of Qwright at its top.
"""

import atexit
import ctypes
import gc
import json
import linecache
import os
import sys
import traceback
import types
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

TRACEBACK_HEADING = "Traceback (this code's own lines):"
_SCRIPT = "main.py"
_FRAMES_SHOWN = 6
_MESSAGE_LENGTH = 800
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_SIGKILL = 9


def execute(source: str, filename: str, module: types.ModuleType) -> None:
    """Run source as a module, under a file name that holds no path of this machine."""
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    sys.modules[module.__name__] = module
    exec(compile(source, filename, "exec", dont_inherit=True), module.__dict__)


def own_traceback(error: BaseException, filename: str) -> str:
    """The error with only the frames that lie in the named file."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
    lines = [f"  line {f.lineno}, in {f.name}: {(f.line or '')[:200]}" for f in frames]
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    message = f"{kind}: {error}"[:_MESSAGE_LENGTH]
    return "\n".join([TRACEBACK_HEADING, *lines[-_FRAMES_SHOWN:], message] if lines else [message])


class _PackageFinder:
    """Finds Qwright without listing the folder above it, which may be a checkout."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "qwright":
            return None
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, self.folder / "__init__.py")


def _mirror_bytecode(mirror: Path) -> None:
    """Keep bytecode that the read-only libraries lack in the sandbox's own cache."""
    read, write = SourceFileLoader.get_data, SourceFileLoader.set_data

    def mirrored(path: str) -> Path:
        return mirror.joinpath(*Path(path).parts[1:])

    def get_data(loader: SourceFileLoader, path: str) -> bytes:
        if str(path).endswith(".pyc") and (copy := mirrored(path)).exists():
            path = str(copy)
        return read(loader, path)

    def set_data(loader: SourceFileLoader, path: str, data: bytes, **options: int) -> None:
        write(loader, str(mirrored(path)), data, **options)

    SourceFileLoader.get_data = get_data  # type: ignore[method-assign,assignment]
    SourceFileLoader.set_data = set_data  # type: ignore[method-assign,assignment]


def _prctl(*arguments: int) -> None:
    padded = (*arguments, 0, 0, 0, 0)[:5]
    if ctypes.CDLL(None, use_errno=True).prctl(*map(ctypes.c_ulong, padded)) != 0:
        raise OSError(ctypes.get_errno(), "the sandbox could not be set up")


def _limit_resources(limits: dict[str, int]) -> None:
    import resource

    for name, wanted in limits.items():
        kind = getattr(resource, name)
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def _apply_landlock(readable: list[str], writable: list[str]) -> None:
    from landlock import FSAccess, Ruleset

    rules = Ruleset()
    for path in [*readable, "/dev/urandom", "/proc/self", "/proc/meminfo", "/proc/cpuinfo"]:
        listing = FSAccess.READ_DIR if Path(path).is_dir() else 0
        rules.allow(path, rules=FSAccess.READ_FILE | listing)
    rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.TRUNCATE)
    rules.allow(*writable)
    rules.apply()


def _load_filter(program: bytes) -> None:
    class Program(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))

    header = Program(len(program) // 8, program)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header))


def _confine(plan: dict[str, Any]) -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, _SIGKILL)
        _limit_resources(plan["limits"])
    if plan["isolation"] == "landlock":
        _apply_landlock(plan["readable"], plan["writable"])
    if plan["isolation"] != "none":
        _load_filter(bytes.fromhex(plan["filter"]))


def _main() -> None:
    # Qiskit and numba load very many objects, which the collector need not keep looking through.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    plan = json.loads(sys.stdin.buffer.readline())
    sys.path += plan["site"]
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _PackageFinder(Path(plan["package"])))
    _confine(plan)
    _mirror_bytecode(Path(plan["bytecode"]))
    # Without the site module these two built-ins would be missing.
    sys.modules["builtins"].__dict__.update(exit=sys.exit, quit=sys.exit)
    exec(plan["preload"], {})
    task = json.loads(sys.stdin.buffer.readline())
    sys.argv = [_SCRIPT, *task["arguments"]]
    module = types.ModuleType("__main__")
    module.__file__ = str(Path.cwd() / _SCRIPT)
    try:
        execute(task["source"], _SCRIPT, module)
    except Exception as error:
        print(own_traceback(error, _SCRIPT), file=sys.stderr)
        sys.exit(1)


if __name__ == "__main__":
    _main()
