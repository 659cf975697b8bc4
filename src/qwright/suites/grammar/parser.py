"""A small context-free parser that finds every reading, so that ambiguity shows.

A pattern holds words, 'signs' in quotes, (either | or), [optional parts], a CLASS of words from
the lexicon, and a <phrase> or <name:phrase> whose value goes to the rule's function by name.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from qwright.suites.grammar.tokens import Token

Captures = tuple[tuple[str, Hashable], ...]
Matches = Iterable[tuple[int, Any]]
Action = TypeVar("Action", bound=Callable[..., Any])
# A phrase that is looked up rather than spelled out, such as a number or a test's id.
Terminal = Callable[["Parser", int], Matches]

_PIECE = re.compile(r"'[^' ]+'(?!\w)|<[\w:]+>|[()\[\]|]|[^\s()\[\]|]+")


@dataclass(frozen=True)
class _Phrase:
    name: str
    # None for a class of words, which has no value.
    capture: str | None


_Choice = list[list["str | _Phrase | _Choice"]]


@dataclass
class Rules:
    """Patterns by the phrase that they make, each with the function that gives its value."""

    phrases: dict[str, list[tuple[_Choice, Callable[..., Any]]]] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)

    def add(self, phrase: str, *patterns: str) -> Callable[[Action], Action]:
        """Register a function for these patterns; where it returns None, they do not match."""

        def register(action: Action) -> Action:
            choice = self._choice(iter(_PIECE.findall(" | ".join(patterns))))
            self.phrases.setdefault(phrase, []).append((choice, action))
            return action

        return register

    def constants(self, phrase: str, patterns: Mapping[Any, str]) -> None:
        """Register patterns that each stand for a fixed value."""
        for value, pattern in patterns.items():
            self.add(phrase, pattern)(lambda value=value: value)

    def include(self, *others: "Rules") -> "Rules":
        """Take in the rules of other parts of the grammar."""
        for other in others:
            self.words |= other.words
            for phrase, rules in other.phrases.items():
                self.phrases.setdefault(phrase, []).extend(rules)
        return self

    def _choice(self, pieces: Iterator[str]) -> _Choice:
        choice: _Choice = [[]]
        for piece in pieces:
            if piece in (")", "]"):
                break
            if piece == "|":
                choice.append([])
            elif piece in ("(", "["):
                choice[-1].append(self._choice(pieces) + ([[]] if piece == "[" else []))
            elif piece.startswith("<"):
                capture, _, name = piece.strip("<>").partition(":")
                choice[-1].append(_Phrase(name or capture, capture))
            elif piece.isupper():
                choice[-1].append(_Phrase(piece, None))
            else:
                word = piece[1:-1] if piece[0] == piece[-1] == "'" else piece
                self.words.add(word)
                choice[-1].append(word.replace("\\n", "\n"))
        return choice


class Parser:
    """The readings of one text."""

    def __init__(
        self, text: str, tokens: Sequence[Token], rules: Rules, terminals: Mapping[str, Terminal]
    ) -> None:
        self.text = text
        self.tokens = tokens
        self._rules = rules
        self._terminals = terminals
        self._found: dict[tuple[str, int], list[tuple[int, Any]]] = {}

    def parse(self, phrase: str, start: int) -> list[tuple[int, Any]]:
        """Each end and value with which the phrase can be read from this token on."""
        if (phrase, start) not in self._found:
            self._found[phrase, start] = list(dict.fromkeys(self._readings(phrase, start)))
        return self._found[phrase, start]

    def found(self, phrase: str, start: int) -> list[tuple[int, Any]]:
        """Like `parse`, but only where some rule has already looked for the phrase."""
        return self._found.get((phrase, start), [])

    def quote(self, start: int, end: int) -> str:
        """These tokens as the user wrote them, on one line."""
        return " ".join(self.text[self.tokens[start].start : self.tokens[end - 1].end].split())

    def _readings(self, phrase: str, start: int) -> Matches:
        if phrase in self._terminals:
            if start < len(self.tokens):
                yield from self._terminals[phrase](self, start)
            return
        for choice, action in self._rules.phrases[phrase]:
            for end, captures in self._either(choice, start):
                if (value := action(**dict(captures))) is not None:
                    yield end, value

    def _either(self, choice: _Choice, start: int) -> list[tuple[int, Captures]]:
        found: list[tuple[int, Captures]] = []
        for sequence in choice:
            states: list[tuple[int, Captures]] = [(start, ())]
            for part in sequence:
                states = [(end, a + b) for at, a in states for end, b in self._part(part, at)]
                if not states:
                    break
            found += states
        return list(dict.fromkeys(found))

    def _part(self, part: "str | _Phrase | _Choice", at: int) -> list[tuple[int, Captures]]:
        if isinstance(part, str):
            return (
                [(at + 1, ())] if at < len(self.tokens) and part in self.tokens[at].readings else []
            )
        if isinstance(part, list):
            return self._either(part, at)
        found = self.parse(part.name, at)
        return [(end, ((part.capture, value),) if part.capture else ()) for end, value in found]
