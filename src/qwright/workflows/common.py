"""What every workflow does around its own steps."""

from collections.abc import Callable

from qwright.record.folder import AnyResult, RunFolder, exclusively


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
