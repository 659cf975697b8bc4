"""Numbers and durations as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

_UNIT_NAMES = {
    1e-9: "ns nanos nanosecond nanoseconds",
    1e-6: "us μs micros microsecond microseconds",
    1e-3: "ms msec msecs millis millisecond milliseconds",
    1.0: "s sec secs second seconds",
    60.0: "min mins minute minutes",
    3600.0: "h hr hrs hour hours",
    86400.0: "day days",
}
UNIT_SECONDS = {name: size for size, names in _UNIT_NAMES.items() for name in names.split()}
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
# How spreadsheets and data frames write that a value is missing.
MISSING = re.compile(r"|-+|–|—|\?|n/?a|nan|null|none|#[a-z/0]+[!?]?", re.IGNORECASE)

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_WITH_POINT = re.compile(r"[+-]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?(e[+-]?\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d+)?(e[+-]?\d+)?", re.ASCII)
_GROUP_GAP = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_NUMERAL = r"[+-]?[.,]?\d[\d.,]*(?:e[+-]?\d+)?"
_AMOUNT = re.compile(rf"([$€£¥]?) ?({_NUMERAL}) ?([$€£¥%]?)")
_PART = re.compile(rf"({_NUMERAL}) ?([a-zμ]+)\.?,? ?")
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


class CellValue(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN if it cannot be."""

    point: float
    comma: float
    # "", "%", a currency sign, or "time", whose values are in seconds.
    kind: str = ""
    # The seconds in the one unit that a duration is written in.
    unit: float = 1.0


def read_cell(cell: str) -> CellValue | None:
    """Every way to read a cell as a quantity, or None for text."""
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")
    if text in TRUTH:
        return CellValue(TRUTH[text], TRUTH[text])
    if len(text) > 60:
        return None
    if _PLAIN.fullmatch(text):
        reading: CellValue | None = CellValue(*_numeral(text))
    else:
        text = _GROUP_GAP.sub("", text)
        reading = _amount(text) or _clock(text) or _duration(text)
    if reading and (math.isfinite(reading.point) or math.isfinite(reading.comma)):
        return reading
    return None


def decimal_marks(readings: Iterable[CellValue | None]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    marks = set()
    for reading in filter(None, readings):
        if math.isnan(reading.comma):
            marks.add(".")
        elif math.isnan(reading.point):
            marks.add(",")
    return marks


def _numeral(text: str) -> tuple[float, float]:
    point = float(text.replace(",", "")) if _WITH_POINT.fullmatch(text) else math.nan
    if not _WITH_COMMA.fullmatch(text):
        return point, math.nan
    return point, float(text.replace(".", "").replace(",", "."))


def _amount(text: str) -> CellValue | None:
    if not (match := _AMOUNT.fullmatch(text)):
        return None
    point, comma = _numeral(match[2])
    scale = 100 if match[3] == "%" else 1
    return CellValue(point / scale, comma / scale, match[1] or match[3])


def _clock(text: str) -> CellValue | None:
    if not (match := _CLOCK.fullmatch(text)):
        return None
    days, hours, minutes, seconds = (
        float((part or "0").replace(",", ".")) for part in match.groups()
    )
    total = days * 86400 + hours * 3600 + minutes * 60 + seconds
    # "1:12" may be minutes and seconds, or hours and minutes.
    undecided = match[2] is None and match[4].isdigit()
    return CellValue(total, total, "clock" if undecided else "time")


def _duration(text: str) -> CellValue | None:
    """ "1.2 s", "1m 30s" or ISO 8601's "PT1M30S"."""
    text = text.removeprefix("pt")
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text):
        return None
    point = comma = size = 0.0
    for numeral, name in parts:
        size = 60.0 if name == "m" else UNIT_SECONDS.get(name, math.nan)
        with_point, with_comma = _numeral(numeral)
        point, comma = point + with_point * size, comma + with_comma * size
    if len(parts) == 1 and parts[0][1] == "m":
        return CellValue(point, comma, "m", size)
    return CellValue(point, comma, "time", size if len(parts) == 1 else 1.0)
