"""Why no selection meets a requirement: the rules in conflict, and what is attainable."""

import math
from collections.abc import Callable
from typing import Any

from qwright.model import Model
from qwright.model.conflict import minimal_conflict
from qwright.record.evidence import Reference
from qwright.suites.groups import barred_rows, members
from qwright.suites.model import SelectionModel, build_model, inclusive_bound
from qwright.suites.naming import amount_text, group_name, percent_text, rule_name
from qwright.suites.readback import quantity_text
from qwright.suites.requirement import COUNT, SHARD, Constraint, Requirement, Sense, Term
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import broken_rules, suite_total
from qwright.suites.units import unit_of
from qwright.wording import listed

Solve = Callable[[Model], Reference]

_LISTS = ("constraints", "each_test", "dependencies", "include", "exclude")
# One of a requirement's lists, and an entry of it.
_Rule = tuple[str, Any]


def explain_infeasible(
    requirement: Requirement, suite: Suite, solve: Solve, time_unit: TimeUnit | None = None
) -> str | None:
    """Name a minimal set of rules that cannot all hold; None unless `solve` proves that one exists.

    `solve` is not called where an obvious selection meets the requirement.
    """
    rules = [(key, rule) for key in _LISTS for rule in getattr(requirement, key)]

    def only(some: list[_Rule]) -> Requirement:
        lists = {key: [rule for kind, rule in some if kind == key] for key in _LISTS}
        return requirement.model_copy(update=lists | {"form": "totals"})

    def infeasible(some: list[_Rule]) -> bool:
        if _plainly_feasible(trial := only(some), suite):
            return False
        return solve(SelectionModel(trial, suite)).status == "infeasible"

    if not infeasible(rules):
        return None
    conflict = minimal_conflict(list(dict.fromkeys(rules)), infeasible)
    names = _names(only(conflict), suite, time_unit)
    opening = (
        f"No selection meets {names[0]}."
        if len(conflict) == 1
        else f"No selection meets all of these: {'; '.join(names)}."
    )
    reach = [
        _attainable(limit, only([r for r in conflict if r[1] != limit]), suite, solve, time_unit)
        for limit in only(conflict).constraints
    ]
    question = "Can it be loosened?" if len(conflict) == 1 else "Which can be loosened?"
    return " ".join([opening, *filter(None, reach), question])


def _allowed(requirement: Requirement, suite: Suite) -> tuple[list[str], int]:
    """The tests that may run, those that must first, and the number of those."""
    barred = {row for rule in requirement.each_test for row in barred_rows(rule, suite)}
    barred.update(row for tests in requirement.exclude for row in members(tests, suite))
    required = {row: None for tests in requirement.include for row in members(tests, suite)}
    rows = dict.fromkeys([*required, *range(len(suite.ids))])
    return [suite.ids[row] for row in rows if row not in barred], len(required)


def _plainly_feasible(requirement: Requirement, suite: Suite) -> bool:
    """Whether it is met by every allowed test, or by the required ones and as few more as asked."""
    allowed, required = _allowed(requirement, suite)
    counts = [
        inclusive_bound(limit, suite) for limit in requirement.constraints if limit.of == COUNT
    ]
    fewest = max([required, *(math.ceil(n) for op, n in counts if op != "<=")])
    return any(not broken_rules(requirement, suite, some) for some in (allowed, allowed[:fewest]))


def _names(conflict: Requirement, suite: Suite, time_unit: TimeUnit | None) -> list[str]:
    names = [rule_name(rule, suite, time_unit) for rule in conflict.constraints]
    names += [rule_name(rule, suite, time_unit) for rule in conflict.each_test]
    names += [f"{rule.test} needs {rule.needs}" for rule in conflict.dependencies]
    for word, named in [("always", conflict.include), ("never", conflict.exclude)]:
        if named:
            names.append(f"{word} run {listed(group_name(t, suite, time_unit) for t in named)}")
    return names


def _attainable(
    limit: Constraint, others: Requirement, suite: Suite, solve: Solve, time_unit: TimeUnit | None
) -> str | None:
    """How near this limit a selection can come that meets the rest of the conflict."""
    if limit.per or limit.times > 1:
        alone = Requirement(terms=others.terms, constraints=[limit])
        missed = broken_rules(alone, suite, _allowed(others, suite)[0])
        floor = limit.op[0] == ">" and limit.per != SHARD
        return f"Even with every allowed test, {missed[0]}." if floor and missed else None
    senses: dict[str, list[Sense]] = {"<": ["min"], ">": ["max"], "=": ["min", "max"]}
    amounts, proven = [], True
    for sense in senses[limit.op[0]]:
        goal = [Term(of=limit.of, sense=sense, under=limit.under)]
        best = solve(build_model(others.model_copy(update={"terms": goal}), suite))
        if best.objective is None:
            return None
        amount = amount_text(best.objective + 0.0, unit_of(limit.of, suite, time_unit))
        if limit.relative:
            share = best.objective / suite_total(suite, limit.of, limit.under)
            amount += f" ({percent_text(round(share, 5))})"
        amounts.append(f"as {'low' if sense == 'min' else 'high'} as {amount}")
        proven &= best.proven
    given = (
        "With the rest kept," if any(getattr(others, key) for key in _LISTS) else "On this data,"
    )
    caveat = "" if proven else " (the best found in the time allowed)"
    subject = quantity_text(limit.of, suite, limit.under)
    return f"{given} {subject} can be {' and '.join(amounts)}{caveat}."
