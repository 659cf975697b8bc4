"""Clauses that limit each test's own value, such as "no test over 5 s"."""

from dataclasses import replace

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.statements import NEGATED, Amount, Limit, Quantity, Statements
from qwright.suites.requirement import Comparison

RULES = Rules()
rule = RULES.add

RULES.constants("WHICH", {True: "[that | which] [MUST] [LAST | is | are]"})
RULES.constants(
    "HAVING", {True: "with [a] | whose | where | [that | which | MUST] (has | have) [a]"}
)


@rule(
    "condition",
    "WHICH <op:bound> <amount:measure> [to run]",
    "HAVING <op:bound> <amount:measure>",
    "HAVING <quantity> [is | of] <op:bound> <amount>",
    "(WHICH | HAVING) <amount:measure> <op:late_bound>",
)
def _condition(op: Comparison, amount: Amount, quantity: Quantity | None = None) -> Limit | None:
    measure = amount.applied_to(quantity)
    return Limit(measure, op, each=True) if measure else None


@rule("condition", "HAVING (zero | no) <quantity>", "HAVING <quantity> [is | of | '='] (zero | 0)")
def _none_of(quantity: Quantity) -> Limit:
    return Limit(Amount(0, None, quantity), "<=", each=True)


@rule(
    "clause",
    "(each | every) [single | selected | individual] TEST <condition>",
    "(only [PICK | use | consider] | (PICK | use | consider) only) TESTS <condition> [each]",
)
def _each(condition: Limit) -> Statements:
    return (condition,)


@rule(
    "clause",
    "[with] no [single | individual] (TEST | TESTS) <condition> [each]",
    "[with] none <condition> | TESTS <condition> (are not allowed | are excluded | NOT run)",
    "nothing (that | which) <condition>",
    """(SKIP | drop | remove | NOT PICK)
        ([all | any | the] TESTS | (any | every | a) TEST | anything) <condition>""",
)
def _none(condition: Limit) -> Statements | None:
    return (replace(condition, op=NEGATED[condition.op]),) if condition.op in NEGATED else None


RULES.constants("TESTS_WHOSE", {True: "TESTS (where | whose)"})
RULES.constants("EACH", {True: "each | apiece | (per | for each | for any | a) [single] TEST"})


@rule(
    "clause",
    "[with | LAST] <op:bound> <amount:measure> EACH",
    "<amount:measure> (EACH <op:late_bound> | <op:late_bound> EACH)",
    "<quantity> (EACH <op:bound> <amount> | <op:bound> <amount> EACH)",
    "each <op:bound> <amount:measure>",
)
def _apiece(op: Comparison, amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    condition = _condition(op, amount, quantity)
    return (condition,) if condition else None
