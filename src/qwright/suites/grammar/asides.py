"""Words that set no rule: joints between clauses, courtesies, titles and remarks."""

from qwright.suites.grammar.lexicon import DIRECTIVE_WORDS, PART_WORDS, WISH_WORDS
from qwright.suites.grammar.names import TestNames
from qwright.suites.grammar.parser import Matches, Parser, Rules
from qwright.suites.grammar.phrases import NUMBER_WORDS
from qwright.suites.grammar.quantities import Quantities
from qwright.suites.grammar.statements import Aside, Statements
from qwright.suites.grammar.tokens import SENTENCE_ENDS

RULES = Rules()
rule = RULES.add

RULES.word_class(
    "JOINT",
    """END | ',' | ':' | '-' | '(' | ')' | and | but | while | whilst | yet | also | plus
        | '|' | (',' | END) (so | however | finally | additionally | in addition | furthermore)
        | (END | ',') (beyond | apart from | other than) that ','
        | (under | with | subject to) the (constraint | condition) that
        | [needed | required] PURPOSE | that | which | still | please | thanks | thank you | hi
        | hey | hello | ok | whatever you do | (what | which) ('s | is | are) | subject to
        | s '.' t '.' | st | given that | within that [BUDGET] | fill it | [PICK] the ones
        | so that | such that | so as to | in order to | as long as | provided [that]
        | WANT [to]
        | [i | we | you] (must | should) | (need | want | try) [to] | make sure (to | we | you)
        | (can | could) you | help (me | us) | let 's | doing (it | so)
        | spend it on | use it (to | for)
        | [THE] (goal | objective | aim | target | task) (':' | '=' | '-' | is [to])
        | THE [only] (constraint | rule | requirement) is [that]
        | [hard] (goals | objectives | constraint | constraints | rule | rules | limits
            | requirement | requirements | task | acceptance criteria) ':'
        | no (other | further) (limits | constraints | rules | restrictions)""",
)


RULES.word_class("THE_CHOSEN", "[the] (selected | chosen) TESTS")
RULES.word_class("TASK", "problem | task")


@rule(
    "clause",
    "(PICK [a | the] | a) [reduced] [REGRESSION] SUBSET [from FULL_SUITE]",
    "(from | out of) FULL_SUITE ',' | (return | list | output) [the list of] THE_CHOSEN",
    "[with] the [REGRESSION] SUBSET (that | which)",
    """[PICK] (which | what) TESTS
        ([should | do] (i | we) [should] run [if] | to run | give | gives | have)""",
)
def _opening() -> Statements:
    return ()


def match_purpose(parser: Parser, start: int) -> Matches:
    """A "to" that leads to a verb; in "to 10 minutes" it belongs to something not understood."""
    verbs = ("KEEP", "PICK", "SPEND", "LAST", "MINIMIZE", "MAXIMIZE", "HAVE", "SKIP")
    leads = parser.tokens[start].word == "to" and any(parser.parse(v, start + 1) for v in verbs)
    return [(start + 1, True)] if leads else []


@rule(
    "clause",
    "(actually | sorry | oops | correction) [[','] (no | wait) (',' | END)]",
    "(wait | update) (',' | ':' | '-' | END) [no (',' | END)] | wait no",
    "(scratch | strike | forget) that | no wait | make (that | it) | i (mean | meant)",
)
def _correction() -> Statements:
    return (Aside("correction"),)


@rule(
    "title",
    """(select | choose | pick) [the | a subset of [the]] [REGRESSION] TESTS (for | from | of) [THE]
        SUBJECT_MATTER [SUITE]""",
    "((select | choose | pick) a subset of | optimize | prune) [THE] [SUBJECT_MATTER] SUITE",
    "[this is a] [REGRESSION] TEST selection [TASK | (for | of) [THE] SUBJECT_MATTER [SUITE]]",
    "WANT to (shorten | speed up | optimize) FULL_SUITE",
)
def _title() -> Aside:
    return Aside("title")


@rule(
    "title",
    "(minimize | reduce | shrink) [THE] [SUBJECT_MATTER] [REGRESSION] [test] suite",
    "[this is a] [test] suite (minimization | reduction) [TASK | (for | of) [THE] SUBJECT_MATTER]",
)
def _shrinking_title() -> Aside:
    return Aside("shrinking title")


@rule(
    "occasion",
    """(for | in | on | before) [THE | each | every | a]
        (nightly | ci | pr | pull request | [pre] merge | commit | release)
        [run | runs | build | builds | job | pipeline | gate] | [for] tonight""",
    "per (build | ci run | pr | pull request | commit)",
)
def _occasion() -> Aside:
    return Aside("occasion")


@rule(
    "clause",
    """[THE] (SUITE | TESTS | nightly [run | build] | build) (is | are | take | takes)
        [far | much | way] too (slow | long | big | large | expensive)""",
    "(FULL_SUITE [TODAY] (has | contains) | (we | i) [TODAY] have | there are) SIZE TESTS",
    "(each | every) TEST has (a | an) <:name> and (a | an) <:name>",
    """([FULL_SUITE | it] currently | THE FULL SUITE [TODAY] | FULL_SUITE TODAY) takes
        [about | around | over] <:duration> [to run] [TODAY]""",
)
def _background() -> Statements:
    return (Aside("background"),)


RULES.word_class(
    "REASON",
    """it | they | (those | these) (are | need | require | take | use | fail | hang | crash)
        | that (one | 's | is) | because | since | as it""",
)
RULES.word_class("BRACKETED_REASON", "'(' ([known] UNFIT | slow | needs | need | requires)")


class Asides:
    """Free words, allowed only where they can be seen to hold no rule."""

    def __init__(self, quantities: Quantities, names: TestNames) -> None:
        self._quantities = quantities
        self._names = names

    def match_subject(self, parser: Parser, start: int) -> Matches:
        """What a title says is tested: up to three words that single out no part of it."""
        capitals = True
        definite = start > 0 and bool(parser.parse("THE", start - 1))
        for end, token in enumerate(parser.tokens[start : start + 3], start + 1):
            a_goal = parser.parse("extreme", end - 1) or parser.parse("adjective", end - 1)
            a_name = token.word[0].isalpha() and token.word not in PART_WORDS and not a_goal
            if not a_name or self._may_be_a_rule(parser, end - 1):
                return
            # Bare words in lower case, as in "of equal length", describe rather than name.
            capitals = capitals and parser.text[token.start].isupper()
            one_word = " " not in parser.quote(start, end)
            if definite or capitals or one_word or parser.parse("SUITE", end):
                yield end, True

    def match_remark(self, parser: Parser, start: int) -> Matches:
        """A reason for running or skipping a test, up to the next mark of punctuation."""
        if not parser.parse("REASON", start) and not parser.parse("BRACKETED_REASON", start - 1):
            return []
        end = start
        while end < len(parser.tokens) and parser.tokens[end].word not in {*SENTENCE_ENDS, *",)"}:
            if parser.tokens[end].word == "and" and parser.parse("clause", end + 1):
                break
            wish = end > start and parser.tokens[end].word in WISH_WORDS
            if wish or self._may_be_a_rule(parser, end):
                return []
            end += 1
        return [(end, Aside("remark"))] if end > start else []

    def _may_be_a_rule(self, parser: Parser, at: int) -> bool:
        word = parser.tokens[at].word
        names_a_quantity = word not in ("test", "tests") and self._quantities.is_named_by(word)
        return (
            word in DIRECTIVE_WORDS
            or word in NUMBER_WORDS
            or word[0].isdigit()
            or names_a_quantity
            or bool(parser.parse("id", at) or parser.parse("time_unit", at))
            or self._names.picks_out(word)
        )
