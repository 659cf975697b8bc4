"""The files that a run read."""

import hashlib
from pathlib import Path

from qwright.errors import InputError
from qwright.record.schema import InputFile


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


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
