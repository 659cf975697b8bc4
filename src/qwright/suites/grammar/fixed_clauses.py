"""Clauses that name tests which always run, or never do."""

from dataclasses import replace

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.statements import Fixed, Statements, Tests
from qwright.suites.requirement import Group

RULES = Rules()
rule = RULES.add

RULES.word_class("THROUGH", "to | through | thru | '-' | '..' | up to [and including]")
RULES.word_class("EQUALS", "[is | '=' | '==' | ':']")
RULES.word_class("NEW_LINE", "'\\n' | '¶'")
RULES.constants(
    "separator", {"and": "[',' | [','] (and | plus) | [','] NEW_LINE]", "or": "[','] (or | nor)"}
)
RULES.word_class("RUN", "run | include | keep | select | pick | choose | execute | use")
RULES.word_class("RUNS", "run | be CHOSEN | stay [in]")
RULES.word_class("ENSURE", "((make | making) sure | ensure | ensuring | [i | we] require) [that]")
RULES.word_class("GOES", "be GONE")
RULES.alias(
    "some_tests",
    "<tests:id> | '\"' <tests:id> '\"' | '[' <tests> ']'",
    "[[everything | all [TESTS] | TESTS] from] <tests:range> [INCLUSIVE]",
    "(all [of] [the] | every) (<tests:labels> | <tests:labelled>) (TEST | TESTS)",
    "every <tests:labels>",
    "(all [the] TESTS | everything | anything) <tests:group>",
)
RULES.alias(
    "group",
    "(in | from | under) <tests:id> | (with | where | whose | in) <tests:labelled>",
    "(that | which) [are | is | have] <tests:label>",
)


@rule(
    "group",
    "[(that | which) (are | is)] (tagged | marked | labelled | labeled) [as | with] <label>",
)
def _marked(label: Tests) -> Tests:
    markers = tuple(group for group in label.entries if isinstance(group, Group) and group.marker)
    return replace(label, named=markers) if markers else label


@rule(
    "some_tests", "[the] ((<tests:labels> | <tests:labelled>) (TEST | TESTS) | TESTS <tests:group>)"
)
def _group(tests: Tests) -> Tests:
    return replace(tests, loose_group=True)


@rule("some_tests", "[the] [UNFIT] (TEST | TESTS | id | ids) ['#'] (<tests:id> | <tests:range>)")
@rule("some_tests", "'#' <tests:id>")
def _called_tests(tests: Tests) -> Tests:
    return replace(tests, bare_number=False)


@rule("some_tests", "any <tests:labels> (TEST | TESTS)")
def _any_of(tests: Tests) -> Tests:
    return replace(tests, any_of=True)


@rule("labels", "<label> [<also:label>]")
def _labels(label: Tests, also: Tests | None = None) -> Tests:
    if also is None:
        return label
    others = set(also.ids)
    both = tuple(test for test in label.ids if test in others)
    doubt = label.doubt or also.doubt or (None if both else "No test has both of those labels.")
    note = f"Two labels together are read as {len(both):,} tests; a rerun keeps this list."
    return Tests(both, (note,), doubt)


RULES.word_class("UNFIT", "broken | flaky | quarantined | obsolete | deprecated | unstable")
RULES.word_class("IS_UNFIT", "(is | are) [currently | known to be] UNFIT")
RULES.word_class("IS_VITAL", "(is | are) (critical | essential | vital | important)")
RULES.word_class("SO", "[',' | '-' | ';' | '.' | ':'] [so | and] [please]")
RULES.word_class("THEM", "it | them")
RULES.word_class("THESE", "(the following | these) [TESTS]")
RULES.word_class("LISTING", "[[THESE] ':' | '='] [NEW_LINE]")
RULES.word_class("REGARDLESS", "no matter what | regardless | every time | in any case | always")


@rule(
    "clause",
    """(always | [always] FIRMLY [always] | (make | be) sure to | definitely | force) RUN LISTING
        [both] <tests>""",
    "(include | including | require | pin | force) LISTING <tests>",
    "SELECTION FIRMLY [always] (contain | include) LISTING <tests>",
    "THESE (FIRMLY [always] RUNS | are (required | mandatory)) LISTING <tests>",
    "(required | mandatory | must (have | haves | run) | whitelist) [TESTS] LISTING <tests>",
    "(always RUN | RUN | add) <tests> REGARDLESS",
    "<tests> IS_VITAL SO ([always] (run | include | keep) THEM | FIRMLY [always] RUNS)",
    "<tests> FIRMLY RUNS REGARDLESS | (i | we) always (need | want) <tests>",
    "[with] <tests> (FIRMLY [always] RUNS | [is | are] always (runs | CHOSEN) | stays [in])",
    """<tests> [is | are] (a must [have | run] | musts | required | mandatory | included | kept
        | non negotiable)""",
    "ENSURE <tests> ([always] (runs | run) | (is | are) [always] CHOSEN)",
)
def _always(tests: Tests) -> Statements | None:
    return None if tests.joined_by_or or tests.any_of else (Fixed(tests, runs=True),)


@rule("clause", "(keep | keeping | (i | we) need) LISTING <tests>", "keep <tests> in")
def _keep(tests: Tests) -> Statements | None:
    # "keep 20" may well be a count.
    return None if tests.bare_number else _always(tests)


@rule("clause", "run LISTING <tests>")
def _run(tests: Tests) -> Statements | None:
    return None if tests.loose_group else _keep(tests)


@rule(
    "clause", "(NOT | without) (SKIP | REMOVE | LOSE | forget) LISTING <tests>", "<tests> NOT GOES"
)
def _never_skipped(tests: Tests) -> Statements:
    return (Fixed(tests, runs=True),)


@rule(
    "clause",
    "[SELECTION] NOT (RUN | contain | consider) LISTING <tests>",
    "(without [running] | RUN neither | (i | we) (do not | never) want) LISTING <tests>",
    "(under no circumstances RUN | THESE (NOT RUNS | FIRMLY GOES)) LISTING <tests>",
    "<tests> ([IS_UNFIT and] NOT RUNS | never runs | (is | are) never CHOSEN)",
    "(neither | none of) <tests> MUST RUNS",
    "ENSURE <tests> (is | are) (not | never) CHOSEN",
)
def _never(tests: Tests) -> Statements:
    return (Fixed(tests, runs=False),)


@rule(
    "clause",
    "[always] (SKIP | ban | blacklist) LISTING <tests>",
    "(SKIP | remove | drop) <tests> from (THE SUBSET | consideration)",
    "(excluded | forbidden | banned | disabled) [TESTS] LISTING <tests>",
    "(leave | keep) <tests> out [of THE SUBSET]",
    "<tests> IS_UNFIT SO (SKIP THEM | leave THEM out | NOT RUN THEM)",
    """<tests> ([is | are] (excluded | banned | left out)
        | (is | are) (a no [go] | out | off limits)
        | [IS_UNFIT and] FIRMLY GOES | stays out)""",
)
def _skipped(tests: Tests) -> Statements | None:
    return None if tests.joined_by_or else _never(tests)


@rule("clause", "(drop | dropping | remove | no | never) LISTING <tests>")
def _dropped(tests: Tests) -> Statements | None:
    return None if tests.bare_number else _skipped(tests)
