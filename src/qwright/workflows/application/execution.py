"""The execution and combination stages: from an application to one answer."""

import time
from functools import partial

from qwright.agents import combination
from qwright.agents.codegen import Design
from qwright.agents.loop import Agents
from qwright.errors import QwrightError
from qwright.record.answers import Answer, Launch, Launches
from qwright.record.evidence import Reference
from qwright.record.folder import RunFolder
from qwright.record.trace import Outcome
from qwright.workflows.application.launching import Order, divide, launch_all
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import Problem


def execute_and_combine(
    run: RunFolder, agents: Agents | None, design: Design, problem: Problem, order: Order
) -> Answer | str:
    """The answer, or why there is none."""
    plan = design.encoding
    launches = run.stage("execution", Launches, partial(_execute, run, design, problem, order))
    outputs = [run.path / launch.output for launch in launches.runs if launch.output]
    failures = [launch.failure for launch in launches.runs if launch.failure]
    # Repeats stand in for each other; a share of the work has no stand-in.
    if not outputs or (failures and plan.combination == "merge"):
        return failures[0]
    answers = [Answer.model_validate_json(output.read_bytes()) for output in outputs]
    player, combine = "script", partial(combination.best, answers, problem.sign)
    if agents and combination.needs_agent(plan, answers):
        player = agents.player("combination")
        combine = partial(combination.by_model, agents, design.text, plan, answers)
    elif plan.combination == "merge" and len(answers) > 1:
        combine = partial(_merge, problem, answers)
    return run.stage("combination", combination.Combined, combine, player).answer


def _execute(run: RunFolder, design: Design, problem: Problem, order: Order) -> Launches:
    solver = run.settings.solver
    if solver == "qaoa":
        ended = launch_all(divide(order, design.encoding))
    else:
        assert isinstance(problem, Optimization)
        ended = [_solve_classically(run, problem)]
    for number, (launch, answer) in enumerate(ended):
        if answer is not None:
            launch.output = f"outputs/{number}.json"
            run.write(launch.output, answer.model_dump_json())
    name = design.spec.kernel if solver == "qaoa" else solver
    return Launches(solver=name, runs=[launch for launch, _ in ended])


def _solve_classically(run: RunFolder, problem: Optimization) -> tuple[Launch, Answer | None]:
    settings, began = run.settings, time.monotonic()
    if settings.solver == "exact":
        values = Reference.model_validate(run.record.artifact("reference")).values
    else:
        from qwright.solver.classical import anneal, genetic

        solve = anneal if settings.solver == "anneal" else genetic
        values = solve(problem.model, settings.seed, settings.sandbox_seconds)
    launch = Launch(isolation="none", seconds=time.monotonic() - began)
    if values is None:
        launch.failure = "The exact solver found no solution within reference_seconds."
        return launch, None
    return launch, problem.answer(values)


def _merge(problem: Problem, answers: list[Answer]) -> combination.Combined:
    from qwright.solver.merge import merge_traces

    assert isinstance(problem, Optimization)
    traces = [answer.evidence.trace for answer in answers if isinstance(answer.evidence, Outcome)]
    if len(traces) < len(answers):
        raise QwrightError("A part returned no trace of its blocks, so the parts cannot be merged.")
    outcome = merge_traces(problem.model, traces)
    whole = problem.answer(outcome.values, outcome)
    whole.steps = max((answer.steps for answer in answers), key=len)
    return combination.merged(answers, whole)
