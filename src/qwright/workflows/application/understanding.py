"""From a run's words and data to the brief that the later roles are given."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from qwright.agents.brief import Brief
from qwright.agents.parse import PARSE, Parsed, from_spec, stop_for_questions
from qwright.agents.players import Players
from qwright.errors import InputError, RequirementError
from qwright.record.folder import SPEC_FILE, RunFolder
from qwright.record.schema import RULES
from qwright.suites.model import build_model
from qwright.suites.model_source import model_source
from qwright.suites.readers import read_suite
from qwright.suites.spec import write_draft, write_spec


def understand(run: RunFolder, players: Players) -> Brief:
    """Read the data and play Parse. Where its reading is a test requirement, state the model."""
    files, unit = list(map(Path, run.record.arguments["data"])), run.settings.time_unit
    brief = Brief(run.record.arguments["text"], files, run.settings)
    try:
        brief = replace(brief, suite=read_suite(files) if files else None)
    except InputError as error:
        brief = replace(brief, no_suite=error)
    parsed = _parse(run, players, brief)
    suite = brief.tests() if parsed.task.about_tests else None
    brief = replace(brief, suite=suite, **dict(parsed))
    if suite is None or (requirement := brief.requirement) is None:
        return brief
    model = build_model(requirement, suite, unit)
    return replace(brief, model=model, builder=model_source(requirement, unit))


def _parse(run: RunFolder, players: Players, brief: Brief) -> Parsed:
    """A run about tests leaves its requirement as a file, and a refused one leaves a draft."""
    parsed = None
    try:
        if source := run.record.arguments.get("spec"):
            parsed = run.stage("parse", Parsed, partial(from_spec, brief, source), RULES)
        else:
            parsed = players.play(PARSE, brief)
        stop_for_questions(parsed.task)
    except RequirementError as error:
        if brief.suite and (parsed is None or parsed.task.about_tests):
            run.write(SPEC_FILE, error.draft or write_draft(brief.text, str(error)))
            if not source:
                error.args = (
                    f"{error} Finish the draft {run.path / SPEC_FILE}, and give it with --spec.",
                )
        raise
    if parsed.task.selection and not parsed.objections:
        run.write(
            SPEC_FILE, write_spec(parsed.task.selection, brief.tests(), run.settings.time_unit)
        )
    elif parsed.task.about_tests:
        why = " ".join(parsed.objections) or "Parse did not state this as a file can."
        run.write(SPEC_FILE, write_draft(brief.text, why))
    return parsed
