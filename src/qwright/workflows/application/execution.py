"""From an application to its answers, and from those to one."""

from functools import partial

from qwright.agents import combination
from qwright.agents.codegen import Design
from qwright.agents.players import Players
from qwright.errors import QwrightError
from qwright.record.answers import Answer, Launches, Sampling
from qwright.record.evidence import Reference
from qwright.record.folder import RunFolder
from qwright.record.trace import Outcome
from qwright.workflows.application.launching import Application, divide, launch_all
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import Problem
from qwright.workflows.application.stand_ins import solve_directly


def execute(
    run: RunFolder, design: Design, problem: Problem, application: Application, reference: Reference
) -> list[Answer] | str:
    """The answer of each run or part, or why there is none."""
    settings = run.settings
    _forget_unobserved(run)
    if not settings.runs_application:
        assert isinstance(problem, Optimization)
        start = partial(solve_directly, problem, settings, application.options, reference)
    elif settings.uses_device:
        from qwright.workflows.application.hardware import prepare

        # A round already fills the device, so there is one launch and no part or repeat.
        application, device = prepare(run, application)
        start = partial(launch_all, [application], device)
    else:
        start = partial(launch_all, divide(application, design.encoding))

    def launch_and_store() -> Launches:
        launches = Launches(format=2, solver=settings.solver_name(design.spec.kernel), runs=[])
        for number, (ran, answer) in enumerate(start()):
            if answer is not None:
                ran.output = f"outputs/{number}.json"
                run.write(ran.output, answer.model_dump_json())
            launches.runs.append(ran)
        return launches

    launches = run.stage("execution", Launches, launch_and_store)
    outputs = [run.path / ran.output for ran in launches.runs if ran.output]
    failures = [ran.failure for ran in launches.runs if ran.failure]
    # Repeats stand in for each other; a share of the work has no stand-in.
    if not outputs or (failures and design.encoding.combination == "merge"):
        return failures[0]
    return [Answer.model_validate_json(output.read_bytes()) for output in outputs]


def combine(
    run: RunFolder, players: Players, design: Design, problem: Problem, answers: list[Answer] | str
) -> Answer | str:
    """One answer, or why there is none. Only a preference in words needs a player."""
    if isinstance(answers, str):
        return answers
    rule = design.encoding.combination if len(answers) > 1 else "best"
    if rule == "agent":
        return players.play(combination.COMBINATION, design, answers, problem.sign).answer

    def by_script() -> combination.Combined:
        if rule == "merge":
            return combination.merged(answers, _merge(problem, answers))
        return combination.best(answers, problem.sign)

    return run.stage("combination", combination.Combined, by_script).answer


def _merge(problem: Problem, answers: list[Answer]) -> Answer:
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
