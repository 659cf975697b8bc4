"""Writing a file whole or not at all, and fingerprinting inputs."""

import hashlib
import os
from pathlib import Path

from qwright.errors import InputError
from qwright.record.schema import InputFile


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old content or the new, even if the process dies."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error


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
