"""A whole text as a chain of clauses that leaves no token out."""

from collections.abc import Iterator
from dataclasses import dataclass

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


@dataclass
class _Prefix:
    """The ways to read the text up to some token with the fewest clauses; two show a doubt."""

    clauses: int
    chains: list[Chain]


class UnplacedError(Exception):
    """No chain of clauses gets past this token."""

    def __init__(self, at: int) -> None:
        self.at = at


def read_clauses(parser: Parser) -> Chain:
    """The one reading of all tokens. A longer clause outranks two that merely stand together."""
    prefixes = {0: _Prefix(0, [()])}
    for start in range(len(parser.tokens)):
        if start not in prefixes:
            continue
        for chain in prefixes[start].chains:
            for end, statements in _steps(parser, start, chain):
                clauses = prefixes[start].clauses + bool(statements)
                longer = chain + tuple(Said(statement, start, end) for statement in statements)
                best = prefixes.get(end)
                if best is None or clauses < best.clauses:
                    prefixes[end] = _Prefix(clauses, [longer])
                elif clauses == best.clauses and longer not in best.chains:
                    best.chains = [best.chains[0], longer]
    if len(parser.tokens) not in prefixes:
        raise UnplacedError(max(prefixes))
    first, *others = prefixes[len(parser.tokens)].chains
    if others:
        raise RequirementError(_two_readings(parser, first, others[0]))
    return first


def _steps(parser: Parser, start: int, chain: Chain) -> Iterator[tuple[int, Statements]]:
    last = chain[-1] if chain else None
    if last is None and (titles := _titles(parser, start)):
        yield from titles
        return
    yield from ((end, ()) for end, _ in parser.parse("JOINT", start))
    for end, statements in parser.parse("clause", start):
        if not (last and statements and _continues(parser, last, start, statements)):
            yield end, tuple(part for whole in statements for part in one_by_one(whole))
    yield from ((end, (aside,)) for end, aside in _asides(parser, start, last))
    # "Never run X. Otherwise, ..." means "apart from that".
    if last and _about_tests(last) and parser.tokens[start].word == "otherwise":
        yield start + 1, ()


def _continues(parser: Parser, last: Said, start: int, following: Statements) -> bool:
    """Whether the words from here on qualify the last clause, and so are no clause of their own."""
    before, word = last.statement, parser.tokens[start].word
    joint = {token.word for token in parser.tokens[last.end : start]}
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


def _asides(parser: Parser, start: int, last: Said | None) -> Matches:
    """A reason follows what it explains; an occasion after a test would be a condition on it."""
    if last is None or not _about_tests(last):
        yield from parser.parse("occasion", start)
    if last and (_about_tests(last) or parser.tokens[start].word == "because"):
        adjacent = not any(token.word.isalnum() for token in parser.tokens[last.end : start])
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
    differing = [said for said in first if said not in second]
    differing += [said for said in second if said not in first]
    differing = differing or [*first, *second]
    words = parser.quote(min(s.start for s in differing), max(s.end for s in differing))
    return f'"{words}" can be read in two ways. Give each goal and rule a sentence of its own.'
