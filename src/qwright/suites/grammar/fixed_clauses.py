"""Clauses that name tests which always run, or never do."""

from dataclasses import replace

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.statements import Fixed, Statements, Tests

RULES = Rules()
rule = RULES.add

RULES.constants("THROUGH", {True: "to | through | thru | '-' | '..' | up to [and including]"})
RULES.constants("EQUALS", {True: "[is | '=' | '==' | ':']"})
RULES.constants("NEW_LINE", {True: "'\\n' | '¶'"})
RULES.constants(
    "separator", {"and": "[',' | [','] (and | plus) | [','] NEW_LINE]", "or": "[','] (or | nor)"}
)
RULES.constants("RUN", {True: "run | include | keep | select | pick | execute | use"})
RULES.constants("RUNS", {True: "run | be CHOSEN | stay [in]"})
RULES.constants("ENSURE", {True: "(make sure | ensure) [that]"})
RULES.constants("GOES", {True: "be (skipped | excluded | dropped | removed | left out)"})


@rule(
    "some_tests",
    "<tests:id> | '\"' <tests:id> '\"' | '[' <tests> ']'",
    "[[everything | all [TESTS] | TESTS] from] <tests:range> [INCLUSIVE]",
    "(everything | [all] [the] TESTS) (in | from | under) <tests:id>",
    "[all [of] [the] | the | every] <tests:labels> (TEST | TESTS)",
    "([all] [the] TESTS | everything | anything) (with | where | whose | in) <tests:labelled>",
    """([all] [the] TESTS | everything | anything) (tagged | marked | labelled | labeled)
        <tests:label>""",
)
def _some_tests(tests: Tests) -> Tests:
    return tests


@rule("some_tests", "[the] (TEST | TESTS | id | ids) ['#'] (<tests:id> | <tests:range>)")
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
    return Tests(both, label.notes + also.notes, doubt)


RULES.constants("UNFIT", {True: "broken | flaky | quarantined | obsolete | deprecated | unstable"})
RULES.constants("THEM", {True: "it | them"})
RULES.constants("LISTING", {True: "[':' | '='] [NEW_LINE]"})
RULES.constants(
    "REGARDLESS", {True: "no matter what | regardless | every time | in any case | always"}
)


@rule(
    "clause",
    """(always | [always] FIRMLY [always] | (make | be) sure to | definitely | force) RUN LISTING
        [both] <tests>""",
    "(include | including | require | pin | force | SELECTION FIRMLY contain) LISTING <tests>",
    "(required | mandatory | must (have | haves) | whitelist) [TESTS] LISTING <tests>",
    "(always RUN | RUN) <tests> REGARDLESS",
    "<tests> (FIRMLY [always] RUNS | always (runs | run) | stays [in])",
    """<tests> [is | are] (a must [have | run] | musts | required | mandatory | included | kept
        | non negotiable)""",
    "ENSURE <tests> ([always] (runs | run) | (is | are) [always] CHOSEN)",
)
def _always(tests: Tests) -> Statements | None:
    return None if tests.joined_by_or or tests.any_of else (Fixed(tests, runs=True),)


@rule("clause", "(run | keep | keeping | (i | we) need) LISTING <tests>", "keep <tests> in")
def _run(tests: Tests) -> Statements | None:
    # "run 20" may well be a count.
    return None if tests.bare_number else _always(tests)


@rule(
    "clause", "(NOT | without) (SKIP | REMOVE | LOSE | forget) LISTING <tests>", "<tests> NOT GOES"
)
def _never_skipped(tests: Tests) -> Statements:
    return (Fixed(tests, runs=True),)


@rule(
    "clause",
    "(NOT RUN | without [running] | RUN neither) LISTING <tests>",
    "<tests> (NOT RUNS | never runs) | (neither | none of) <tests> MUST RUNS",
    "ENSURE <tests> (is | are) (not | never) CHOSEN",
)
def _never(tests: Tests) -> Statements:
    return (Fixed(tests, runs=False),)


@rule(
    "clause",
    "[always] (SKIP | ban | blacklist) LISTING <tests> [from THE SUBSET]",
    "(excluded | forbidden | banned) [TESTS] LISTING <tests>",
    "(leave | keep) <tests> out",
    "<tests> (is | are) UNFIT [',' | '-'] [so] (SKIP THEM | leave THEM out | NOT RUN THEM)",
    """<tests> ([is | are] (excluded | banned) | (is | are) (a no [go] | out | off limits)
        | FIRMLY GOES | stays out)""",
)
def _skipped(tests: Tests) -> Statements | None:
    return None if tests.joined_by_or else _never(tests)


@rule("clause", "(drop | dropping | remove | no | never) LISTING <tests>")
def _dropped(tests: Tests) -> Statements | None:
    return None if tests.bare_number else _skipped(tests)
