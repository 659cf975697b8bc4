"""Limits that parse, yet may well have been meant otherwise, and the question that each gets."""

from dataclasses import dataclass

from qwright.suites.grammar.context import Context
from qwright.suites.grammar.sentences import Chain
from qwright.suites.grammar.statements import MIRRORED, NEGATED, Fixed, Goal, Limit, Said, Scale
from qwright.suites.grammar.tokens import SENTENCE_ENDS
from qwright.suites.requirement import COUNT, Comparison
from qwright.suites.totals import is_counted

SAY_WHICH = 'Say "at most", "at least" or "exactly".'
_TODAY = "may describe the suite as it is today. Write only what must hold."

_OF_A_TOTAL = {
    *("total", "summed", "combined", "overall", "cumulative", "aggregate", "accumulated"),
    *("altogether", "together", "sum", "add", "adds", "budget", "suite"),
}
_ON_TOP = {"plus", "beyond", "apart", "other", "otherwise"}
_TESTS = frozenset({"test", "tests", "cases", "testcases"})
_ALSO = {"also", "addition", "additionally"}
_PERMITTING = {"can", "may", "allowed"}
_OF_TODAY = {"current", "currently", "full", "original", "existing", "baseline", "today"}
_PLAINLY_A_CEILING = {"<", "<=", "most", "under", "below", "exceed", "more", "less", "between"}


@dataclass(frozen=True)
class Stated:
    """A limit with its quantity's name, and the rules before it in its sentence."""

    limit: Limit
    said: Said
    name: str
    earlier: Chain
    # The words between the rule before and this one.
    joint: list[str]
    chain: Chain
    position: int

    def neighbour(self, step: int) -> Said:
        """The statement before (-1) or after (1) this one; at either end of the text, this one."""
        return self.chain[min(max(self.position + step, 0), len(self.chain) - 1)]


def check_limit(stated: Stated, op: Comparison, amount: float | None, context: Context) -> None:
    """Refuse a limit that has a second meaning; `amount` is None for a share."""
    words = set(context.words(stated.said.start, stated.said.end))
    question = (
        _borrowed_meaning(stated, context)
        or _description(stated, context)
        or _beside_named_tests(stated, words, context)
        or _beside_shares(stated, context)
        or _for_each_item(stated, op, context)
        or _pooled(stated, words)
    )
    if op[0] != "<" and words & _PERMITTING and not words & {"not", "never", "no", "only"}:
        question = "allows something but does not require it. Write only what must hold."
    if stated.limit.each and words & {"no", "none"} and "not" in words:
        question = "has two negations. Say what each test must meet."
    if not stated.limit.each and not stated.limit.removed:
        question = question or _other_meaning(stated, op, amount, words, context)
    if question:
        raise context.ask(stated.said, question)


def _borrowed_meaning(stated: Stated, context: Context) -> str | None:
    """A limit with no verb of its own may continue the clause before it."""
    limit, start = stated.limit, stated.said.start
    verbless = any(
        context.parser.parse(p, start) for p in ("bound", "measure", "everything", "span")
    )
    before = stated.earlier[-1].statement if stated.earlier else None
    budget = limit.amount.unit == "s" and limit.op in ("<", "<=") and "and" not in stated.joint
    if isinstance(before, Limit) and before.removed and verbless and not budget:
        return 'may be what is kept or what is lost. Begin it with "keep".'
    if isinstance(before, Limit) and verbless and _under_its_negation(stated, before, context):
        return f'may fall under the "not" before it. {SAY_WHICH}'
    if isinstance(before, Limit) and verbless and _adds_to(stated, before):
        return "may be a part of the limit before it. Make it a sentence of its own."
    if isinstance(before, Fixed):
        apart = {",", "but", "while"} & set(stated.joint) or (
            stated.joint == ["and"] and not verbless
        )
        if not apart or {"long", "provided"} & set(stated.joint):
            return "may be a condition on the tests before it. Make it a sentence of its own."
    same_goal = isinstance(before, Goal) and before.of.names == (stated.name,)
    if same_goal and verbless and (limit.op not in MIRRORED or not stated.joint):
        return f"follows a goal on {stated.name} too. Make it a sentence of its own."
    return None


def _description(stated: Stated, context: Context) -> str | None:
    """As in "coverage is below 80%", where no "such that" has made a rule of it."""
    if not context.parser.parse("FACT", stated.said.start):
        return None
    first = stated.earlier[0].start if stated.earlier else stated.said.start
    required = any(context.parser.parse("REQUIRE", at) for at in range(first, stated.said.start))
    return None if required else _TODAY


def _beside_named_tests(stated: Stated, words: set[str], context: Context) -> str | None:
    """As in "always run A, plus 10 tests" and "always run A. It must finish in 5 s"."""
    said, before, after = stated.said, stated.neighbour(-1), stated.neighbour(1)
    first = context.words(said.start, said.start + 1)[0]
    if isinstance(before.statement, Fixed) and first in ("it", "its", "they", "their"):
        return 'may be about the tests before it. Name what is limited, as in "total time".'
    dropped = isinstance(before.statement, Limit) and before.statement.removed
    bare_each = stated.limit.each and first == "each" and "test" not in words
    if bare_each and (dropped or isinstance(before.statement, Fixed)):
        return 'may be about the tests before it. Begin it with "each selected test".'
    joint: set[str] = set()
    if _always_run(before):
        joint.update(context.words(before.end, said.start))
    if _always_run(after) and SENTENCE_ENDS.isdisjoint(gap := context.words(said.end, after.start)):
        joint.update(gap)
    on_top = joint & _ON_TOP or (stated.name == COUNT and joint & _ALSO)
    the_rest = words & {"rest", "remaining"} and context.requires_tests
    if not stated.limit.each and (the_rest or (on_top and not words & _OF_A_TOTAL)):
        return 'may or may not count the tests that always run. Limit all tests "in total".'
    return None


def _always_run(said: Said) -> bool:
    return isinstance(said.statement, Fixed) and said.statement.runs


def _beside_shares(stated: Stated, context: Context) -> str | None:
    """As in "rate at least 0.8, as a share of the total" and "normalized rate >= 3"."""
    amount, said = stated.limit.amount, stated.said
    if amount.unit or stated.limit.each or (stated.name == COUNT and amount.value >= 1):
        return None
    before, after = stated.neighbour(-1), stated.neighbour(1)
    run_on = SENTENCE_ENDS.isdisjoint(context.words(said.end, after.start))
    near = [before] * (before.end == said.start) + [after] * run_on
    rivals = context.statements if amount.value <= 1 else [other.statement for other in near]
    if Scale("shares") in rivals:
        return 'may be a share or a plain sum. Write a share as in "80% of the total".'
    return None


def _pooled(stated: Stated, words: set[str]) -> str | None:
    """As in "90% of lines and branches combined"."""
    near = map(stated.neighbour, range(-3, 4))
    twins = [said.statement for said in near if said.start == stated.said.start]
    several = len({twin.amount.of for twin in twins if isinstance(twin, Limit)}) > 1
    if several and words & _OF_A_TOTAL - {"suite"}:
        return "may limit each kind of coverage or their sum. Give each a limit of its own."
    return None


def _for_each_item(stated: Stated, op: Comparison, context: Context) -> str | None:
    """As in "cover each line with at least 2 tests"."""
    if not stated.earlier or stated.joint:
        return None
    words = context.words(stated.earlier[-1].start, stated.earlier[-1].end)
    singly = {"each", "every"}.intersection(words) or ("all" in words and op[0] == ">")
    if words[0] == "each" or (singly and stated.name == COUNT):
        return "may hold for each item before it. Make it a sentence of its own."
    return None


def _adds_to(stated: Stated, before: Limit) -> bool:
    """As in "half the time plus 10 s", "keep priority 1 tests" and "keep coverage: 150 lines"."""
    whole = before.amount.unit == "share" and before.amount.value == 1
    run_on = not stated.joint and stated.limit.op == "pick"
    return "plus" in stated.joint or (
        whole and (run_on or before.amount.of == stated.limit.amount.of)
    )


def _under_its_negation(stated: Stated, before: Limit, context: Context) -> bool:
    """As in "do not take more than 10 minutes and more than 20 tests"."""
    words = context.words(stated.earlier[-1].start, stated.earlier[-1].end)
    negated = not {"no", "not", "never", "without"}.isdisjoint(words)
    return negated and before.op in NEGATED and NEGATED[before.op] == stated.limit.op


def _other_meaning(
    stated: Stated, op: Comparison, amount: float | None, words: set[str], context: Context
) -> str | None:
    name, quantities = stated.name, context.quantities
    opening = context.words(stated.said.start, stated.said.start + 2)
    as_a_score = stated.limit.amount.unit == "%" and not _OF_TODAY.isdisjoint(opening)
    if as_a_score or (amount is not None and words & _OF_TODAY):
        return _TODAY
    # "within 5% of the coverage" and "reduce coverage to 90%" are floors in disguise.
    wanted = quantities.is_gain(name) or (amount is None and not quantities.is_cost(name))
    before = stated.neighbour(-1).statement
    after_a_loss = isinstance(before, Limit) and before.removed
    if op[0] == "<" and wanted and (after_a_loss or not words & _PLAINLY_A_CEILING):
        return f"may not be meant as an upper limit on {name}. {SAY_WHICH}"
    deadline = words & {"in", "within"} and not {"that", "which"} & set(stated.joint[-1:])
    if amount is None or words & _OF_A_TOTAL or deadline:
        return None
    over = opening[0] == "over"
    if op == ">" and ">" not in words and (over or name in quantities.times):
        return f"may not be meant as a lower limit on the total. {SAY_WHICH}"
    if _could_be_each(stated, amount, context):
        return 'may limit each test or their total. Add "per test" or "in total".'
    return None


def _could_be_each(stated: Stated, amount: float, context: Context) -> bool:
    """Whether a limit has a size that single tests have, and nothing shows that it is a total."""
    quantities, name = context.quantities, stated.name
    if is_counted(quantities.suite, name):
        return False
    small = amount <= quantities.suite.column(name).max()
    if any(isinstance(other.statement, Limit) and other.statement.each for other in stated.earlier):
        return small or stated.joint == ["and"] or not quantities.is_budget(name)
    if any(context.parser.parse("OF_EACH_TEST", max(stated.said.start - n, 0)) for n in (0, 1, 2)):
        return True
    if not small:
        return False
    # People add up time and money, but "priority <= 2" and "memory under 500" are about one test.
    words = context.words(stated.said.start, stated.said.end)
    so_many = any(
        context.parser.parse("measure", at) for at in range(stated.said.start, stated.said.end)
    )
    if not quantities.is_budget(name) and (not so_many or stated.limit.amount.unit):
        return True
    if {"they", "test"} & set(words):
        return True
    end = stated.said.start + 2
    return context.has(_TESTS, context.opening(end, SENTENCE_ENDS | {","}), end)
