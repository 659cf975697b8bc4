"""A requirement said back in plain sentences, for its writer to check."""

from qwright.suites.model import inclusive_bound
from qwright.suites.requirement import COUNT, Comparison, Condition, Constraint, Requirement, Term
from qwright.suites.suite import SECONDS, Suite, TimeUnit
from qwright.suites.totals import barred_rows, is_counted, suite_total, total_of
from qwright.suites.units import amount_text, share_text, unit_of
from qwright.wording import listed, number_text

_BOUNDS: dict[Comparison, str] = {
    "<=": "at most",
    ">=": "at least",
    "==": "exactly",
    "<": "less than",
    ">": "more than",
}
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
    sentences += [_limit(limit, suite, time_unit) for limit in requirement.constraints]
    sentences += [_condition(rule, suite, time_unit) for rule in requirement.each_test]
    for word, ids in [("Always", requirement.include), ("Never", requirement.exclude)]:
        if ids:
            sentences.append(f"{word} run {listed(ids, _IDS_SHOWN)}.")
    used = [*requirement.quantities, *(rule.of for rule in requirement.each_test)]
    return sentences + [text for of in dict.fromkeys(used) if (text := _unit(of, suite, time_unit))]


def quantity_text(of: str, suite: Suite) -> str:
    """A quantity as a noun phrase: "the total time", "the number of covered lines"."""
    if of == COUNT:
        return "the number of tests"
    if of in suite.coverages:
        state = "detected" if of == "faults" else "covered"
        return f"the number of {state} {suite.coverages[of].noun}"
    return f"the total {of}"


def _objective(requirement: Requirement, suite: Suite) -> list[str]:
    terms = requirement.terms

    def goal(term: Term) -> str:
        plain = len(terms) == 1 and term.weight == 1
        weight = "" if plain else f" (weight {number_text(term.weight)})"
        return f"{term.sense}imize {quantity_text(term.of, suite)}{weight}"

    goals = listed(map(goal, terms), limit=len(terms))
    sentence = f"M{goals[1:]}."
    if requirement.form != "totals":
        return [sentence, _SCALES[requirement.form]]
    better = "higher" if requirement.maximizes else "lower"
    return [sentence] + [f"{_SCALES['totals']} A {better} score is better."] * (len(terms) > 1)


def _limit(limit: Constraint, suite: Suite, time_unit: TimeUnit | None) -> str:
    unit = unit_of(limit.of, suite, time_unit)
    whole = _amount(total_of(suite, limit.of, suite.ids), unit)
    rule = f"T{quantity_text(limit.of, suite)[1:]} is {_BOUNDS[limit.op]}"
    if not limit.relative:
        return f"{rule} {_amount(limit.value, unit)}; the whole suite's is {whole}."
    op, amount = limit.op, limit.value * suite_total(suite, limit.of)
    if is_counted(suite, limit.of):
        op, amount = inclusive_bound(limit, suite)
    absolute = f"{_BOUNDS[op]} {_amount(amount, unit)}"
    return f"{rule} {share_text(limit.value)} of the whole suite's {whole}: {absolute}."


def _condition(rule: Condition, suite: Suite, time_unit: TimeUnit | None) -> str:
    amount = _amount(rule.value, unit_of(rule.of, suite, time_unit))
    return (
        f"Each selected test's own {rule.of} is {_BOUNDS[rule.op]} {amount}, "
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
