"""Which columns hold time, and in which unit."""

import re
import unicodedata

from qwright.suites.suite import Suite, TimeUnit

# How a requirement may spell each unit, in words or in its file.
UNIT_SPELLINGS: dict[TimeUnit, list[str]] = {
    "ms": ["milliseconds", "millisecond", "msecs", "msec", "ms"],
    "s": ["seconds", "second", "secs", "sec", "s"],
    "min": ["minutes", "minute", "mins", "min", "m"],
    "h": ["hours", "hour", "hrs", "hr", "h"],
}
_TIME_WORDS = frozenset({"time", "times", "duration", "runtime", "elapsed", "walltime", "exectime"})
# "times failed" and "time created" are not durations.
_NOT_A_DURATION = frozenset(
    {"failed", "run", "executed", "passed", "created", "start", "end", "stamp", "since"}
)


def name_words(name: str) -> list[str]:
    """The words of a header, however it joins them: avgRunTime_ms gives avg, run, time, ms."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold())


def unit_of(name: str, suite: Suite, time_unit: TimeUnit | None = None) -> TimeUnit | None:
    """A column's unit of time: as stated, else as the user says, else seconds. None: not time."""
    if name not in suite.numeric_columns:
        return None
    if stated := suite.time_unit(name):
        return stated
    if _named_like_time(name):
        return time_unit or "s"
    has_time = any(_named_like_time(other) or suite.time_unit(other) for other in suite.headers)
    # A cost can be anything, so it is time only on the user's word.
    return time_unit if "cost" in name_words(name) and not has_time else None


def time_column(suite: Suite, time_unit: TimeUnit | None = None) -> str | None:
    """The column that says how long each test takes, if there is a sound one."""
    times = [name for name in suite.numeric_columns if unit_of(name, suite, time_unit)]
    sound = [name for name in times if not suite.columns[name].fault]
    return "time" if "time" in sound else next(iter(sound), None)


def _named_like_time(name: str) -> bool:
    words = name_words(name)
    if words[-2:] == ["run", "time"] or words[:2] == ["run", "time"]:
        return True
    return not _TIME_WORDS.isdisjoint(words) and _NOT_A_DURATION.isdisjoint(words)
