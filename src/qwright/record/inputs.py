"""The files that a run read."""

import hashlib
import os
from pathlib import Path
from typing import Any

from qwright.errors import InputError
from qwright.record.schema import InputFile, Record


def fingerprint(path: Path) -> InputFile:
    """The SHA-256 of a file, or of the names and contents of a folder's files."""
    try:
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.is_file())
            listing = "".join(
                f"{_sha256(file)} {file.relative_to(path).as_posix()!r}\n" for file in files
            )
            digest = hashlib.sha256(listing.encode()).hexdigest()
        else:
            digest = _sha256(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from error
    return InputFile(path=str(path.absolute()), sha256=digest)


def find_inputs(record: Record, folder: Path) -> None:
    """Check that a run's inputs are as they were, and follow those that moved with its folder."""
    moved = {stored.path: _find(stored, folder) for stored in record.inputs}
    record.arguments = _with_paths(record.arguments, moved)
    for stored in record.inputs:
        stored.path = moved[stored.path]


def _find(stored: InputFile, folder: Path) -> str:
    """Where it was, or under some end of that path from the run's folder or the working one."""
    was = Path(stored.path)
    roots = dict.fromkeys([*folder.absolute().parents, Path.cwd()])
    ends = [was.parts[cut:] for cut in range(1, len(was.parts))]
    for place in [was, *(root.joinpath(*end) for end in ends for root in roots)]:
        # Unlike Path.exists, this says no where a folder on the way cannot be read.
        if os.path.exists(place) and fingerprint(place).sha256 == stored.sha256:  # noqa: PTH110
            return str(place)
    fate = "has changed" if os.path.exists(was) else "is gone or has changed"  # noqa: PTH110
    raise InputError(f"{was} {fate} since {folder} began: start a new run.")


def _with_paths(value: Any, moved: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_paths(item, moved) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_paths(item, moved) for item in value]
    return moved.get(value, value) if isinstance(value, str) else value


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
