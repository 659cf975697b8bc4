"""QPipe's roles after Parse, in order: plan, write, review, run, combine, verify."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qwright.agents import analysis, blueprint, codegen, encoding, review, verification
from qwright.agents.loop import Agents
from qwright.agents.parse import Parsed
from qwright.blocks.application import OPTIONS_FILE
from qwright.errors import InputError, QwrightError
from qwright.record.evidence import Evidence, Reference
from qwright.record.folder import RunFolder
from qwright.record.results import RunResult
from qwright.suites.suite import Suite
from qwright.workflows.application.building import Builder
from qwright.workflows.application.delivery import deliver
from qwright.workflows.application.execution import execute_and_combine
from qwright.workflows.application.judging import gather_evidence, trial
from qwright.workflows.application.launching import Application, job_options
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import Problem


@dataclass(frozen=True)
class Assignment:
    """A requirement that has been read, and its data."""

    text: str
    parsed: Parsed
    files: list[Path]
    # The data in a few lines, for prompts.
    described: str = ""
    suite: Suite | None = None
    # The problem, where it is known without running any generated code.
    known: Optimization | None = None
    # The model builder's source, where the built-in rules play the roles.
    builder: str = ""


class Pipeline:
    """Language models play the roles where `agents` is given, and the built-in rules otherwise."""

    def __init__(self, run: RunFolder, agents: Agents | None, assignment: Assignment) -> None:
        self.run, self.settings = run, run.settings
        self.agents, self.assignment = agents, assignment

    def complete(self) -> RunResult:
        run, agents, given = self.run, self.agents, self.assignment
        # An impossible requirement stops here, before anything more is paid for.
        reference = given.known and self._reference(given.known)
        design, problem = self._design()
        reference = reference or self._reference(problem)
        program = self._write_and_review(design, problem, reference)
        order = self._order(design, program.source)
        run.write("app/main.py", program.source)
        run.write(f"app/{OPTIONS_FILE}", order.options.model_dump_json(indent=2) + "\n")
        answer = execute_and_combine(run, agents, design, problem, order)
        evidence = run.stage(
            "evidence",
            Evidence,
            partial(gather_evidence, problem, design.blueprint, answer, reference, self.settings),
        )
        judgement = run.stage(
            "verification",
            verification.Judgement,
            partial(verification.judge, agents, design, program, problem.describe(), evidence),
            self._player("verification"),
        )
        return run.finish(deliver(run, design, problem, answer, evidence, judgement))

    def _design(self) -> tuple[codegen.Design, Problem]:
        run, agents, given, settings = self.run, self.agents, self.assignment, self.settings
        task = given.parsed.task
        spec = run.stage(
            "analysis",
            analysis.KernelSpec,
            partial(analysis.analyse, agents, task, given.described, settings),
            self._player("analysis"),
        )
        if spec.kernel == "none":
            raise QwrightError(f"No quantum kernel suits this task. {spec.reason}")
        if spec.kernel != "qaoa" and not settings.runs_application:
            raise InputError(
                f"{settings.solver_name(spec.kernel)} optimizes; this is a {spec.kernel} task."
            )
        graph = run.stage(
            "blueprint",
            blueprint.Blueprint,
            partial(blueprint.plan, agents, task, spec, settings),
            self._player("blueprint"),
        )
        builder = Builder(spec.kernel, given.files, given.suite, given.known, settings)

        def encode() -> encoding.Encoding:
            if agents is None:
                return encoding.by_rules(given.builder, settings.decompose)
            interface = builder.interface(given.described)
            return encoding.by_model(
                agents, given.text, task, spec, interface, settings.decompose, builder.faults
            )

        plan = run.stage("encoding", encoding.Encoding, encode, self._player("encoding"))
        understood = given.parsed.understood
        design = codegen.Design(given.text, understood, task.about_tests, spec, graph, plan)
        return design, given.known or builder.problem(plan.builder)

    def _write_and_review(
        self, design: codegen.Design, problem: Problem, reference: Reference
    ) -> codegen.Program:
        run, agents, settings = self.run, self.agents, self.settings

        def try_out(source: str) -> list[str]:
            return trial(self._order(design, source), problem, design.blueprint, reference)

        program, findings = None, list[str]()
        # When the rounds run out, the last program goes on, and Verification judges it.
        for _ in range(settings.review_rounds if agents else 1):
            write = partial(codegen.write, agents, design, settings, try_out, program, findings)
            program = run.stage("codegen", codegen.Program, write, self._player("codegen"))
            if settings.no_review:
                break
            look = partial(review.review, agents, design, program)
            findings = run.stage("review", review.Review, look, self._player("review")).findings
            if not findings:
                break
        assert program is not None
        return program

    def _reference(self, problem: Problem) -> Reference:
        return self.run.stage(
            "reference", Reference, partial(problem.solve_classically, self.settings)
        )

    def _order(self, design: codegen.Design, source: str) -> Application:
        options = job_options(self.settings, design.encoding)
        return Application(source, self.assignment.files, options, self.settings, not self.agents)

    def _player(self, role: str) -> str:
        return self.agents.player(role) if self.agents else "rules"
