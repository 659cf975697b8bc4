"""A requirement said back in plain sentences, for its writer to check."""

from qwright.suites.groups import barred_rows, coverage_of, is_change, is_column, members, scopes
from qwright.suites.model import inclusive_bound
from qwright.suites.naming import BOUNDS, amount_text, group_name, percent_text
from qwright.suites.requirement import (
    CHANGE,
    COUNT,
    SHARD,
    Condition,
    Constraint,
    Group,
    Priority,
    Requirement,
    Term,
)
from qwright.suites.suite import SECONDS, Suite, TimeUnit
from qwright.suites.totals import is_counted, total_of
from qwright.suites.units import time_column, unit_of
from qwright.wording import counted, listed, number_text

_UNITS: dict[TimeUnit, str] = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours"}
_SCALES = {
    "totals": "The weights apply to the raw totals.",
    "shares": "Each goal is measured as a share of the whole suite's total. The score is the "
    "weighted sum of the distances from the ideal, so lower is better.",
    "squared_shares": "Each goal is measured as a share of the whole suite's total. The score is "
    "the weighted sum of the squared distances from the ideal, so lower is better.",
}
_IDS_SHOWN = 20


def read_back(
    requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None
) -> list[str]:
    """A sentence for the goal, for each rule and for each unit; shares also as amounts."""
    sentences = _objective(requirement, suite)
    sentences += [_limit(limit, requirement, suite, time_unit) for limit in requirement.constraints]
    sentences += [_condition(rule, suite, time_unit) for rule in requirement.each_test]
    for word, named in [("Always", requirement.include), ("Never", requirement.exclude)]:
        if ids := [test for test in named if isinstance(test, str)]:
            sentences.append(f"{word} run {listed(ids, _IDS_SHOWN)}.")
        groups = [tests for tests in named if isinstance(tests, Group)]
        sentences += [f"{word} run {_group(tests, suite, time_unit)}" for tests in groups]
    sentences += [
        f"{rule.test} runs only after {rule.needs} has." for rule in requirement.dependencies
    ]
    if requirement.order:
        sentences.append(_order(requirement.order, suite))
    if requirement.shards:
        equal = time_column(suite, time_unit) or "numbers of tests"
        sentences.append(
            f"Split them into {counted(requirement.shards, 'shard')} of equal {equal}."
        )
    changes = {part.under: None for part in requirement.totalled if is_change(suite, part.of)}
    sentences += [_change(under, suite) for under in changes]
    used = [*(part.of for part in requirement.totalled), *(r.of for r in requirement.each_test)]
    if fixtures := next(filter(None, map(suite.fixtures_of, used)), None):
        shared = counted(len(fixtures), "shared fixture")
        sentences.append(
            f"The time of a shared fixture counts once, if any of its users runs ({shared})."
        )
    return sentences + [text for of in dict.fromkeys(used) if (text := _unit(of, suite, time_unit))]


def quantity_text(of: str, suite: Suite, under: str | None = None) -> str:
    """A quantity as a noun phrase: "the total time", "the number of covered lines"."""
    where = f" under {under}" if under else ""
    if of == COUNT:
        return f"the number of tests{where}"
    if is_change(suite, of):
        return f"the score of the change{where}"
    if of in suite.coverages:
        state = "detected" if of == "faults" else "covered"
        return f"the number of {state} {suite.coverages[of].noun}{where}"
    return f"the total {of}{' of the tests' if under else ''}{where}"


def _objective(requirement: Requirement, suite: Suite) -> list[str]:
    terms = requirement.terms

    def goal(term: Term) -> str:
        plain = len(terms) == 1 and term.weight == 1
        weight = "" if plain else f" (weight {number_text(term.weight)})"
        return f"{term.sense}imize {quantity_text(term.of, suite, term.under)}{weight}"

    goals = listed(map(goal, terms), limit=len(terms))
    sentence = f"M{goals[1:]}."
    if requirement.form != "totals":
        return [sentence, _SCALES[requirement.form]]
    better = "higher" if requirement.maximizes else "lower"
    return [sentence] + [f"{_SCALES['totals']} A {better} score is better."] * (len(terms) > 1)


def _limit(
    limit: Constraint, requirement: Requirement, suite: Suite, time_unit: TimeUnit | None
) -> str:
    unit = unit_of(limit.of, suite, time_unit)
    subject = quantity_text(limit.of, suite, limit.under)
    if limit.times > 1:
        subject += f", each by {limit.times} selected tests or by all that reach it,"
    rule = f"{subject} is {BOUNDS[limit.op]}"
    if limit.per and limit.per != SHARD:
        labels = [scope.label for scope in scopes(suite, limit.of, limit.under, limit.per)]
        amount = _amount(limit.value, unit) + ", or all that it has" * (limit.op == ">=")
        if limit.relative:
            amount = f"{percent_text(limit.value)} of what the whole suite has there"
        groups = f"{len(labels):,} in this data: {listed(labels, 4)}"
        return f"For each {limit.per} ({groups}), {rule} {amount}."
    rule = f"On each of {counted(requirement.shards or 1, 'worker')}, {rule}" if limit.per else rule
    rule = rule[0].upper() + rule[1:]
    total = total_of(suite, limit.of, suite.ids, limit.under)
    whole = _amount(total, unit)
    if not limit.relative:
        return f"{rule} {_amount(limit.value, unit)}; the whole suite's is {whole}."
    op, value = limit.op, limit.value * total
    if is_counted(suite, limit.of):
        op, value = inclusive_bound(limit, suite)
    absolute = f"{BOUNDS[op]} {_amount(value, unit)}"
    return f"{rule} {percent_text(limit.value)} of the whole suite's {whole}: {absolute}."


def _group(tests: Group, suite: Suite, time_unit: TimeUnit | None) -> str:
    name, size = group_name(tests, suite, time_unit), len(members(tests, suite))
    sentence = f"{name}: {size or 'none'} in this data, found anew at each rerun."
    return sentence + " Coverage does not show code that runs only on import." * bool(tests.covers)


def _order(order: Priority, suite: Suite) -> str:
    best = f"has the highest {order.by}"
    if not is_column(suite, order.by) and (coverage := coverage_of(suite, order.by)):
        best = f"reaches the most {coverage.noun} not yet reached"
    return f"Order them so that the next test {best}{f' for its {order.per}' if order.per else ''}."


def _change(under: str | None, suite: Suite) -> str:
    [scope] = scopes(suite, CHANGE, under)
    assert scope.matrix is not None
    if not scope.matrix.nnz:
        return "Nothing that a test reaches has changed since the recording."
    reaching = counted(int((scope.matrix.sum(axis=1) > 0).sum()), "test")
    return (
        f"The change{f' under {under}' if under else ''} has "
        f"{counted(scope.matrix.shape[1], 'place')}, reached by {reaching}. Each place scores up "
        "to 1: a quarter for being reached, and the rest for being reached again by tests that "
        "differ."
    )


def _condition(rule: Condition, suite: Suite, time_unit: TimeUnit | None) -> str:
    amount = _amount(rule.value, unit_of(rule.of, suite, time_unit))
    return (
        f"Each selected test's own {rule.of} is {BOUNDS[rule.op]} {amount}, "
        f"which rules out {len(barred_rows(rule, suite)):,} of the {len(suite.ids):,} tests."
    )


def _amount(value: float, unit: TimeUnit | None) -> str:
    """An amount, and a long time also in the unit that people would use for it."""
    if unit is None:
        return number_text(value)
    seconds = value * SECONDS[unit]
    usual = next((u for u in reversed(SECONDS) if seconds >= 2 * SECONDS[u]), unit)
    if SECONDS[usual] <= SECONDS[unit]:
        return amount_text(value, unit)
    return f"{amount_text(value, unit)} ({number_text(round(seconds / SECONDS[usual], 1))} {usual})"


def _unit(of: str, suite: Suite, time_unit: TimeUnit | None) -> str | None:
    if (unit := unit_of(of, suite, time_unit)) is None:
        return None
    if suite.time_unit(of):
        overruled = f", and not in {_UNITS[time_unit]}" if time_unit and time_unit != unit else ""
        return f"The column {of!r} is in {_UNITS[unit]}, as the data states{overruled}."
    if time_unit:
        return f"The column {of!r} is in {_UNITS[unit]}, as --time-unit says."
    return f"The column {of!r} is taken to be in seconds; if it is not, set --time-unit."
