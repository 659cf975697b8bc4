"""The largest inputs that are read."""

from pathlib import Path

from qwright.errors import InputError

MAX_TESTS = 500_000
MAX_CELLS = 10_000_000
MAX_COVERAGE_ENTRIES = 50_000_000
MAX_FILES = 20_000
# Text is held in memory whole; XML, LCOV and databases are streamed.
MAX_TEXT_BYTES = 200_000_000
MAX_STREAMED_BYTES = 2_000_000_000


def check_limit(source: str | Path, count: int, limit: int, noun: str) -> None:
    """Refuse a count that is above its limit."""
    if count > limit:
        raise InputError(f"{source}: more than {limit:,} {noun}, which is the limit; split it")
