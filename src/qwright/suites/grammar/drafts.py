"""What is understood of a text that is refused, and what is left to ask."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from qwright.errors import RequirementError
from qwright.suites.grammar.context import ClauseError, Context
from qwright.suites.grammar.hedges import check_hedges
from qwright.suites.grammar.limits import read_limits
from qwright.suites.grammar.objective import read_objective
from qwright.suites.grammar.parser import Parser
from qwright.suites.grammar.quantities import Quantities
from qwright.suites.grammar.refusals import FILE_CAN, example, question_about
from qwright.suites.grammar.sentences import Chain, Gap, read_clauses
from qwright.suites.grammar.statements import Aside, Fixed, Goal, Limit, Scale, Weights
from qwright.suites.requirement import Group, Requirement
from qwright.suites.spec import partial_draft
from qwright.wording import listed

Read = TypeVar("Read")

_MOST_TRIES = 8
_MOST_QUESTIONS, _QUESTIONS_SAID = 20, 4


def fixed_tests(chain: Chain, context: Context, *, runs: bool) -> list[str | Group]:
    """The tests that always run, or those that never do."""
    named: dict[str | Group, None] = {}
    for said in chain:
        if isinstance(fixed := said.statement, Fixed) and fixed.runs == runs:
            if fixed.tests.doubt:
                raise ClauseError(fixed.tests.doubt, said)
            context.notes += fixed.tests.notes
            named |= dict.fromkeys(fixed.tests.entries)
    return list(named)


def add_draft(
    refusal: RequirementError, parser: Parser, quantities: Quantities, known: set[str]
) -> None:
    """Add to a refusal what was understood, each question that is left, and a draft of the two."""
    gaps: list[Gap] = []
    draft = _Draft(Context(parser, quantities, read_clauses(parser, gaps)), gaps)
    unplaced: list[tuple[str, str]] = []
    sentences = [str(refusal)] * bool(str(refusal))
    for gap in draft.gaps:
        words = parser.quote(gap.start, gap.end)
        asked = len(unplaced) < _MOST_QUESTIONS
        question = gap.question or (question_about(parser, gap, quantities, known) if asked else "")
        unplaced.append((words, question))
        short = textwrap.shorten(words, 200, placeholder=" ...")
        sentences.append(gap.question or f'Cannot place "{short}". {question}')
    if str(refusal) and str(refusal) not in (question for _, question in unplaced):
        unplaced.append((" ".join(parser.text.split()), str(refusal)))
    sentences = list(dict.fromkeys(sentences))
    if more := len(sentences[_QUESTIONS_SAID:]):
        sentences[_QUESTIONS_SAID:] = [f"The draft asks about {more:,} more."]
    if draft.clauses:
        sentences.append(f"Understood: {listed(draft.clauses)}.")
    elif not str(refusal) and FILE_CAN not in sentences[0]:
        sentences.append(f'A wording that works on this data: "{example(quantities)}"')
    if not str(refusal):
        sentences.append("For free wording, name a language model with --model.")
    refusal.args = (" ".join(sentences),)
    refusal.draft = partial_draft(draft.keys, unplaced, quantities.suite, quantities.time_unit)


class _Draft:
    """Reads each part of a requirement by itself, and sets aside the clauses that stop it."""

    def __init__(self, context: Context, gaps: list[Gap]) -> None:
        self._context, self.gaps = context, gaps
        self._read(check_hedges, object)
        form, terms = self._read(read_objective, Goal | Weights | Scale) or ("totals", [])
        limits = self._read(lambda chain, known: read_limits(chain, terms, known), Limit)
        constraints, each_test = limits or ([], [])
        self._read(lambda *given: [fixed_tests(*given, runs=runs) for runs in (True, False)], Fixed)
        self.keys: dict[str, Any] = Requirement.model_construct(
            form=form,
            terms=terms,
            constraints=constraints,
            each_test=each_test,
            include=fixed_tests(self._context.chain, context, runs=True),
            exclude=fixed_tests(self._context.chain, context, runs=False),
        ).model_dump(exclude_defaults=True)
        self.gaps.sort(key=lambda gap: gap.start)

    @property
    def clauses(self) -> list[str]:
        """The clauses that were understood, as they were written."""
        rules = (said for said in self._context.chain if not isinstance(said.statement, Aside))
        return list(dict.fromkeys(map(self._context.quote, rules)))

    def _read(self, read: Callable[[Chain, Context], Read], kinds: Any) -> Read | None:
        for tries_left in reversed(range(_MOST_TRIES)):
            chain = self._context.chain
            try:
                return read(chain, self._context)
            except RequirementError as error:
                starts = {said.start for said in chain if isinstance(said.statement, kinds)}
                if isinstance(error, ClauseError) and tries_left:
                    starts = {error.said.start}
                if not starts:
                    return None
                spans = {said.start: said.end for said in chain if said.start in starts}
                self.gaps += [Gap(start, end, str(error)) for start, end in spans.items()]
                kept = tuple(said for said in chain if said.start not in starts)
                self._context = replace(self._context, chain=kept)
        return None
