"""The classical reference: found first, and handed over in the same forms as the answer."""

import json

from qwright.record.evidence import Evidence, Reference
from qwright.record.folder import RunFolder
from qwright.record.results import REFERENCE_FOLDER, REFERENCE_SOLUTION, RunResult
from qwright.suites.model import shards_in
from qwright.suites.selection import write_selection
from qwright.suites.totals import broken_rules
from qwright.verify.verdict import beats_bound
from qwright.wording import number_text
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import Problem, settings_for


def find_reference(run: RunFolder, problem: Problem) -> Reference:
    """A problem that is too wide for the one circuit asked for is refused before it is solved."""
    settings = settings_for(problem, run.settings)
    whole = settings.decompose == "none" and settings.solver == "qaoa"
    if whole and isinstance(problem, Optimization):
        from qwright.solver.whole import require_fit

        require_fit(problem.model, settings.backend)
    return run.stage("reference", Reference, lambda: problem.solve_classically(run.settings))


def offer_reference(
    run: RunFolder, problem: Optimization, evidence: Evidence, result: RunResult, disputed: bool
) -> None:
    """Save it unless the answer is cross-checked, and put it in the result where it is better.

    `disputed` says that the model may not be the problem that was asked, so neither is its optimum.
    """
    reference = evidence.reference
    if problem.needs_no_circuit:
        result.notes.append(
            "The model has no discrete variable, so no circuit was needed: "
            "it was solved classically."
        )
    if beats_bound(reference, problem.sign):
        result.notes.append(
            f"The best known value that you gave, {number_text(reference.best_known)}, is better "
            f"than the bound {number_text(reference.bound)} allows, and was not used. Does it "
            "belong to this model?"
        )
        result.reference.best_known = None
    if result.verdict == "cross_checked" or reference.values is None:
        return
    best = problem.answer(reference.values)
    suite, requirement, values = problem.suite, problem.requirement, reference.values
    if suite and requirement:
        shards = shards_in(requirement, suite, values)
        disputed |= bool(broken_rules(requirement, suite, best.selected or [], shards))
    offered = evidence.reference_is_better and not disputed
    selection = problem.arrange(best, run.settings) if suite and offered else None
    best.selected = selection.tests if selection else best.selected
    best.solution = None if suite else problem.model.solution(values)
    stored = best.model_dump(include={"selected", "solution", "objective"}, exclude_none=True)
    labelled = {"format": 1, "solver": reference.solver, "classical": True} | stored
    run.write(REFERENCE_SOLUTION, json.dumps(labelled) + "\n")
    if not offered:
        result.notes.append(f"The classical reference's solution is in {REFERENCE_SOLUTION}.")
        return
    result.reference.selected, result.reference.solution = best.selected, best.solution
    result.reference.quantities = problem.model.quantities(reference.values)
    if suite and selection:
        write_selection(run.path / REFERENCE_FOLDER, suite, selection, run.settings.time_unit)
