"""The deterministic evidence on an answer, for the verdict and for Codegen's trial runs."""

from dataclasses import replace

from qwright.agents.blueprint import Blueprint, was_followed
from qwright.agents.codegen import Design
from qwright.record.answers import Answer, UnusableAnswerError
from qwright.record.evidence import Evidence, Reference
from qwright.record.trace import Outcome
from qwright.settings import Settings
from qwright.verify.verdict import no_answer, weigh
from qwright.workflows.application.launching import Application, launch
from qwright.workflows.application.problem import Problem, settings_for

TRIAL_BLOCKS = 4


def gather_evidence(
    problem: Problem,
    blueprint: Blueprint,
    answer: Answer | str,
    reference: Reference,
    settings: Settings,
) -> Evidence:
    """`answer` is a sentence where the application gave none."""
    if isinstance(answer, str):
        return no_answer(answer, reference, settings.tolerance)
    settings = settings_for(problem, settings)
    try:
        findings = problem.examine(answer, settings)
    except UnusableAnswerError as error:
        return no_answer(str(error), reference, settings.tolerance)
    if settings.runs_application:
        idle = isinstance(answer.evidence, Outcome) and not answer.evidence.trace.blocks
        findings.provenance.extend(answer.sampling.checks if answer.sampling else [])
        findings.provenance.append(was_followed(blueprint, answer.steps, not idle))
    return weigh(findings, reference, settings.tolerance)


def trial(design: Design, problem: Problem, reference: Reference, source: str) -> Evidence:
    """The evidence on a short run of a program."""
    application, blueprint = Application.of(design, source), design.blueprint
    # From a cold start even the first blocks move, so that there is something to audit.
    settings = application.settings.model_copy(
        update={"start": "cold", "solver": "qaoa", "sampler": "qaoa"}
    )
    short = {"start": "cold", "decompose": "iterative", "max_blocks": TRIAL_BLOCKS}
    ran, answer = launch(replace(application, options=application.options.model_copy(update=short)))
    return gather_evidence(problem, blueprint, answer or ran.failure or "", reference, settings)
