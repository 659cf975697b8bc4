"""Reading and writing files, with errors that name the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qwright.errors import InputError

ENCODING = "utf-8-sig"
MAX_TEXT_BYTES = 200_000_000
# The names of files that are still being written.
PARTIAL = ".*.partial"


def check_limit(source: str | Path, count: int, limit: int, noun: str) -> None:
    """Refuse a count that is above its limit."""
    if count > limit:
        raise InputError(f"{source}: more than {limit:,} {noun}, which is the limit; split it")


def require_utf8(*names: object) -> None:
    """Python passes on a name's undecodable bytes as surrogates, which no record can hold."""
    for name in map(str, names):
        try:
            name.encode()
        except UnicodeEncodeError as error:
            shown = os.fsencode(name).decode(errors="backslashreplace")
            raise InputError(f"{shown} is not UTF-8: rename it, or type it again.") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a file that cannot be opened or decoded as bad input."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from error
    except UnicodeDecodeError as error:
        raise InputError(
            f'{path}: not UTF-8 text; save it as UTF-8 (in Excel, "CSV UTF-8" or .xlsx)'
        ) from error


def read_text(path: str | Path) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark."""
    path = Path(path)
    with reading(path):
        check_limit(path, path.stat().st_size, MAX_TEXT_BYTES, "bytes")
        return path.read_text(ENCODING)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Readers see the old content or the new, even if the process dies."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
