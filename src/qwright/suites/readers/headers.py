"""What a column's name says about it."""

import re

from qwright.suites.readers.cells import UNIT_SECONDS
from qwright.suites.units import name_words

_TIME_WORDS = {"time", "times", "duration", "durations", "runtime", "elapsed", "dauer", "zeit"}
_MEASURE_WORDS = _TIME_WORDS | {"cost", "rate", "priority", "weight", "value", "failures"}
# From the surest name for a column of test ids to the least sure.
_ID_NAMES = [
    re.compile(pattern)
    for pattern in (
        "nodeid|(test|testcase|case|tc)(id|key|no|number)",
        "tests?|testcases?|(test|testcase|case|full)name",
        "id|identifier|key",
        "name|case|scenario|title",
    )
]


def id_rank(header: str) -> int | None:
    """How surely a header names the tests' ids, 0 being surest; None if it does not."""
    joined = "".join(name_words(header))
    return next((rank for rank, name in enumerate(_ID_NAMES) if name.fullmatch(joined)), None)


def names_time(header: str) -> bool:
    """Whether a header speaks of time."""
    return not _TIME_WORDS.isdisjoint(name_words(header))


def names_measure(header: str) -> bool:
    """Whether a header names something that tests are commonly measured by."""
    return not _MEASURE_WORDS.isdisjoint(name_words(header))


def header_unit(header: str, others: list[str]) -> float | None:
    """The seconds in the unit of time that a header states."""
    *before, last = name_words(header) or [""]
    if "per" in before or (re.search(r"/\s*\w+\W*$", header) and not names_time(header)):
        return None
    if last in ("min", "m") and any(name_words(other) == [*before, "max"] for other in others):
        return None
    if last == "m":
        return 60.0 if names_time(header) else None
    # "failure(s)" is a plural, and "size_h" need not be hours.
    bracketed = re.search(r"\s[(\[][^()]*[)\]]$", header)
    if last in ("s", "h", "min", "us", "day", "days") and not (names_measure(header) or bracketed):
        return None
    return UNIT_SECONDS.get(last)
