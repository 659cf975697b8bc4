"""Watches calls for results that outlast a test: those of an import, and those that are cached."""

from __future__ import annotations

import sys
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from threading import get_ident
from types import FrameType
from typing import Any

from .outline import Outline
from .project import Project, library_of
from .recording import HOOK, Origin

_RUNNERS = ("_pytest", "pluggy", "pytest", "pytest_cov", "xdist", "execnet", "coverage")
RUNNER = object()


class ProjectFile:
    """A module of the project, and what was seen of the calls into it."""

    def __init__(self, path: str, project: Project) -> None:
        _, outline = project.parsed(path) or ("", Outline([], [], [], []))
        self.path = path
        self.on_objects = {cache.first for cache in outline.caches if cache.kind == "object"}
        # By a cache's first line, the functions that are known to have been called under it.
        self.caches: dict[int, _Noted] = {cache.first: set() for cache in outline.caches}
        # Where a module's own frame starts depends on the version of Python.
        self.starts = {0, 1, *(statement.first for statement in outline.statements[:1])}
        # A frame on one of these lines is no origin. Asking for a frame's code is slow.
        self.plain = {n for each in outline.functions for n in range(each.body, each.last + 1)}
        self.plain -= {n for each in outline.caches for n in range(each.first, each.last + 1)}
        self.plain -= {each.body for each in outline.functions if each.body == each.first}
        self.origins: dict[int, set[Origin]] = defaultdict(set)
        self.kept: dict[int, set[int]] = defaultdict(set)


_Noted = set[tuple[ProjectFile, int]]
_CLOSED: _Noted = set()


class _Files(dict[Any, Any]):
    """By `__file__`: a project's file, the name of a library, the mark of pytest, or None."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.by_path: dict[str, ProjectFile] = {}

    def __missing__(self, name: Any) -> Any:
        self[name] = None
        if isinstance(name, str):
            if path := self.project.path_of(name):
                self[name] = self.by_path.setdefault(path, ProjectFile(path, self.project))
            elif library := library_of(name):
                self[name] = RUNNER if library in _RUNNERS else library
        return self[name]


class Origins:
    """Notes, for each function of the project, the origins under which it was called."""

    def __init__(self, project: Project) -> None:
        self.files = _Files(project)
        self.owner = 0
        self.calls = 0
        # Since the last change of owner: the libraries called, and whether the stack nearly filled.
        self.libraries: set[Any] = set()
        self.too_deep = False
        # By thread, while an origin may be on its stack: the functions already noted under it
        # (None under an import), and the hashes of some frames below which no origin lies.
        self._open: dict[int, _Noted | None] = {}
        self._floors: dict[int, tuple[int, ...]] = {}
        self._objects: dict[tuple[int, ProjectFile, int, int], Callable[[], object]] = {}

    def on_call(self, frame: FrameType) -> None:
        """Runs at every call of the whole session, so the usual case does next to nothing."""
        self.calls = calls = self.calls + 1
        if not calls & 127:
            self._check_depth()
        file = self.files[frame.f_globals.get("__file__")]
        if file.__class__ is not ProjectFile:
            self.libraries.add(file)
            return
        line = frame.f_lineno
        if line in file.starts and frame.f_code.co_name == "<module>":
            self._open[get_ident()], self._floors[get_ident()] = None, ()
        elif not self.owner:
            file.origins[line] |= self.above(frame.f_back)
        else:
            if self._open:
                noted = self._open.get(get_ident(), _CLOSED)
                if noted is None or (noted is not _CLOSED and (file, line) not in noted):
                    self._note(frame, file, line)
            if line in file.caches:
                self._enter(frame, file, line)

    def above(self, frame: FrameType | None) -> set[Origin]:
        """The origins on a frame's stack, up to the nearest import or to pytest."""
        found = set()
        for file, line, is_import in self._walk(frame, ()):
            found.add(Origin(file.path, line))
            if is_import:
                return found
        return found if self.owner else found | {HOOK}

    def _walk(
        self, frame: FrameType | None, floors: tuple[int, ...]
    ) -> Iterator[tuple[ProjectFile, int, bool]]:
        while frame and hash(frame) not in floors:
            file = self.files[frame.f_globals.get("__file__")]
            if file is RUNNER:
                return
            if file.__class__ is ProjectFile and frame.f_lineno not in file.plain:
                code = frame.f_code
                if code.co_name == "<module>" and code.co_filename.endswith(".py"):
                    yield file, frame.f_lineno, True
                elif code.co_firstlineno in file.caches:
                    yield file, code.co_firstlineno, False
            frame = frame.f_back

    def settle(self, *, lasting: bool) -> None:
        """Forget the objects that died. With `lasting`, the others' caches outlived their test."""
        self._objects = {key: held for key, held in self._objects.items() if held() is not None}
        if lasting:
            for _, file, line, owner in self._objects:
                file.kept[line].add(owner)
            self._objects.clear()

    def _enter(self, frame: FrameType, file: ProjectFile, line: int) -> None:
        thread = get_ident()
        if thread not in self._open:
            caller = frame.f_back
            self._floors[thread] = hash(caller), hash(caller and caller.f_back)
        self._open[thread] = file.caches[line]
        if line in file.on_objects:
            holder = frame.f_locals.get("self")
            try:
                self._objects[object.__hash__(holder), file, line, self.owner] = weakref.ref(holder)
            except TypeError:
                file.kept[line].add(self.owner)

    def _note(self, frame: FrameType, file: ProjectFile, line: int) -> None:
        """Only the nearest origin is noted. Those further out are that one's own origins."""
        thread = get_ident()
        for holder, at, is_import in self._walk(frame.f_back, self._floors[thread]):
            file.origins[line].add(Origin(holder.path, at))
            self._open[thread] = None if is_import else holder.caches[at]
            if not is_import:
                holder.caches[at].add((file, line))
            return
        del self._open[thread]

    def _check_depth(self) -> None:
        # If `on_call` itself overflows the stack, the tracer loses its place among the frames.
        try:
            sys._getframe(sys.getrecursionlimit() * 3 // 4)
        except ValueError:
            return
        self.too_deep = True
