"""A study's results as CSV, JSON and a page."""

import csv
import io
from collections import Counter
from collections.abc import Sequence

from qwright.bench.page import render_page
from qwright.bench.results import StudyResult, StudyTable
from qwright.bench.runner import Cell, JobAttempt
from qwright.bench.study import Study
from qwright.files import write_atomically
from qwright.record.folder import REPORT
from qwright.record.schema import SummaryRows, Usage

RESULTS = "results.json"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def publish(
    study: Study,
    attempts: Sequence[JobAttempt],
    tables: Sequence[StudyTable],
    findings: SummaryRows,
    notes: Sequence[str] = (),
) -> StudyResult:
    """Write the tables that have rows as CSV, as JSON and as one page."""
    usage = sum((attempt.usage for attempt in attempts), Usage())
    result = StudyResult(
        folder=str(study.folder),
        usage=usage,
        plan=study.plan,
        runs=Counter(attempt.status for attempt in attempts),
        findings=findings,
        notes=[*_warnings(attempts, usage), *notes],
        tables=[table for table in tables if table.rows],
    )
    for table in result.tables:
        write_atomically(study.folder / "tables" / f"{table.name}.csv", _as_csv(table))
    write_atomically(study.folder / RESULTS, result.model_dump_json(indent=1) + "\n")
    write_atomically(study.folder / REPORT, render_page(result))
    return result


def _warnings(attempts: Sequence[JobAttempt], usage: Usage) -> list[str]:
    notes = []
    if any(attempt.status == "waiting" for attempt in attempts):
        notes.append("Answer the requests in runs/*/manual/, then give this command again.")
    if not all(attempt.finished for attempt in attempts):
        notes.append("Unfinished runs count in no rate yet; the same command goes on with them.")
    if failed := [attempt for attempt in attempts if attempt.status == "failed"]:
        notes.append(f"The first failure, {failed[0].job.folder.name}: {failed[0].error}")
    replays = {a.played_by for a in attempts if a.played_by.startswith("replay of ")}
    notes += [f"Some replies are not a live model's, but a {name}." for name in sorted(replays)]
    if usage.estimated:
        notes.append("Token counts are estimates, at four characters each.")
    if any(attempt.job.labels.get("model") == "manual" for attempt in attempts):
        notes.append("With manual, times leave out the model's own, and no temperature is set.")
    return notes


def _as_csv(table: StudyTable) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, table.columns)
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in table.rows)
    # Spreadsheets need the mark to read UTF-8.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run such text as a formula."""
    is_risky = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell
