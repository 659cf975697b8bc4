"""What can answer in the application's place: a classical solver, or another sampler."""

import time

from qwright.blocks.job import Job
from qwright.errors import InputError
from qwright.record.answers import Answer, Launch, Sampling
from qwright.record.evidence import Reference
from qwright.settings import Settings, sampler_name
from qwright.solver.options import SearchOptions
from qwright.workflows.application.optimization import Optimization


def solve_directly(
    problem: Optimization, settings: Settings, options: SearchOptions, reference: Reference
) -> list[tuple[Launch, Answer | None]]:
    """This is Qwright's own code, so it needs no sandbox and no audit."""
    began = time.monotonic()
    answer = failure = None
    if settings.solver == "qaoa":
        answer = _search(problem, settings, options)
    elif settings.solver != "exact":
        from qwright.solver.classical import anneal, genetic

        solve = anneal if settings.solver == "anneal" else genetic
        answer = problem.answer(solve(problem.model, options.seed, options.seconds))
        timed_out = time.monotonic() - began >= options.seconds
        answer.sampling = Sampling(classical=True, timed_out=timed_out)
    elif reference.values is not None:
        answer = problem.answer(reference.values)
        answer.sampling = Sampling(classical=True)
    else:
        cause = reference.unproven_because or "it could not decide"
        failure = f"The exact solver found no solution: {cause}."
    return [(Launch(isolation="none", seconds=time.monotonic() - began, failure=failure), answer)]


def _search(problem: Optimization, settings: Settings, options: SearchOptions) -> Answer:
    from qwright.solver.samplers import drive, make_sampler

    sampler = make_sampler(settings.sampler, options.seed)
    if sampler.paid and not settings.yes:
        raise InputError(
            f"{sampler_name(settings.sampler)} is paid for, and is called once a block: limit "
            "the calls with max_blocks=, and agree with yes=True. Nothing was sent."
        )
    outcome = drive(Job([], options).search(problem.model), sampler)
    answer = problem.answer(outcome.values, outcome)
    answer.sampling = Sampling(classical=sampler.classical)
    return answer
