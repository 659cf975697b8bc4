"""A whole text as a chain of clauses that leaves no token out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from qwright.errors import RequirementError
from qwright.suites.grammar.parser import Matches, Parser
from qwright.suites.grammar.statements import (
    TEST_COUNT,
    Aside,
    Fixed,
    Limit,
    Said,
    Statements,
    one_by_one,
)
from qwright.suites.grammar.tokens import SENTENCE_ENDS

Chain = tuple[Said, ...]
_COMPARISON_SIGNS = ("<", ">", "<=", ">=", "==")
_APART = {*SENTENCE_ENDS, ",", "-", "|", "(", ")", "and", "but", "also", "plus"}
_CONDITIONAL = {"provided", "long", "given", "while", "whilst", "to"}


@dataclass(eq=False)
class _Link:
    """A chain as its last statement and the chain before it."""

    last: Said | None = None
    before: "_Link | None" = None
    # The same for two chains that say the same.
    meaning: int = 0
    _joint: set[str] = field(default_factory=set)
    _seen: int = 0

    def joint(self, parser: Parser, start: int) -> set[str]:
        """The words between the last statement and this token; `start` never goes back."""
        first = max(self._seen, self.last.end if self.last else 0)
        self._joint.update(token.word for token in parser.tokens[first:start])
        self._seen = start
        return self._joint

    def chain(self) -> Chain:
        link, backwards = self, []
        while link.last and link.before:
            backwards.append(link.last)
            link = link.before
        return tuple(reversed(backwards))


@dataclass
class _Prefix:
    """The ways to read the text up to some token with the fewest clauses; two show a doubt."""

    clauses: int
    links: list[_Link]


class UnplacedError(Exception):
    """No chain of clauses gets past this token."""

    def __init__(self, at: int) -> None:
        self.at = at


def read_clauses(parser: Parser) -> Chain:
    """The one reading of all tokens. A longer clause outranks two that merely stand together."""
    prefixes = {0: _Prefix(0, [_Link()])}
    meanings: dict[tuple[int, Said], int] = {}
    for start in range(len(parser.tokens)):
        if start not in prefixes:
            continue
        for link in prefixes[start].links:
            for end, statements in _steps(parser, start, link.last, link.joint(parser, start)):
                clauses = prefixes[start].clauses + bool(statements)
                longer = link
                for said in (Said(statement, start, end) for statement in statements):
                    meaning = meanings.setdefault((longer.meaning, said), len(meanings) + 1)
                    longer = _Link(said, longer, meaning)
                best = prefixes.get(end)
                if best is None or clauses < best.clauses:
                    prefixes[end] = _Prefix(clauses, [longer])
                elif clauses == best.clauses and all(
                    longer.meaning != other.meaning for other in best.links
                ):
                    best.links = [best.links[0], longer]
    if len(parser.tokens) not in prefixes:
        raise UnplacedError(max(prefixes))
    first, *others = (link.chain() for link in prefixes[len(parser.tokens)].links)
    if others:
        raise RequirementError(_two_readings(parser, first, others[0]))
    return first


def _steps(
    parser: Parser, start: int, last: Said | None, joint: set[str]
) -> Iterator[tuple[int, Statements]]:
    if last is None and (titles := _titles(parser, start)):
        yield from titles
        return
    yield from ((end, ()) for end, _ in parser.parse("JOINT", start))
    for end, statements in parser.parse("clause", start):
        if not (last and statements and _continues(parser, last, joint, start, statements)):
            yield end, tuple(part for whole in statements for part in one_by_one(whole))
    yield from ((end, (aside,)) for end, aside in _asides(parser, start, last, joint))
    # "Never run X. Otherwise, ..." means "apart from that".
    if last and _about_tests(last) and parser.tokens[start].word == "otherwise":
        yield start + 1, ()


def _continues(
    parser: Parser, last: Said, joint: set[str], start: int, following: Statements
) -> bool:
    """Whether the words from here on qualify the last clause, and so are no clause of their own."""
    before, word = last.statement, parser.tokens[start].word
    if not joint and word in (*_COMPARISON_SIGNS, "a", "an"):  # "$5 an hour"
        return True
    if isinstance(before, Fixed) and isinstance(following[0], Fixed):  # "run A provided B runs"
        lead = {token.word for token in parser.tokens[max(last.start - 2, 0) : last.start]}
        conditional = (joint | lead) & _CONDITIONAL and joint.isdisjoint(SENTENCE_ENDS)
        return bool(conditional) or joint.isdisjoint(_APART)
    # "skip the P2 tests with the lowest risk", "drop 10 tests that take over 5 s"
    singles_out = isinstance(before, Fixed) or (
        isinstance(before, Limit)
        and (before.each or (before.removed and before.amount.of == TEST_COUNT))
    )
    return singles_out and joint.isdisjoint(_APART | _CONDITIONAL) and word != "without"


def _asides(parser: Parser, start: int, last: Said | None, joint: set[str]) -> Matches:
    """A reason follows what it explains; an occasion after a test would be a condition on it."""
    if last is None or not _about_tests(last):
        yield from parser.parse("occasion", start)
    if last and (_about_tests(last) or parser.tokens[start].word == "because"):
        adjacent = not any(word.isalnum() for word in joint)
        yield from parser.parse("remark", start) if adjacent else ()


def _about_tests(said: Said) -> bool:
    return isinstance(said.statement, Fixed) or said.statement == Aside("remark")


def _titles(parser: Parser, start: int) -> list[tuple[int, Statements]]:
    """A title is a sentence of its own, before any rule."""
    ends = {*SENTENCE_ENDS, ":"}
    return [
        (end, (title,))
        for end, title in parser.parse("title", start)
        if parser.tokens[end].word in ends
    ]


def _two_readings(parser: Parser, first: Chain, second: Chain) -> str:
    shared = set(first) & set(second)
    differing = [said for said in (*first, *second) if said not in shared] or [*first, *second]
    words = parser.quote(min(s.start for s in differing), max(s.end for s in differing))
    return f'"{words}" can be read in two ways. Give each goal and rule a sentence of its own.'
