"""A small context-free parser that finds every reading, so that ambiguity shows.

A pattern holds words, 'signs' in quotes, (either | or), [optional parts], a CLASS of words from
the lexicon, and a <phrase> or <name:phrase> whose value goes to the rule's function by name. The
value of a <:phrase> goes nowhere.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from qwright.errors import RequirementError
from qwright.suites.grammar.tokens import Token

Captures = tuple[tuple[str, Hashable], ...]
Matches = Iterable[tuple[int, Any]]
Action = TypeVar("Action", bound=Callable[..., Any])
# A phrase that is looked up rather than spelled out, such as a number or a test's id.
Terminal = Callable[["Parser", int], Matches]

# Three times what any known wording needs. It keeps the work linear, whatever the text's shape.
_READINGS_A_TOKEN = 60
TOO_MANY_PARTS = "The requirement chains too many parts in one clause. Write shorter sentences."
# What a pattern begins with where that cannot be told.
_ANYTHING = "<anything>"

_PIECE = re.compile(r"'[^' ]+'(?!\w)|<[\w:]+>|[()\[\]|]|[^\s()\[\]|]+")


@dataclass(frozen=True)
class _Phrase:
    name: str
    # Empty where the value is not used.
    capture: str


_Choice = list[list["str | _Phrase | _Choice"]]
_Rule = tuple[_Choice, Callable[..., Any]]


@dataclass
class Rules:
    """Patterns by the phrase that they make, each with the function that gives its value."""

    phrases: dict[str, list[_Rule]] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)
    # For a terminal, the phrase that it begins with: itself, if it is quick to look up.
    beginnings: dict[str, str] = field(default_factory=dict)
    _openings: dict[int, tuple[frozenset[str], bool]] = field(default_factory=dict)
    _worth_trying: dict[tuple[int, frozenset[str]], list[Any]] = field(default_factory=dict)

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

    def word_class(self, name: str, *patterns: str) -> None:
        """Register patterns that have no value: all that matters is that one matches."""
        self.add(name, *patterns)(lambda: True)

    def alias(self, phrase: str, *patterns: str) -> None:
        """Register patterns that stand for the value of the one phrase in them."""
        self.add(phrase, *patterns)(lambda **parts: parts.popitem()[1])

    def include(self, *others: "Rules") -> "Rules":
        """Take in the rules of other parts of the grammar."""
        for other in others:
            self.words |= other.words
            for phrase, rules in other.phrases.items():
                self.phrases.setdefault(phrase, []).extend(rules)
        return self

    def alternatives(self, choice: _Choice, here: frozenset[str]) -> _Choice:
        """The alternatives that can begin with one of these words and <terminals>."""
        key = id(choice), here
        if key not in self._worth_trying:
            openings = ((parts, *self._opening(parts)) for parts in choice)
            self._worth_trying[key] = [p for p, first, empty in openings if empty or first & here]
        return self._worth_trying[key]

    def patterns(self, phrase: str, here: frozenset[str]) -> list[_Rule]:
        """The rules of a phrase that can begin with one of these words and <terminals>."""
        key = id(rules := self.phrases[phrase]), here
        if key not in self._worth_trying:
            self._worth_trying[key] = [rule for rule in rules if self.alternatives(rule[0], here)]
        return self._worth_trying[key]

    def _opening(self, parts: "Sequence[str | _Phrase | _Choice]") -> tuple[frozenset[str], bool]:
        """What a sequence can begin with, and whether it can match no token at all."""
        if id(parts) not in self._openings:
            first: set[str] = set()
            empty = True
            for part in parts:
                options = self._first_parts(part)
                first.update(*(words for words, _ in options))
                if not (empty := any(nothing for _, nothing in options)):
                    break
            self._openings[id(parts)] = frozenset(first), empty
        return self._openings[id(parts)]

    def _first_parts(self, part: "str | _Phrase | _Choice") -> list[tuple[frozenset[str], bool]]:
        if isinstance(part, str):
            return [(frozenset([part]), False)]
        if isinstance(part, list):
            return list(map(self._opening, part))
        name = self.beginnings.get(part.name, part.name)
        if name in self.phrases:
            return [self._opening(parts) for choice, _ in self.phrases[name] for parts in choice]
        return self._first_parts(f"<{name}>" if name in self.beginnings else _ANYTHING)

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
                choice[-1].append(_Phrase(piece, ""))
            else:
                word = piece[1:-1] if piece[0] == piece[-1] == "'" else piece
                choice[-1].append(word := word.replace("\\n", "\n"))
                self.words.add(word)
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
        self._starts = {len(tokens): frozenset([_ANYTHING])}
        self._quick = [name for name, first in rules.beginnings.items() if name == first]
        self._readings_left = _READINGS_A_TOKEN * (len(tokens) + 500)

    def parse(self, phrase: str, start: int) -> list[tuple[int, Any]]:
        """Each end and value with which the phrase can be read from this token on."""
        if (phrase, start) not in self._found:
            self._found[phrase, start] = list(dict.fromkeys(self._readings(phrase, start)))
        found = self._found[phrase, start]
        self._readings_left -= len(found)
        if self._readings_left < 0:
            raise RequirementError(TOO_MANY_PARTS)
        return found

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
        for choice, action in self._rules.patterns(phrase, self._starting(start)):
            for end, captures in self._either(choice, start):
                if (value := action(**dict(captures))) is not None:
                    yield end, value

    def _starting(self, at: int) -> frozenset[str]:
        """The words and quick terminals that begin at a token."""
        if at not in self._starts:
            words = self._rules.words.intersection(self.tokens[at].readings)
            quick = (f"<{name}>" for name in self._quick if any(self._terminals[name](self, at)))
            self._starts[at] = frozenset([_ANYTHING, *words, *quick])
        return self._starts[at]

    def _either(self, choice: _Choice, start: int) -> list[tuple[int, Captures]]:
        found: list[tuple[int, Captures]] = []
        for sequence in self._rules.alternatives(choice, self._starting(start)):
            states: list[tuple[int, Captures]] = [(start, ())]
            for part in sequence:
                states = [(end, a + b) for at, a in states for end, b in self._part(part, at)]
                if not states:
                    break
            found += states
        return list(dict.fromkeys(found))

    def _part(self, part: "str | _Phrase | _Choice", at: int) -> list[tuple[int, Captures]]:
        if isinstance(part, str):
            return [(at + 1, ())] if part in self._starting(at) else []
        if isinstance(part, list):
            return self._either(part, at)
        found = self.parse(part.name, at)
        return [(end, ((part.capture, value),) if part.capture else ()) for end, value in found]
