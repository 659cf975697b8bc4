"""A whole text as a chain of clauses that leaves no token out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from qwright.errors import RequirementError
from qwright.suites.grammar.parser import Matches, Parser
from qwright.suites.grammar.statements import (
    TEST_COUNT,
    Aside,
    Fixed,
    Goal,
    Limit,
    Said,
    Statements,
    one_by_one,
)
from qwright.suites.grammar.tokens import SENTENCE_ENDS, Token

Chain = tuple[Said, ...]
_COMPARISON_SIGNS = ("<", ">", "<=", ">=", "==")
_APART = {*SENTENCE_ENDS, ",", "-", "|", "(", ")", "and", "but", "also", "plus"}
_JOINING = {"and", "but", "while"}
_QUALIFYING = {"or", "unless", "except", "if", "when", "whenever", "only", "otherwise"}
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


@dataclass(frozen=True)
class Gap:
    """Tokens that became no rule, and the question about them where it is already known."""

    start: int
    end: int
    question: str | None = None


class UnplacedError(Exception):
    """No chain of clauses gets past this token."""

    def __init__(self, at: int) -> None:
        self.at = at


def read_clauses(parser: Parser, gaps: list[Gap] | None = None) -> Chain:
    """The one reading of all tokens. A longer clause outranks two that merely stand together.

    With `gaps`, words that fit no clause are added to them, and the reading goes on.
    """
    prefixes, furthest = {0: _Prefix(0, [_Link()])}, 0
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
                best, furthest = prefixes.get(end), max(furthest, end)
                if best is None or clauses < best.clauses:
                    prefixes[end] = _Prefix(clauses, [longer])
                elif clauses == best.clauses and all(
                    longer.meaning != other.meaning for other in best.links
                ):
                    best.links = [best.links[0], longer]
        if start == furthest:
            if gaps is None:
                raise UnplacedError(start)
            link = _skip(parser, start, prefixes[start].links[0], gaps)
            prefixes[furthest := gaps[-1].end] = _Prefix(0, [link])
    first, *others = (link.chain() for link in prefixes[len(parser.tokens)].links)
    if not others:
        return first
    shared = set(first) & set(others[0])
    differing = [s for s in (*first, *others[0]) if s not in shared] or [*first, *others[0]]
    start, end = min(said.start for said in differing), max(said.end for said in differing)
    question = (
        f'"{parser.quote(start, end)}" can be read in two ways. '
        "Give each goal and rule a sentence of its own."
    )
    if gaps is None:
        raise RequirementError(question)
    gaps.append(Gap(start, end, question))
    return tuple(said for said in first if not start <= said.start < end)


def is_mark(parser: Parser, token: Token) -> bool:
    """Whether a token is punctuation between clauses, and not a part of a name or a number."""
    spaced = not parser.text[token.end : token.end + 1].strip()
    return token.word in ("\n", "¶") or (token.word in {*SENTENCE_ENDS, ","} and spaced)


def _skip(parser: Parser, at: int, link: _Link, gaps: list[Gap]) -> _Link:
    """Note the words around a token as a gap. A rule that they may qualify goes with them."""
    tokens, start = parser.tokens, at
    qualifies = tokens[at].word in _QUALIFYING

    def parts(at: int) -> bool:
        return is_mark(parser, tokens[at]) or tokens[at].word in _JOINING

    floor = gaps[-1].end if gaps else 0
    while link.last and link.before and link.last.start >= floor:
        between = range(link.last.end, start)
        ended = any(tokens[n].word in SENTENCE_ENDS and parts(n) for n in between)
        apart = ended or (any(map(parts, between)) and not (qualifies and start == at))
        if apart or (isinstance(link.last.statement, Goal) and between.start <= start):
            break
        start, link = link.last.start, link.before
    while start > max(floor, link.last.end if link.last else 0) and not parts(start - 1):
        start -= 1
    for end in range(at + 1, len(tokens)):
        word = tokens[end].word
        if is_mark(parser, tokens[end]) and not (word == "," and qualifies):
            break
        goes_on = word in _JOINING and not qualifies and parser.parse("clause", end + 1)
        if goes_on and not parser.parse("measure", end + 1):
            break
    else:
        end = len(tokens)
    if gaps and start - gaps[-1].end <= 1 and tokens[start - 1].word not in SENTENCE_ENDS:
        start = gaps.pop().start
    gaps.append(Gap(start, end))
    return link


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
