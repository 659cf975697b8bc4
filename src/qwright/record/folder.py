"""A run's folder, whose record is saved around every stage."""

import json
import logging
import platform
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from qwright.errors import InputError, QwrightError, WaitingForReply, describe_invalid
from qwright.files import PARTIAL, reading, require_utf8, write_atomically
from qwright.record.inputs import find_inputs, fingerprint
from qwright.record.schema import Failure, Record, Result, Stage, Status, Usage
from qwright.settings import Settings, StoredSettings

RECORD = "record.json"
TRANSCRIPT = "transcript.jsonl"
REPORT = "report.html"
SUMMARY = "summary.md"
SPEC_FILE = "requirement.yaml"
LOCK = ".lock"
LIBRARIES = ("qwright", "qiskit", "qiskit-aer", "numpy", "scipy", "numba", "highspy")

Artifact = TypeVar("Artifact", bound=BaseModel)
AnyResult = TypeVar("AnyResult", bound=Result)

log = logging.getLogger(__name__)


def default_folder(command: str) -> Path:
    """Where work goes that was given no folder."""
    name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{command.replace(' ', '-')}-{secrets.token_hex(2)}"
    return Path("qwright-runs", name)


def read_record(folder: Path) -> Record:
    """The record of the run in `folder`."""
    path = folder / RECORD
    try:
        stored = json.loads(path.read_bytes())
        if isinstance(stored, dict) and stored.get("format", 1) != 1:
            raise InputError(f"{path} has format {stored['format']}: upgrade Qwright to open it.")
        return Record.model_validate(stored)
    except OSError as error:
        raise InputError(f"{folder} is not a run folder: {RECORD}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{path} is not a run's record: {describe_invalid(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error


class RunFolder:
    """Used as a context manager, so that the record says how the run ended, whatever happens."""

    def __init__(self, path: Path, record: Record) -> None:
        self.path = path
        self.record = record
        self.settings: Settings = StoredSettings(**record.settings)
        self._entered = 0
        self._clock_zero = time.monotonic() - record.seconds

    @classmethod
    def create(
        cls,
        out: Path | str | None,
        *,
        command: str,
        arguments: dict[str, Any],
        inputs: Sequence[Path],
        settings: Settings,
    ) -> Self:
        """Start a run; `arguments` is the JSON that the workflow needs to start again."""
        path = default_folder(command) if out is None else Path(out)
        require_utf8(path.absolute(), *(file.absolute() for file in inputs), *arguments.values())
        _refuse_other_work(path)
        record = Record(
            command=command,
            started=datetime.now(UTC),
            seed=settings.seed,
            arguments=arguments,
            settings=settings.model_dump(mode="json"),
            inputs=[fingerprint(file) for file in inputs],
            versions={"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        )
        run = cls(path, record)
        # The record has only the name of a sampler that was given as an object.
        run.settings = settings
        with exclusively(path):
            # Another run may have been started at the same moment.
            _refuse_other_work(path)
            run.save()
            run.write(TRANSCRIPT, "")
        return run

    @classmethod
    def reopen(cls, path: Path, **changed_settings: Any) -> Self:
        """Take up an unfinished run, provided that its inputs are as they were."""
        record = read_record(path)
        find_inputs(record, path)
        record.settings |= changed_settings
        return cls(path, record)

    @property
    def current(self) -> Stage:
        """The stage under way."""
        return self.record.stages[self._entered - 1]

    @property
    def occurrence(self) -> int:
        """How many earlier stages bear the current one's name."""
        earlier = self.record.stages[: self._entered - 1]
        return sum(stage.name == self.current.name for stage in earlier)

    def elapsed(self) -> float:
        """Working seconds so far, over every resumption."""
        return time.monotonic() - self._clock_zero

    def stage(
        self,
        name: str,
        artifact_type: type[Artifact],
        compute: Callable[[], Artifact],
        player: str = "script",
    ) -> Artifact:
        """Run one step and store its artifact; a resumed run gets the stored one back."""
        stages, position = self.record.stages, self._entered
        self._entered += 1
        stored = stages[position] if position < len(stages) else None
        if stored and stored.name == name and stored.status == "done":
            return artifact_type.model_validate(stored.artifact)
        # An unfinished stage starts afresh: its requests are counted again from the transcript.
        stage = Stage(name=name, player=player, usage=Usage())
        stages[position:] = [stage]
        self.save()
        log.info(name)
        began = time.monotonic()
        try:
            artifact = compute()
        except BaseException as error:
            stage.status = _status_after(error)
            raise
        finally:
            stage.seconds = time.monotonic() - began
        stage.artifact, stage.status = artifact.model_dump(mode="json"), "done"
        self.save()
        return artifact

    def write(self, name: str, content: str | bytes) -> Path:
        """Put a file into the folder."""
        write_atomically(self.path / name, content)
        return self.path / name

    def finish(self, result: AnyResult) -> AnyResult:
        """Store the result, with this run's folder and usage filled in."""
        result.folder, result.usage = str(self.path), self.record.usage
        self.record.result = result.model_dump(mode="json")
        self.record.summary = result.summary()
        self.record.status, self.record.exit_status = "done", result.exit_status()
        self.save()
        return result

    def save(self) -> None:
        self.record.seconds = self.elapsed()
        self.write(RECORD, self.record.model_dump_json())

    def __enter__(self) -> Self:
        self.record.status, self.record.error, self.record.exit_status = "running", None, None
        # So that a report on disk never tells of an earlier state.
        for name in (REPORT, SUMMARY):
            (self.path / name).unlink(missing_ok=True)
        self.save()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if error is None:
            return
        self.record.status = _status_after(error)
        if isinstance(error, QwrightError):
            error.folder = self.path
            self.record.error = Failure(kind=error.kind, message=str(error))
            self.record.exit_status = error.exit_status
        else:
            self.record.error = Failure(kind=self.record.status, message=repr(error))
            self.record.exit_status = 1
        self.save()


def _status_after(error: BaseException) -> Status:
    if isinstance(error, WaitingForReply):
        return "waiting"
    return "failed" if isinstance(error, Exception) else "interrupted"


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Keep other processes out of a run folder, and clear away what a killed one was writing."""
    try:
        lock = FileLock(folder / LOCK, timeout=1).acquire()
    except Timeout as error:
        raise InputError(f"{folder} is in use by another run of Qwright.") from error
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}") from error
    with lock:
        for partial in folder.rglob(PARTIAL):
            partial.unlink()
        yield


def _refuse_other_work(path: Path) -> None:
    with reading(path):
        if _holds_work(path):
            raise InputError(f"{path} already holds other work: choose a new or empty --out.")


def _holds_work(path: Path) -> bool:
    """A run that was refused before it made or paid for anything may be tried again in place."""
    if not path.is_dir():
        return path.exists()
    names = {entry.name for entry in path.iterdir() if not entry.match(PARTIAL)} - {LOCK}
    if not names:
        return False
    if not names <= {RECORD, TRANSCRIPT, REPORT, SUMMARY, SPEC_FILE}:
        return True
    try:
        record = read_record(path)
    except InputError:
        return True
    return record.exit_status not in (2, 3) or record.usage.requests > 0
