"""`solve`: a model file down the same path as `run`, with no language model."""

from pathlib import Path
from typing import Any

from qwright.agents.brief import Brief
from qwright.agents.players import Players
from qwright.agents.stock_application import MODEL_FILE_BUILDER
from qwright.compiler.reading import read_model
from qwright.record.folder import RunFolder
from qwright.record.results import RunResult
from qwright.settings import load_settings
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.common import carry_out
from qwright.workflows.run import build_and_verify

_NO_MODEL: dict[str, Any] = {"model": None, "models": {}}


def solve(file: str | Path, *, out: str | Path | None = None, **settings: Any) -> RunResult:
    """Solve the model in an LP or JSON file, and verify the answer."""
    chosen, path = load_settings(**settings).model_copy(update=_NO_MODEL), Path(file)
    arguments = {"file": str(path.absolute())}
    folder = RunFolder.create(
        out, command="solve", arguments=arguments, inputs=[path], settings=chosen
    )
    return carry_out(folder, proceed)


def proceed(run: RunFolder) -> RunResult:
    path = Path(run.record.arguments["file"])
    run.settings, model = run.settings.model_copy(update=_NO_MODEL), read_model(path)
    brief = Brief(
        path.name,
        [path],
        run.settings,
        understood=[Optimization(model).describe()],
        model=model,
        builder=MODEL_FILE_BUILDER,
    )
    return build_and_verify(run, Players(run), brief)
