"""What every workflow does around its own steps."""

from collections.abc import Callable

from qwright.record.folder import AnyResult, RunFolder, exclusively
from qwright.sandbox.execution import Limits
from qwright.settings import Settings


def carry_out(run: RunFolder, proceed: Callable[[RunFolder], AnyResult]) -> AnyResult:
    """Run a workflow in its folder, and leave a record and a report however it ends."""
    with exclusively(run.path):
        try:
            with run:
                return proceed(run)
        finally:
            if run.record.status != "interrupted":
                from qwright.report.page import write_report

                write_report(run.path)


def sandbox_limits(settings: Settings) -> Limits:
    return Limits(seconds=settings.sandbox_seconds, memory_mb=settings.sandbox_memory_mb)
