"""Clauses that limit a total, or what may be lost of it."""

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.statements import NEGATED, Amount, Limit, Quantity, Statements, Verb
from qwright.suites.requirement import Comparison

RULES = Rules()
rule = RULES.add

RULES.constants(
    "verb",
    {
        "keep": "[still] KEEP",
        "pick": "PICK [only | just] | only | just",
        "with": "(with | using) [only | just] | for | given",
        "<=": """[only] SPEND [only] | keep (only | just) | only keep
            | [LAST] (in | into) [only | just] | on a
            | [INSIDE] [a | THE] BUDGET [IS]""",
    },
)
RULES.constants("INSIDE", {True: "with | on | in | within | under | given"})
RULES.constants(
    "REQUIRE",
    {True: "where | whose | (such | constraint) that | (so | ensure | make sure | require) [that]"},
)
RULES.constants(
    "AMOUNT_TO", {True: "LAST [to] | (add | adds | sum | sums) [up] to | total | reach"}
)
RULES.constants("LEAD_IN", {True: "[SUBJECT] (KEEP | get | bring | HAVE) | with | for | REQUIRE"})
RULES.constants(
    "SUBJECT",
    {
        True: """SELECTION MUST [still | only] | it | they | we [still] | MUST
            | (i | we) (need | want) SELECTION to"""
    },
)


@rule(
    "clause",
    "[SUBJECT] [<verb> | HAVE | AMOUNT_TO] <op:bound> [a | THE] <amount:measure> [IN_TOTAL]",
    "[SUBJECT] [<verb> | LAST] <amount:measure> [IN_TOTAL] <op:late_bound> [IN_TOTAL]",
    "[SUBJECT] [<verb> | LAST] <amount:measure> [IN_TOTAL] ',' <op:late_bound> PAUSE",
    "[SUBJECT] [LAST] (INSIDE | into) (a | THE) <amount:measure> <op:late_bound>",
    "[with] (a | THE) <amount:duration> <op:late_bound>",
    "[SUBJECT] [<verb> | LAST] <op:bound> <amount:duration> (long | to (run | finish))",
    "(keep | keeping | get | bring) SELECTION [down] [to] <op:bound> <amount:measure> [IN_TOTAL]",
    "[LEAD_IN] <quantity> [':' | MUST] [AMOUNT_TO | to | of] <op:bound> <amount> [IN_TOTAL]",
    "[REQUIRE] <quantity> (is | are) (<op:bound> <amount> [IN_TOTAL] | <amount> <op:late_bound>)",
    "[LEAD_IN] <quantity> [':' | '=' | [MUST] AMOUNT_TO | at | to | of] <amount> <op:late_bound>",
    "(increase | raise | bring) <quantity> [up] to <op:bound> <amount>",
    "CUT <quantity> [down] to <op:bound> <amount>",
    "[IN_TOTAL] [':'] <op:bound> <amount:duration>",
    """<op:bound> <amount:measure>
        (MUST (remain | run | (be | stay | remain) (CHOSEN | preserved | covered | killed))
        | [is | are] allowed)""",
)
def _bounded(
    op: Comparison, amount: Amount, quantity: Quantity | None = None, verb: str | None = None
) -> Statements | None:
    measure = amount.applied_to(quantity)
    return (Limit(measure, op),) if measure else None


@rule(
    "fact",
    "<quantity> (is | are) (<strict> | at least | exactly | <amount> <late_bound>)",
    "(we | it | they) (have | has | take | takes | run | runs) (more | longer | over | at least)",
)
def _fact(**_: object) -> bool:
    return True


@rule("clause", "[SUBJECT] [<verb>] <amount> (or <op:bound_word> | '+') <quantity>")
@rule("clause", "[SUBJECT] [<verb>] <amount:portion> (or <op:bound_word> | '+') of <quantity>")
def _or_more(
    amount: Amount, quantity: Quantity, op: Comparison = ">=", verb: str | None = None
) -> Statements | None:
    return _bounded(op, amount, quantity)


RULES.constants("bound_word", {"<=": "fewer | less", ">=": "more"})


@rule(
    "clause",
    "[SUBJECT] NOT [KEEP | PICK | SPEND | LAST] <strict> <amount:measure> [IN_TOTAL]",
    "without [KEEP | PICK | SPEND | LAST] <strict> <amount:measure> [IN_TOTAL]",
    "[REQUIRE] <quantity> NOT [AMOUNT_TO | drop | fall] <strict> <amount> [IN_TOTAL]",
    "(NOT let | without) <quantity> [LAST | drop | fall | dropping | falling] <strict> <amount>",
)
def _forbidden(
    strict: Comparison, amount: Amount, quantity: Quantity | None = None
) -> Statements | None:
    return _bounded(NEGATED[strict], amount, quantity)


@rule(
    "clause",
    "[SELECTION MUST [still | only]] [<verb>] <amount:measure> [IN_TOTAL]",
    "[SUBJECT] [<verb>] <amount:everything>",
    "<quantity> (':' | '=' | MUST (be | stay | remain) [at]) <amount>",
    "(KEEP | SPEND | with) <quantity> (at | of) <amount>",
)
def _undirected(
    amount: Amount, verb: Verb | Comparison = "pick", quantity: Quantity | None = None
) -> Statements | None:
    measure = amount.applied_to(quantity)
    return (Limit(measure, verb),) if measure else None


RULES.constants(
    "WE_HAVE",
    {
        True: """(i | we | you) ['ve] [only | now] (have [got] | get | got) [only]
            | there (is | are) [only]"""
    },
)


@rule(
    "clause",
    "WE_HAVE [a] <amount:duration> [[of] <quantity>] [IN_TOTAL | BUDGET | to (spare | spend)]",
    "WE_HAVE (time | room | budget) for <amount:measure>",
    "WE_HAVE a BUDGET of (<amount:measure> | <amount> for <quantity>)",
    "<amount:duration> (available | to spare | to spend)",
    "(limit | cap | restrict) [yourself | SELECTION] (to | at) <amount:measure>",
    "(limit | cap | restrict | CUT) <quantity> [down] (to | at) <amount>",
    "<quantity> is (limited | capped) (to | at) <amount>",
    "CUT (SELECTION | FULL_SUITE) [down] to <amount:measure>",
    "[INSIDE] [a | THE] <quantity> BUDGET [IS] <amount>",
    "[with] [a | THE] (max | maximum) [allowed] <quantity> [IS] <amount>",
    "<quantity> (max | maximum) IS <amount>",
)
def _at_most(amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    return _bounded("<=", amount, quantity)


@rule("clause", "WE_HAVE <op:bound> <amount:duration>")
@rule("clause", "CUT (SELECTION | FULL_SUITE) [down] to <op:bound> <amount:measure>")
def _at_most_in_so_many_words(op: Comparison, amount: Amount) -> Statements | None:
    return (Limit(amount, op),) if op in ("<", "<=") else None


@rule(
    "clause",
    "[with] [a | THE] (min | minimum | required) <quantity> [IS] <amount>",
    "<quantity> (min | minimum | floor) IS <amount>",
)
def _at_least(amount: Amount, quantity: Quantity) -> Statements | None:
    return _bounded(">=", amount, quantity)


RULES.constants("INCLUSIVE", {True: "[','] inclusive | '(' inclusive ')'"})


@rule("span", "between <low:amount> and | [from] <low:amount> (to | '-' | '..')")
def _span(low: Amount) -> Amount:
    return low


@rule(
    "clause",
    "[SUBJECT] [<verb> | LAST] <low:span> <high:measure> [INCLUSIVE] [IN_TOTAL]",
    "[KEEP] <quantity> [':' | MUST] [AMOUNT_TO] <low:span> <high:amount> [INCLUSIVE]",
    "<low:amount> '<=' <quantity> '<=' <high:amount>",
)
def _between(
    low: Amount, high: Amount, quantity: Quantity | None = None, verb: str | None = None
) -> Statements | None:
    upper = high.applied_to(quantity)
    if upper is None or (low.unit is None and high.unit is not None):
        return None
    unit = upper.unit if {low.unit, upper.unit} == {"%", "share"} else low.unit
    return Limit(Amount(low.value, unit, upper.of), ">="), Limit(upper, "<=")


@rule(
    "clause",
    """[SUBJECT] [<verb> | LAST | [KEEP] <quantity> [':' | MUST] [AMOUNT_TO]]
        <low:span> <high:number> <time_unit> [INCLUSIVE] [IN_TOTAL]""",
)
def _between_times(
    low: Amount,
    high: float,
    time_unit: float,
    quantity: Quantity | None = None,
    verb: str | None = None,
) -> Statements | None:
    ends = (Amount(value * time_unit, "s") for value in (low.value, high))
    return None if low.unit else _between(next(ends), next(ends), quantity)


@rule(
    "clause",
    "[SUBJECT] [<verb>] <first:bound> <number> (and | [','] but | ',') <op:bound> <measure>",
)
def _two_bounds(
    first: Comparison, number: float, op: Comparison, measure: Amount, verb: str | None = None
) -> Statements | None:
    if measure.unit is not None:
        return None
    return Limit(Amount(number, None, measure.of), first), Limit(measure, op)


RULES.constants(
    "remove",
    {
        "cut": "REMOVE",
        "lose": """[afford to | [it ('s | is) | (i | we) ('m | am | 're | are)]
            (ok | fine | happy | willing) [to]] LOSE""",
    },
)


RULES.constants("may_drop", {"lose": "(can | may) (drop | fall | go down)"})


@rule(
    "clause",
    "[SUBJECT] <remove> [<op:bound>] <amount:measure>",
    "[SUBJECT] <remove> <amount:measure> <op:late_bound>",
    "CUT <quantity> [down] by ([<op:bound>] <amount> | <amount> <op:late_bound>)",
    "<quantity> MUST (drop | fall | shrink | go down) by <op:bound> <amount>",
    "<quantity> <remove:may_drop> by <amount>",
    "(REMOVE | take) [<op:bound>] <amount> off <quantity>",
    "[with | SPEND] [<op:bound>] <amount> (less | fewer) <quantity>",
    "[with] <quantity> loss [':' | of | MUST be] <op:bound> <amount>",
    "[with] <op:bound> <amount:measure> (loss | lost | saved)",
)
def _removed(
    amount: Amount,
    op: Comparison | None = None,
    remove: Verb = "cut",
    quantity: Quantity | None = None,
) -> Statements | None:
    measure = amount.applied_to(quantity)
    return (Limit(measure, op or remove, removed=True),) if measure else None


@rule(
    "clause",
    "([SUBJECT] NOT | without) (LOSE | REMOVE) <strict> <amount:measure>",
    "(NOT | without) CUT <quantity> by <strict> <amount>",
    "<quantity> NOT (drop | fall | go down) by <strict> <amount>",
)
def _not_removed(
    strict: Comparison, amount: Amount, quantity: Quantity | None = None
) -> Statements | None:
    return _removed(amount, NEGATED[strict], quantity=quantity)


@rule("clause", "halve <quantity> | CUT <quantity> in half")
def _halved(quantity: Quantity) -> Statements:
    return (Limit(Amount(0.5, "share", quantity), "cut", removed=True),)


@rule(
    "clause",
    """([SUBJECT] NOT | without) (LOSE | REMOVE | reduce | reducing) [any [of] | a [single]]
        <quantity> [or <second:quantity>]""",
    "[SUBJECT] LOSE (no | none of) <quantity> [or <second:quantity>]",
    """([with] no | without [any]) (loss | drop | reduction) (of | in) <quantity>
        [or <second:quantity>]""",
    "([with] no | without [any]) <quantity> (loss | lost)",
    "PRESERVE <quantity> [the same | unchanged | intact | as it is]",
    "<quantity> (NOT (drop | fall | decrease) | [MUST] (stay | stays) the same | unchanged)",
    """(all | every | each) <quantity> FIRMLY [still] (be | stay | remain)
        (covered | killed | caught) [by at least one TEST | at least once]""",
    "KEEP (all | every) <quantity> (covered | killed)",
)
def _nothing_lost(quantity: Quantity, second: Quantity | None = None) -> Statements:
    return tuple(Limit(Amount(1.0, "share", kept), "keep") for kept in (quantity, second) if kept)
