"""Joins what the processes of a run saw, and the history of earlier runs, into a recording."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .fingerprints import ABSENT, Start, file_digest, input_digest, is_ignored
from .identity import split_node_id
from .outline import Outline
from .project import Project
from .recording import (
    HOOK,
    RUNS_KEPT,
    Attempt,
    History,
    Input,
    Module,
    Origin,
    Recording,
    RecordingError,
    module_members,
    union,
)

Part = dict[str, Any]


def assemble(
    parts: list[Part], project: Project, start: Start, files: dict[str, str], folder: Path
) -> Recording:
    """`files` holds the digests from before the run."""
    tests, fixtures = _histories(parts, traced=True)
    with suppress(RecordingError):
        earlier = Recording.load(folder)
        for now, before in ((tests, earlier.tests), (fixtures, earlier.fixtures)):
            for name in now.keys() & before.keys():
                now[name].runs = [*before[name].runs, *now[name].runs][-RUNS_KEPT:]
    inputs = _inputs(parts, project, start, files)
    after, written = start.files(), {key[5:] for part in parts for key in part["written"]}
    members, untraced = {}, {path for part in parts for path in part["untraced"]}
    for path in sorted({path for part in parts for path in part["modules"]}):
        present = file_digest(project.root / path)
        if present == ABSENT or path in written or is_ignored(path, start.ignored):
            continue
        if files.setdefault(path, present) == present and (parsed := project.parsed(path)):
            members.update(_module(path, parts, *parsed))
        else:
            untraced.add(path)
    changed = {path for path in after if after[path] != files.get(path)} | written
    outputs = {path for path in changed if f"file {path}" not in inputs} - untraced
    outputs -= {path for path in outputs - written if path.endswith(".py")}
    missed = {test for part in parts for test in part["collected"] if test not in tests}
    complete = {split_node_id(t)[0] for t in tests} - {split_node_id(t)[0] for t in missed}
    # Naming tests, or asking for the last failed, hides the others even from collection.
    hidden = any("::" in each for each in start.config.args) or start.config.getoption("lf", False)
    inside = folder.resolve().is_relative_to(project.root.resolve())
    return Recording(
        root=Path(os.path.relpath(project.root, folder) if inside else project.root).as_posix(),
        tests=tests,
        fixtures=fixtures,
        outside=union(1 << offset for _, offset in _offsets(parts)),
        files={path: digest for path, digest in sorted(files.items()) if path not in outputs},
        outputs=sorted(path for path in outputs if not Path(path).is_absolute()),
        ignored=start.ignored,
        inputs=inputs,
        setup=start.setup(),
        complete=[] if hidden else sorted(complete),
        untraced=sorted(untraced),
        foreign=sorted({name for part in parts for name in part["foreign"]}),
        members=members,
    )


def add_runs(recording: Recording, parts: list[Part]) -> Recording:
    """Add the times and outcomes of an untraced run to the tests that the recording knows."""
    for known, new in zip((recording.tests, recording.fixtures), _histories(parts, traced=False)):
        for name in known.keys() & new.keys():
            known[name].runs = [*known[name].runs, *new[name].runs][-RUNS_KEPT:]
    return recording


def _offsets(parts: list[Part]) -> Iterator[tuple[Part, int]]:
    """Each process numbered its owners from 0; here they follow one another."""
    offset = 0
    for part in parts:
        yield part, offset
        offset += part["owners"]


def _histories(parts: list[Part], *, traced: bool) -> tuple[dict[str, History], dict[str, History]]:
    tests: dict[str, History] = {}
    fixtures: dict[str, History] = {}
    for part, offset in _offsets(parts):
        needs, seconds = dict(part["needs"]), [round(each, 6) for each in part["seconds"]]
        for name, test in part["tests"].items():
            owners = [test["owner"]]
            for owner in owners:
                owners += [needed for needed in needs.get(owner, []) if needed not in owners]
            history = tests.setdefault(name, History([], [], test["markers"]))
            history.owners += [offset + owner for owner in owners]
            history.runs.append(Attempt(test["outcome"], seconds[test["owner"]], traced))
        for name, scope, owner in part["fixtures"]:
            history = fixtures.setdefault(name, History([], [], scope=scope))
            history.owners.append(offset + owner)
            history.runs = [*history.runs, Attempt("passed", seconds[owner], traced)][-RUNS_KEPT:]
    # xdist deals tests out at will, so they are put back in the order of collection.
    order = {name: place for part in parts for place, name in enumerate(part["collected"])}
    return dict(sorted(tests.items(), key=lambda pair: order.get(pair[0], len(order)))), fixtures


def _inputs(
    parts: list[Part], project: Project, start: Start, files: dict[str, str]
) -> dict[str, Input]:
    masks: dict[str, int] = defaultdict(int)
    origins: dict[str, set[Origin]] = defaultdict(set)
    for part, offset in _offsets(parts):
        for key, (mask, under) in part["inputs"].items():
            masks[key] |= int(mask, 16) << offset
            origins[key].update(Origin(*origin) for origin in under)
        # Code from outside the root that no package manager vouches for, as an editable install.
        for name in part["elsewhere"]:
            masks[f"file {Path(name).as_posix()}"] |= 1 << offset
            origins[f"file {Path(name).as_posix()}"].add(HOOK)
    inputs = {}
    for key in sorted(masks):
        kind, _, name = key.partition(" ")
        if kind == "file" and Path(name).is_absolute():
            # Outside the project, only a file that was there before the run is an input.
            if not start.had(Path(name)):
                continue
            if Path(name).parts[:3] == project.root.parts[:3]:
                name = Path(os.path.relpath(name, project.root)).as_posix()
        if kind in ("file", "folder") and is_ignored(name, start.ignored):
            continue
        if kind == "file" and name.startswith((".pytest_cache/", ".coverage")):
            continue
        before = files.get(name) if kind == "file" else None
        present = before or input_digest(f"{kind} {name}", project.root, start.environment)
        inputs[f"{kind} {name}"] = Input(present, masks[key], sorted(origins[key]))
    return inputs


def _module(path: str, parts: list[Part], source: str, outline: Outline) -> dict[str, bytes]:
    masks: dict[str, dict[Any, int]] = {k: defaultdict(int) for k in ("jumps", "entered", "kept")}
    origins: dict[int, set[Origin]] = defaultdict(set)
    for part, offset in _offsets(parts):
        seen = part["modules"].get(path, {})
        for kind, by_key in masks.items():
            for text, keys in seen.get(kind, []):
                mask = int(text, 16) << offset
                for key in keys:
                    by_key[tuple(key) if kind == "jumps" else key] |= mask
        for line, under in seen.get("origins", []):
            origins[line].update(Origin(*origin) for origin in under)
    lines: dict[int, int] = defaultdict(int)
    length = source.count("\n") + 1
    jumps = {jump: mask for jump, mask in masks["jumps"].items() if max(jump) <= length}
    for jump, mask in jumps.items():
        for line in jump:
            if line > 0:
                lines[line] |= mask
    listed = {line: sorted(under) for line, under in origins.items() if under}
    module = Module(source, outline, lines, masks["entered"], listed, masks["kept"])
    return module_members(path, module, jumps)
