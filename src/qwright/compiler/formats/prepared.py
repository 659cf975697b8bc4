"""A file's text as HiGHS can read it, with what was taken out of it."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from qwright.model import ModelError

NUMBER = r"(?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?"
_PLACEHOLDER = re.compile(r"qwright_\d+_")


class Indicator(NamedTuple):
    """A row that holds where the binary `variable` has `value`: "if" it has, "only if", or both."""

    variable: str
    value: int
    direction: Literal["if", "only if", "both"]


class OrderedSet(NamedTuple):
    """A special ordered set: at most `width` neighbours, in order of weight, are other than 0."""

    name: str
    width: int
    members: list[tuple[float, str]]  # (weight, variable)


@dataclass
class Prepared:
    """`text` has the lines of `original`, so that HiGHS's line numbers are the user's."""

    original: str
    suffix: str
    text: str = ""
    maximize: bool = False  # Said only in a comment.
    binaries: set[str] = field(default_factory=set)
    # Section words that follow a list of names, and so could be one, with their lines.
    headings: dict[str, int] = field(default_factory=dict)
    sets: list[OrderedSet] = field(default_factory=list)
    # These two go by the row's name, or by a placeholder that stands among the row's variables.
    products: dict[str, list[tuple[float, str, str]]] = field(default_factory=dict)
    indicators: dict[str, Indicator] = field(default_factory=dict)
    _aliases: dict[str, str] = field(default_factory=dict)
    _replaced: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if taken := _PLACEHOLDER.search(self.original):
            raise ModelError(f"the name {taken[0]!r} is one that the reader needs; rename it.")

    def placeholder(self, replaced: str) -> str:
        """Return a new plain name to stand in the text for `replaced`."""
        name = f"qwright_{len(self._replaced)}_"
        self._replaced[name] = self.restored(replaced)
        return name

    def alias(self, name: str) -> str:
        """Return the one placeholder for a name that HiGHS would take apart."""
        if name not in self._aliases:
            self._aliases[name] = self.placeholder(name)
        return self._aliases[name]

    def restored(self, text: str) -> str:
        """Put the user's own words back."""
        return _PLACEHOLDER.sub(lambda found: self._replaced[found[0]], text)

    def fault(self, line: int, cause: str) -> ModelError:
        lines = self.original.split("\n")
        quoted = " ".join(lines[min(line, len(lines)) - 1].split())
        return ModelError(f"line {line} ({quoted:.80}): {' '.join(self.restored(cause).split())}.")


def unsupported(feature: str) -> str:
    return f"{feature} cannot be read from a file; state them with linear rows, or in Python"
