"""The numbers that a text states, and whether a value can be one of them in another unit."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from qwright.suites.suite import SECONDS

_COUNTING = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_COUNTING.split(), 2)}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"k": 1e3, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_UNITS = {
    "ms": "ms|millisecond",
    "s": "s|sec|second",
    "min": "m|min|minute",
    "h": "h|hr|hour",
}
_NUMBER = re.compile(
    rf"""
      (?:^|(?<=[:;.]))[ \t]*\(?\d{{1,2}}[.)](?=\s)        # a list's numbering
    | \b(?:table|figure|fig\.)\s*\d[\d.-]*
    | (?:(?<![\w.\#])(?<![^\W\d]-)|(?<=\d[hm]))          # not in a name, but in 1h30m
      (?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)? | (?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d{{1,2}})?
        | (?P<tens>{_TENS.replace(" ", "|")})[ -](?P<ones>one|{"|".join(_COUNTING.split()[:8])})\b
        | (?:{"|".join(_WORDS)})\b)
      (?:/(?P<divisor>[1-9]\d{{0,8}})\b)?
      (?:[ \t]*(?P<scale>{"|".join(_SCALES)})\b)?
      (?=[ \t-]*(?P<noun>%|[^\W\d]*))
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# A third may be written 0.333.
_ROUNDING = 2e-3
_LIMITING = re.compile(
    r"(?:\b(?:at (?:most|least)|(?:more|less|fewer) than|within|under|up to|exceed\w*|exactly"
    r"|budget|limit\w*|capacity|max(?:imum)?|min(?:imum)?)\b(?: (?:of|is|to))?"
    r"|[<>≤≥]=?)[\s:$€£\\]*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    """Two are equal if they say the same: "10 min" and "600 s", but not "600 tests"."""

    # In seconds, for a time.
    value: float
    # "s" for a time, "%" for a percentage, or else the word that follows.
    unit: str
    words: str = field(default="", compare=False)
    # The figure as written, before any unit or "million".
    figure: float = field(default=0, compare=False)
    # Whether words such as "at most" stand before it.
    limits: bool = field(default=False, compare=False)

    def may_be(self, value: float) -> bool:
        """Whether `value` is this number in some unit, or the rest of it, or just inside it."""
        figure = self.figure
        forms = [figure, self.value, figure / 100]
        if self.unit == "s":
            forms = [self.value / seconds for seconds in SECONDS.values()]
        elif self.unit == "%":
            forms += [1 - figure / 100, 1 + figure / 100, 100 - figure]
        else:
            forms += [figure - 1, figure + 1] if self.value.is_integer() else [1 - self.value]
        return any(math.isclose(value, form, rel_tol=_ROUNDING) for form in forms)

    def agrees_with(self, other: "Number") -> bool:
        if self.unit == other.unit == "s":
            return math.isclose(self.value, other.value, rel_tol=_ROUNDING)
        if {self.unit, other.unit} in ({"s", "%"}, {"s", "tests"}, {"%", "tests"}):
            return False
        if other.unit == "s":
            return other.may_be(self.value)
        return self.may_be(other.value)


def numbers_in(text: str) -> list[Number]:
    """Each number once. Digits in a name, a list's numbering or a table's title are none."""
    numbers: list[Number] = []
    last_end = 0
    for match in _NUMBER.finditer(text):
        if not match["number"]:
            continue
        number = _number(match)
        between = text[last_end : match.start()].casefold().split()
        # "1 hour 30 minutes" is one time.
        if numbers and numbers[-1].unit == number.unit == "s" and between[1:] in ([], ["and"]):
            larger = numbers[-1]
            if larger.value / (larger.figure or 1) > number.value:
                whole = numbers.pop().value + number.value
                number = replace(larger, value=whole, words=f"{larger.words} {number.words}")
        numbers.append(number)
        last_end = match.end()
    return list(dict.fromkeys(sorted(numbers, key=lambda number: not number.limits)))


def missing_from(source: str, numbers: Iterable[Number]) -> list[Number]:
    """The numbers that a piece of code holds in no form, its comments included."""
    held = [float(n) for n in re.findall(r"\d+\.?\d*(?:e-?\d+)?", source.replace("_", ""))]
    held += [number.value for number in numbers_in(source)]
    # Any code holds a 0 and a 1, which therefore stand for no other number.
    values = set(held) - {0, 1}
    return [n for n in numbers if n.figure not in (0, 1) and not any(map(n.may_be, values))]


def _number(match: re.Match[str]) -> Number:
    written, noun = match["number"].casefold(), match["noun"].casefold()
    if match["tens"]:
        figure = float(_WORDS[match["tens"].casefold()] + _WORDS.get(match["ones"].casefold(), 1))
    else:
        figure = float(_WORDS.get(written) or written.replace(",", ""))
    value = figure * _SCALES.get((match["scale"] or "").casefold(), 1) / int(match["divisor"] or 1)
    words = match.string[match.start() : match.end("noun")].strip()
    limits = bool(_LIMITING.search(match.string[max(match.start() - 30, 0) : match.start()]))
    for unit, seconds in SECONDS.items():
        if re.fullmatch(f"(?:{_UNITS[unit]})s?", noun):
            return Number(value * seconds, "s", words, figure, limits)
    return Number(value, "%" if noun in ("%", "percent") else noun, words, figure, limits)
