"""`run`: from a requirement in words to a verified application."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from qwright.agents.analysis import ANALYSIS, stop_if_unsuited
from qwright.agents.blueprint import BLUEPRINT
from qwright.agents.brief import Brief
from qwright.agents.codegen import CODEGEN, Design, GeneratedCode
from qwright.agents.encoding import ENCODING, Encoding
from qwright.agents.objections import remarks, weigh_objections
from qwright.agents.players import Players
from qwright.agents.review import REVIEW, Review
from qwright.agents.verification import VERIFICATION, FinishedRun
from qwright.blocks.application import OPTIONS_FILE
from qwright.errors import InputError
from qwright.files import check_limit, read_text
from qwright.record.estimate import EstimateResult
from qwright.record.evidence import Evidence
from qwright.record.folder import RunFolder
from qwright.record.results import RunResult
from qwright.settings import load_settings
from qwright.suites.readers.recorded import save_changes
from qwright.workflows.application.building import BuilderRunner
from qwright.workflows.application.delivery import deliver
from qwright.workflows.application.execution import combine, execute
from qwright.workflows.application.judging import gather_evidence, trial
from qwright.workflows.application.launching import Application
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.problem import settings_for, shown, shown_optimum
from qwright.workflows.application.reference_solution import find_reference
from qwright.workflows.application.understanding import understand
from qwright.workflows.application.warming import warm_sandbox
from qwright.workflows.common import carry_out

MOST_CHARACTERS = 50_000
MOST_SPEC_CHARACTERS = 2_000_000


def run(
    file: str | Path | None = None,
    *,
    text: str | None = None,
    spec: str | Path | None = None,
    data: str | Path | Iterable[str | Path] = (),
    out: str | Path | None = None,
    **settings: Any,
) -> RunResult | Any:
    """Turn a requirement into an application; run it; verify its answer.

    The requirement is words, in `file` or `text`, or the requirement file `spec`. With
    `estimate=True`, the result is an EstimateResult.
    """
    chosen = load_settings(**settings)
    if [file, text, spec].count(None) != 2:
        raise InputError("Give the requirement once: as a file, with --text, or with --spec.")
    words = read_text(Path(file or spec or "")) if text is None else text
    if not words.strip():
        raise InputError(f"{file or spec or '--text'} holds no requirement.")
    if spec is not None:
        check_limit(spec, len(words), MOST_SPEC_CHARACTERS, "characters")
    elif len(words) > MOST_CHARACTERS:
        raise InputError(f"A requirement has at most {MOST_CHARACTERS:,} characters; use --data.")
    elif re.search(r"(?m)\A(#.*\n)*format: \d+$", words):
        raise InputError(f"{file or '--text'} is a requirement file: give it with --spec.")
    files = [Path(path) for path in ([data] if isinstance(data, str | Path) else data)]
    if not files and (chosen.model is None or spec is not None):
        raise InputError("Give the test suite with --data, or use --model for other problems.")
    save_changes(files)
    arguments = {"text": words, "data": [str(path.absolute()) for path in files]}
    arguments |= {"spec": Path(spec).name} if spec is not None else {}
    folder = RunFolder.create(
        out, command="run", arguments=arguments, inputs=files, settings=chosen
    )
    if "start" in chosen.model_fields_set:
        # Stored settings cannot tell the user's choice from a default that Analysis may change.
        folder.record.arguments["start"] = chosen.start
    return carry_out(folder, proceed)


def proceed(run: RunFolder) -> RunResult | EstimateResult:
    """Start the run, or go on from its last finished stage."""
    players = Players(run)
    with warm_sandbox(list(map(Path, run.record.arguments["data"])), run.settings):
        return build_and_verify(run, players, understand(run, players))


def build_and_verify(run: RunFolder, players: Players, brief: Brief) -> RunResult | EstimateResult:
    """QPipe's roles after Parse: plan, write, review, run, combine, verify."""
    players.beyond_rules = brief.beyond_rules
    stated = brief.model and Optimization(brief.model, brief.suite, brief.requirement)
    # An impossible requirement stops here, before anything more is paid for.
    known_reference = stated and find_reference(run, stated)

    spec = players.play(ANALYSIS, brief)
    stop_if_unsuited(spec, brief.settings)
    brief = replace(brief, settings=spec.bind(brief.settings, "start" in run.record.arguments))
    blueprint = players.play(BLUEPRINT, brief, spec)

    builders, review = BuilderRunner(brief, spec.kernel), Review(verdict="accept")
    plan: Encoding | None = None
    code: GeneratedCode | None = None
    for _ in range(brief.settings.review_rounds):
        if plan is None or review.mend == "builder":
            plan = players.play(ENCODING, brief, spec, builders, plan, review.findings)
            problem = stated or builders.problem(plan.builder)
            reference = known_reference or find_reference(run, problem)
        design = Design(brief, spec, blueprint, plan)
        try_program = partial(trial, design, problem, reference)
        code = players.play(CODEGEN, design, try_program, code, review.findings)
        if not brief.settings.no_review:
            optimum = partial(shown_optimum, problem, reference)
            review = players.play(REVIEW, design, code, review.findings, optimum)
        if not review.findings:
            break
    assert code is not None

    application = Application.of(design, code.source, trusted=players.wrote_no_code())
    run.write("app/main.py", application.source)
    run.write(f"app/{OPTIONS_FILE}", application.options.model_dump_json(indent=2) + "\n")
    run.settings = settings_for(problem, run.settings)
    if run.settings.estimate:
        from qwright.workflows.application.hardware import estimate_only

        return run.finish(estimate_only(run, problem, application))
    answers = execute(run, design, problem, application, reference)
    answer = combine(run, players, design, problem, answers)

    def examine() -> Evidence:
        checked = gather_evidence(problem, blueprint, answer, reference, brief.settings)
        return weigh_objections(checked, design, code, review, answer)

    evidence = run.stage("evidence", Evidence, examine)
    notes = remarks(evidence, design, code, review)
    solution = partial(shown, problem, answer)
    finished = FinishedRun(design, code, problem.describe, solution, evidence, notes)
    verdict = players.play(VERIFICATION, finished)
    result = deliver(run, design, problem, answer, evidence, verdict)
    result.notes[:0] = [*notes, *verdict.notes(), *players.agents.notes()]
    return run.finish(result)
