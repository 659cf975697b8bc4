"""Clauses that say what to minimize or maximize, with which weights and on which scale."""

from dataclasses import replace

from qwright.suites.grammar.parser import Rules
from qwright.suites.grammar.statements import (
    TEST_COUNT,
    Amount,
    Goal,
    Indifferent,
    Limit,
    Quantity,
    Scale,
    Statements,
    Unit,
    Weights,
)
from qwright.suites.requirement import Form, Sense

RULES = Rules()
rule = RULES.add

Goals = tuple[Goal, ...]
_OPPOSITE: dict[Sense, Sense] = {"min": "max", "max": "min"}

RULES.constants("optimize", {"min": "MINIMIZE | min", "max": "MAXIMIZE | max"})
RULES.constants(
    "extreme",
    {
        "min": "lowest | smallest | fewest | shortest | minimum | minimal | min",
        "max": "highest | largest | biggest | greatest | maximum | maximal | max",
    },
)
RULES.constants("optimized", {"min": "minimized", "max": "maximized"})
RULES.word_class("BE", "(MUST | to) be | is | are")
# After "at" or a bare verb, "most" and "least" mean something else, so they need their "the".
RULES.constants("utmost", {"min": "least", "max": "most"})
RULES.constants(
    "degree", {"min": "few | little | low | small | short", "max": "many | much | high | large"}
)
RULES.word_class(
    "GET", "[SUBJECT] [STILL] (KEEP | PICK | SPEND | HAVE | fit) | with | at | in | for"
)


@rule("weight", "<number> '/' <parts:digits>")
def _part_weight(number: float, parts: float) -> float | None:
    return number / parts if number < parts <= 20 else None  # 40/60 is two weights


RULES.alias("weight", "<value:number> | <value:percentage> | <value:worded_fraction>")
RULES.alias(
    "own_weight",
    "'(' [(weight | weighted | w) [IS]] <value:weight> [weight] ')'",
    "[','] [with [a] | at] (weight | weighted) [IS | at | by] <value:weight>",
)


@rule("goal", "<quantity> [<weight:own_weight>]")
def _goal(quantity: Quantity, weight: float | None = None) -> Goal:
    return Goal(quantity, None, weight)


@rule("goal", "[THE] normalized <goal>")
def _normalized(goal: Goal) -> Goal:
    return replace(goal, normalized=True)


@rule("goals", "[both] <goal> [[','] and <last:goal> | ',' <rest:goals>]")
def _goals(goal: Goal, last: Goal | None = None, rest: Goals = ()) -> Goals | None:
    return None if len(rest) == 1 else (goal, *rest, *filter(None, [last]))


@rule(
    "clause",
    "<sense:optimize> [':' | (a | the) weighted (sum | combination) of] <goals>",
    "<sense:optimize> '(' <goals> ')'",
    "[GET] [the | a] <sense:extreme> [possible] <goals> [TESTS] [POSSIBLE] [out of it]",
    "[[GET] the | with] <sense:utmost> [possible] <goals> [POSSIBLE] [out of it]",
    "([GET] [the] best [possible] | optimize [for] [':']) <goals> [POSSIBLE]",
    "[GET] as <sense:degree> [of | a] <goals> as POSSIBLE",
    "[keep | keeping | make | get | with | REQUIRE] <goals> [BE] as <sense:degree> as POSSIBLE",
    "<goals> ':' <sense:optimize> PAUSE",
    "[REQUIRE] <goals> BE (<sense:optimized> | [the] <sense:extreme> [possible])",
    "<sense:optimize> <goals> as (much | far) as POSSIBLE",
)
def _optimize(goals: Goals, sense: Sense | None = None) -> Statements:
    return tuple(replace(goal, sense=sense) for goal in goals)


@rule("clause", "(keep | keeping) <goals> (to | at) a minimum")
def _to_a_minimum(goals: Goals) -> Statements:
    return _optimize(goals, "min")


@rule("clause", "[TESTS] ([that] [are] most likely to <name> | that <name> [the] most [often])")
def _likely_to_fail(name: Quantity) -> Statements | None:
    return (Goal(name, "max"),) if name.said.lower() == "fail" else None


@rule(
    "clause",
    """(LOSE | REMOVE) (as <sense:degree> [of] <quantity> as POSSIBLE
        | the <sense:utmost> <quantity>)""",
    "<sense:optimize> ([the] loss (of | in) <quantity> | <quantity> (loss | lost | saved))",
)
def _optimize_the_loss(sense: Sense, quantity: Quantity) -> Statements:
    return (Goal(quantity, _OPPOSITE[sense]),)


@rule(
    "clause",
    """[GET | CUT FULL_SUITE [down] to] [the | a] (smallest | minimal | minimum) [possible] SUBSET
        [POSSIBLE]""",
    "REMOVE [all] [the] redundant TESTS",
    "(keep | make) SELECTION as small as POSSIBLE",
    "(minimize | minimizing | shrink | reduce) [THE] [test] suite",
    "MINIMIZE [THE] SUITE as (much | far) as POSSIBLE",
    "how few TESTS (do | can) (i | we) (need | run)",
)
def _smallest() -> Statements:
    return (Goal(TEST_COUNT, "min"),)


@rule("clause", "how many TESTS can (i | we) (fit | run)")
def _most_tests() -> Statements:
    return (Goal(TEST_COUNT, "max"),)


@rule("speed", "<adjective>")
def _speed(adjective: Quantity) -> Quantity | None:
    return adjective if adjective.said == "speed" else None


@rule("quickest", "<adjective>")
def _superlative(adjective: Quantity) -> Quantity | None:
    return adjective if adjective.said.endswith("est") else None


@rule(
    "clause",
    "[GET] [the] <quantity:quickest> [possible] [SUBSET | SUITE | way] [POSSIBLE]",
    "<quantity:speed> (up FULL_SUITE | FULL_SUITE up) as much as POSSIBLE",
    "[[SUBJECT] (LAST | (make | keep) SELECTION)] as <quantity:adjective> as POSSIBLE",
    "make SELECTION <quantity:adjective>",
)
def _quickest(quantity: Quantity) -> Statements:
    return (Goal(quantity, "min"),)


@rule("clause", "[PICK] [the] (<number> <of:quickest> | <of:quickest> <number>) TESTS")
def _so_many_quickest(number: float, of: Quantity) -> Statements:
    return Goal(of, "min"), Limit(Amount(number, None, TEST_COUNT), "==")


@rule("clause", "[PICK] [the] top <number> [TESTS] by <quantity>")
def _top(number: float, quantity: Quantity) -> Statements:
    return Goal(quantity, "max"), Limit(Amount(number, None, TEST_COUNT), "==")


@rule("clause", "[PICK] the <number> TESTS | out of FULL_SUITE [','] PICK <number> [TESTS]")
def _the_so_many(number: float) -> Statements:
    return (Limit(Amount(number, None, TEST_COUNT), "pick"),)


RULES.constants("sign", {"max": "'+' | plus", "min": "'-' | minus"})


# In a formula, a goal's sense is that of its sign until "minimize" turns them all round.
@rule("product", "[<number> ['*' | x | times]] <quantity> | <quantity> '*' <number>")
def _product(quantity: Quantity, number: float = 1.0) -> Goal:
    return Goal(quantity, "max", number)


@rule("addends", "<sign> <product> [<addends>]")
def _addends(sign: Sense, product: Goal, addends: Goals = ()) -> Goals:
    return replace(product, sense=sign), *addends


@rule("clause", "<sense:optimize> [':'] (<product> <addends> | '(' <product> <addends> ')')")
def _formula(sense: Sense, product: Goal, addends: Goals) -> Statements:
    goals = [
        replace(goal, sense=sense if goal.sense == "max" else _OPPOSITE[sense])
        for goal in (product, *addends)
    ]
    return *goals, Scale("formula")


@rule(
    "clause",
    """[with | of | use | using | (give | giving) (them | OBJECTIVES) | OBJECTIVES HAVE
            | (all | OBJECTIVES) with]
        (equal | the same) (weights | weight | weighting | importance)""",
    """[all | OBJECTIVES] [are]
        (equally [weighted | important] | (weighted | matter | count) equally)""",
    "weights [are] equal | (weight | weigh | weighting) [them | OBJECTIVES] equally",
)
def _equal_weights() -> Statements:
    return (Weights(),)


@rule("clause", "[with] [a] (weights | weight) [IS] <weight> each")
def _weight_each(weight: float) -> Statements:
    return (Weights(each=weight),)


RULES.word_class("A_WEIGHT", "[a | the] weight [of]")


@rule("weighted", "<quantity> [HAVE | gets] A_WEIGHT <weight> [(',' | [','] and) <rest:weighted>]")
@rule(
    "named_weights",
    """(<quantity> [':' | '=' | at | by] <weight>
        | <weight> [of the weight] (for | on | to) <quantity>)
        [(',' | [','] and) <rest:named_weights>]""",
)
def _named_weights(quantity: Quantity, weight: float, rest: Weights | None = None) -> Weights:
    rest = rest or Weights()
    return Weights((weight, *rest.values), (quantity, *rest.names))


@rule("ordered_weights", "<weight> (',' | [','] and) (<last:weight> | <rest:ordered_weights>)")
def _ordered_weights(weight: float, last: float = 0, rest: Weights | None = None) -> Weights:
    return Weights((weight, *(rest.values if rest else [last])))


@rule("split", "<first:digits> '/' <second:digits>")
def _split(first: float, second: float) -> Weights | None:
    return Weights((first / 100, second / 100)) if first + second == 100 else None


@rule("clause", "put <weight> of the weight on <quantity> [','] and <rest:named_weights>")
def _put_weights(quantity: Quantity, weight: float, rest: Weights) -> Statements:
    return (_named_weights(quantity, weight, rest),)


@rule(
    "clause",
    """[with | use] [the] (weights | weight | weigh | weighted) [IS]
        (<weights:named_weights> | <weights:ordered_weights> [[','] respectively])""",
    "[give] <weights:weighted>",
    "[[with] (weights | weighted) [IS]] <weights:split>",
)
def _weights(weights: Weights) -> Statements:
    return (weights,)


RULES.word_class(
    "OBJECTIVES",
    """(each | every) [objective | goal | term] | both
        | [the | all | both] [two | three | four] (objectives | goals)""",
)
RULES.word_class(
    "TOTALS", "[THE] [[FULL] SUITE ['s]] (total | totals) [of FULL_SUITE] | FULL_SUITE"
)
RULES.constants(
    "form",
    {
        "shares": """
            [measure | measuring | express | treat | take | count | with]
                [OBJECTIVES | them] [are] [measured | expressed] as [a]
                (share | shares | fraction | fractions | percentage | percentages | proportion)
                [of TOTALS]
            | (use | using | (normalization | scale) ':') (share | shares) [of TOTALS]
            | [with] [OBJECTIVES] [measured] relative to TOTALS
            | [OBJECTIVES] (scale | scaled | divide | divided) [OBJECTIVES | them] by TOTALS
            | [with] [OBJECTIVES] [BE] (normalize | normalized | normalizing) [OBJECTIVES | them]
                [(by | to | against) TOTALS]""",
        "squared_shares": """
            [(score | rate | judge | evaluate) [a | the | each] (subset | selection) by
                | use | using | by | with | minimize
                | combine (them | OBJECTIVES) (as | by | using)]
            [the] [weighted] [sum of] squared
            ((distance | distances) (from | to) (the | their) ideal [point | values] | shares)""",
        "totals": """
            [use | using | on | with | as | in] (raw | unnormalized)
            (values | totals | sums | numbers)
            | (no | without | NOT) (normalizing | normalization | normalize | normalized
            | scaling)""",
    },
)


@rule(
    "clause",
    "[i | we] NOT care (about | how many) <quantity>",
    "<quantity> ((does | do) not matter | is (irrelevant | unlimited))",
    "no (BUDGET | limits) on <quantity> | no <quantity> BUDGET | any number of <quantity>",
)
def _indifferent(quantity: Quantity) -> Statements:
    return (Indifferent(quantity),)


@rule("clause", "<form>")
def _scale(form: Form) -> Statements:
    return (Scale(form),)


@rule("clause", "[with] <quantity> [is | are] [measured | given] in <time_unit>")
def _unit(quantity: Quantity, time_unit: float) -> Statements:
    return (Unit(quantity, time_unit),)
