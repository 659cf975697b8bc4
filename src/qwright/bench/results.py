"""A study's tables."""

from typing import Literal

from pydantic import BaseModel, Field

from qwright.bench.runner import Row
from qwright.bench.study import Plan
from qwright.errors import WaitingForReply
from qwright.record.schema import Result, SummaryRows


class Plot(BaseModel):
    """A dot for each row: `value` along the axis, on the line that the `by` columns name."""

    value: str
    by: list[str]
    # The columns that choose a dot's colour.
    series: list[str]
    # "interval" spans the columns low and high; "log" suits gaps, and keeps zero in view.
    style: Literal["plain", "interval", "log"] = "plain"


class StudyTable(BaseModel):
    """`name` is that of its CSV file."""

    name: str
    title: str
    note: str = ""
    rows: list[Row]
    plot: Plot | None = Field(default=None, exclude=True)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


class StudyResult(Result):
    """The format of results.json."""

    format: Literal[1] = 1
    plan: Plan
    # How many runs are done, failed, waiting and interrupted.
    runs: dict[str, int]
    findings: SummaryRows
    notes: list[str]
    tables: list[StudyTable]

    def summary(self) -> SummaryRows:
        runs = ", ".join(f"{count} {status}" for status, count in self.runs.items())
        return [("Runs", runs), *self.findings, *(("Note", note) for note in self.notes)]

    def exit_status(self) -> int:
        """A failed run is a finding of the study, and no failure of it."""
        if "waiting" in self.runs:
            return WaitingForReply.exit_status
        return int("interrupted" in self.runs)
