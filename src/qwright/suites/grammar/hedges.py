"""Rules that parse, yet are asked about, commented out or changed by the remark after them."""

import re

from qwright.suites.grammar.context import Context
from qwright.suites.grammar.sentences import Chain
from qwright.suites.grammar.statements import Aside, Fixed, Said
from qwright.suites.grammar.tokens import split

# Free words can say anything, so a remark must show that it is a reason: by "because", or by a
# word that speaks against a skipped test or for a required one.
_GIVES_A_REASON = frozenset(split("because since as"))
_AGAINST = frozenset(
    split("""broken flaky flakey quarantined obsolete deprecated unstable unreliable outdated stale
    buggy slow expensive redundant duplicate duplicates disabled retired replaced destructive manual
    dead useless irrelevant unsupported blocked need needs require requires use uses depend depends
    fail fails failing hang hangs hanging crash crashes crashing break breaks flake flakes timing
    timeout timeouts leak leaks wipe wipes delete deletes corrupt corrupts destroy destroys reset
    resets reboot reboots hit hits touch touches forever ages work works""")
)
_IN_FAVOUR = frozenset(
    split("""critical essential vital important crucial key blocker blockers sanity smoke cover
    covers guard guards check checks verify verifies protect protects catch catches caught find
    finds found fail fails failed""")
)
# Said of a required test, these bring in another test or change how its cost is counted.
_ENTAILS = frozenset(
    split("""not need needs require requires depend depends dependent dependency rely relies uses
    follow follows prerequisite setup conflict conflicts free extra top counted counts cached
    background separately""")
)
_COMMENT = re.compile(r"\s*+#++\s")
_ASKS_FOR_TESTS = frozenset(split("what which how you"))


def check_hedges(chain: Chain, context: Context) -> None:
    """Refuse a text in which a rule may not be meant to hold as it stands."""
    rule: Said | None = None
    for said in chain:
        if not isinstance(said.statement, Aside):
            rule = said
            _check_that_it_is_stated(said, context)
        elif said.statement.kind == "remark" and rule and isinstance(rule.statement, Fixed):
            words = context.words(said.start, said.end)
            if not _is_a_reason(words, runs=rule.statement.runs):
                raise context.ask(
                    said, "may change the rule before it. Write it as a rule, or leave it out."
                )


def _is_a_reason(words: list[str], *, runs: bool) -> bool:
    if runs and not _ENTAILS.isdisjoint(words):
        return False
    return words[0] in _GIVES_A_REASON or not (_IN_FAVOUR if runs else _AGAINST).isdisjoint(words)


def _check_that_it_is_stated(said: Said, context: Context) -> None:
    text, tokens = context.parser.text, context.parser.tokens
    first = tokens[said.start].start
    if _COMMENT.match(text, text.rfind("\n", 0, first) + 1, first):
        raise context.ask(said, 'may be commented out. Remove the "#" or the line.')
    closing = context.closing(said.end)
    asked = text.startswith("?", tokens[closing].start)
    if asked and not context.has(_ASKS_FOR_TESTS, context.opening(said.start), closing):
        raise context.ask(said, "is put as a question. Write only what must hold.")
