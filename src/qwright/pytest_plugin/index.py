"""Looks things up across all the modules of a recording."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import PurePosixPath

from .caches import Cache
from .identity import split_node_id
from .outline import Statement
from .recording import Module, Origin, Recording, union


class Index:
    """Each table is built when first asked for: an edit inside a function needs none."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording

    def search(self, text: str, pattern: re.Pattern[str]) -> list[tuple[str, int]]:
        """The files and lines that match. Only files that hold the text are searched."""
        return [
            (path, line)
            for path, module in self.modules()
            if text in module.source
            for line in lines_of(pattern, module.source)
        ]

    def modules(self) -> list[tuple[str, Module]]:
        return [(path, self.recording.module(path)) for path in self.recording.paths]

    @cached_property
    def test_files(self) -> set[str]:
        return {split_node_id(test)[0] for test in self.recording.tests}

    @cached_property
    def own_names(self) -> set[str]:
        """The project's own packages and modules."""
        parts = (PurePosixPath(path).with_suffix("").parts for path in self.recording.paths)
        return {name for each in parts for name in each} - set(self.recording.foreign)

    @cached_property
    def readers(self) -> dict[str, list[tuple[str, Statement]]]:
        """By name, the statements that evaluate it at import."""
        readers: dict[str, list[tuple[str, Statement]]] = {}
        for path, module in self.modules():
            for statement in module.outline.statements:
                for name in statement.reads:
                    readers.setdefault(name, []).append((path, statement))
        return readers

    @cached_property
    def filled(self) -> dict[tuple[str, int], list[tuple[str, Cache]]]:
        """By the file and first line of a statement, the registries that it filled at import."""
        filled: dict[tuple[str, int], list[tuple[str, Cache]]] = {}
        for path, module in self.modules():
            for cache in (each for each in module.outline.caches if each.kind == "global"):
                for file, line in filter(self.is_import, module.origins.get(cache.first, [])):
                    for each in self.recording.module(file).outline.statements_at(line):
                        filled.setdefault((file, each.first), []).append((path, cache))
        return filled

    def is_import(self, origin: Origin) -> bool:
        if origin.file not in self.recording.paths:
            return False
        return origin.line not in (
            c.first for c in self.recording.module(origin.file).outline.caches
        )


def module_name(path: str) -> str:
    """The last part of the name by which a file is imported."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem


def runners(module: Module, first: int, last: int) -> int:
    """The owners that ran any of these lines."""
    return union(module.lines.get(line, 0) for line in range(first, last + 1))


def in_body(module: Module, line: int) -> bool:
    function = module.outline.function_at(line)
    return function is not None and line >= function.body


def lines_of(pattern: re.Pattern[str], source: str) -> list[int]:
    """The lines on which a match starts a word."""
    lines, line, counted = [], 1, 0
    for match in pattern.finditer(source):
        start = match.start()
        if not (start and (source[start - 1].isalnum() or source[start - 1] == "_")):
            line += source.count("\n", counted, start)
            counted = start
            lines.append(line)
    return lines
