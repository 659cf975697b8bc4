"""Files to text, with errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qwright.errors import InputError
from qwright.suites.readers.limits import MAX_TEXT_BYTES, check_limit

ENCODING = "utf-8-sig"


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
