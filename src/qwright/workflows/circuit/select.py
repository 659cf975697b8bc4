"""`circuit select`: nominate some of several runs for deployment."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from qwright.agents.circuit_selector import ROLE, nominate
from qwright.agents.loop import Agents
from qwright.circuits.protocol import Protocol
from qwright.circuits.results import ProtocolStamp
from qwright.circuits.selection import (
    RANKING,
    Appraisal,
    Candidate,
    Nomination,
    nominate_by_ranking,
)
from qwright.errors import InputError, QwrightError
from qwright.record.folder import RECORD, RunFolder
from qwright.record.schema import RULES, Result, SummaryRows
from qwright.settings import Settings, load_settings
from qwright.workflows.circuit.runs import (
    CircuitRun,
    read_circuit_run,
    setup_arguments,
    stored_setup,
)
from qwright.workflows.common import carry_out


class NominatedRun(BaseModel):
    """A nominee, with the folder to hand to `circuit deploy`."""

    id: str
    folder: str
    reason: str
    evidence: str


class SelectResult(Result):
    """The nominees, best first, and the appraisal of every run; `runs` gives each id's folder."""

    task: str
    selector: str
    protocol: ProtocolStamp
    runs: dict[str, str]
    nominees: list[NominatedRun]
    appraisals: list[Appraisal]

    def summary(self) -> SummaryRows:
        by = f"ranking on {RANKING}" if self.selector == RULES else self.selector
        places = enumerate(self.nominees, start=1)
        return [
            ("Task", self.task),
            ("Selector", f"{by}; runs appraised: {len(self.runs)}"),
            *((f"Nominee {place}", f"{run.folder}: {run.reason}") for place, run in places),
        ]


def circuit_select(
    runs: Sequence[str | Path], *, count: int = 3, out: str | Path | None = None, **settings: Any
) -> SelectResult:
    """Nominate `count` runs of one task: by a language model if one is set, else by a ranking."""
    chosen, folders = load_settings(**settings), [Path(folder) for folder in runs]
    if not 1 <= count <= len(folders):
        raise InputError(f"Cannot nominate {count} of {len(folders)} runs: change --count.")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise InputError("A run is named twice.")
    earlier = [read_circuit_run(folder) for folder in folders]
    tasks = [stored_setup(run.record.arguments)[0] for run in earlier]
    for folder, task in zip(folders, tasks, strict=True):
        if task.identity() != tasks[0].identity():
            raise InputError(f"{folder} and {folders[0]} are runs of different tasks.")
    candidates = [_candidate(f"run{n}", run, chosen) for n, run in enumerate(earlier, start=1)]
    if (eligible := sum(candidate.eligible for candidate in candidates)) < count:
        raise QwrightError(
            f"Only {eligible} of the {len(folders)} runs succeeded locally, too few to nominate "
            f"{count}: add runs, or lower --count."
        )
    arguments = setup_arguments(tasks[0], Protocol.load(chosen.protocol)) | {
        "count": count,
        "runs": {c.id: str(folder) for c, folder in zip(candidates, folders, strict=True)},
        "candidates": [candidate.model_dump(mode="json") for candidate in candidates],
    }
    inputs = [folder / RECORD for folder in folders]
    run = RunFolder.create(
        out, command="circuit select", arguments=arguments, inputs=inputs, settings=chosen
    )
    return carry_out(run, proceed)


def _candidate(name: str, run: CircuitRun, settings: Settings) -> Candidate:
    if run.result is None:
        return Candidate(id=name, eligible=False)
    return Candidate(
        **{field: value for field, value in run.result if field in Candidate.model_fields},
        id=name,
        eligible=run.result.passes(settings),
        repairs=sum(stage.repairs for stage in run.record.stages),
        source=run.source,
    )


def proceed(run: RunFolder) -> SelectResult:
    arguments, settings = run.record.arguments, run.settings
    task, protocol = stored_setup(arguments)
    candidates = [Candidate.model_validate(stored) for stored in arguments["candidates"]]
    count, folders = arguments["count"], arguments["runs"]
    if settings.models.get(ROLE, settings.model) in (None, RULES):
        player, choose = RULES, partial(nominate_by_ranking, candidates, count)
    else:
        agents = Agents(run)
        player = agents.player(ROLE)
        choose = partial(nominate, agents, candidates, count, task, protocol)
    nomination = run.stage("selection", Nomination, choose, player=player)
    return run.finish(
        SelectResult(
            task=task.name,
            selector=player,
            protocol=ProtocolStamp.of(protocol),
            runs=folders,
            nominees=[NominatedRun(**dict(n), folder=folders[n.id]) for n in nomination.nominees],
            appraisals=nomination.appraisals,
        )
    )
