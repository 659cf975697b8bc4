"""The files and the result that a judged answer leaves."""

import numpy as np

from qwright.agents.codegen import Design
from qwright.agents.objections import OBJECTIONS
from qwright.agents.verification import FinalVerdict
from qwright.record.answers import Answer
from qwright.record.evidence import Evidence
from qwright.record.folder import RunFolder
from qwright.record.results import QuantumWork, ReferenceValue, RunResult, Total
from qwright.record.whole import WholeOutcome
from qwright.settings import Settings
from qwright.suites.insight import Insight, build_insight
from qwright.suites.requirement import COUNT
from qwright.suites.selection import Selection, write_selection
from qwright.suites.totals import total_of
from qwright.suites.units import unit_of
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import Problem
from qwright.workflows.application.reference_solution import offer_reference


def deliver(
    run: RunFolder,
    design: Design,
    problem: Problem,
    answer: Answer | str,
    evidence: Evidence,
    final: FinalVerdict,
) -> RunResult:
    settings, reference = run.settings, evidence.reference
    usable = final.allows_use(evidence)
    result = RunResult(
        verdict=final.verdict,
        reason=final.reason,
        selected=[] if design.brief.suite else None,
        solution=None if design.brief.suite else {},
        objective=evidence.objective,
        reference=ReferenceValue(**reference.model_dump()),
        gap=evidence.gap,
        solver=settings.solver_name(design.spec.kernel),
        quantum=QuantumWork(),
        understood=design.understood,
        checks=evidence.checks,
        accepted=usable and (final.verdict == "cross_checked" or not settings.strict),
    )
    if isinstance(answer, Answer):
        result.quantum = answer.quantum_work()
        result.notes += answer.sampling.notes if answer.sampling else []
        if evidence.objective is not None:
            _add_answer(run, problem, answer, result, usable)
    if isinstance(problem, Optimization):
        objected = any(check.name == OBJECTIONS for check in evidence.checks)
        disputed = objected or (evidence.sound and not usable)
        offer_reference(run, problem, evidence, result, disputed)
    return result


def _add_answer(
    run: RunFolder, problem: Problem, answer: Answer, result: RunResult, usable: bool
) -> None:
    if not isinstance(problem, Optimization):
        result.solution = answer.solution
        return
    # Only an audited circuit is described; an answer that is not feasible may still have one.
    audited = all(c.passed for c in result.checks if c.name in ("moves", "circuit", "samples"))
    if isinstance(answer.evidence, WholeOutcome) and audited:
        from qwright.solver.whole import compare

        result.quantum.whole = compare(problem.model, answer.evidence, run.settings.seed)
    if problem.suite is None:
        values = problem.model.ordered(answer.solution or {})
        result.solution = problem.model.solution(values)
        result.quantities = problem.model.quantities(values)
        return
    suite, requirement, chosen = problem.suite, problem.requirement, set(answer.selected or ())
    selection = Selection([test for test in suite.ids if test in chosen])
    if usable:
        selection = problem.arrange(answer, run.settings)
    selected = result.selected = selection.tests
    result.shards, result.apfd = selection.shards, selection.apfd
    result.totals = _totals(problem, selected, run.settings)
    result.notes += [*suite.notes, *selection.notes]
    if not selected:
        result.notes.append("No test is selected: the requirement is best met by running none.")
    # A CI job runs whatever selected.txt holds, so a rejected answer never gets there.
    if usable:
        result.notes += write_selection(run.path, suite, selection, run.settings.time_unit)
    if usable and requirement:
        how = run.settings.time_unit, problem.model, selection.shards or ()
        run.stage("insight", Insight, lambda: build_insight(suite, requirement, selected, *how))


def _totals(problem: Optimization, selected: list[str], settings: Settings) -> list[Total]:
    suite = problem.suite
    assert suite is not None
    whole = [
        of
        for of, c in suite.columns.items()
        if c.numbers is not None and not np.isnan(c.numbers).any()
    ]
    unit = {of: unit_of(of, suite, settings.time_unit) for of in whole}
    named = problem.requirement.quantities if problem.requirement else []
    # Time and coverage matter to every test engineer, whether or not the requirement names them.
    shown = dict.fromkeys([COUNT, *named, *filter(unit.get, unit), *suite.coverages])
    nouns = {COUNT: "tests"} | {key: coverage.noun for key, coverage in suite.coverages.items()}
    return [
        Total(
            of=of,
            unit=nouns.get(of) or unit.get(of),
            before=total_of(suite, of, suite.ids),
            after=total_of(suite, of, selected),
        )
        for of in shown
    ]
