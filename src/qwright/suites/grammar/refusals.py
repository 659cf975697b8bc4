"""What to tell the writer about words that could not be placed."""

import re
from collections.abc import Collection
from typing import Literal

from qwright.suites.grammar.lexicon import IN_THE_FILE, PART_WORDS, QUESTIONS
from qwright.suites.grammar.parser import Parser
from qwright.suites.grammar.quantities import Quantities, stem
from qwright.suites.grammar.sentences import Gap, is_mark
from qwright.suites.grammar.tokens import Token
from qwright.suites.grounding import unknown_test
from qwright.suites.naming import amount_text
from qwright.suites.requirement import COUNT
from qwright.suites.suite import Suite
from qwright.suites.totals import total_of
from qwright.wording import listed

_LONGEST_QUOTE = 40  # tokens
FILE_CAN = "A requirement file can say this."
_WEIGHTS = "Put each weight beside its goal, as in (weight 0.7)."
_ID_LIKE = re.compile(r"[^\W\d]\S*(?:\d|_|::)\S*(?<![.,;!?)])")


def kind_of_refusal(
    parser: Parser, at: int, quantities: Quantities, known: Collection[str]
) -> Literal["ambiguous", "ungrounded"]:
    """Whether the words around a token are unclear, or name what the data lacks."""
    start, end = _stretch(parser, at)
    lack = _missing_test(parser, at, end, quantities.suite) or _unknown_words(
        parser, start, end, quantities, known
    )
    return "ungrounded" if lack and not _question(parser.tokens[start:end]) else "ambiguous"


def question_about(parser: Parser, gap: Gap, quantities: Quantities, known: Collection[str]) -> str:
    """What to ask the writer about words that fit no clause."""
    start, end = gap.start, min(gap.end, gap.start + 2 * _LONGEST_QUOTE, len(parser.tokens) - 1)
    words = parser.quote(start, max(end, start + 1)).casefold()
    keys = [how for wording, how in IN_THE_FILE.items() if re.search(wording, words)]
    return (
        (keys and f"{FILE_CAN} {' '.join(keys)}")
        or _question(parser.tokens[start:end])
        or _missing_test(parser, start, end, quantities.suite)
        or _unknown_words(parser, start, end, quantities, known)
        or (_WEIGHTS if "weight" in words else _bare_number(parser, start, end, quantities))
        or "Is it a goal, a limit, or tests that always or never run?"
    )


def _bare_number(parser: Parser, start: int, end: int, quantities: Quantities) -> str | None:
    for at in range(start, end):
        for after, _ in parser.parse("number", at)[-1:]:
            if not parser.parse("measure", at) and not parser.parse("percentage", at):
                number = parser.quote(at, after)
                units = ["seconds", "minutes"] * bool(quantities.times)
                units += [coverage.noun for coverage in quantities.suite.coverages.values()][:1]
                return (
                    f"{''.join(f'{number} {unit}, ' for unit in units)}{number}% or {number} tests?"
                )
    return None


def example(quantities: Quantities) -> str:
    """A requirement that the grammar reads on this very data."""
    suite = quantities.suite
    usable = [name for name in quantities.units if not suite.columns[name].fault]
    costs = [name for name in usable if quantities.is_cost(name) and name != COUNT]
    gains = [
        f"covered {c.noun}" if key != "faults" else c.noun for key, c in suite.coverages.items()
    ]
    gains += sorted(
        (name for name in usable if not quantities.is_cost(name) and suite.column(name).sum() > 0),
        key=lambda name: not quantities.is_gain(name),
    )
    if gains:
        goal = costs[0] if costs else "the number of tests"
        return f"Minimize {goal}. Keep at least 90% of the total {gains[0]}."
    if costs:
        budget = amount_text(total_of(suite, costs[0], suite.ids) / 2, quantities.units[costs[0]])
        return f"Maximize the number of tests. Total {costs[0]} at most {budget}."
    return "Minimize the number of tests. Select at least 1 test."


def _stretch(parser: Parser, at: int) -> tuple[int, int]:
    """The tokens between the marks of punctuation on either side of this one."""
    start, end = at, at + 1
    while start > max(at - _LONGEST_QUOTE, 0) and not is_mark(parser, parser.tokens[start - 1]):
        start -= 1
    while end < min(at + _LONGEST_QUOTE, len(parser.tokens)) and not is_mark(
        parser, parser.tokens[end]
    ):
        end += 1
    return start, end


def _question(tokens: Collection[Token]) -> str | None:
    if any(token.word[0].isdigit() and token.number is None for token in tokens):
        return "Write numbers as in 1.5, 1,500 or 1 h 30 min."
    words = {token.word for token in tokens}
    if words & {"more", "less", "fewer", "higher", "as"}:
        words -= {"or", "much"}
    for triggers, question in QUESTIONS.items():
        if words & set(triggers.split()):
            return question
    return None


def _missing_test(parser: Parser, at: int, end: int, suite: Suite) -> str | None:
    """Why the first word that is shaped like this data's ids is not one of them."""
    shapes = {re.sub(r"\d+", "0", test.casefold()) for test in suite.ids}
    for word in _ID_LIKE.findall(parser.quote(at, end)[:1000]):
        alike = re.sub(r"\d+", "0", word.casefold()) in shapes or re.search("::|^test_", word)
        if alike and word.casefold() not in map(str.casefold, suite.ids):
            return unknown_test(word, suite)
    return None


def _unknown_words(
    parser: Parser, start: int, end: int, quantities: Quantities, known: Collection[str]
) -> str | None:
    def is_unknown(at: int) -> bool:
        token = parser.tokens[at]
        if token.word in PART_WORDS and parser.tokens[at + 1].word == "tests":
            return True
        familiar = token.repairs or token.word in known or stem(token.word) in known
        return token.word[0].isalpha() and not familiar and at not in in_ids

    in_ids = {
        i for at in range(start, end) for to, _ in parser.parse("id", at) for i in range(at, to)
    }
    unknown = dict.fromkeys(parser.quote(at, at + 1) for at in range(start, end) if is_unknown(at))
    for name in quantities.suite.text_columns:
        if name.casefold() in map(str.casefold, unknown):
            return (
                f"The column {name!r} holds text, which has no total. It can name tests: "
                f'"Always run the tests where {name} is {quantities.suite.text(name)[0]}."'
            )
    if not unknown:
        return None
    return (
        f"The built-in reader cannot tie {listed(map(repr, unknown), 5)} to the data, "
        f"which offers {quantities.offer()}."
    )
