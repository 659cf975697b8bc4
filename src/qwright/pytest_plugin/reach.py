"""Follows an edit to the owners that it can reach: by lines, by origins, and by names.

An edited line reaches whoever ran it. If it ran under an origin, its result lives on under some
name. A name reaches every statement that mentions it, and so on until nothing is new.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from .caches import Cache
from .index import Index, in_body, lines_of, module_name, runners
from .outline import ANYTHING, Statement
from .recording import HOOK, Origin, Recording, union


class Hit(NamedTuple):
    """A place that a change reaches, and who depends on it."""

    cause: str
    # The file and line, or the file alone.
    place: str
    mask: int
    # How many names or origins lie between the change and the place.
    steps: int


class Reach:
    """The consequences of the changes that it is told of."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.index = recording, Index(recording)
        self.hits: list[Hit] = []
        # Causes by the start of the ids that they reach; "" is every test.
        self.prefixes: dict[str, str] = {}
        # Causes by the file and the name of a test function.
        self.tests: dict[tuple[str, str], str] = {}
        # Whether something differs at import, so that no file's tests are known without collecting.
        self.at_import = False
        self._cause, self._steps = "", 0
        self._done: set[object] = set()
        self._waiting: deque[tuple[str, int, Callable[[], None]]] = deque()

    def because(self, cause: str) -> Reach:
        self._cause, self._steps = cause, 0
        return self

    def follow(self, most_steps: int | None) -> None:
        """Work off what is waiting. Once every test is reached, stop after `most_steps`."""
        while self._waiting:
            self._cause, self._steps, step = self._waiting.popleft()
            if "" in self.prefixes and self._steps > (most_steps or 0):
                return
            step()

    def everything(self, why: str = "", folder: str = "") -> None:
        self.at_import = True
        self.prefixes.setdefault(folder, f"{self._cause}, {why}" if why else self._cause)

    def hit(self, place: str, mask: int) -> None:
        if mask := mask & ~self.recording.outside:
            self.hits.append(Hit(self._cause, place, mask, self._steps))

    def nearby(self, path: str, mask: int) -> None:
        """Owners that are reached only for running code in the same file."""
        if mask := mask & ~self.recording.outside:
            self.hits.append(Hit(self._cause, path, mask, self._steps + 1))

    def lines(self, path: str, first: int, last: int, *, only_in_tests: bool = False) -> None:
        """These lines of a function may now do something else."""
        module = self.recording.module(path)
        mask = runners(module, first, last) & ~(self.recording.outside if only_in_tests else 0)
        function = module.outline.function_at(first)
        inside = range(function.first, function.last + 1) if function else range(first, last + 1)
        in_children = union(each for line, each in module.entered.items() if line in inside)
        self.hit(f"{path}:{first}", mask | in_children)
        if not mask:
            return
        origins = {o for line, under in module.origins.items() if line in inside for o in under}
        origins.update(
            Origin(path, c.first) for c in module.outline.caches if c.first <= first <= c.last
        )
        self.origins(sorted(origins), mask)

    def origins(self, origins: Iterable[Origin], mask: int) -> None:
        """What these owners computed under these origins may differ."""
        origins = list(origins)
        for origin in origins:
            if origin == HOOK or origin.file not in self.recording.paths:
                if origin != HOOK or mask & self.recording.outside:
                    self.everything("and it is used outside any test")
                continue
            module = self.recording.module(origin.file)
            caches = [cache for cache in module.outline.caches if cache.first == origin.line]
            if caches and mask & runners(module, origin.line, caches[0].last):
                origins += [o for o in module.origins.get(origin.line, []) if o not in origins]
            for cache in caches:
                filled = mask & runners(module, cache.first, cache.last)
                if filled & (module.kept.get(cache.first, 0) if cache.kind == "object" else -1):
                    self._cache(origin.file, cache, bool(filled & self.recording.outside))
            # The first line of a cache is also that of its definition, which runs at import.
            importers = module.lines.get(origin.line, -1) & (
                self.recording.outside if caches else -1
            )
            if mask & importers:
                for statement in module.outline.statements_at(origin.line):
                    self._later(self.statement, origin.file, statement)

    def statement(self, path: str, statement: Statement) -> None:
        """A recorded statement may now bind or do something else at import."""
        module = self.recording.module(path)
        self.hit(f"{path}:{statement.first}", runners(module, statement.first, statement.last))
        self.effects(path, statement)
        for file, cache in self.index.filled.get((path, statement.first), ()):
            self._cache(file, cache, at_import=True)

    def effects(self, path: str, statement: Statement) -> None:
        """The same for any statement, by its text alone."""
        self.at_import = True
        if statement.kind == "test":
            self.tests.setdefault((path, statement.binds[0]), self._cause)
            return
        if any(name == ANYTHING or name not in self.index.own_names for name in statement.alters):
            self.everything(f"and {path}:{statement.first} acts at import on what cannot be traced")
        if statement.kind != "import":
            self.hit(path, self.recording.module(path).entered.get(0, 0))
            if path in self.index.test_files:
                self.prefixes.setdefault(f"{path}::", self._cause)
        for name in statement.binds:
            self.name(name, imported_in=path if statement.kind == "import" else "")
        if statement.binds and statement.kind != "import":
            self._later(self._reflection, path)

    def registries(self, statement: Statement) -> None:
        """A new statement may fill the registries of the modules whose functions it calls."""
        for path, module in self.index.modules():
            defined = (s.binds for s in module.outline.statements if s.kind == "definition")
            if any(name in statement.reads for binds in defined for name in binds):
                for cache in module.outline.caches:
                    # One that only tests call is a cache; at import, it is a registry.
                    ran = module.origins.get(cache.first, [])
                    unused = not runners(module, cache.first, cache.last) & ~self.recording.outside
                    if cache.kind == "global" and (unused or any(map(self.index.is_import, ran))):
                        self._cache(path, cache, at_import=True)
        if statement.kind == "definition":
            self.name("__subclasses__")

    def name(self, name: str, *, imported_in: str = "", only_in_tests: bool = False) -> None:
        """What goes by this name may differ."""
        self._later(self._name, name, imported_in, only_in_tests)

    def importers(self, module_name: str) -> None:
        """A module of this name came or went."""
        for path, module in self.index.modules():
            for statement in module.outline.statements:
                if module_name in statement.imports:
                    self._later(self.statement, path, statement)
        self.name(module_name)

    def mentions(self, text: str) -> bool:
        """Follow the statements that hold this text, and say whether there are any."""
        found = self.index.search(text, re.compile(rf"(?<!\w){re.escape(text)}(?!\w)"))
        for path, line in found:
            self._line(path, line)
        return bool(found)

    def _later(self, step: Callable[..., None], *arguments: object) -> None:
        if (key := (step.__name__, repr(arguments))) not in self._done:
            self._done.add(key)
            self._waiting.append((self._cause, self._steps + 1, partial(step, *arguments)))

    def _cache(self, path: str, cache: Cache, at_import: bool) -> None:
        if cache.kind != "closure":
            for name in cache.holders:
                # An import may have passed a decorated function on under another name.
                self.name(name, only_in_tests=not at_import and cache.kind != "decorated")
        else:
            self._later(self._closure, path, cache.first, at_import)

    def _closure(self, path: str, line: int, at_import: bool) -> None:
        if function := self.recording.module(path).outline.function_at(line):
            self.lines(path, function.body, function.last, only_in_tests=not at_import)

    def _name(self, name: str, imported_in: str, only_in_tests: bool) -> None:
        # A name that a file imports is seen only there, and by those who import from that file.
        def sees(path: str) -> bool:
            source = self.recording.module(path).source
            return imported_in in ("", path) or module_name(imported_in) in source

        # A line that only replaces a cache, as a constructor does, reads nothing from it.
        word = re.escape(name)
        replaced = rf"(?<=self\.{word})\s*=(?!=|.*\b{word}\b)|" if only_in_tests else ""
        for path, line in self.index.search(name, re.compile(rf"{word}(?!{replaced}\w)")):
            module = self.recording.module(path)
            if sees(path) and in_body(module, line):
                self._line(path, line, only_in_tests=only_in_tests)
            elif only_in_tests and "lambda" in module.source:
                self.hit(f"{path}:{line}", module.lines.get(line, 0))
        for path, statement in [] if only_in_tests else self.index.readers.get(name, []):
            # An import under the same name adds nothing to a search of every file.
            passes_on = statement.binds != [name] or statement.kind != "import" or imported_in
            if passes_on and sees(path):
                self._later(self.statement, path, statement)

    def _reflection(self, path: str) -> None:
        """Code that takes a module's names by computing them."""
        name = module_name(path)
        by_others = (
            rf"\b(getattr|hasattr|vars|dir|getmembers)\(\s*[\w.]*\b{name}\b|\b{name}\.__dict__"
        )
        found = self.index.search(name, re.compile(by_others)) if name.isidentifier() else []
        own = self.recording.module(path).source
        lines = lines_of(re.compile(r"\bglobals\(\)|\bmodules\[__name__\]"), own)
        for file, line in [*found, *((path, line) for line in lines)]:
            self._line(file, line)

    def _line(self, path: str, line: int, *, only_in_tests: bool = False) -> None:
        module = self.recording.module(path)
        if not in_body(module, line):
            for statement in module.outline.statements_at(line):
                self._later(self.statement, path, statement)
            return
        starts, function = module.outline.starts, module.outline.function_at(line)
        place = bisect_right(starts, line)
        last = min(
            [function.last if function else line, *(n - 1 for n in starts[place : place + 1])]
        )
        if (key := (path, starts[place - 1], only_in_tests)) not in self._done:
            self._done.add(key)
            self.lines(path, starts[place - 1], last, only_in_tests=only_in_tests)
