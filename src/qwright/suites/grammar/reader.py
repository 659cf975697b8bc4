"""A requirement in plain words into its meaning, with no language model."""

from collections.abc import Iterator

from pydantic import BaseModel

from qwright.errors import InputError, RequirementError
from qwright.suites.grammar import (
    asides,
    each_test_clauses,
    fixed_clauses,
    goal_clauses,
    lexicon,
    limit_clauses,
    phrases,
)
from qwright.suites.grammar.context import Context
from qwright.suites.grammar.drafts import add_draft, fixed_tests
from qwright.suites.grammar.hedges import check_hedges
from qwright.suites.grammar.limits import read_limits
from qwright.suites.grammar.names import TestNames, match_list
from qwright.suites.grammar.objective import read_objective
from qwright.suites.grammar.parser import TOO_MANY_PARTS, Matches, Parser, Rules, Terminal
from qwright.suites.grammar.quantities import Quantities, stem
from qwright.suites.grammar.refusals import example, kind_of_refusal
from qwright.suites.grammar.sentences import Chain, UnplacedError, read_clauses
from qwright.suites.grammar.spelling import with_repairs
from qwright.suites.grammar.statements import Aside, Fixed, Goal, Indifferent, Unit
from qwright.suites.grammar.tokens import tokenize
from qwright.suites.grounding import ground
from qwright.suites.requirement import Requirement
from qwright.suites.suite import SECONDS, Suite, TimeUnit
from qwright.suites.totals import is_counted

LONGEST_TEXT = 20_000
_PARTS = (lexicon, phrases, goal_clauses, limit_clauses, each_test_clauses, fixed_clauses, asides)
GRAMMAR = Rules().include(*(part.RULES for part in _PARTS))
_QUICK = ("digits", "name", "all_code", "adjective", "id", "label", "labelled", "REGRESSION")
GRAMMAR.beginnings = {name: name for name in _QUICK} | {
    "coverages": "name",
    "SIZE": "number",
    "range": "id",
    "tests": "some_tests",
}


class Reading(BaseModel):
    """A requirement, and each liberty that was taken in reading it."""

    requirement: Requirement
    notes: list[str] = []


def read_requirement(text: str, suite: Suite, time_unit: TimeUnit | None = None) -> Reading:
    """Read every word of the text on this data, or raise a RequirementError that says why not."""
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"the requirement has {len(text):,} characters; the limit is {LONGEST_TEXT:,}"
        )
    quantities = Quantities(suite, time_unit)
    plurals = {f"{word}s" for word in quantities.words if len(word) > 4}
    targets = (GRAMMAR.words | quantities.words | plurals | {"regression"}) - phrases.NUMBER_WORDS
    known, stuck = targets | phrases.NUMBER_WORDS, []
    try:
        for parser in _parsers(text, quantities, targets):
            try:
                return _read(Context(parser, quantities, read_clauses(parser)))
            except UnplacedError as error:
                stuck.append((parser, error.at))
            except RequirementError as error:
                if str(error) != TOO_MANY_PARTS:
                    add_draft(error, parser, quantities, known)
                raise
        parser, at = max(stuck, key=lambda place: place[0].tokens[place[1]].start)
        refusal = RequirementError("", kind_of_refusal(parser, at, quantities, known))
        add_draft(refusal, parser, quantities, known)
    except RecursionError:
        refusal = RequirementError(TOO_MANY_PARTS)
    raise refusal


def _read(context: Context) -> Reading:
    chain, quantities = context.chain, context.quantities
    check_hedges(chain, context)
    _note_liberties(chain, context)
    form, terms = read_objective(chain, context)
    constraints, each_test = read_limits(chain, terms, context)
    requirement = Requirement(
        form=form,
        terms=terms,
        constraints=constraints,
        each_test=each_test,
        include=fixed_tests(chain, context, runs=True),
        exclude=fixed_tests(chain, context, runs=False),
    )
    _check_asides(chain, requirement, context)
    ground(requirement, quantities.suite)
    _check_that_it_chooses(requirement, quantities)
    return Reading(requirement=requirement, notes=list(dict.fromkeys(context.notes)))


def _parsers(text: str, quantities: Quantities, targets: set[str]) -> Iterator[Parser]:
    """One that takes each line as a sentence, and then one that takes the text as wrapped prose."""
    terminals = _terminals(quantities)
    known = targets | phrases.NUMBER_WORDS | lexicon.EVERYDAY_WORDS
    tokens = [
        token if stem(token.word) in quantities.words else with_repairs(token, known, targets)
        for token in tokenize(text)
    ]
    yield Parser(text, tokens, GRAMMAR, terminals)
    if (unwrapped := [token for token in tokens if token.word != "\n"]) != tokens:
        yield Parser(text, unwrapped, GRAMMAR, terminals)


def _terminals(quantities: Quantities) -> dict[str, Terminal]:
    names = TestNames(quantities.suite)
    free_words = asides.Asides(quantities, names)

    def regression(parser: Parser, start: int) -> Matches:
        """Every test is a regression test, unless the data calls only some of them so."""
        said = parser.tokens[start].word == "regression"
        return [(start + 1, True)] if said and not names.picks_out("regression") else []

    return {
        "LATE_MIN": phrases.match_late_min,
        "PAUSE": phrases.match_pause,
        "digits": phrases.match_digits,
        "name": quantities.match,
        "coverages": quantities.match_coverages,
        "all_code": quantities.match_all_code,
        "SIZE": quantities.match_size,
        "adjective": quantities.match_adjective,
        "id": names.match_id,
        "label": names.match_label,
        "labelled": names.match_labelled,
        "range": names.match_range,
        "tests": match_list,
        "remark": free_words.match_remark,
        "SUBJECT_MATTER": free_words.match_subject,
        "PURPOSE": asides.match_purpose,
        "REGRESSION": regression,
    }


def _note_liberties(chain: Chain, context: Context) -> None:
    has_goal = any(isinstance(said.statement, Goal) for said in chain)
    as_written: set[int] = set()
    for said in chain:
        aside = said.statement
        if isinstance(aside, Aside) and aside.kind != "correction":
            as_written.update(range(said.start, said.end))
            if aside.kind in ("remark", "occasion", "background"):
                meaning = "a remark: it sets no rule"
            elif aside.kind == "title" or has_goal:
                meaning = "a title: it sets no goal and leaves no test out"
            else:
                meaning = "the goal of the fewest tests, chosen from all in the data"
            context.notes.append(f"{context.quote(said)} is taken as {meaning}.")
    parser = context.parser
    for at in range(len(parser.tokens)):
        for phrase in ("id", "label"):
            as_written.update(*(range(at, end) for end, _ in parser.found(phrase, at)))
    for at, token in enumerate(parser.tokens):
        if token.repairs and at not in as_written:
            meant = '" or "'.join(token.repairs)
            context.notes.append(f'"{parser.quote(at, at + 1)}" is read as "{meant}".')


def _check_asides(chain: Chain, requirement: Requirement, context: Context) -> None:
    """What the text says of units, or of what does not matter, must fit the rest."""
    used = {*requirement.quantities, *(rule.of for rule in requirement.each_test)}
    occasions: set[str] = set()
    for said in chain:
        if not isinstance(said.statement, Fixed):
            words = set(context.words(said.start, said.end)) - context.quantities.words
            here = words.intersection(lexicon.OCCASIONS)
            if here and occasions and here != occasions:
                raise context.ask(said, "is a second occasion. Write a requirement for each.")
            occasions |= here
        if isinstance(said.statement, Indifferent) and context.name(said.statement.of) in used:
            raise context.ask(said, "is about something that has a goal or a limit. Which holds?")
        if isinstance(stated := said.statement, Unit):
            name = context.name(stated.of)
            unit = context.quantities.units.get(name)
            if unit is None or SECONDS[unit] != stated.seconds:
                taken = f"in {unit}" if unit else "not as time"
                raise context.ask(
                    said, f"disagrees with {name}, which is read {taken}. Set --time-unit to match."
                )


def _check_that_it_chooses(requirement: Requirement, quantities: Quantities) -> None:
    """Refuse a goal that nothing opposes, whose answer would be no test or every test."""
    suite = quantities.suite
    senses = {term.sense for term in requirement.terms}
    columns = [term.of for term in requirement.terms if not is_counted(suite, term.of)]
    if len(senses) > 1 or any(suite.column(name).min() < 0 for name in columns):
        return
    directions = {limit.op[0] for limit in requirement.constraints}
    if senses == {"min"} and not (directions - {"<"} or requirement.include):
        question = "running no test would be best. What must be kept?"
    elif senses == {"max"} and not (
        directions - {">"} or requirement.exclude or requirement.each_test
    ):
        question = "running every test would be best. What is the budget?"
    else:
        return
    raise RequirementError(
        f'Nothing opposes the goal, so {question} For example: "{example(quantities)}"'
    )
