"""`solve`: a model file down the same path as `run`, with no language model."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from qwright.agents.brief import Brief
from qwright.agents.players import Players
from qwright.agents.stock_application import MODEL_FILE_BUILDER
from qwright.compiler.reading import read_model
from qwright.record.estimate import EstimateResult
from qwright.record.folder import RunFolder
from qwright.record.inputs import fingerprint
from qwright.record.results import RunResult
from qwright.settings import load_settings
from qwright.workflows.application.optimization import Optimization
from qwright.workflows.application.warming import warm_sandbox
from qwright.workflows.common import carry_out
from qwright.workflows.run import build_and_verify

GIVEN_MODEL = "given-model.json"
_NO_MODEL: dict[str, Any] = {"model": None, "models": {}}


def solve(file: object, *, out: str | Path | None = None, **settings: Any) -> RunResult | Any:
    """Solve a model file, or anything else that `read_model` takes, and verify the answer."""
    chosen = load_settings(**settings).model_copy(update=_NO_MODEL)
    start = partial(RunFolder.create, out, command="solve", settings=chosen)
    if isinstance(file, str | PathLike):
        path = Path(file)
        folder = start(arguments={"file": str(path.absolute())}, inputs=[path])
    else:
        # The application reads its model from a file, and so does `resume`.
        stored, folder = read_model(file).to_json(), start(arguments={}, inputs=[])
        folder.write(GIVEN_MODEL, stored)
        path = (folder.path / GIVEN_MODEL).absolute()
        folder.record.arguments, folder.record.inputs = {"file": str(path)}, [fingerprint(path)]
    with warm_sandbox([path], chosen):
        return carry_out(folder, proceed)


def proceed(run: RunFolder) -> RunResult | EstimateResult:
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
