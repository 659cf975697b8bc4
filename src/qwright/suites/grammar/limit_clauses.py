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
        "with": "with [only | just] | for | given",
        "<=": """[only] SPEND [only | just] | keep (only | just) | only keep
            | [LAST] (in | into) [only | just] | on a
            | [INSIDE | for | set] [a | THE] BUDGET [IS | to]""",
    },
)
RULES.constants("keep", {"keep": "KEEP"})
RULES.word_class("INSIDE", "with | on | in | within | under | given")
RULES.word_class("REQUIRE", "where | whose | (such | constraint) that | so [that] | ENSURE")
RULES.word_class("LEAD_IN", "[SUBJECT] (KEEP | get | bring | HAVE) | with | for | at | REQUIRE")
RULES.word_class(
    "SUBJECT",
    """SELECTION MUST [STILL] | it | they | we [still] | MUST | there MUST
        | WANT (SELECTION [to] | results | feedback) | ENSURE SELECTION [STILL]""",
)


@rule(
    "clause",
    "[SUBJECT] [<:verb> | HAVE | AMOUNT_TO] <op:bound> [a | THE] <amount:measure> [IN_TOTAL]",
    "[SUBJECT] [<:verb> | LAST] <amount:measure> [IN_TOTAL] <op:late_bound> [IN_TOTAL]",
    "[SUBJECT] [<:verb> | LAST] <amount:measure> [IN_TOTAL] ',' <op:late_bound> PAUSE",
    "[SUBJECT] [LAST] (INSIDE | into | for) (a | THE) <amount:measure> <op:late_bound>",
    "[with] (a | THE) <amount:duration> <op:late_bound>",
    "[SUBJECT] [<:verb> | LAST] <op:bound> <amount:duration> (long | to (run | finish))",
    "(keep | keeping | get | bring) SELECTION [down] [to] <op:bound> <amount:measure> [IN_TOTAL]",
    "[LEAD_IN] <quantity> <op:relation> <amount> [IN_TOTAL]",
    "[REQUIRE] <quantity> (is | are) (<op:bound> <amount> [IN_TOTAL] | <amount> <op:late_bound>)",
    """[LEAD_IN] <quantity> [':' | '=' | [MUST] AMOUNT_TO [at] | at | to | of]
        <amount> <op:late_bound>""",
    "(increase | raise | bring) <quantity> [up] to <op:bound> <amount>",
    "(CUT | LIMIT) <quantity> [FROM] [down] to <op:bound> <amount>",
    "<quantity> FIRMLY be (reduced | cut | limited) to <op:bound> <amount>",
    "[IN_TOTAL] [':'] <op:bound> <amount:duration>",
    """<op:bound> <amount:measure>
        (MUST [still] (remain | run
            | (be | stay | remain) (CHOSEN | preserved | covered | killed))
        | [is | are] allowed)""",
)
def _bounded(op: Comparison, amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    measure = amount.applied_to(quantity)
    return (Limit(measure, op),) if measure else None


RULES.word_class(
    "FACT",
    "<:quantity> (is | are) (<:strict> | at least | exactly | <:amount> <:late_bound>)",
    "(we | it | they) (have | has | take | takes | run | runs) (more | longer | over | at least)",
)


@rule("clause", "[SUBJECT] [<:verb>] <amount> (or <op:bound_word> | '+') <quantity>")
@rule("clause", "[SUBJECT] [<:verb>] <amount:portion> (or <op:bound_word> | '+') of <quantity>")
def _or_more(amount: Amount, quantity: Quantity, op: Comparison = ">=") -> Statements | None:
    return _bounded(op, amount, quantity)


RULES.constants("bound_word", {"<=": "fewer | less", ">=": "more"})


@rule(
    "clause",
    """[SUBJECT | SELECTION] NOT [KEEP | PICK | SPEND | [let SELECTION] LAST | wait] <strict>
        <amount:measure> [IN_TOTAL]""",
    """NOT [go] <strict> (a | THE) ([<quantity>] BUDGET of <amount:with_unit>
        | <amount:with_unit> [<quantity>] BUDGET)""",
    "without [KEEP | PICK | SPEND | LAST] <strict> <amount:measure> [IN_TOTAL]",
    "(NOT let | without) <quantity> [LAST | FALL] <strict> <amount>",
)
def _forbidden(
    strict: Comparison, amount: Amount, quantity: Quantity | None = None
) -> Statements | None:
    return _bounded(NEGATED[strict], amount, quantity)


@rule(
    "clause",
    "[SELECTION MUST [STILL] | ENSURE SELECTION] [<verb>] <amount:measure> [IN_TOTAL]",
    "at <amount:share_measure>",
    "[SUBJECT] [<verb>] <amount:everything>",
    "[SUBJECT] HAVE <amount:the_same>",
    "<quantity> (':' | '=' | MUST (be | stay | remain) [at]) <amount>",
    "(<verb:keep> | SPEND | with) <quantity> (at | of) <amount>",
)
def _undirected(
    amount: Amount, verb: Verb | Comparison = "pick", quantity: Quantity | None = None
) -> Statements | None:
    measure = amount.applied_to(quantity)
    return (Limit(measure, verb),) if measure else None


@rule("the_same", "the same <quantity>")
def _the_same(quantity: Quantity) -> Amount:
    return Amount(1.0, "share", quantity)


@rule("share_measure", "<measure>")
def _share_measure(measure: Amount) -> Amount | None:
    return measure if measure.unit in ("%", "share") else None


@rule(
    "clause",
    "<quantity> (target | threshold) IS <amount> | target <quantity> IS <amount>",
    "<amount:measure> (is | are) (required | needed | a must)",
)
def _target(amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    # An absolute "threshold" may be one for each test.
    return _undirected(amount, "keep", quantity) if _share_measure(amount) else None


# Where a total stands today changes nothing about where it must end.
RULES.word_class("FROM", "from [THE] [FULL] AMOUNT")


@rule("AMOUNT", "<amount>")
def _any_amount(amount: Amount) -> bool | None:
    return amount.unit not in ("%", "share") or None


RULES.word_class(
    "WE_HAVE",
    """(i | we | you) ['ve] [only | now] (have [got] | get | got) [only]
        | there (is | are) [only]""",
)


@rule(
    "clause",
    "WE_HAVE [a] <amount:duration> [[of] <quantity>] [IN_TOTAL | BUDGET | to (spare | spend)]",
    "WE_HAVE (time | room | budget) for <amount:measure>",
    "WE_HAVE a BUDGET of (<amount:measure> | <amount> for <quantity>)",
    "<amount:duration> (available | to spare | to spend | is all (i | we) have)",
    "<amount:measure> is THE (max | maximum | BUDGET)",
    "[PICK] a <amount:duration> (SUITE | subset | run)",
    "LIMIT [yourself | SELECTION] (to | at) <amount:measure>",
    "(LIMIT | CUT) <quantity> [FROM] [down] (to | at) <amount>",
    "<quantity> is (limited | capped) (to | at) <amount>",
    "CUT (SELECTION | FULL_SUITE) [FROM] [down] to <amount:measure>",
    """[INSIDE | set] [a | THE] (<quantity> BUDGET | BUDGET (on | for) <quantity>)
        [IS | to] <amount>""",
    "[with] [a | THE] ((max | maximum) [allowed] | available) <quantity> [IS] <amount>",
    "<quantity> (max | maximum | available) IS <amount>",
    "[INSIDE] [a | THE] <quantity> constraint [IS] <amount:duration>",
    "<quantity> FIRMLY be (reduced | cut) to <amount>",
)
def _at_most(amount: Amount, quantity: Quantity | None = None) -> Statements | None:
    return _bounded("<=", amount, quantity)


@rule("clause", "WE_HAVE <op:bound> <amount:duration>")
@rule("clause", "CUT (SELECTION | FULL_SUITE) [down] to <op:bound> <amount:measure>")
def _at_most_in_so_many_words(op: Comparison, amount: Amount) -> Statements | None:
    return (Limit(amount, op),) if op in ("<", "<=") else None


@rule(
    "clause",
    "[with] [a | THE] (min | minimum | required | lower bound on) <quantity> [IS] <amount>",
    "<quantity> (min | minimum | floor) IS <amount>",
)
def _at_least(amount: Amount, quantity: Quantity) -> Statements | None:
    return _bounded(">=", amount, quantity)


RULES.word_class("INCLUSIVE", "[','] inclusive | '(' inclusive ')'")
RULES.alias(
    "span", "[anywhere] between <low:amount> and | [[anywhere] from] <low:amount> (to | '-' | '..')"
)


@rule(
    "clause",
    "[SUBJECT] [<:verb> | LAST] <low:span> <high:measure> [INCLUSIVE] [IN_TOTAL]",
    "[KEEP] <quantity> [':' | MUST] [AMOUNT_TO] <low:span> <high:amount> [INCLUSIVE]",
    "<low:amount> '<=' <quantity> '<=' <high:amount>",
)
def _between(low: Amount, high: Amount, quantity: Quantity | None = None) -> Statements | None:
    upper = high.applied_to(quantity)
    if upper is None or (low.unit is None and high.unit is not None):
        return None
    unit = upper.unit if {low.unit, upper.unit} == {"%", "share"} else low.unit
    return Limit(Amount(low.value, unit, upper.of), ">="), Limit(upper, "<=")


@rule(
    "clause",
    """[SUBJECT] [<:verb> | LAST | [KEEP] <quantity> [':' | MUST] [AMOUNT_TO]]
        <low:span> <high:number> <time_unit> [INCLUSIVE] [IN_TOTAL]""",
)
def _between_times(
    low: Amount, high: float, time_unit: float, quantity: Quantity | None = None
) -> Statements | None:
    ends = (Amount(value * time_unit, "s") for value in (low.value, high))
    return None if low.unit else _between(next(ends), next(ends), quantity)


@rule(
    "clause",
    "[SUBJECT] [<:verb>] <first:bound> <number> (and | [','] but | ',') <op:bound> <measure>",
)
def _two_bounds(
    first: Comparison, number: float, op: Comparison, measure: Amount
) -> Statements | None:
    if measure.unit is not None:
        return None
    return Limit(Amount(number, None, measure.of), first), Limit(measure, op)


RULES.constants(
    "remove",
    {
        "cut": "REMOVE",
        "lose": """[afford to | [it ('s | is) | (i | we) ('m | am | 're | are)]
            (FINE | happy | willing) [to] | tolerate | accept] LOSE""",
    },
)
RULES.constants("may_drop", {"lose": "(can | may) FALL"})
RULES.constants("removal", {"cut": "reduction | saving | savings | cut", "lose": "loss | drop"})
RULES.word_class("ACCEPT", "[SUBJECT] (accept | tolerate | allow | allowing | KEEP) | with")


@rule(
    "clause",
    "[SUBJECT] <remove> [<op:bound>] <amount:measure>",
    "[SUBJECT] <remove> <amount:measure> <op:late_bound>",
    """(CUT <quantity> [down] | [with] <quantity> (reduced | cut))
        by ([<op:bound>] <amount> | <amount> <op:late_bound>)""",
    "<quantity> (MUST [only] FALL by <op:bound> | FIRMLY FALL by) <amount>",
    "CUT [THE] SUITE by [<op:bound>] <amount:measure>",
    "<quantity> <remove:may_drop> by <amount>",
    "(REMOVE | take) [<op:bound>] <amount> off <quantity>",
    "[with | SPEND] [<op:bound>] <amount> (less | fewer) <quantity>",
    "[ACCEPT] (<quantity> <remove:removal> | [a | THE] <remove:removal> (of | in) <quantity>)"
    " (<op:relation> | of) <amount> [is FINE]",
    "[ACCEPT] [<op:bound>] [a] (<amount> <remove:removal> (of | in) <quantity>"
    " | <amount:measure> <remove:removal>) [is FINE]",
    "[with] <op:bound> <amount:measure> (lost | saved | MUST be (GONE | lost | saved))",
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
    "<quantity> NOT FALL by <strict> <amount>",
)
def _not_removed(
    strict: Comparison, amount: Amount, quantity: Quantity | None = None
) -> Statements | None:
    return _removed(amount, NEGATED[strict], quantity=quantity)


RULES.word_class("ONCE", "by at least one TEST | at least once")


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
    "([with] no | without [any]) <quantity> (loss | [MUST be] lost)",
    "PRESERVE <quantity> [the same | unchanged | intact | as it is]",
    "<quantity> (NOT FALL | [MUST] (stay | stays | remain) (the same | unchanged) | unchanged)",
    "[with] <quantity> [MUST be] no (lower | less | worse) than (TODAY | before | FULL_SUITE)",
    """(all [of] | every | each) <quantity> (FIRMLY [still] (be | stay | remain) | stay | stays
        | remain | remains | (is | are) still) (covered | killed | caught | detected) [ONCE]""",
    "KEEP (all | every | each) <quantity> ((covered | killed) [ONCE] | ONCE)",
    "[SUBJECT] (cover | covers | covering) <quantity:all_code> [OF_THE_SUITE]",
)
def _nothing_lost(quantity: Quantity, second: Quantity | None = None) -> Statements:
    return tuple(Limit(Amount(1.0, "share", kept), "keep") for kept in (quantity, second) if kept)
