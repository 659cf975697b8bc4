"""`solve`: a model file down the same path as `run`, with no language model."""

from pathlib import Path
from typing import Any

from qwright.agents.parse import Parsed, RunTask
from qwright.agents.stock_application import MODEL_FILE_BUILDER
from qwright.compiler.reading import read_model
from qwright.record.folder import RunFolder
from qwright.record.results import RunResult
from qwright.settings import load_settings
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.pipeline import Assignment, Pipeline
from qwright.workflows.common import carry_out


def solve(file: str | Path, *, out: str | Path | None = None, **settings: Any) -> RunResult:
    """Solve the model in an LP or JSON file, and verify the answer."""
    chosen, path = load_settings(**settings).model_copy(update={"model": None}), Path(file)
    arguments = {"file": str(path.absolute())}
    folder = RunFolder.create(
        out, command="solve", arguments=arguments, inputs=[path], settings=chosen
    )
    return carry_out(folder, proceed)


def proceed(run: RunFolder) -> RunResult:
    path = Path(run.record.arguments["file"])
    known = Optimization(read_model(path))
    reading = known.describe()
    task = RunTask(
        decisions=["the model's variables"],
        sense=known.model.sense,
        objective=reading,
        about_tests=False,
    )
    parsed = run.stage("parse", Parsed, lambda: Parsed(task=task, understood=[reading]), "rules")
    assignment = Assignment(path.name, parsed, [path], known=known, builder=MODEL_FILE_BUILDER)
    return Pipeline(run, None, assignment).complete()
