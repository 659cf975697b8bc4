"""What turning statements into a requirement needs at hand: the text, the data and the notes."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from qwright.errors import RequirementError
from qwright.suites.grammar.parser import Parser
from qwright.suites.grammar.quantities import Quantities
from qwright.suites.grammar.statements import Fixed, Quantity, Said, Statement
from qwright.suites.grammar.tokens import SENTENCE_ENDS
from qwright.suites.totals import is_counted
from qwright.suites.units import name_words


class ClauseError(RequirementError):
    """A refusal that one clause is the cause of."""

    def __init__(self, message: str, said: Said, kind: Any = "ambiguous") -> None:
        super().__init__(message, kind)
        self.said = said


@contextmanager
def about(said: Said) -> Iterator[None]:
    """Lay any refusal at the door of this clause."""
    try:
        yield
    except ClauseError:
        raise
    except RequirementError as error:
        raise ClauseError(str(error), said, error.kind) from None


@dataclass
class Context:
    """One text on one suite, and what its writer should be told about the reading."""

    parser: Parser
    quantities: Quantities
    chain: tuple[Said, ...]
    notes: list[str] = field(default_factory=list)
    _places: dict[frozenset[str], list[int]] = field(default_factory=dict)

    @cached_property
    def statements(self) -> set[Statement]:
        """All that the text says."""
        return {said.statement for said in self.chain}

    @cached_property
    def requires_tests(self) -> bool:
        """Whether the text names tests that always run."""
        return any(isinstance(said, Fixed) and said.runs for said in self.statements)

    def quote(self, said: Said) -> str:
        """A clause as it was written, in quotation marks."""
        return f'"{self.parser.quote(said.start, said.end)}"'

    def words(self, start: int, end: int) -> list[str]:
        """The words of these tokens, with slips repaired."""
        return [token.readings[0] for token in self.parser.tokens[start:end]]

    def opening(self, at: int, ends: frozenset[str] = SENTENCE_ENDS) -> int:
        """The token after the last of these words before a token: where its sentence begins."""
        places = self._places_of(ends)
        before = bisect_left(places, at)
        return places[before - 1] + 1 if before else 0

    def closing(self, at: int) -> int:
        """The first token from this one on that ends a sentence."""
        places = self._places_of(SENTENCE_ENDS)
        return places[min(bisect_left(places, at), len(places) - 1)]

    def has(self, words: frozenset[str], start: int, end: int) -> bool:
        """Whether one of the words is among these tokens."""
        return self.opening(end, words) > start

    def _places_of(self, words: frozenset[str]) -> list[int]:
        if words not in self._places:
            said = self.words(0, len(self.parser.tokens))
            self._places[words] = [at for at, word in enumerate(said) if word in words]
        return self._places[words]

    def ask(self, said: Said, question: str) -> RequirementError:
        """The refusal of a clause that has no single meaning."""
        return ClauseError(f"{self.quote(said)} {question}", said)

    def name(self, quantity: Quantity) -> str:
        """The quantity's name in the data, noting where the user's words for it were others."""
        name = self.quantities.resolve(quantity)
        renamed = name_words(quantity.said) != name_words(name) and quantity.said[:1].isalpha()
        if renamed and not is_counted(self.quantities.suite, name):
            self.notes.append(f'"{quantity.said}" is read as the column {name!r}.')
        return name
