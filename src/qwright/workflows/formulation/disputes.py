"""What follows from a case that the model disagrees with: a dispute, or feedback with no answer."""

from collections.abc import Sequence

from qwright.agents.debugger import Case, show_instance
from qwright.agents.prompting import data
from qwright.agents.referee import Ruling
from qwright.workflows.formulation.result import BuilderTrial, CaseResult
from qwright.workflows.formulation.runner import agrees

# Feedback is one of these fixed sentences, so that it cannot carry an answer.
_HINTS = {
    "rule_missing": "It allows a solution that the problem does not.",
    "rule_too_strict": "It forbids a valid solution, or treats a cost as a rule.",
    "objective_wrong": "Its objective does not score solutions as the problem does.",
    "better": "It allows an invalid solution, or scores solutions too well.",
    "worse": "It forbids a valid solution, or scores solutions too badly.",
    "other_solutions": "Its optimal solutions, as read_solution gives them, are not the right set.",
}


def apply_rulings(
    trial: BuilderTrial, cases: Sequence[Case], rulings: Sequence[Ruling]
) -> BuilderTrial:
    """Mark as disputed the cases that the Referee finds wrong, where there is a witness."""
    settled = trial.model_copy(deep=True)
    for ruling in rulings:
        result = settled.cases[ruling.case - 1]
        result.remark = f"Referee: {ruling.reason}"
        if ruling.finding == "case_wrong" and _witnessed(result, cases[ruling.case - 1], ruling):
            result.status = "disputed"
    return settled


def feedback(trial: BuilderTrial, cases: Sequence[Case], rulings: Sequence[Ruling]) -> str:
    """Tell the modellers of the first failed case: its instance and their own solution to it."""
    index = next(i for i, result in enumerate(trial.cases) if result.status == "failed")
    result = trial.cases[index]
    finding = next((ruling.finding for ruling in rulings if ruling.case == index + 1), "")
    hint = _HINTS.get(finding) or _HINTS[result.mismatch or "other_solutions"]
    own = {"objective": result.optimum, "solutions": result.solutions[:2]}
    return "\n".join(
        [
            f"The model, as coded, is wrong on {trial.count('failed')} of {len(cases)} test "
            f"instances, such as this one. {hint}",
            show_instance("failed instance", cases[index].instance),
            data("the model's optimum there", own if result.feasible else result.found),
        ]
    )


def _witnessed(result: CaseResult, case: Case, ruling: Ruling) -> bool:
    """The Referee's word is not enough: it must reach the model's value by its own arithmetic.

    And to say that a stated optimum cannot be reached, there must be a stated solution to fault.
    """
    if result.mismatch == "worse" and not case.solutions:
        return False
    if result.optimum is None or result.mismatch == "other_solutions":
        return True
    checked = ruling.model_solution_value
    return checked is not None and agrees(checked, result.optimum)
