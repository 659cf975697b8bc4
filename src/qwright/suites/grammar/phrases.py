"""Phrases that clauses are built of: numbers, amounts, quantities and bounds."""

from dataclasses import replace
from fractions import Fraction
from itertools import chain

from qwright.suites.grammar.parser import Matches, Parser, Rules
from qwright.suites.grammar.quantities import OTHER_UNITS
from qwright.suites.grammar.statements import NEGATED, TEST_COUNT, Amount, Quantity
from qwright.suites.grammar.tokens import SENTENCE_ENDS, split
from qwright.suites.requirement import Comparison
from qwright.suites.suite import SECONDS
from qwright.suites.units import UNIT_SPELLINGS

RULES = Rules()
rule = RULES.add

_SMALL = split("""zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen
    fifteen sixteen seventeen eighteen nineteen""")
_TENS = split("twenty thirty forty fifty sixty seventy eighty ninety")
NUMBER_WORDS = frozenset([*_SMALL, *_TENS, "hundred", "thousand", "third", "fifth", "tenth"])

RULES.constants("small", dict(enumerate(_SMALL)))
RULES.constants("tens", dict(zip(range(20, 100, 10), _TENS, strict=True)))
RULES.constants(
    "multiple", {12: "dozen", 100: "hundred", 1000: "thousand | k", 1_000_000: "million"}
)
RULES.constants(
    "part",
    {2: "half", 3: "third | thirds", 4: "quarter | quarters", 5: "fifth | fifths", 10: "tenth"},
)
_UNIT_WORDS = {*OTHER_UNITS, *chain(*UNIT_SPELLINGS.values())}
RULES.constants("time_unit", {SECONDS[u]: " | ".join(names) for u, names in UNIT_SPELLINGS.items()})
for _spelling, _unit in OTHER_UNITS.items():
    RULES.constants("other_unit", {_unit: _spelling})
RULES.word_class("PERCENT", "'%' | percent | per cent | pct")


def exactly(value: float) -> Fraction:
    """A number as the decimal that was typed, so that 1 - 0.9 is 0.1."""
    return Fraction(repr(value))


def match_digits(parser: Parser, start: int) -> Matches:
    """A number in digits."""
    number = parser.tokens[start].number
    return [] if number is None else [(start + 1, number)]


def match_late_min(parser: Parser, start: int) -> Matches:
    """The "min" of "10 tests min"; straight after a number it is minutes."""
    after_number = any(end == start for end, _ in parser.parse("number", max(start - 1, 0)))
    return [(start + 1, True)] if parser.tokens[start].word == "min" and not after_number else []


def match_pause(parser: Parser, start: int) -> Matches:
    """Nothing, where punctuation or "and" comes next."""
    word = parser.tokens[start].word
    return [(start, True)] if word in {*SENTENCE_ENDS, ",", ")", "and", "but"} else []


@rule("number", "(<digits> | <small> | <tens> [<small>]) [<multiple>]")
def _number(digits: float = 0, small: int = 0, tens: int = 0, multiple: int = 1) -> float | None:
    return None if tens and small > 9 else float((exactly(digits) + tens + small) * multiple)


@rule("number", "(a | <hundreds:small>) hundred [and] (<small> | <tens> [<small>])")
def _hundreds(hundreds: int = 1, tens: int = 0, small: int = 0) -> float | None:
    return None if tens and small > 9 else float(100 * hundreds + tens + small)


@rule("number", "(a | <small>) thousand [and] <number>")
def _thousands(number: float, small: int = 1) -> float | None:
    return 1000 * small + number if 100 <= number < 1000 else None


@rule("number", "a <multiple>")
def _one_multiple(multiple: int) -> float:
    return float(multiple)


@rule("worded_fraction", "[a | <number>] <part>")
@rule("fraction", "[a | <number>] <part>", "<number> '/' <part:digits>")
def _fraction(part: float, number: float = 1) -> float | None:
    return number / part if number < part else None


@rule("percentage", "<number> PERCENT")
def _percentage(number: float) -> float:
    return float(exactly(number) / 100)


@rule(
    "seconds",
    "(<number> ['-'] | a | an) <time_unit> [[and] <rest:seconds>]",
    "<number:fraction> [of] (a | an) <time_unit>",
    "[a] <number:fraction> <time_unit>",
)
def _seconds(time_unit: float, number: float = 1, rest: float = 0) -> float | None:
    return float(exactly(number) * exactly(time_unit)) + rest if rest < time_unit else None


@rule("seconds", "(<number> | a | an) (<time_unit> and a half | and a half <time_unit>)")
def _seconds_and_a_half(time_unit: float, number: float = 1) -> float:
    return (number + 0.5) * time_unit


@rule("duration", "<seconds>")
def _duration(seconds: float) -> Amount:
    return Amount(seconds, "s")


RULES.alias("with_unit", "<amount:duration>")
RULES.alias("amount", "<amount:with_unit>")


@rule("with_unit", "<number> <other_unit> | <other_unit> <number>")
@rule("amount", "<number>")
def _amount(number: float, other_unit: str | None = None) -> Amount:
    return Amount(number, other_unit)


@rule("amount", "<percentage>")
def _bare_percentage(percentage: float) -> Amount:
    return Amount(percentage, "%")


RULES.alias("share", "<share:percentage> | <share:fraction>")
RULES.word_class(
    "OF_THE_WHOLE",
    """of ([THE] [FULL] total | [THE] FULL | FULL_SUITE ['s [total]] | today ['s]
        | that of FULL_SUITE | THE (current | original) (value | level)
        | what (it is | we have) [TODAY] | what FULL_SUITE (has | takes | covers))""",
)


@rule("portion", "<share>")
@rule("amount", "<share> OF_THE_WHOLE", "<share:fraction>", "<share> of <quantity>")
@rule("amount", "that of FULL_SUITE")
def _share_of_the_whole(share: float = 1.0, quantity: Quantity | None = None) -> Amount:
    return Amount(share, "share", quantity)


RULES.word_class(
    "OF_THE_SUITE",
    """(of | in | from | across | over)
        (FULL_SUITE | the (selected | chosen | reduced) (TESTS | SUITE)
            | the (selection | subset) | THE TESTS (we | i | you) (run | keep | pick | select))
        | [that | which] (FULL_SUITE | we) [TODAY]
          (covers | cover | kills | kill | finds | catches | detects | reaches) [TODAY]
        | (it takes | needed | required | taken) to run (FULL_SUITE | THE TESTS | them)
        | [spent] [on] testing | [that (is | are)] TODAY (covered | killed | detected)
        | as (FULL_SUITE | today | before | now)
        | by FULL_SUITE | [that (is | are)] [TODAY] (covered | killed | found | detected)
        (TODAY | by FULL_SUITE)""",
)


RULES.word_class("AND_THE", "and [of] [the]")
RULES.alias(
    "quantity",
    """[THE | a] [[FULL] SUITE ['s] | FULL | today 's | currently] [TOTAL | sum]
        [[expected] (number | amount | level) of | '#' [of]]
        [distinct | unique] ['"'] (<name> | <name:coverages>) ['"'] [column]
        [OF_THE_SUITE | sum | total]""",
    "(sum | total) '(' <name> ')'",
    "[the] sum of <name:quantity>",
)


@rule("quantity", "[THE] size of [THE] [reduced] (SUITE | selection | subset)")
@rule("quantity", "(THE | all) SIZE TESTS | [THE] (subset | selection) size")
@rule("quantity", "[THE] [number of] (selected | REGRESSION) TESTS | [the] TESTS (run | selected)")
def _number_of_tests() -> Quantity:
    return TEST_COUNT


# A measure is an amount that says, or lets one tell, what it is an amount of.
@rule("measure", "<amount:with_unit> [[of] <quantity>]")
def _measure(amount: Amount, quantity: Quantity | None = None) -> Amount:
    return replace(amount, of=quantity)


@rule("measure", "<number> <quantity>")
def _so_many(number: float, quantity: Quantity) -> Amount | None:
    # "30 seconds" is a duration, even where a column is named seconds.
    return None if quantity.said.lower() in _UNIT_WORDS else Amount(number, None, quantity)


@rule("measure", "<number> (of | out of) SIZE TESTS | <number> out of THE SIZE TESTS")
def _so_many_tests(number: float) -> Amount:
    return Amount(number, None, TEST_COUNT)


@rule("measure", "<number> of <quantity>")
def _so_many_of(number: float, quantity: Quantity) -> Amount:
    return Amount(number, "share" if 0 < number < 1 else None, quantity)


@rule("measure", "<percentage> <quantity>")
def _percent(percentage: float, quantity: Quantity) -> Amount:
    return Amount(percentage, "%", quantity)


@rule("measure", "<share> of [all [of]] <quantity>", "<share:fraction> <quantity>")
@rule(
    "everything", "(all [of] | every | each | [THE] (full | complete | same | current)) <quantity>"
)
def _share_of(quantity: Quantity, share: float = 1.0) -> Amount:
    return Amount(share, "share", quantity)


@rule("measure", "<share> of [THE] [FULL] [test] suite")
def _share_of_the_tests(share: float) -> Amount:
    return Amount(share, "share", TEST_COUNT)


RULES.constants(
    "strict",
    {
        "<": """[strictly] (under | below
            | (less | fewer | lower | shorter | faster | smaller) (than | then))""",
        ">": """[strictly] (over | above | beyond | past | exceed | exceeds | exceeding
            | (more | greater | higher | longer | slower | larger | bigger) (than | then))""",
    },
)
RULES.constants(
    "bound",
    {
        "<=": """'<=' | at most | at the most | up to | within | inside
            | [a | at] (max | maximum) [of]
            | (less | fewer) than or equal to | at or (below | under) | (capped at | limited to)""",
        ">=": """'>=' | at least | at the least | [a | at] (min | minimum) [of]
            | (more | greater) than or equal to | at or above""",
        "==": "'==' | exactly | precisely | equal to",
        "<": "'<'",
        ">": "'>'",
    },
)
RULES.constants(
    "late_bound",
    {
        "<=": """[at] (max | maximum) | tops | at [the] most
            | or (less | fewer | lower | under | below)
            | BUDGET | no (more | longer)""",
        ">=": "[at] (LATE_MIN | minimum) | at [the] least | or (more | higher | above | better)",
        "==": "exactly | no more [',' | and] no (less | fewer)",
    },
)
RULES.alias("bound", "<strict>")


@rule("bound", "(no | not) <strict>")
@rule("denied", "<strict>")
def _negated(strict: Comparison) -> Comparison:
    return NEGATED[strict]


RULES.word_class("AMOUNT_TO", "LAST [to] | (add | adds | sum | sums) [up] to | total | reach")


# What stands between a thing and its amount: "must stay under", "does not exceed".
RULES.alias("relation", "[':' | MUST [STILL]] [AMOUNT_TO | to | of] <op:bound>")
RULES.alias("relation", "NOT [AMOUNT_TO | FALL] <op:denied>")
