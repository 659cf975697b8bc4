"""Digests of all that a test can depend on, taken alike when recording and when comparing."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import sys
import time
from collections.abc import Collection, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from .recording import ARCHIVE, CHANGE

if TYPE_CHECKING:
    import pytest

ABSENT = "absent"
_GENERATED = re.compile(r"__pycache__|node_modules|.*\.egg-info|\..*")
_GENERATED_AT_ROOT = {"build", "dist", "htmlcov", "qwright-runs"}
_RUN = re.compile(rb'\{\s*"format":\s*\d+,\s*"command":')
# These act on the interpreter or on pytest before any of the project's code can read them.
_GLOBAL_VARIABLES = re.compile(
    r"PYTHON(WARNINGS|OPTIMIZE|UTF8|DEVMODE|IOENCODING|HASHSEED)|PYTEST_PLUGINS|TZ|LANG|LC_\w+"
    r"|DJANGO_SETTINGS_MODULE"
)
_GLOBAL_OPTIONS = {"pythonwarnings", "override_ini", "runxfail", "importmode", "doctestmodules"}
# These differ between any two jobs or shells. They count only where code reads them by name.
_VOLATILE_VARIABLES = re.compile(
    r"(GITHUB|RUNNER|ACTIONS|CI|GITLAB|CIRCLE|BUILD|BUILDKITE|JENKINS|PYTEST|SSH|TERM|SYSTEMD)_\w+"
    r"|_|PWD|OLDPWD|SHLVL|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|ImageVersion|COLUMNS|LINES"
)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def file_digest(path: Path) -> str:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long.
        return ABSENT
    hashed = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                hashed.update(chunk)
    except OSError:
        return "unreadable"
    return hashed.hexdigest()[:32]


def is_ignored(path: str, patterns: Collection[str]) -> bool:
    return any(fnmatch(path, p) or fnmatch(path, p.rstrip("/") + "/*") for p in patterns)


def project_files(root: Path, ignored: Collection[str]) -> dict[str, str]:
    """The digest of each file under the root, by its relative path."""
    files = {}
    for top, folders, names in os.walk(root):
        prefix = "" if top == str(root) else Path(top).relative_to(root).as_posix() + "/"
        if prefix and _is_output(Path(top), {*folders, *names}):
            folders.clear()
            continue
        folders[:] = [
            name
            for name in folders
            if not _GENERATED.fullmatch(name) and prefix + name not in _GENERATED_AT_ROOT
            if not is_ignored(f"{prefix}{name}/", ignored)
        ]
        for name in names:
            if not is_ignored(prefix + name, ignored) and not name.startswith((ARCHIVE, CHANGE)):
                files[prefix + name] = file_digest(Path(top, name))
    return files


def _is_output(folder: Path, held: set[str]) -> bool:
    """Whether a folder is an environment, a cache, a recording, a selection or a run."""
    if held & {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"} or held == {ARCHIVE} or CHANGE in held:
        return True
    if held >= {"selected.txt", "candidates.txt"}:
        return True
    return "record.json" in held and bool(_RUN.match(head_of(folder / "record.json")))


def head_of(path: Path) -> bytes:
    """A file's first bytes, or none."""
    try:
        with path.open("rb") as file:
            return file.read(2000)
    except OSError:
        return b""


def input_digest(key: str, root: Path, environment: Mapping[str, str]) -> str:
    """The present state of an input, whose key is its kind, a space and its name."""
    kind, _, name = key.partition(" ")
    if kind == "file":
        return file_digest(root / name)
    if kind == "folder":
        try:
            names = sorted(entry.name for entry in (root / name).iterdir())
        except OSError:
            return ABSENT
        return digest(ascii([n for n in names if not _GENERATED.fullmatch(n)]).encode())
    if kind == "variable":
        # Short, since the value may be a secret.
        return digest(ascii(environment.get(name)).encode())[:8]
    if kind == "environment":
        steady = [
            pair for pair in environment.items() if not _VOLATILE_VARIABLES.fullmatch(pair[0])
        ]
        return digest(ascii(sorted(steady)).encode())
    return ""


def _version(info: Path, version: str) -> str:
    """A package from a folder or from git can change and keep its version."""
    origin, record = info / "direct_url.json", info / "RECORD"
    if not (origin.is_file() and record.is_file()):
        return version
    # An editable package's files are fingerprinted one by one, and its version may hold a commit.
    if re.search(rb'"editable":\s*true', origin.read_bytes()):
        return "editable"
    code = re.findall(rb"(?m)^(?!\.\.|[^/]*-info/).*,sha256=.*", record.read_bytes())
    return f"{version} ({digest(b''.join(sorted(code)))[:8]})"


class Start:
    """The state in which a session starts, before any conftest.py has run."""

    def __init__(self, config: pytest.Config, options: object) -> None:
        self.config = config
        self.time, self.environment = time.time(), dict(os.environ)
        self.ignored: list[str] = config.getini("qwright_ignore")
        self._known_options = {*vars(options), *vars(config.option)}

    def files(self) -> dict[str, str]:
        return project_files(self.config.rootpath, self.ignored)

    def had(self, path: Path) -> bool:
        """Whether a file was there at the start, as it is now."""
        try:
            return path.is_file() and path.stat().st_ctime < self.time
        except OSError:
            return False

    def setup(self) -> dict[str, str]:
        """What can affect every test: Python, the installed packages and pytest's options."""
        python = f"{platform.python_implementation()} {platform.python_version()}"
        found = {"Python": f"{python} on {sys.platform}, optimize={sys.flags.optimize}"}
        for name, value in self.environment.items():
            if _GLOBAL_VARIABLES.fullmatch(name):
                found[f"the environment variable {name}"] = value
        for name, option in vars(self.config.option).items():
            # An option that was unknown at the start is the project's own.
            if option and (name in _GLOBAL_OPTIONS or name not in self._known_options):
                found[f"the pytest option {name}"] = digest(ascii(option).encode())[:8]
        found["the settings file"] = self.config.inipath.name if self.config.inipath else ""
        for folder in reversed(sys.path):
            for info in Path(folder).glob("*.*-info") if "-packages" in folder else ():
                name, _, version = info.stem.partition("-")
                found[f"the package {name.lower()}"] = _version(info, version)
        return found
