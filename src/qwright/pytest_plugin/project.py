"""Which files belong to the project under test."""

from __future__ import annotations

import os
import re
import sys
import tokenize
from pathlib import Path
from types import FrameType

from .outline import Outline, outline_of

_INSTALLED = re.compile(r"[\\/](?:site|dist)-packages[\\/](\w+)")
_OWN_FOLDER = str(Path(__file__).parent) + os.sep


class Project:
    """The files under pytest's rootdir, but for those of an environment that lies there."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._roots = tuple({str(root).rstrip(os.sep), os.path.realpath(root).rstrip(os.sep)})
        prefixes = {sys.prefix, sys.base_prefix, _OWN_FOLDER}
        self._environments = tuple(
            prefix.rstrip(os.sep) + os.sep for prefix in prefixes if not root.is_relative_to(prefix)
        )
        self._paths: dict[str, str] = {}
        self._parsed: dict[str, tuple[str, Outline] | None] = {}

    def is_installed(self, name: str) -> bool:
        """Whether an absolute path belongs to Python or to an installed package."""
        return name.startswith((*self._environments, _STANDARD)) or bool(_INSTALLED.search(name))

    def relative(self, name: str) -> str:
        """A path from the root, or "" for a file that is not the project's."""
        for full in (os.path.normpath(Path(name).absolute()), os.path.realpath(name)):
            for root in self._roots:
                if (full + os.sep).startswith(root + os.sep) and not self.is_installed(full):
                    return full[len(root) + 1 :].replace(os.sep, "/") or "."
        return ""

    def path_of(self, name: str) -> str:
        """The same for a Python file, remembered."""
        if name not in self._paths:
            self._paths[name] = self.relative(name) if name.endswith(".py") else ""
        return self._paths[name]

    def true_name(self, filename: str, frame: FrameType) -> str:
        """Compiled code keeps its old file name when a project is moved; `__file__` does not."""
        declared = frame.f_globals.get("__file__")
        same = isinstance(declared, str) and Path(declared).name == Path(filename).name
        return str(declared) if same else filename

    def parsed(self, path: str) -> tuple[str, Outline] | None:
        """A module's source and outline, if it can be read."""
        if path not in self._parsed:
            try:
                source = read_source(self.root / path)
                self._parsed[path] = source, outline_of(path, source)
            except UNREADABLE:
                self._parsed[path] = None
        return self._parsed[path]


_STANDARD = str(Path(os.__file__).parent) + os.sep
# Python 3.11 can raise SystemError if the garbage collector runs during a parse.
UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError, SystemError)


def read_source(path: Path) -> str:
    with tokenize.open(path) as file:
        return file.read()


def library_of(name: str) -> str:
    """The installed package to which a file belongs, if any."""
    return match[1] if (match := _INSTALLED.search(name)) else ""
