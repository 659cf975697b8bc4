"""`circuit check`: evaluate and audit one module, with no language model."""

from pathlib import Path
from typing import Any

from qwright.circuits.assessment import Assessment, assess
from qwright.circuits.protocol import Protocol
from qwright.circuits.results import CheckResult
from qwright.files import read_text
from qwright.record.folder import RunFolder
from qwright.settings import load_settings
from qwright.workflows.circuit.inputs import load_task
from qwright.workflows.circuit.runs import keep_module, setup_arguments, stored_setup
from qwright.workflows.common import carry_out


def circuit_check(
    module: str | Path,
    *,
    task: str | Path,
    data: str | Path | None = None,
    out: str | Path | None = None,
    **settings: Any,
) -> CheckResult:
    """Say whether a module is complete, whether it is semantically valid, and how well it does.

    `task` is `h2`, `maxcut-ring8`, `fashion-qsvm` or a task file. `data` is Fashion-MNIST's
    folder, or a table to use in place of the task's. A `seed` replaces the task's.
    """
    chosen, source = load_settings(**settings), read_text(module)
    loaded, files = load_task(task, data, settings.get("seed"))
    arguments = setup_arguments(loaded, Protocol.load(chosen.protocol)) | {"source": source}
    inputs = [Path(module), *files]
    run = RunFolder.create(
        out, command="circuit check", arguments=arguments, inputs=inputs, settings=chosen
    )
    return carry_out(run, proceed)


def proceed(run: RunFolder) -> CheckResult:
    task, protocol = stored_setup(run.record.arguments)
    source = run.record.arguments["source"]
    assessment = run.stage(
        "evaluation", Assessment, lambda: assess(source, task, protocol, run.settings)
    )
    accepted = assessment.complete and assessment.semantic_valid
    return run.finish(keep_module(run, source, assessment, accepted))
