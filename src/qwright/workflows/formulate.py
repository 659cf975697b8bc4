"""A problem in words to a verified QUBO builder: QuantumQUBO Agent's Algorithm 1.

The Planner, Judge, Formulizer and Coder see only `Cases.briefing` and `feedback`, which hold no
expected answer. The Debugger and the Referee see answers, and never code or a QUBO.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from qwright.agents.brief import Task
from qwright.agents.coder import Builder, MatrixBuilder
from qwright.agents.debugger import Cases, read_cases
from qwright.agents.formulizer import Formulation
from qwright.agents.judge import judge
from qwright.agents.loop import Agents
from qwright.agents.parse import stop_for_questions
from qwright.agents.prompting import artifact_data, as_text, data
from qwright.agents.referee import Ruling, Rulings, referee
from qwright.agents.writer import Prose, write_prose
from qwright.compiler.builder import builder_source
from qwright.errors import InputError, QwrightError, WaitingForReply
from qwright.record.folder import Artifact, RunFolder
from qwright.settings import load_settings
from qwright.workflows.common import carry_out
from qwright.workflows.formulation.direct import try_matrix_builder
from qwright.workflows.formulation.disputes import apply_rulings, feedback
from qwright.workflows.formulation.inputs import LONGEST_PROSE, read_problem, read_worked_cases
from qwright.workflows.formulation.result import BuilderTrial, FormulateResult
from qwright.workflows.formulation.runner import try_builder

BUILDER, CASES = "builder.py", "cases.json"

_PLANNER_NOTE = (
    "Specify the problem for any instance of this layout. The layout prevails over the problem's "
    "general words: if instances list complete candidate solutions, the decision is which one to "
    "choose. Leave out advice on QUBO encodings. Fill in every field by the natural reading, even "
    "if you ask."
)


def formulate(
    problem: str | Path,
    cases: str | Path | None = None,
    *,
    out: str | Path | None = None,
    **settings: Any,
) -> FormulateResult:
    """Turn the problem in a text file into a QUBO builder, tested on the cases in another."""
    chosen = load_settings(**settings)
    if chosen.model is None:
        raise InputError("formulate needs a language model: give --model NAME, or --model manual.")
    if chosen.single_agent:
        raise InputError("formulate cannot use single_agent: the Coder would see the answers.")
    text = read_problem(Path(problem))
    if cases is not None:
        read_worked_cases(Path(cases))
    given = {"problem": problem, "cases": cases}
    files = {name: Path(file).resolve() for name, file in given.items() if file is not None}
    arguments = {"text": text} | {name: str(path) for name, path in files.items()}
    run = RunFolder.create(
        out, command="formulate", arguments=arguments, inputs=[*files.values()], settings=chosen
    )
    return carry_out(run, proceed)


def proceed(run: RunFolder) -> FormulateResult:
    """Start the run, or go on from its last finished stage."""
    steps = _Steps(run)
    cases = steps.read_cases()
    if run.settings.direct:
        return run.finish(steps.direct_baseline(cases))
    task = steps.plan(cases)
    formulation = steps.formulize(cases, task)
    builder, trouble = None, ""
    for rounds in range(1, steps.allowed(run.settings.coding_attempts) + 1):
        builder, trial = steps.code_and_test(cases, formulation, builder, trouble)
        rulings = steps.rule_on_failures(cases, trial)
        trial = apply_rulings(trial, cases.cases, rulings)
        last = rounds == steps.allowed(run.settings.coding_attempts)
        if last or trial.coding_error or trial.passes(run.settings.pass_threshold):
            break
        if slips := [ruling.reason for ruling in rulings if ruling.finding == "miscopied"]:
            cases, trouble = steps.read_cases(slips), ""
        else:
            trouble = feedback(trial, cases.cases, rulings)
            formulation = steps.formulize(cases, task, formulation, trouble)
    assert builder is not None
    result = steps.conclude(trial, formulation.sense, rounds)
    result.assumptions = formulation.assumptions
    result.notes = [f"Left open: {question.text}" for question in task.questions]
    result.notes += steps.agents.notes()
    if result.verdict != "failed":
        steps.deliver(result, cases, formulation, builder)
    return run.finish(result)


class _Steps:
    """Each step is one or two stages of the record."""

    def __init__(self, run: RunFolder) -> None:
        self.run, self.settings = run, run.settings
        self.agents = Agents(run)
        files = run.record.arguments
        self.problem = read_problem(Path(files["problem"]))
        self.given = read_worked_cases(Path(files["cases"])) if "cases" in files else None

    def allowed(self, attempts: int) -> int:
        return 1 if self.settings.no_feedback else attempts

    def read_cases(self, slips: Sequence[str] = ()) -> Cases:
        given, attempts = self.given, self.allowed(self.settings.attempts)
        if isinstance(given, Cases):
            return given
        return self._play(
            "debugger", Cases, lambda: read_cases(self.agents, self.problem, given, attempts, slips)
        )

    def plan(self, cases: Cases) -> Task:
        context = cases.briefing(self.problem)

        def check(task: Task) -> list[str]:
            # Worked answers test a reading; without them, only the user can settle a question.
            if not any(case.has_answer for case in cases.cases):
                stop_for_questions(task)
            return self._judge(context, "specification", task)

        request, attempts = f"{context}\n{_PLANNER_NOTE}", self.allowed(self.settings.attempts)
        return self._ask("parse", request, Task, check=check, attempts=attempts)

    def formulize(
        self, cases: Cases, task: Task, earlier: Formulation | None = None, trouble: str = ""
    ) -> Formulation:
        context = request = (
            f"{cases.briefing(self.problem)}\n{artifact_data('specification', task)}"
        )
        if earlier:
            context += f"\nAn earlier model failed. {trouble}\nThe specification may be at fault."
            request = (
                f"{context}\n{artifact_data('earlier formulation', earlier)}\n"
                "Mend it for all instances; if only its code can be at fault, send it unchanged."
            )
        attempts = self.allowed(self.settings.formulation_attempts)

        def check(formulation: Formulation) -> list[str]:
            unchanged = formulation == earlier
            return [] if unchanged else self._judge(context, "formulation", formulation)

        return self._ask(
            "formulizer",
            request,
            Formulation,
            check=check,
            attempts=attempts,
            guidance=["formulating"],
        )

    def code_and_test(
        self, cases: Cases, formulation: Formulation, earlier: Builder | None, trouble: str
    ) -> tuple[Builder, BuilderTrial]:
        request = f"{cases.briefing(self.problem)}\n{artifact_data('formulation', formulation)}"
        if earlier and trouble:
            request += f"\n{data('earlier code', earlier.source)}\n{trouble}"
        attempts = self.allowed(self.settings.attempts)

        @cache
        def trial(source: str) -> BuilderTrial:
            return try_builder(source, cases.cases, self.settings)

        def check(builder: Builder) -> list[str]:
            error = trial(builder.source).coding_error
            return [error] if error else []

        # The last attempt stands, even with a coding error.
        how = {"attempts": attempts, "guidance": ["modelling"], "keep_last": True}
        builder = self._ask("coder", request, Builder, check=check, **how)
        return builder, self.run.stage("test", BuilderTrial, lambda: trial(builder.source))

    def rule_on_failures(self, cases: Cases, trial: BuilderTrial) -> list[Ruling]:
        # No one can check a solution to a large instance by hand.
        failures = {
            number: (case, result.solutions)
            for number, (case, result) in enumerate(zip(cases.cases, trial.cases, strict=False), 1)
            if result.status == "failed" and len(as_text(case)) <= LONGEST_PROSE // 3
        }
        if not failures or self.settings.no_judge:
            return []
        original = self.given if isinstance(self.given, str) else None
        return self._play(
            "referee",
            Rulings,
            lambda: referee(self.agents, self.problem, cases.layout, original, failures),
        ).rulings

    def direct_baseline(self, cases: Cases) -> FormulateResult:
        request = cases.briefing(self.problem)
        # Asked once, with no guidance and no repair.
        builder = self._ask("direct", request, MatrixBuilder, attempts=1)
        trial = self.run.stage(
            "test", BuilderTrial, lambda: try_matrix_builder(builder, cases.cases, self.settings)
        )
        result = self.conclude(trial, builder.sense, rounds=1)
        if result.verdict != "failed":
            result.files = [self.run.write(BUILDER, builder.source).name]
        return result

    def conclude(self, trial: BuilderTrial, sense: Any, rounds: int) -> FormulateResult:
        result = FormulateResult(
            verdict=trial.verdict(self.settings.pass_threshold),
            sense=sense,
            cases=trial.cases,
            rounds=rounds,
            coding_error=trial.coding_error,
        )
        return self.run.stage("verdict", FormulateResult, lambda: result)

    def deliver(
        self, result: FormulateResult, cases: Cases, formulation: Formulation, builder: Builder
    ) -> None:
        """Save the builder first, so that nothing that befalls the Writer can lose it."""
        # The typesetter is slow to load, and most resumptions stop before this.
        from qwright.workflows.formulation.deliverables import write_documents

        stored = {"format": 1, **cases.model_dump(mode="json", exclude_defaults=True)}
        self.run.write(BUILDER, builder_source(builder.source))
        self.run.write(CASES, json.dumps(stored, indent=1))
        try:
            prose = self._play(
                "writer", Prose, lambda: write_prose(self.agents, self.problem, formulation)
            )
        except WaitingForReply:
            raise
        except QwrightError as error:
            prose = Prose(summary="")
            result.notes.append(f"The write-up has no prose. {error}")
        documents = write_documents(
            self.run.path,
            self.problem,
            formulation,
            prose,
            builder.source,
            cases.cases,
            result,
            self.settings,
        )
        result.files = [BUILDER, CASES, *(path.name for path in documents)]

    def _play(self, role: str, kind: type[Artifact], compute: Callable[[], Artifact]) -> Artifact:
        return self.run.stage(role, kind, compute, player=self.agents.player(role))

    def _ask(self, role: str, request: str, kind: type[Artifact], **how: Any) -> Artifact:
        return self._play(role, kind, lambda: self.agents.ask(role, request, kind, **how))

    def _judge(self, context: str, name: str, work: BaseModel) -> list[str]:
        return [] if self.settings.no_judge else judge(self.agents, context, name, work)
