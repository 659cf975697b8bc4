"""`circuit generate`: from a request and a task to an evaluated, audited circuit module."""

from pathlib import Path
from typing import Any

from qwright.agents.circuit_author import ROLE, Authorship, write_circuit
from qwright.agents.loop import Agents
from qwright.circuits.protocol import Protocol
from qwright.circuits.results import GenerateResult
from qwright.errors import InputError
from qwright.files import read_text
from qwright.record.folder import RunFolder
from qwright.sandbox.isolation import require_isolation
from qwright.settings import load_settings
from qwright.workflows.circuit.inputs import load_task
from qwright.workflows.circuit.runs import keep_module, setup_arguments, stored_setup
from qwright.workflows.common import carry_out

_LONGEST_REQUEST = 20_000


def circuit_generate(
    request: str | Path | None = None,
    *,
    task: str | Path,
    text: str | None = None,
    data: str | Path | None = None,
    out: str | Path | None = None,
    **settings: Any,
) -> GenerateResult:
    """Have a language model write a circuit module, and repair it from the diagnostics.

    The request is a file, or `text`, or else the task's own. The rest is as in `circuit_check`.
    """
    chosen = load_settings(**settings)
    if chosen.model is None and ROLE not in chosen.models:
        raise InputError("circuit generate needs a language model: give --model.")
    if request is not None and text is not None:
        raise InputError("Give the request as a file or with --text, not both.")
    # Before any request is paid for.
    require_isolation(chosen.allow_unsandboxed_code)
    loaded, files = load_task(task, data, settings.get("seed"))
    if request is not None:
        text, files = read_text(request), [Path(request), *files]
    words = (loaded.request if text is None else text).strip()
    if not 0 < len(words) <= _LONGEST_REQUEST:
        raise InputError(
            f"Give a request of 1 to {_LONGEST_REQUEST:,} characters: a file, --text, "
            "or `request` in the task."
        )
    arguments = setup_arguments(loaded, Protocol.load(chosen.protocol)) | {"request": words}
    run = RunFolder.create(
        out, command="circuit generate", arguments=arguments, inputs=files, settings=chosen
    )
    return carry_out(run, proceed)


def proceed(run: RunFolder) -> GenerateResult:
    task, protocol = stored_setup(run.record.arguments)
    agents, request = Agents(run), run.record.arguments["request"]
    authorship = run.stage(
        "author",
        Authorship,
        lambda: write_circuit(agents, run, request, task, protocol),
        player=agents.player(ROLE),
    )
    stage, submissions, best = run.current, authorship.submissions, authorship.best()
    checked = keep_module(run, best.source, best.assessment, best.assessment.passes(run.settings))
    return run.finish(
        GenerateResult(
            **dict(checked),
            model=stage.player,
            first_candidate_complete=bool(submissions)
            and submissions[0].earlier_replies == 0
            and submissions[0].assessment.complete,
            repairs=stage.repairs,
            agent_seconds=stage.seconds,
        )
    )
