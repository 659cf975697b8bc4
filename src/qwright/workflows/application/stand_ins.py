"""What can answer in the application's place: a classical solver, or another sampler."""

import time
from collections.abc import Sequence

from qwright.blocks.job import Job
from qwright.errors import InputError
from qwright.record.answers import Answer, Launch, Sampling
from qwright.record.evidence import Reference
from qwright.record.folder import RunFolder
from qwright.settings import sampler_name
from qwright.solver.options import SearchOptions
from qwright.workflows.application.optimization import Optimization


def solve_directly(
    run: RunFolder, problem: Optimization, options: SearchOptions
) -> tuple[Launch, Answer | None]:
    """This is Qwright's own code, so it needs no sandbox and no audit."""
    began = time.monotonic()
    answer = failure = None
    if run.settings.solver == "qaoa":
        answer = _search(run, problem, options)
    elif (values := _solve_classically(run, problem, options)) is not None:
        answer = problem.answer(values).model_copy(update={"sampling": Sampling(classical=True)})
    else:
        cause = _reference(run).unproven_because or "it could not decide"
        failure = f"The exact solver found no solution: {cause}."
    return Launch(isolation="none", seconds=time.monotonic() - began, failure=failure), answer


def _search(run: RunFolder, problem: Optimization, options: SearchOptions) -> Answer:
    from qwright.solver.samplers import drive, make_sampler

    sampler = make_sampler(run.settings.sampler, options.seed)
    if sampler.paid and not run.settings.yes:
        raise InputError(
            f"{sampler_name(run.settings.sampler)} is paid for, and is called once a block: limit "
            "the calls with max_blocks=, and agree with yes=True. Nothing was sent."
        )
    outcome = drive(Job([], options).search(problem.model), sampler)
    answer = problem.answer(outcome.values, outcome)
    return answer.model_copy(update={"sampling": Sampling(classical=sampler.classical)})


def _solve_classically(
    run: RunFolder, problem: Optimization, options: SearchOptions
) -> Sequence[float] | None:
    if run.settings.solver == "exact":
        return _reference(run).values
    from qwright.solver.classical import anneal, genetic

    solve = anneal if run.settings.solver == "anneal" else genetic
    return solve(problem.model, options.seed, options.seconds)


def _reference(run: RunFolder) -> Reference:
    return Reference.model_validate(run.record.artifact("reference"))
