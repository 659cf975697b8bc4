"""Notes what tests read besides code: files, folders, the environment, and other processes."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from types import FrameType
from typing import Any

from . import children
from .origins import RUNNER, Origins, ProjectFile
from .project import Project
from .recording import UNSEEN, Origin

_READS = {"open": "file", "sqlite3.connect": "file", "os.listdir": "folder", "os.scandir": "folder"}
_EVENTS = {*_READS, *children.SPAWNS, "os.posix_spawn", "sys.settrace"}
_IMPORTERS = ("importlib._bootstrap", "_frozen_importlib", "zipimport")
_SET_BY_RUNNERS = ("PYTEST_", "COV_CORE_", "COVERAGE_")
_MAPPING_MODULES = ("os", "collections.abc", "_collections_abc")
_NO_FILES = ("/dev/", "/proc/", "/sys/", "<", ":memory:")


class Inputs:
    """Keys are a kind, a space and a name: "file data/a.csv", "variable HOME"."""

    def __init__(self, project: Project, origins: Origins) -> None:
        self.project, self.calls = project, origins
        self.owners: dict[str, set[int]] = defaultdict(set)
        self.origins: dict[str, set[Origin]] = defaultdict(set)
        # The libraries through which each file was opened. They may have cached it.
        self.through: dict[str, set[str]] = defaultdict(set)
        self.written: set[str] = set()
        # By path and line, the owners whose children started a function there.
        self.entered: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._spawned: Counter[int] = Counter()
        self._active = False

    def start(self) -> None:
        self._logs = Path(tempfile.mkdtemp(prefix="qwright-"))
        shutil.copy(children.__file__, self._logs / "sitecustomize.py")
        self._unfollow = children.follow(self._log)
        self._environ = type(os.environ)
        os.environ.__class__ = _watched_environ(self)
        self._active = True
        sys.addaudithook(self._on_event)

    def stop(self) -> None:
        self._active = False
        os.environ.__class__ = self._environ
        self._unfollow()
        for owner, spawned in self._spawned.items():
            log = self._logs / f"{owner}.log"
            entries = os.fsdecode(log.read_bytes()).split("\0")[:-1] if log.exists() else []
            if spawned != self._read_log(owner, entries):
                self.owners[f"{UNSEEN} starts a process that cannot be followed"].add(owner)
        shutil.rmtree(self._logs, ignore_errors=True)

    def unseen(self, why: str) -> None:
        """The present owner does something that tracing cannot follow."""
        if self.calls.owner:
            self.owners[f"{UNSEEN} {why}"].add(self.calls.owner)

    def note(self, key: str, frame: FrameType) -> None:
        self.owners[key].add(self.calls.owner)
        self.origins[key] |= self.calls.above(frame)

    def asker(self, frame: FrameType | None) -> tuple[str, set[str]]:
        """Whose doing a frame is: "project", "import" or "runner"; and the libraries between."""
        libraries: set[str] = set()
        while frame:
            file = self.calls.files[frame.f_globals.get("__file__")]
            name = str(frame.f_globals.get("__name__"))
            if isinstance(file, ProjectFile):
                return "project", libraries
            if name.startswith(_IMPORTERS):
                return "import", libraries
            if file is RUNNER or (name.startswith(__package__) and name != children.__name__):
                break
            libraries.update([file] if file else [])
            frame = frame.f_back
        return "runner", libraries

    def _log(self) -> str:
        """Outside tests no child is followed: it may be a worker of xdist."""
        return str(self._logs / f"{self.calls.owner}.log") if self.calls.owner else ""

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not self._active or not (frame := sys._getframe().f_back):
            return
        caller = str(frame.f_globals.get("__name__"))
        if caller == children.__name__:
            return
        if children.is_spawn(event, caller):
            self._on_spawn(frame)
        elif event == "sys.settrace":
            if not caller.startswith(("threading", __package__)):
                self.unseen("replaces the tracer")
        elif event in _READS and isinstance(
            target := arguments[0] or ".", (str, bytes, os.PathLike)
        ):
            flags = arguments[2] if event == "open" else 0
            if key := self._key(_READS[event], os.fsdecode(target), flags):
                self._on_read(key, frame)

    def _on_spawn(self, frame: FrameType) -> None:
        asker, _ = self.asker(frame)
        if self.calls.owner and asker != "import":
            self._spawned[self.calls.owner] += 1
            self.note("environment ", frame)
        # What a process tells an import or a cache reaches other tests than this one.
        if asker == "project" and (origins := self.calls.above(frame)):
            self.origins[f"{UNSEEN} uses a process that started earlier"] |= origins

    def _on_read(self, key: str, frame: FrameType) -> None:
        asker, libraries = self.asker(frame)
        is_listing = key.startswith("folder")
        if asker != "project" and key.endswith(".py"):
            return
        if is_listing and (asker == "import" or (asker == "runner" and not self.calls.owner)):
            return
        self.note(key, frame)
        self.through[key] |= libraries

    def _key(self, kind: str, name: str, flags: int) -> str:
        """The key of what is opened, or "" if it is no input."""
        if "__pycache__" in name or name.startswith(_NO_FILES) or self.project.is_installed(name):
            return ""
        try:
            inside = self.project.relative(name)
        except (OSError, ValueError):  # The working folder is gone, or the name holds a NUL.
            return ""
        key = f"{kind} {inside or Path(name).absolute().as_posix()}"
        if flags & (os.O_TRUNC | os.O_EXCL | os.O_WRONLY) and key not in self.owners:
            self.written.add(key)
        return "" if key in self.written or (kind == "folder" and not inside) else key

    def _read_log(self, owner: int, entries: list[str]) -> int:
        """Take in what an owner's children did; return how many of them were followed whole."""
        followed = 0
        for kind, number, name in (entry.split("\t", 2) for entry in entries):
            followed += (kind == "start") - (kind == "spawn")
            if kind == "call" and (path := self.project.path_of(name)):
                self.entered[path][int(number)].add(owner)
            elif kind in ("file", "folder") and (key := self._key(kind, name, int(number))):
                self.owners[key].add(owner)
        return followed


def _watched_environ(inputs: Inputs) -> type[Any]:
    # The line that last listed the variables. It then reads each, which counts as one reading.
    listing: list[object] = []

    def note(key: str, frame: FrameType) -> None:
        if inputs.asker(frame)[0] == "project":
            inputs.note(key, frame)

    def place(frame: FrameType) -> object:
        while frame.f_back and frame.f_globals.get("__name__") in _MAPPING_MODULES:
            frame = frame.f_back
        return frame.f_code, frame.f_lineno

    class Environ(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            frame = sys._getframe(1)
            if not str(name).startswith(_SET_BY_RUNNERS) and place(frame) not in listing:
                note(f"variable {name}", frame)
            return super().__getitem__(name)

        def __iter__(self) -> Any:
            listing[:] = [place(sys._getframe(1))]
            note("environment ", sys._getframe(1))
            return super().__iter__()

    return Environ
