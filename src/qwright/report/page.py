"""A run's report, made from its folder alone: one self-contained HTML page, and a summary."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from qwright.files import write_atomically
from qwright.record.folder import REPORT, SPEC_FILE, SUMMARY, read_record
from qwright.record.results import RunResult
from qwright.record.schema import Record
from qwright.record.trace import Trace
from qwright.report import page_charts
from qwright.report.command import repeat_command
from qwright.report.headline import badge, headline
from qwright.report.markdown import markdown_summary
from qwright.report.page_circuit import circuit_figure
from qwright.report.page_graph import draw_graph
from qwright.report.page_table import solution_table, suite_table
from qwright.report.page_values import find, parsed, source_text
from qwright.report.templates import page_templates
from qwright.suites.insight import Insight

# The summary's rows that a run's page shows in a place of their own.
_SHOWN_ELSEWHERE = {"Understood", "Note", "Totals", "Solution", "Verdict"}
_PART_OF_ANSWER = {"Better solution", "Quantities"}
_PROGRAMS = ("app/main.py", "builder.py", "module.py")
_LINKS = {
    "writeup.html": "The write-up",
    "writeup.pdf": "The write-up as PDF",
    "selected.txt": "The selected tests",
    SPEC_FILE: "The requirement file",
    "reference.json": "The classical reference's solution",
}


def write_report(folder: str | Path) -> Path:
    """Write summary.md and report.html into a run's folder, however the run ended."""
    folder = Path(folder)
    record = read_record(folder)
    result = parsed(RunResult, record.result)
    script = (files("qwright.report") / "page_templates" / "page.js").read_text("utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = page_templates().get_template("page.html")
    page = template.render(
        _contents(folder, record, result), script=script, script_hash=script_hash
    )
    write_atomically(folder / SUMMARY, markdown_summary(record, result).encode(errors="replace"))
    write_atomically(folder / REPORT, page.encode(errors="replace"))
    return folder / REPORT


def _contents(folder: Path, record: Record, result: RunResult | None) -> dict[str, Any]:
    insight, stored = parsed(Insight, record.artifact("insight")), record.result or {}
    # The latest stage speaks for the run: earlier ones may hold attempts that were dropped.
    artifacts = [s.artifact for s in reversed(record.stages) if s.name != "insight"]
    trace = parsed(Trace, find(find(artifacts, "evidence"), "trace"))
    rows = [row for row in record.summary if not (result and row[0] in _SHOWN_ELSEWHERE)]
    return {
        "record": record,
        "headline": headline(record, result),
        "badge": badge(record),
        # A circuit's seed is its task's or its module's.
        "seed": (stored.get("run_settings") or {}).get("seed", record.seed),
        "links": {name: title for name, title in _LINKS.items() if (folder / name).is_file()},
        "asked": _asked(record),
        "result": result,
        "answer": [row for row in rows if not result or row[0] in _PART_OF_ANSWER],
        "contributions": [row for row in rows if result and row[0] not in _PART_OF_ANSWER],
        "notes": [*(result.notes if result else []), *_caveats(insight)],
        "checks": stored.get("checks"),
        "insight": insight,
        "trade_offs": page_charts.trade_offs(insight) if insight else [],
        "progress": page_charts.progress(trace, result) if trace and result else None,
        "table": suite_table(insight, result) if insight else solution_table(result),
        "circuit": circuit_figure(folder, trace, [record.result, *artifacts]),
        "device": _device(folder, record),
        "graph": draw_graph(record.artifact("blueprint") or {}),
        "programs": {name: text for name in _PROGRAMS if (text := source_text(folder / name))},
        "command": repeat_command(folder, record),
        "inputs": [(Path(file.path).name, file.sha256) for file in record.inputs],
    }


def _device(folder: Path, record: Record) -> object:
    if not (folder / "device.json").exists():
        return None
    # This loads Qiskit, which other reports do without.
    from qwright.report.page_device import device_use

    planned = record.artifact("estimate") or {}
    if size := record.artifact("transpilation"):
        circuits = size["jobs"] * size["circuits"]
        planned = {"jobs": size["jobs"], "circuits": circuits, "shots": circuits * size["shots"]}
    return device_use(folder, planned)


def _asked(record: Record) -> str | None:
    given = record.arguments
    texts = (given.get("text"), given.get("request"), given.get("task", {}).get("request"))
    return next((text for text in texts if isinstance(text, str) and text.strip()), None)


def _caveats(insight: Insight | None) -> list[str]:
    if not insight or not insight.alone:
        return []
    if "coverage" not in insight.alone:
        return ["Finding the known faults is no promise of finding new ones."]
    return [
        "Equal coverage is not equal bug finding: a test that was left out may check what no "
        "selected test does."
    ]
