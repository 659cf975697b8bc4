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
RULES.constants("RUNS", {True: "run | be (run | included | kept | selected | in) | stay [in]"})
RULES.constants("GOES", {True: "be (skipped | excluded | dropped | removed | left out)"})


@rule(
    "some_tests",
    "<tests:id> | '\"' <tests:id> '\"'",
    "[[everything | all [TESTS] | TESTS] from] <tests:range> [INCLUSIVE]",
    "(everything | [all] [the] TESTS) (in | from | under) <tests:id>",
    "(all [of] [the] | the | any) <tests:labels> TESTS | [every | any] <tests:labels> (TEST | TESTS)",
    "([all] [the] TESTS | everything | anything) (with | where | whose | in) <tests:labelled>",
    "([all] [the] TESTS | everything | anything) (tagged | marked | labelled | labeled) <tests:label>",
)
def _some_tests(tests: Tests) -> Tests:
    return tests


@rule("some_tests", "[the] (TEST | TESTS | id | ids) ['#'] (<tests:id> | <tests:range>)")
@rule("some_tests", "'#' <tests:id>")
def _called_tests(tests: Tests) -> Tests:
    return replace(tests, bare_number=False)


@rule("labels", "<label> [<also:label>]")
def _labels(label: Tests, also: Tests | None = None) -> Tests:
    if also is None:
        return label
    others = set(also.ids)
    both = tuple(test for test in label.ids if test in others)
    doubt = label.doubt or also.doubt or (None if both else "No test has both of those labels.")
    return Tests(both, label.notes + also.notes, doubt)


RULES.constants("LISTING", {True: "[':' | '='] [NEW_LINE] [both]"})
RULES.constants(
    "REGARDLESS", {True: "no matter what | regardless | every time | in any case | always"}
)


@rule(
    "clause",
    "(always | [always] MUST [always] | (make | be) sure to | definitely | force) RUN LISTING <tests>",
    "(include | including | require | pin | force) LISTING <tests>",
    "(required | mandatory | always | must (have | haves) | whitelist) [TESTS] LISTING <tests>",
    "(always RUN | RUN) <tests> REGARDLESS",
    "<tests> ((must | should | (has | have | needs | need) to) [always] RUNS | always (runs | run))",
    "<tests> [is | are] (a must | musts | required | mandatory)",
    "make sure [that] <tests> ([always] (runs | run) | (is | are) (run | included | in))",
)
def _always(tests: Tests) -> Statements | None:
    return None if tests.joined_by_or else (Fixed(tests, runs=True),)


@rule("clause", "(run | keep | keeping | select) LISTING <tests>", "keep <tests> in")
def _run(tests: Tests) -> Statements | None:
    # "run 20" may well be a count.
    return None if tests.bare_number else _always(tests)


@rule("clause", "(NOT | without) (SKIP | LOSE | forget) LISTING <tests>", "<tests> NOT GOES")
def _never_skipped(tests: Tests) -> Statements:
    return (Fixed(tests, runs=True),)


@rule("clause", "(NOT RUN | without [running] | never) LISTING <tests>", "<tests> NOT RUNS")
def _never(tests: Tests) -> Statements:
    return (Fixed(tests, runs=False),)


@rule(
    "clause",
    "[always] (SKIP | ban | blacklist | excluded) LISTING <tests>",
    "(leave | keep) <tests> out | (no | not) <tests>",
    "<tests> ((is | are) (a no | out | excluded | banned | off limits) | (must | should) GOES)",
)
def _skipped(tests: Tests) -> Statements | None:
    return None if tests.joined_by_or else _never(tests)
