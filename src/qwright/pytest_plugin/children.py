"""Follows the Python processes that a test starts.

This file is also copied beside the logs as `sitecustomize.py`, where a child runs it at start. So
it imports nothing of the plugin. A child is often killed, so it writes each finding at once.
"""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

SPAWNS = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.fork", "os.forkpty")
_LOG, _PATH = "QWRIGHT_CHILD_LOG", "QWRIGHT_CHILD_PATH"


def is_spawn(event: str, caller: str) -> bool:
    """Whether an audit event, raised in this module, means one more process."""
    if event == "os.posix_spawn":
        return caller != "subprocess"
    # multiprocessing raises no event of its own, but opens a pipe to each process.
    return event in SPAWNS or (event == "open" and caller.startswith("multiprocessing.popen_"))


def follow(log: Callable[[], str]) -> Callable[[], None]:
    """Make each Python child report to the file that `log` names, if any. Returns its undoing."""
    original: Any = subprocess.Popen.__init__

    def start(self: Any, args: Any, *more: Any, **options: Any) -> None:
        plain = not (more or options.get("shell") or options.get("executable"))
        given = options.get("env")
        # Under a recording that is itself being followed, the inner one gets the report.
        wanted = plain and log() and _LOG not in (given or ())
        if wanted and isinstance(args, (list, tuple)) and args and _is_python(args[0]):
            environment = dict(os.environ if given is None else given)
            environment[_LOG], path = log(), environment.get("PYTHONPATH", "")
            folders = os.path.dirname(environment[_LOG]), os.fsdecode(path)
            environment[_PATH] = folders[1]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
            options["env"] = environment
        original(self, args, *more, **options)

    subprocess.Popen.__init__ = start  # type: ignore[method-assign]
    return lambda: setattr(subprocess.Popen, "__init__", original)


def _is_python(program: Any) -> bool:
    """Whether a program is this interpreter, or a script that it runs."""
    found = shutil.which(os.fsdecode(program))
    if not found or os.path.realpath(found) == os.path.realpath(sys.executable):
        return bool(found)
    try:
        with open(found, "rb") as file:
            first = file.readline(1000)
    except OSError:
        return False
    return first.startswith(b"#!") and b"python" in first


def _report() -> None:
    log, path = os.environ.pop(_LOG), os.environ.pop(_PATH, "")
    # The child sees the environment and the path that it was given.
    del os.environ["PYTHONPATH"]
    os.environ.update({"PYTHONPATH": path} if path else {})
    sys.path.remove(os.path.dirname(log))
    seen: set[Any] = set()

    def write(*fields: Any) -> None:
        # Opened anew each time, since a daemon closes the descriptors that it inherits.
        try:
            descriptor = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        except OSError:  # The recording is over.
            return
        os.write(descriptor, os.fsencode("\t".join(map(str, fields)) + "\0"))
        os.close(descriptor)

    def on_call(frame: Any, event: str, argument: Any) -> None:
        name = frame.f_globals.get("__file__")
        if name and not name.startswith(installed) and (key := (name, frame.f_lineno)) not in seen:
            is_module = frame.f_code.co_name == "<module>"
            seen.update([] if is_module else [key])
            write("call", 0 if is_module else frame.f_lineno, os.path.abspath(name))

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith(("open", "os.", "subprocess", "sqlite3.connect", "sys.settrace")):
            return
        # The interpreter opens its script before there is any frame.
        frame = sys._getframe().f_back
        caller = str(frame.f_globals.get("__name__")) if frame else ""
        if is_spawn(event, caller) or (event == "sys.settrace" and caller != "threading"):
            write("spawn", 0, "")
        elif event in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
            target = arguments[0] or "."
            if target == log or not isinstance(target, (str, bytes, os.PathLike)):
                return
            name = os.path.abspath(os.fsdecode(target))
            by_import = "importlib._bootstrap" in caller or "frozen_importlib" in caller
            is_listing = event.startswith("os.")
            if not (
                name.startswith(installed) or (by_import and (is_listing or ".py" in name[-4:]))
            ):
                write(
                    "folder" if is_listing else "file", arguments[2] if event == "open" else 0, name
                )

    installed = (os.path.dirname(os.__file__), os.path.join(sys.prefix, "lib", ""), __file__)
    write("start", 0, "")
    follow(lambda: log)
    threading.settrace(on_call)
    sys.settrace(on_call)
    sys.addaudithook(on_event)


if __name__ == "sitecustomize" and _LOG in os.environ:
    _report()
    # The environment's own sitecustomize, which this one hid, still runs.
    _own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = _own
