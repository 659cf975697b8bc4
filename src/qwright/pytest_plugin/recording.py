"""A recording, and the zip archive of JSON files that holds it.

An *owner* is a stretch of a run to which lines and inputs are credited: one test, one life of a
shared fixture, or all that happens outside tests. A *mask* is a set of owners as the bits of a
number. A test stands for its own owner and those of the shared fixtures that it used.
"""

from __future__ import annotations

import io
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from .outline import Outline

FORMAT = 1
ARCHIVE = "qwright-recording.zip"
# What `qwright run` found changed, for an application that cannot see the project.
CHANGE = "qwright-change.json"
RUNS_KEPT = 20
# The key in pytest's cache under which the folder of the last full recording is noted.
LAST_RECORDING = "qwright/recording"
# The kind of input that has no digest: any change at all may reach what depends on it.
UNSEEN = "unseen"
_MOST_BYTES = 2_000_000_000


class RecordingError(Exception):
    """A recording that cannot be read or written."""


class Origin(NamedTuple):
    """Code that keeps what it computes: a statement run at import, or a function with a cache."""

    file: str
    line: int


# Code that pytest itself calls outside any test, such as a hook.
HOOK = Origin("", 0)


class Attempt(NamedTuple):
    """One run of a test or fixture: "passed", "failed", "flaky" or "skipped", and its time."""

    outcome: str
    seconds: float
    traced: bool


@dataclass
class History:
    """A test or a shared fixture, with its runs from oldest to newest."""

    owners: list[int]
    runs: list[Attempt]
    markers: list[str] = field(default_factory=list)
    scope: str = "function"

    @property
    def seconds(self) -> float:
        """The median time; of the untraced runs alone, if there are any."""
        ran = [run for run in self.runs if run.outcome != "skipped"] or self.runs
        return median([r.seconds for r in ran if not r.traced] or [r.seconds for r in ran])


class Input(NamedTuple):
    """A file, folder listing, environment variable or child process that code depended on."""

    digest: str
    mask: int
    origins: list[Origin]


@dataclass
class Module:
    """A Python file of the project that ran."""

    source: str
    outline: Outline
    lines: dict[int, int]
    # Of a child process only the first lines of its functions are known, and 0 for the import.
    entered: dict[int, int]
    # By a line at which a function started, the origins under which it did.
    origins: dict[int, list[Origin]]
    # By its first line, the owners in which a cache on an object outlived the test.
    kept: dict[int, int]


@dataclass
class Recording:
    """All that one run showed, with the times and outcomes of earlier runs."""

    # The project's rootdir: relative to the recording's folder if that lies inside it.
    root: str
    tests: dict[str, History]
    fixtures: dict[str, History]
    outside: int
    # Digests of the project's files, by path. Files that the run wrote are in `outputs` instead.
    files: dict[str, str]
    outputs: list[str]
    ignored: list[str]
    inputs: dict[str, Input]
    setup: dict[str, str]
    # Test files of which every test ran, files that ran unseen, and packages from elsewhere.
    complete: list[str]
    untraced: list[str]
    foreign: list[str]
    # JSON by path, parsed on demand: most changes concern one module.
    members: Mapping[str, bytes]

    @classmethod
    def load(cls, folder: Path) -> Recording:
        path = folder / ARCHIVE
        if not path.is_file():
            raise RecordingError(f"{folder} holds no recording; make one with --qwright-record")
        with _reading(str(path)):
            members = _Members(ZipFile(io.BytesIO(path.read_bytes())))
            data = json.loads(members["recording.json"])
            if data.pop("format") > FORMAT:
                raise RecordingError(f"{path} has a newer format; upgrade, or record again")
            for kind in ("tests", "fixtures"):
                data[kind] = {
                    name: History(**{**each, "runs": [Attempt(*run) for run in each["runs"]]})
                    for name, each in data[kind].items()
                }
            data["inputs"] = {
                key: Input(digest, int(mask, 16), [Origin(*origin) for origin in origins])
                for key, (digest, mask, origins) in data["inputs"].items()
            }
            return cls(**{**data, "outside": int(data["outside"], 16)}, members=members)

    def save(self, folder: Path) -> None:
        data = {name: getattr(self, name) for name in self.__dataclass_fields__}
        del data["members"]
        data["outside"] = f"{self.outside:x}"
        data["inputs"] = {k: (i.digest, f"{i.mask:x}", i.origins) for k, i in self.inputs.items()}
        members = {**self.members, "recording.json": _json({"format": FORMAT, **data})}
        partial = folder / f"{ARCHIVE}.{os.getpid()}.partial"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for name, content in members.items():
                    archive.writestr(name, content)
            partial.replace(folder / ARCHIVE)
        except OSError as error:
            if partial.exists():
                partial.unlink()
            raise RecordingError(f"cannot write {folder}: {error.strerror}") from error

    @cached_property
    def paths(self) -> list[str]:
        """The modules that ran."""
        return [name[8:-5] for name in self.members if name.startswith("modules/")]

    @cached_property
    def _modules(self) -> dict[str, Module]:
        return {}

    def module(self, path: str) -> Module:
        if path not in self._modules:
            with _reading(f"the recording of {path}"):
                data = json.loads(self.members[f"modules/{path}.json"])
                self._modules[path] = Module(
                    data["source"],
                    Outline.from_json(data["outline"]),
                    _ungrouped(data["lines"]),
                    _ungrouped(data["entered"]),
                    {line: [Origin(*o) for o in origins] for line, origins in data["origins"]},
                    _ungrouped(data["kept"]),
                )
        return self._modules[path]

    def branches(self, path: str) -> dict[tuple[int, int], int]:
        """The owners of each jump between two lines; a negative line is an entry or an exit."""
        with _reading(f"the recording of {path}"):
            groups = json.loads(self.members[f"branches/{path}.json"])
            return {(a, b): int(mask, 16) for mask, jumps in groups for a, b in jumps}

    def fixture_users(self) -> dict[str, list[str]]:
        """The tests that used each shared fixture."""
        names = {owner: name for name, each in self.fixtures.items() for owner in each.owners}
        users: dict[str, list[str]] = {}
        for test, history in self.tests.items():
            for name in sorted({names[owner] for owner in history.owners if owner in names}):
                users.setdefault(name, []).append(test)
        return users

    def tests_of(self, mask: int) -> list[str]:
        """The tests that stand for any of these owners."""
        bits = f"{mask:b}"[::-1]
        places = {p for o, bit in enumerate(bits) if bit == "1" for p in self._places.get(o, ())}
        return [self._ids[place] for place in sorted(places)]

    @cached_property
    def _ids(self) -> list[str]:
        return list(self.tests)

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        places: dict[int, list[int]] = {}
        for place, history in enumerate(self.tests.values()):
            for owner in history.owners:
                places.setdefault(owner, []).append(place)
        return places


def module_members(path: str, module: Module, jumps: dict[Any, int]) -> dict[str, bytes]:
    """A module and its branches as the archive holds them."""
    data = {
        "source": module.source,
        "outline": module.outline,
        "lines": _grouped(module.lines),
        "entered": _grouped(module.entered),
        "origins": sorted(module.origins.items()),
        "kept": _grouped(module.kept),
    }
    return {f"modules/{path}.json": _json(data), f"branches/{path}.json": _json(_grouped(jumps))}


def union(masks: Iterable[int]) -> int:
    whole = 0
    for mask in masks:
        whole |= mask
    return whole


class _Members(Mapping[str, bytes]):
    def __init__(self, archive: ZipFile) -> None:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ValueError(f"it unpacks to more than {_MOST_BYTES:,} bytes")
        self.archive = archive

    def __getitem__(self, name: str) -> bytes:
        return self.archive.read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.archive.namelist())

    def __len__(self) -> int:
        return len(self.archive.infolist())


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (
        *(OSError, EOFError, BadZipFile, zlib.error),
        *(AttributeError, KeyError, TypeError, ValueError),
    ) as error:
        raise RecordingError(f"cannot read {what} ({error}); record again") from error


def _json(data: Any) -> bytes:
    return json.dumps(data, separators=(",", ":"), default=vars).encode()


def _grouped(masks: dict[Any, int]) -> list[tuple[str, list[Any]]]:
    """Neighbouring lines mostly share their owners, so each mask is written once."""
    groups: dict[int, list[Any]] = {}
    for key in sorted(masks):
        groups.setdefault(masks[key], []).append(key)
    return [(f"{mask:x}", keys) for mask, keys in groups.items()]


def _ungrouped(groups: list[tuple[str, list[int]]]) -> dict[int, int]:
    return {line: mask for text, lines in groups for mask in [int(text, 16)] for line in lines}
