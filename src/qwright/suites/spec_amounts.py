"""The values in a requirement file: numbers, times such as "10 min" and shares such as "90%"."""

import re
from decimal import Decimal
from typing import Any

from qwright.suites.readers.cells import TRUTH
from qwright.suites.suite import SECONDS, Suite, TimeUnit
from qwright.suites.units import UNIT_SPELLINGS, unit_of

_NUMBER = r"(?:\d{1,20}(?:\.\d{1,400})?|\.\d{1,20})(?:e[-+]?\d{1,3})?"
_SECONDS = {
    name: Decimal(str(SECONDS[unit])) for unit, names in UNIT_SPELLINGS.items() for name in names
}
_TIME = re.compile(rf"({_NUMBER}) ?({'|'.join(_SECONDS)}) ?")


def read_value(
    text: str, of: str, suite: Suite, time_unit: TimeUnit | None, *, of_a_total: bool
) -> dict[str, Any]:
    """The keys that a value stands for: `value` in the column's own unit, and `relative`."""
    if not of_a_total and of not in suite.numeric_columns:
        # Text stays text, and an unknown column is reported by its name, later.
        return {"value": text if of in suite.columns else 0}
    plain = " ".join(text.casefold().split())
    if re.fullmatch(f"[-+]?{_NUMBER}", plain):
        return {"value": float(plain)}
    if plain in TRUTH and not of_a_total:
        return {"value": TRUTH[plain]}
    if percent := re.fullmatch(f"({_NUMBER}) ?%", plain):
        share = float(Decimal(percent[1]) / 100)
        if of_a_total:
            return {"value": share, "relative": True}
        if unit_of(of, suite, time_unit) or suite.column(of).max() > 1:
            raise ValueError(f"{text!r} is a percentage of what? Give {of} as a plain number.")
        return {"value": share}
    if not plain or _TIME.sub("", plain[:200]) or len(plain) > 200:
        raise ValueError(f"cannot read {text!r:.60}. Write as in 1500, 0.5, 90% or 1 h 30 min.")
    if unit := unit_of(of, suite, time_unit):
        seconds = sum(Decimal(n) * _SECONDS[name] for n, name in _TIME.findall(plain))
        return {"value": float(seconds / _SECONDS[unit])}
    if of in (*suite.columns, *suite.coverages, "count", "change"):
        raise ValueError(f"{text!r} is a time, and {of} is not known to be one.")
    return {"value": 0}


def write_value(
    value: float, of: str, suite: Suite, time_unit: TimeUnit | None, *, share: bool
) -> str | float:
    """A value that reads back as the same number, with or without --time-unit."""
    if share:
        return f"{(Decimal(repr(value)) * 100).normalize():f}%"
    number = int(value) if value.is_integer() and abs(value) < 1e15 else value
    unit = unit_of(of, suite, time_unit)
    stated = unit and (suite.time_unit(of) or time_unit is None)
    return f"{number} {unit}" if stated and value >= 0 else number
