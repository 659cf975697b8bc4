"""What to tell the writer about words that could not be placed."""

import re
from collections.abc import Collection

from qwright.errors import RequirementError
from qwright.suites.grammar.lexicon import QUESTIONS
from qwright.suites.grammar.parser import Parser
from qwright.suites.grammar.quantities import Quantities, stem
from qwright.suites.grammar.tokens import SENTENCE_ENDS, Token
from qwright.suites.grounding import listed, unknown_test
from qwright.suites.requirement import COUNT
from qwright.suites.totals import total_of
from qwright.suites.units import amount_text

_LONGEST_QUOTE = 40  # tokens
_ID_LIKE = re.compile(r"[^\W\d]\S*(?:\d|_|::)\S*(?<![.,;!?)])")


def unplaced(
    parser: Parser, at: int, quantities: Quantities, known: Collection[str]
) -> RequirementError:
    """The refusal of the words around a token: the quote, the likely cause, and a way on."""
    start, end = _stretch(parser, at)
    words, tokens = parser.quote(start, end), parser.tokens[start:end]
    opening = f'Cannot place "{words}".'
    closing = (
        f'A wording that works on this data: "{example(quantities)}" '
        "For free wording, name a language model with --model."
    )
    if question := _question(parser.tokens[at:end]) or _question(tokens):
        return RequirementError(f"{opening} {question} {closing}")
    unknown = [
        parser.text[token.start : token.end]
        for token in tokens
        if token.word[0].isalpha()
        and not token.repairs
        and not {token.word, stem(token.word)} & set(known)
    ]
    unknown = [word for word in dict.fromkeys(unknown) if word not in quantities.suite.ids]
    if cause := _missing_test(parser, at, end, quantities):
        return RequirementError(f"{opening} {cause} {closing}", "ungrounded")
    if unknown:
        cause = (
            f"The built-in reader does not know {listed(map(repr, unknown), 5)}, "
            f"and the data offers {quantities.offer()}."
        )
        return RequirementError(f"{opening} {cause} {closing}", "ungrounded")
    return RequirementError(f"{opening} {closing}")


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

    def is_mark(token: Token) -> bool:
        spaced = not parser.text[token.end : token.end + 1].strip()
        return token.word in ("\n", "¶") or (token.word in {*SENTENCE_ENDS, ","} and spaced)

    start, end = at, at + 1
    while start > max(at - _LONGEST_QUOTE, 0) and not is_mark(parser.tokens[start - 1]):
        start -= 1
    while end < min(at + _LONGEST_QUOTE, len(parser.tokens)) and not is_mark(parser.tokens[end]):
        end += 1
    return start, end


def _question(tokens: Collection[Token]) -> str | None:
    if any(token.word[0].isdigit() and token.number is None for token in tokens):
        return "Write numbers as in 1.5, 1,500 or 1 h 30 min."
    words = {token.word for token in tokens}
    for triggers, question in QUESTIONS.items():
        if words & set(triggers.split()):
            return question
    return None


def _missing_test(parser: Parser, at: int, end: int, quantities: Quantities) -> str | None:
    """Why the first word that is shaped like this data's ids is not one of them."""
    suite = quantities.suite
    shapes = {re.sub(r"\d+", "0", test.casefold()) for test in suite.ids}
    for word in _ID_LIKE.findall(parser.quote(at, end)):
        alike = re.sub(r"\d+", "0", word.casefold()) in shapes or re.search("::|^test_", word)
        if alike and word.casefold() not in map(str.casefold, suite.ids):
            return unknown_test(word, suite)
    return None
