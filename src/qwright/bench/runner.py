"""Carry out a study's runs, each in a process of its own that ends at the time limit."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from qwright.record.folder import RECORD, RunFolder, read_record
from qwright.record.schema import RULES, Failure, Record, Usage
from qwright.solver.executors import run_each

Cell = str | bool | int | float | None
Row = dict[str, Cell]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StudyJob:
    """One run: `start(**arguments, out=folder)`, or `resume(folder)` once it has begun."""

    # The run's place in the design, which begins its row.
    labels: Row
    folder: Path
    start: str
    arguments: dict[str, Any]
    resume: str = "qwright:resume"
    # A job that does several runs' work in turn has the time limit of as many.
    parts: int = 1


@dataclass(frozen=True)
class JobAttempt:
    """A job as it stands. `trouble` says why it stopped, where its record cannot."""

    job: StudyJob
    record: Record | None
    trouble: str = ""

    @property
    def status(self) -> str:
        if self.record is None:
            return "failed"
        return "interrupted" if self.record.status == "running" else self.record.status

    @property
    def finished(self) -> bool:
        return self.status in ("done", "failed")

    @property
    def could_not_begin(self) -> bool:
        return self.finished and _is_due(self.record)

    @property
    def usage(self) -> Usage:
        return self.record.usage if self.record else Usage()

    @property
    def result(self) -> dict[str, Any]:
        return (self.record and self.record.result) or {}

    @property
    def error(self) -> str:
        return self.record.error.message if self.record and self.record.error else self.trouble

    @property
    def played_by(self) -> str:
        """Who answered, by the record: a replay's name does not say whose replies it gives."""
        players = {stage.player for stage in self.record.stages} if self.record else set()
        return ", ".join(sorted(players - {"script", RULES} or players - {"script"}))

    def artifact(self, stage: str) -> dict[str, Any]:
        return (self.record and self.record.artifact(stage)) or {}

    def row(self, findings: Row) -> Row:
        """The run's labels, a study's findings about it, and its cost."""
        return {
            **self.job.labels,
            "played_by": self.played_by,
            "status": self.status,
            **findings,
            "seconds": self.record.seconds if self.record else None,
            "requests": self.usage.requests,
            "tokens": self.usage.tokens,
            "error": self.error,
            "folder": f"{self.job.folder.parent.name}/{self.job.folder.name}",
        }


def run_jobs(
    jobs: Sequence[StudyJob], *, seconds: float, workers: int, scheduler: str | None
) -> list[JobAttempt]:
    """Start or go on with every unfinished job, in order, and return how each then stands."""
    due = [job for job in jobs if _is_due(_record(job))]
    troubles: dict[Path, str] = {}
    if due:
        advance = partial(_advance, seconds=seconds)
        with closing(run_each(advance, due, scheduler=scheduler, workers=workers)) as ended:  # type: ignore[type-var]
            for count, done in enumerate(ended, start=1):
                folder = due[done.index].folder
                troubles[folder] = repr(done.error) if done.error else done.value or ""
                log.info("%d of %d: %s", count, len(due), folder.name)
    return [JobAttempt(job, _record(job), troubles.get(job.folder, "")) for job in jobs]


def _record(job: StudyJob) -> Record | None:
    return read_record(job.folder) if (job.folder / RECORD).exists() else None


def _is_due(record: Record | None) -> bool:
    """A failure stands, unless the run could not begin, as for want of a key."""
    if record is None or record.status not in ("done", "failed"):
        return True
    return record.exit_status == 2 and not record.usage.requests


def _advance(job: StudyJob, seconds: float) -> str:
    """Take a job as far as it goes, and return the last line that it wrote of a fault."""
    record = _record(job)
    if not _is_due(record):
        return ""
    if record:
        call = [job.resume, [str(job.folder)], {}]
    else:
        call = [job.start, [], job.arguments | {"out": str(job.folder)}]
    job.folder.parent.mkdir(exist_ok=True)
    seconds *= job.parts
    try:
        trouble = _call(call, job.folder.parent, seconds - (record.seconds if record else 0))
    except subprocess.TimeoutExpired:
        trouble = f"Ended at the study's time limit of {seconds:g} s."
        _record_failure(job, Failure(kind="timeout", message=trouble), seconds)
    else:
        if trouble and (record := _record(job)) and record.status == "running":
            _record_failure(job, Failure(kind="crash", message=trouble), record.seconds)
    return trouble


def _call(call: list[Any], folder: Path, seconds: float) -> str:
    # The study has fixed every setting, so no variable and no qwright.toml may add one.
    with subprocess.Popen(
        [sys.executable, "-m", "qwright.bench.call"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=folder,
        env={k: v for k, v in os.environ.items() if not k.upper().startswith("QWRIGHT_")},
    ) as child:
        try:
            _, written = child.communicate(json.dumps(call).encode(), timeout=seconds)
        except subprocess.TimeoutExpired:
            _kill_family(child)
            raise
    if not child.returncode:
        return ""
    if child.returncode < 0:
        return f"The run's process was killed by signal {-child.returncode}."
    last = written.decode(errors="replace").strip().rpartition("\n")[2]
    return last or f"The run's process exited with status {child.returncode}."


def _kill_family(child: subprocess.Popen[bytes]) -> None:
    root = psutil.Process(child.pid)
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    child.wait()


def _record_failure(job: StudyJob, failure: Failure, seconds: float) -> None:
    """A run that died could not say so itself, and would otherwise count in no rate."""
    if (record := _record(job)) and record.status != "done":
        record.status, record.exit_status = "failed", 1
        record.error, record.seconds = failure, seconds
        for stage in record.stages:
            stage.status = "done" if stage.status == "done" else "failed"
        RunFolder(job.folder, record).save()
