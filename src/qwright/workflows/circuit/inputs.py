"""A task, with the samples that it draws from its data."""

from pathlib import Path

import numpy as np

from qwright.circuits.samples import fashion_samples, table_samples
from qwright.circuits.tasks import (
    BUILTIN,
    FASHION_MNIST,
    KernelTask,
    Samples,
    Task,
    read_task,
    task_file,
)
from qwright.errors import InputError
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
