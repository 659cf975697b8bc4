"""`run`: from a requirement in words to a verified application."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from qwright.agents import parse
from qwright.agents.loop import Agents
from qwright.blocks.data import describe_data
from qwright.errors import InputError
from qwright.files import read_text
from qwright.record.folder import RunFolder
from qwright.record.results import RunResult
from qwright.settings import load_settings
from qwright.suites.describe import describe
from qwright.suites.model import build_model
from qwright.suites.model_source import model_source
from qwright.suites.readers import read_suite
from qwright.suites.requirement import Requirement
from qwright.suites.suite import Suite, TimeUnit
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.pipeline import Assignment, Pipeline
from qwright.workflows.common import carry_out

MOST_CHARACTERS = 50_000


def run(
    file: str | Path | None = None,
    *,
    text: str | None = None,
    data: str | Path | Iterable[str | Path] = (),
    out: str | Path | None = None,
    **settings: Any,
) -> RunResult:
    """Turn a requirement, in `file` or `text`, into an application; run it; verify its answer."""
    chosen = load_settings(**settings)
    if (file is None) == (text is None):
        raise InputError("Give the requirement once: as a file, or with --text.")
    words = read_text(Path(file)) if file is not None else text or ""
    if not words.strip():
        raise InputError(f"{file or '--text'} holds no requirement.")
    if len(words) > MOST_CHARACTERS:
        raise InputError(f"A requirement has at most {MOST_CHARACTERS:,} characters; use --data.")
    files = [Path(path) for path in ([data] if isinstance(data, str | Path) else data)]
    if not files and chosen.model is None:
        raise InputError("Give the test suite with --data, or use --model for other problems.")
    arguments = {"text": words, "data": [str(path.absolute()) for path in files]}
    folder = RunFolder.create(
        out, command="run", arguments=arguments, inputs=files, settings=chosen
    )
    return carry_out(folder, proceed)


def proceed(run: RunFolder) -> RunResult:
    text, files = run.record.arguments["text"], list(map(Path, run.record.arguments["data"]))
    if run.settings.model is None:
        return Pipeline(run, None, _read_by_rules(run, text, files)).complete()
    agents = Agents(run, run.settings)
    return Pipeline(run, agents, _read_by_model(run, agents, text, files)).complete()


def _read_by_rules(run: RunFolder, text: str, files: list[Path]) -> Assignment:
    suite, unit = read_suite(files), run.settings.time_unit
    parsed = run.stage("parse", parse.Parsed, partial(parse.by_rules, text, suite, unit), "rules")
    requirement = parsed.task.selection
    assert requirement is not None
    known, builder = _stated(requirement, suite, unit), model_source(requirement, suite, unit)
    return Assignment(text, parsed, files, suite=suite, known=known, builder=builder)


def _read_by_model(run: RunFolder, agents: Agents, text: str, files: list[Path]) -> Assignment:
    suite, unit = _suite_if_any(files), run.settings.time_unit
    described = describe(suite) if suite else describe_data(files)
    read = partial(parse.by_model, agents, text, described, suite, unit)
    parsed = run.stage("parse", parse.Parsed, read, agents.player("parse"))
    parse.stop_for_questions(parsed.task)
    if not parsed.task.about_tests:
        return Assignment(text, parsed, files, describe_data(files))
    # Now that the files are known to be about tests, a fault in them is the user's to hear of.
    suite, requirement = suite or read_suite(files), parsed.task.selection
    known = _stated(requirement, suite, unit) if requirement else None
    return Assignment(text, parsed, files, described, suite, known)


def _stated(requirement: Requirement, suite: Suite, unit: TimeUnit | None) -> Optimization:
    return Optimization(build_model(requirement, suite, unit), suite, requirement)


def _suite_if_any(files: list[Path]) -> Suite | None:
    try:
        return read_suite(files) if files else None
    except InputError:
        return None
