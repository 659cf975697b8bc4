"""Clauses that limit each test's own value, such as "no test over 5 s"."""

from dataclasses import replace

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.statements import NEGATED, Amount, Limit, Quantity, Statements
from qwright.suites.requirement import Comparison

RULES = Rules()
rule = RULES.add

RULES.word_class("WHICH", "[that | which] [MUST] [LAST | is | are]")
RULES.word_class("HAVING", "with [a] | whose | where | [that | which | MUST] (has | have) [a]")


@rule(
    "condition",
    "WHICH <op:bound> <amount:measure> [to run]",
    "HAVING <op:bound> <amount:measure>",
    "[that | which] NOT [LAST] <op:denied> <amount:measure> [to run]",
    "HAVING <quantity> (<op:relation> | is <op:bound>) <amount>",
    "(WHICH | HAVING) <amount:measure> <op:late_bound>",
    "HAVING <quantity> [is | of] <amount> <op:late_bound>",
    "'s <quantity> <op:relation> <amount>",
)
def _condition(op: Comparison, amount: Amount, quantity: Quantity | None = None) -> Limit | None:
    measure = amount.applied_to(quantity)
    return Limit(measure, op, each=True) if measure else None


@rule("condition", "HAVING (zero | no) <quantity>", "HAVING <quantity> [is | of | '='] (zero | 0)")
def _none_of(quantity: Quantity) -> Limit:
    return Limit(Amount(0, None, quantity), "<=", each=True)


@rule(
    "clause",
    "((each | every) [single | selected | individual] TEST | individual TESTS) <condition>",
    "each [one | of them] <condition>",
    "(only [PICK | use | consider] | (PICK | use | consider) only) TESTS <condition> [each]",
)
def _each(condition: Limit) -> Statements:
    return (condition,)


@rule(
    "clause",
    "[with] no [single | individual] (TEST | TESTS) <condition> [each]",
    "[with] none [of (them | the [selected] TESTS)] <condition>",
    """([all] TESTS | any TEST | anything) <condition>
        (are not allowed | (are | is) GONE | FIRMLY GOES | NOT RUNS)""",
    "nothing (that | which) <condition>",
    """(SKIP | drop | remove | NOT PICK)
        ([all | any | the] TESTS | (any | every | a) TEST | anything) <condition>""",
)
def _none(condition: Limit) -> Statements | None:
    return (replace(condition, op=NEGATED[condition.op]),) if condition.op in NEGATED else None


# After these words, a limit of any size may be one for each test.
RULES.word_class(
    "OF_EACH_TEST",
    "TESTS (where | whose | (that | which) (take | cost)) | (max | maximum) test duration",
)
RULES.word_class("EACH", "each | apiece | (per | for each | for any | a) [single] TEST")


@rule(
    "clause",
    "[with | LAST] <op:bound> <amount:measure> EACH",
    "<amount:measure> (EACH <op:late_bound> | <op:late_bound> EACH)",
    "<quantity> (EACH | of (each | every | any) [single] TEST) <op:relation> <amount>",
    "<quantity> <op:relation> <amount> EACH",
)
def _apiece(op: Comparison, amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    condition = _condition(op, amount, quantity)
    return (condition,) if condition else None


@rule(
    "clause",
    "[with] [a] <quantity> BUDGET (EACH [IS] <amount> | [IS] <amount> EACH)",
    "[with] [a] per TEST (<quantity> BUDGET [IS] <amount> | BUDGET [IS] <amount:measure>)",
    "[with] [a] (max | maximum) <quantity> (EACH [IS] <amount> | [IS] <amount> EACH)",
)
def _cap_apiece(amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    return _apiece("<=", amount, quantity)
