"""The classical baselines of one requirement, as a run with a stage for each."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from qwright.bench.requirements import read_benchmarks
from qwright.errors import QwrightError
from qwright.model import Model
from qwright.record.folder import RunFolder
from qwright.record.schema import Result, SummaryRows
from qwright.settings import Settings, load_settings
from qwright.suites.model import build_model

BASELINES = ("ga", "anneal", "greedy", "uniform")


class Found(BaseModel):
    """What one method returned, which may be infeasible."""

    selected: list[str] | None = None
    seconds: float
    error: str = ""


class BaselinesResult(Result):
    found: dict[str, Found]

    def summary(self) -> SummaryRows:
        return [
            (method, found.error or f"{len(found.selected or [])} tests in {found.seconds:.1f} s")
            for method, found in self.found.items()
        ]


def described(method: str) -> str:
    from qwright.solver import classical

    uniform = "the same block search, start and shots, with uniform random samples for QAOA's."
    return f"{method}: {uniform if method == 'uniform' else classical.SETTINGS[method]}"


def start(
    *, data: str, requirement: str, methods: list[str], seconds: float, out: str, **settings: Any
) -> None:
    arguments = {"data": data, "requirement": requirement, "methods": methods, "seconds": seconds}
    chosen = load_settings(**settings)
    _proceed(
        RunFolder.create(out, command="baselines", arguments=arguments, inputs=[], settings=chosen)
    )


def resume(folder: str) -> None:
    _proceed(RunFolder.reopen(Path(folder)))


def _proceed(run: RunFolder) -> None:
    with run:
        given = run.record.arguments
        benchmark = read_benchmarks(Path(given["data"]))[given["requirement"]]
        model = build_model(benchmark.entry.meaning, benchmark.suite)
        solve = partial(_solve, model, run.settings, given["seconds"])
        found = {name: run.stage(name, Found, partial(solve, name)) for name in given["methods"]}
        run.finish(BaselinesResult(found=found))


def _solve(model: Model, settings: Settings, seconds: float, method: str) -> Found:
    from qwright.solver import classical

    solvers = {
        "ga": partial(classical.genetic, model, settings.seed, seconds, use_all_time=True),
        "anneal": partial(classical.anneal, model, settings.seed, seconds, use_all_time=True),
        "greedy": partial(classical.greedy, model),
        "uniform": partial(_search_uniformly, model, settings, seconds),
    }
    # Loading and compiling are not taken out of a baseline's time.
    classical.warm()
    began = time.monotonic()
    try:
        values = solvers[method]()
    except QwrightError as error:
        return Found(seconds=time.monotonic() - began, error=str(error))
    selected = [test for test, runs in zip(model.names, values, strict=True) if runs]
    return Found(selected=selected, seconds=time.monotonic() - began)


def _search_uniformly(model: Model, settings: Settings, seconds: float) -> list[int]:
    """The control that shows what the circuits add to the search around them."""
    from qwright.solver.samplers import drive, make_sampler
    from qwright.solver.search import Search, SearchOptions

    options = SearchOptions.of(settings, seconds=seconds, decompose="iterative")
    outcome = drive(Search(model, options), make_sampler("uniform", settings.seed))
    return list(map(int, outcome.values))
