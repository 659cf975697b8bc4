"""What turning statements into a requirement needs at hand: the text, the data and the notes."""

from collections.abc import Container
from dataclasses import dataclass, field

from qwright.errors import RequirementError
from qwright.suites.grammar.parser import Parser
from qwright.suites.grammar.quantities import Quantities
from qwright.suites.grammar.statements import Quantity, Said
from qwright.suites.grammar.tokens import SENTENCE_ENDS
from qwright.suites.totals import is_counted
from qwright.suites.units import name_words


@dataclass
class Context:
    """One text on one suite, and what its writer should be told about the reading."""

    parser: Parser
    quantities: Quantities
    notes: list[str] = field(default_factory=list)

    def quote(self, said: Said) -> str:
        """A clause as it was written, in quotation marks."""
        return f'"{self.parser.quote(said.start, said.end)}"'

    def words(self, start: int, end: int) -> list[str]:
        """The words of these tokens, with slips repaired."""
        return [token.readings[0] for token in self.parser.tokens[start:end]]

    def opening(self, said: Said, ends: Container[str] = SENTENCE_ENDS) -> int:
        """The token at which a clause's sentence begins."""
        words = self.words(0, said.start)
        return max((at + 1 for at, word in enumerate(words) if word in ends), default=0)

    def ask(self, said: Said, question: str) -> RequirementError:
        """The refusal of a clause that has no single meaning."""
        return RequirementError(f"{self.quote(said)} {question}")

    def name(self, quantity: Quantity) -> str:
        """The quantity's name in the data, noting where the user's words for it were others."""
        name = self.quantities.resolve(quantity)
        renamed = name_words(quantity.said) != name_words(name) and quantity.said[:1].isalpha()
        if renamed and not is_counted(self.quantities.suite, name):
            self.notes.append(f'"{quantity.said}" is read as the column {name!r}.')
        return name
