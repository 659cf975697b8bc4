"""The execution stage: from an application to its answers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qwright.agents.encoding import Encoding
from qwright.errors import QwrightError
from qwright.record.answers import Answer, Launch, Launches, Sampling
from qwright.record.folder import RunFolder
from qwright.record.trace import Outcome
from qwright.workflows.application.launching import Application, divide, launch, launch_all
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import GroundState, Problem, Satisfaction, settings_for
from qwright.workflows.application.stand_ins import solve_directly

Ended = list[tuple[Launch, Answer | None]]

KERNELS = {Optimization: "qaoa", GroundState: "vqe", Satisfaction: "grover"}


def execute(
    run: RunFolder, problem: Problem, application: Application, plan: Encoding
) -> list[Answer] | str:
    """The answer of each run or part, or why there is none."""
    run.settings = settings_for(problem, run.settings)
    _forget_unobserved(run)
    start = partial(launch_all, divide(application, plan))
    if run.settings.uses_device and run.settings.runs_application:
        from qwright.workflows.application.hardware import prepare

        # A round already fills the device, so there is one launch and no part or repeat.
        start = partial(_launch_once, *prepare(run, application))
    launches = run.stage("execution", Launches, partial(_execute, run, problem, application, start))
    outputs = [run.path / ran.output for ran in launches.runs if ran.output]
    failures = [ran.failure for ran in launches.runs if ran.failure]
    # Repeats stand in for each other; a share of the work has no stand-in.
    if not outputs or (failures and plan.combination == "merge"):
        return failures[0]
    return [Answer.model_validate_json(output.read_bytes()) for output in outputs]


def merge(problem: Problem, answers: list[Answer]) -> Answer:
    """Those of the parts' moves that help on the whole instance."""
    from qwright.solver.merge import merge_traces

    assert isinstance(problem, Optimization)
    traces = [answer.evidence.trace for answer in answers if isinstance(answer.evidence, Outcome)]
    if len(traces) < len(answers):
        raise QwrightError("A part returned no trace of its blocks, so the parts cannot be merged.")
    outcome = merge_traces(problem.model, traces)
    whole = problem.answer(outcome.values, outcome)
    whole.steps = max((answer.steps for answer in answers), key=len)
    whole.sampling = Sampling.of_parts([answer.sampling or Sampling() for answer in answers])
    return whole


def _forget_unobserved(run: RunFolder) -> None:
    """An earlier release did not watch the sampling, so what it left unjudged is run again."""
    stages = run.record.stages
    done = {stage.name: place for place, stage in enumerate(stages) if stage.status == "done"}
    judged = "evidence" in done and run.settings.runs_application
    place = None if judged else done.get("execution")
    if place is not None and Launches.model_validate(stages[place].artifact).format == 1:
        del stages[place:]


def _launch_once(application: Application, device: Any) -> Ended:
    return [launch(application, device)]


def _execute(
    run: RunFolder, problem: Problem, application: Application, start: Callable[[], Ended]
) -> Launches:
    if run.settings.runs_application:
        ended = start()
    else:
        assert isinstance(problem, Optimization)
        ended = [solve_directly(run, problem, application.options)]
    for number, (ran, answer) in enumerate(ended):
        if answer is not None:
            ran.output = f"outputs/{number}.json"
            run.write(ran.output, answer.model_dump_json())
    return Launches(
        format=2,
        solver=run.settings.solver_name(KERNELS[type(problem)]),
        runs=[ran for ran, _ in ended],
    )
