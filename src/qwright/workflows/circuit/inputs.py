"""What the circuit commands share: a task with its data, and the folders of their runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qwright.circuits.assessment import Assessment, source_hash
from qwright.circuits.protocol import Protocol
from qwright.circuits.results import CIRCUIT, MODULE, CheckResult
from qwright.circuits.samples import fashion_samples, table_samples
from qwright.circuits.tasks import (
    BUILTIN,
    FASHION_MNIST,
    TASK,
    KernelTask,
    Samples,
    Task,
    read_task,
    task_file,
)
from qwright.errors import InputError, QwrightError
from qwright.files import read_text
from qwright.record.folder import RunFolder, read_record
from qwright.record.schema import Record
from qwright.suites.readers import read_table


def load_task(
    name: str | Path, data: str | Path | None, seed: int | None
) -> tuple[Task, list[Path]]:
    """A task with its samples drawn, and those of the user's files that it came from."""
    path = task_file(name)
    task, files = read_task(path), [] if path.parent == BUILTIN else [path]
    if seed is not None:
        task.seed = seed
    if not isinstance(task, KernelTask):
        if data is not None:
            raise InputError(f"Task {task.name} reads no data: leave out --data.")
    elif task.data == FASHION_MNIST:
        task.samples = fashion_samples(task, None if data is None else Path(data))
    else:
        files.append(path.parent / task.data if data is None else Path(data))
        task.samples = _labelled_samples(task, files[-1])
    return task, files


def _labelled_samples(task: KernelTask, path: Path) -> Samples:
    rows = read_table(path)
    columns = task.columns or [name for name in rows[0] if name != task.label]
    for name in (task.label, *columns):
        if name not in rows[0]:
            raise InputError(f"{path} has no column {name!r}; it has {', '.join(rows[0])}.")
    if task.label in columns:
        raise InputError(f"The label {task.label!r} cannot also be one of the task's `columns`.")
    for number, row in enumerate(rows, start=1):
        if row[task.label] == "":
            raise InputError(f"{path}, data row {number}: {task.label} is empty.")
    for name in columns:
        cells = {number: row[name] for number, row in enumerate(rows, start=1)}
        if texts := [number for number, cell in cells.items() if isinstance(cell, str)]:
            # One word makes text of a whole column, so the word is looked for.
            number = min(texts, key=lambda n: str(cells[n]).lstrip("+-.")[:1].isdecimal())
            raise InputError(
                f"{path}, data row {number}: {name} is {cells[number]!r}, not a number; "
                "mend it, or list the columns to use under `columns` in the task."
            )
    features = np.array([[row[name] for name in columns] for row in rows], dtype=float)
    return table_samples(task, features, np.array([str(row[task.label]) for row in rows]))


def setup_arguments(task: Task, protocol: Protocol) -> dict[str, Any]:
    """The task and protocol as a record keeps them, whole, so that a run outlives their files."""
    return {"task": task.model_dump(mode="json"), "protocol": protocol.model_dump(mode="json")}


def stored_setup(arguments: dict[str, Any]) -> tuple[Task, Protocol]:
    return TASK.validate_python(arguments["task"]), Protocol.model_validate(arguments["protocol"])


def keep_module(run: RunFolder, source: str, assessment: Assessment) -> None:
    """Save the module and its circuit, and the seed that the task or the module chose."""
    run.write(MODULE, source)
    if assessment.qasm:
        run.write(CIRCUIT, assessment.qasm)
    if assessment.run_settings:
        run.record.seed = assessment.run_settings.seed


@dataclass(frozen=True)
class CircuitRun:
    """An earlier run of `circuit generate` or `circuit check`; one that stopped has no result."""

    record: Record
    result: CheckResult | None
    source: str


def read_circuit_run(folder: Path) -> CircuitRun:
    """Open a run, and verify that its module is the one that was assessed."""
    record = read_record(folder)
    if record.command not in ("circuit generate", "circuit check"):
        raise InputError(
            f"{folder} is a run of `{record.command}`; name one of `circuit generate` or "
            "`circuit check`."
        )
    if record.result is None:
        return CircuitRun(record, None, "")
    result, source = CheckResult.model_validate(record.result), read_text(folder / MODULE)
    if source_hash(source) != result.source_sha256:
        raise QwrightError(
            f"{folder / MODULE} has changed since it was assessed: its SHA-256 is not the "
            "record's. Run `qwright circuit check` on it."
        )
    return CircuitRun(record, result, source)
