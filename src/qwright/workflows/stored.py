"""`show` and `resume`: runs that are already on disk."""

import pkgutil
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PrivateAttr

from qwright.errors import InputError
from qwright.record.folder import REPORT, RunFolder, exclusively, read_record
from qwright.record.schema import Record, Result, SummaryRows
from qwright.settings import load_settings

_RESUMABLE = ("run", "solve", "formulate", "circuit generate", "circuit select", "circuit deploy")


class StoredResult(Result):
    """A run's result as it was stored, with the same keys; or where it stopped, if it has none."""

    model_config = ConfigDict(extra="allow")

    _rows: SummaryRows = PrivateAttr(default=[])
    _exit_status: int = PrivateAttr(default=0)

    def summary(self) -> SummaryRows:
        return self._rows

    def exit_status(self) -> int:
        return self._exit_status


def show(run: str | Path) -> StoredResult:
    """Read a run's folder."""
    record = read_record(Path(run))
    here = {"folder": str(run), "usage": record.usage}
    result = StoredResult.model_validate((record.result or _unfinished(record)) | here)
    result._rows = record.summary or _where_it_stopped(record)
    return result


def resume(run: str | Path, *, resend: bool = False, **settings: Any) -> Result:
    """Go on with a run from its last finished stage; `settings` replace the ones it began with.

    With `resend`, the jobs that failed on a device are sent once more.
    """
    record = read_record(Path(run))
    if record.status == "done":
        if not Path(run, REPORT).exists():
            from qwright.report.page import write_report

            with exclusively(Path(run)):
                write_report(run)
        result = show(run)
        result._exit_status = record.exit_status or 0
        return result
    if record.command not in _RESUMABLE:
        raise InputError(f"A '{record.command}' run cannot be resumed: start it again.")
    from qwright.workflows.common import carry_out

    given = {name for name, value in settings.items() if value is not None}
    changes = load_settings(**settings).model_dump(mode="json", include=given)
    proceed = pkgutil.resolve_name(f"qwright.workflows.{record.command.replace(' ', '.')}:proceed")
    folder = RunFolder.reopen(Path(run), **changes)
    if "sampler" in given:
        folder.settings = folder.settings.model_copy(update={"sampler": settings["sampler"]})
    if resend:
        from qwright.device.job_records import allow_resending

        allow_resending(folder.path)
    resumed: Result = carry_out(folder, proceed)
    return resumed


def _unfinished(record: Record) -> dict[str, Any]:
    return {
        "verdict": "failed" if record.status == "failed" else None,
        "status": record.status,
        "stage": record.stages[-1].name if record.stages else None,
        "error": record.error and record.error.model_dump(),
    }


def _where_it_stopped(record: Record) -> SummaryRows:
    status = "running, or killed" if record.status == "running" else record.status
    stages = ", ".join(f"{stage.name} ({stage.status})" for stage in record.stages)
    rows = [("Command", record.command), ("Status", status), ("Stages", stages or "none")]
    return rows + ([("Why", record.error.message)] if record.error else [])
