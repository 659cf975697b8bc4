"""Why no selection meets a requirement: the rules in conflict, and what is attainable."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from qwright.model import Model
from qwright.model.conflict import minimal_conflict
from qwright.record.evidence import Reference
from qwright.suites.model import build_model, inclusive_bound
from qwright.suites.readback import quantity_text
from qwright.suites.requirement import COUNT, Condition, Constraint, Requirement, Sense, Term
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import barred_rows, broken_rules, rule_name, suite_total
from qwright.suites.units import amount_text, share_text, unit_of
from qwright.wording import listed

Solve = Callable[[Model], Reference]


@dataclass(frozen=True)
class _Fixed:
    test: str
    runs: bool


_Rule = Constraint | Condition | _Fixed


def explain_infeasible(
    requirement: Requirement, suite: Suite, solve: Solve, time_unit: TimeUnit | None = None
) -> str | None:
    """Name a minimal set of rules that cannot all hold; None unless `solve` proves that one exists.

    `solve` is not called where an obvious selection meets the requirement.
    """
    rules: list[_Rule] = [*requirement.constraints, *requirement.each_test]
    rules += [_Fixed(test, runs=True) for test in requirement.include]
    rules += [_Fixed(test, runs=False) for test in requirement.exclude]

    def infeasible(some: list[_Rule]) -> bool:
        trial = _requirement(some, Term(of=COUNT, sense="min"))
        if _plainly_feasible(trial, suite):
            return False
        model = build_model(trial, suite)
        model.objective = 0 * model.objective
        return solve(model).status == "infeasible"

    if not infeasible(rules):
        return None
    conflict = minimal_conflict(list(dict.fromkeys(rules)), infeasible)
    names = _names(conflict, suite, time_unit)
    opening = (
        f"No selection meets {names[0]}."
        if len(conflict) == 1
        else f"No selection meets all of these: {'; '.join(names)}."
    )
    limits = [rule for rule in conflict if isinstance(rule, Constraint)]
    reach = [_attainable(limit, conflict, suite, solve, time_unit) for limit in limits]
    question = "Can it be loosened?" if len(conflict) == 1 else "Which can be loosened?"
    return " ".join([opening, *filter(None, reach), question])


def _requirement(rules: list[_Rule], goal: Term) -> Requirement:
    fixed = [rule for rule in rules if isinstance(rule, _Fixed)]
    return Requirement(
        terms=[goal],
        constraints=[rule for rule in rules if isinstance(rule, Constraint)],
        each_test=[rule for rule in rules if isinstance(rule, Condition)],
        include=[rule.test for rule in fixed if rule.runs],
        exclude=[rule.test for rule in fixed if not rule.runs],
    )


def _plainly_feasible(requirement: Requirement, suite: Suite) -> bool:
    """Whether it is met by every allowed test, or by the required ones and as few more as asked."""
    barred = {suite.ids[row] for rule in requirement.each_test for row in barred_rows(rule, suite)}
    barred.update(requirement.exclude)
    allowed = [
        test for test in dict.fromkeys([*requirement.include, *suite.ids]) if test not in barred
    ]
    counts = [
        inclusive_bound(limit, suite) for limit in requirement.constraints if limit.of == COUNT
    ]
    fewest = max([len(set(requirement.include)), *(math.ceil(n) for op, n in counts if op != "<=")])
    return any(not broken_rules(requirement, suite, some) for some in (allowed, allowed[:fewest]))


def _names(conflict: list[_Rule], suite: Suite, time_unit: TimeUnit | None) -> list[str]:
    names = [rule_name(r, suite, time_unit) for r in conflict if not isinstance(r, _Fixed)]
    for word, runs in [("always", True), ("never", False)]:
        if tests := [r.test for r in conflict if isinstance(r, _Fixed) and r.runs == runs]:
            names.append(f"{word} run {listed(tests)}")
    return names


def _attainable(
    limit: Constraint, conflict: list[_Rule], suite: Suite, solve: Solve, time_unit: TimeUnit | None
) -> str | None:
    """How near this limit a selection can come that meets the rest of the conflict."""
    others = [rule for rule in conflict if rule != limit]
    senses: dict[str, list[Sense]] = {"<": ["min"], ">": ["max"], "=": ["min", "max"]}
    amounts, proven = [], True
    for sense in senses[limit.op[0]]:
        best = solve(build_model(_requirement(others, Term(of=limit.of, sense=sense)), suite))
        if best.objective is None:
            return None
        amount = amount_text(best.objective + 0.0, unit_of(limit.of, suite, time_unit))
        if limit.relative:
            amount += f" ({share_text(round(best.objective / suite_total(suite, limit.of), 5))})"
        amounts.append(f"as {'low' if sense == 'min' else 'high'} as {amount}")
        proven &= best.proven
    given = "With the rest kept," if others else "On this data,"
    caveat = "" if proven else " (the best found in the time allowed)"
    return f"{given} {quantity_text(limit.of, suite)} can be {' and '.join(amounts)}{caveat}."
