"""One self-contained HTML page for any run, made from its folder alone."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from qwright.files import write_atomically
from qwright.listing import Listing
from qwright.listing.qaoa import QaoaLayers
from qwright.record.folder import REPORT, read_record
from qwright.record.kernels import GroverOutcome
from qwright.record.results import RunResult
from qwright.record.schema import Record
from qwright.record.trace import Trace
from qwright.report import page_charts
from qwright.report.page_circuit import draw_circuit
from qwright.report.page_graph import draw_graph
from qwright.report.page_values import find
from qwright.report.templates import page_templates
from qwright.suites.insight import Insight

Stored = TypeVar("Stored", bound=BaseModel)

_GOOD = {"cross_checked", "verified", "accepted", "done"}
_BAD = {"failed", "off_spec", "rejected", "bad_input"}
# The summary's rows that a run's page shows in a place of their own.
_SHOWN_ELSEWHERE = {"Understood", "Note", "Totals", "Solution", "Verdict"}
_SOURCE_CHARACTERS = 40_000
_PROGRAMS = ("app/main.py", "builder.py", "module.py")
_SAMPLES = 8


def write_report(folder: str | Path) -> Path:
    """Write report.html into a run's folder, however the run ended."""
    folder = Path(folder)
    script = (files("qwright.report") / "page_templates" / "page.js").read_text("utf-8")
    page = (
        page_templates()
        .get_template("page.html")
        .render(
            **_contents(folder, read_record(folder)),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    write_atomically(folder / REPORT, page.encode(errors="replace"))
    return folder / REPORT


def _contents(folder: Path, record: Record) -> dict[str, Any]:
    result = _parsed(RunResult, record.result)
    insight = _parsed(Insight, record.artifact("insight"))
    # The latest stage speaks for the run: earlier ones may hold attempts that were dropped.
    artifacts = [s.artifact for s in reversed(record.stages) if s.name != "insight"]
    evidence = find(artifacts, "evidence")
    trace = _parsed(Trace, find(evidence, "trace"))
    state = _state(record)
    return {
        "record": record,
        "state": state,
        "tone": "good" if state in _GOOD else "bad" if state in _BAD else "unsure",
        "asked": _asked(record),
        "result": result,
        "summary": [row for row in record.summary if not (result and row[0] in _SHOWN_ELSEWHERE)],
        "insight": insight,
        "trade_offs": page_charts.trade_offs(insight) if insight else [],
        "progress": page_charts.progress(trace, result) if trace and result else None,
        "table": _test_table(insight) if insight else _solution_table(result),
        "circuit": _circuit(folder, trace, evidence, [record.result, *artifacts]),
        "graph": draw_graph(record.artifact("blueprint") or {}),
        "programs": {name: text for name in _PROGRAMS if (text := _read(folder / name))},
        "inputs": [(Path(file.path).name, file.sha256) for file in record.inputs],
    }


def _parsed(kind: type[Stored], stored: object) -> Stored | None:
    """Other commands store other things under the same names; those are shown plainly."""
    try:
        return kind.model_validate(stored)
    except ValidationError:
        return None


def _state(record: Record) -> str:
    if record.error:
        return record.error.kind
    verdict = (record.result or {}).get("verdict")
    if isinstance(verdict, str):
        return verdict
    if isinstance(accepted := (record.result or {}).get("accepted"), bool):
        return "accepted" if accepted else "rejected"
    return "failed" if record.status == "done" and record.exit_status else record.status


def _asked(record: Record) -> str | None:
    texts = (record.arguments.get(key) for key in ("text", "request"))
    return next((text for text in texts if isinstance(text, str) and text.strip()), None)


def _read(path: Path) -> str | None:
    return path.read_text("utf-8", "replace")[:_SOURCE_CHARACTERS] if path.is_file() else None


def _circuit(
    folder: Path, trace: Trace | None, evidence: Any, stored: list[Any]
) -> dict[str, Any] | None:
    """A block whose sample was taken, if there is one; else any circuit that the run kept."""
    blocks = list(enumerate(trace.blocks, start=1)) if trace else []
    for position, block in sorted(blocks, key=lambda pair: pair[1].accepted is None):
        if block.witness and (qasm := block.witness.qasm):
            title, seen = f"The circuit of block {position}", block.witness
            # Once audited, the block's declaration is its circuit, and spares the parser.
            parts = seen.fields, seen.couplings, seen.gammas, seen.betas
            audited = any(
                c["name"] == "circuit" and c["passed"] for c in find(stored, "checks") or []
            )
            drawn = QaoaLayers.of(*parts).listing() if audited else qasm
            return _figure(title, qasm, drawn, seen.counts, block.accepted)
    text = find([evidence, *stored], "qasm") or next(
        map(_read, sorted(folder.glob("*.qasm"))), None
    )
    if not isinstance(text, str):
        return None
    grover = _parsed(GroverOutcome, evidence)
    ran = _parsed(Listing, find(find(stored, "sampling"), "circuit"))
    return _figure(
        "A circuit of this run", text, ran or text, grover.counts if grover else {}, None
    )


def _figure(
    title: str, qasm: str, drawn: Listing | str, counts: dict[str, int], taken: str | None
) -> dict[str, Any]:
    shown = sorted(counts, key=lambda bits: (bits != taken, -counts[bits]))[:_SAMPLES]
    return {
        "title": title,
        "qasm": qasm[:_SOURCE_CHARACTERS],
        "drawing": draw_circuit(drawn),
        "shots": sum(counts.values()),
        "samples": sorted(((bits, counts[bits]) for bits in shown), key=lambda pair: -pair[1]),
        "taken": taken,
    }


def _test_table(insight: Insight) -> dict[str, Any]:
    """By column, which keeps 55,000 tests small; the page's script shows a few rows at a time."""
    columns: list[dict[str, Any]] = [{"title": "Test", "values": insight.ids}]
    for quantity in insight.quantities.values():
        if quantity.values:
            title = f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label
            values = [int(v) if v.is_integer() else float(f"{v:.7g}") for v in quantity.values]
            columns.append({"title": title, "values": values})
    for key, alone in insight.alone.items():
        noun = insight.quantities[key].label.split()[0]
        counts = {row: alone[row].count if row in alone else 0 for row in insight.selected}
        details = {row: own.items for row, own in alone.items()}
        columns.append({"title": f"{noun} it alone reaches", "values": counts, "details": details})
    return {
        "title": "Tests",
        "filters": ["Selected", "Left out"],
        "marked": insight.selected,
        "columns": columns,
    }


def _solution_table(result: RunResult | None) -> dict[str, Any] | None:
    if not result or not result.solution:
        return None
    values = list(result.solution.values())
    return {
        "title": "Solution",
        "filters": ["Not zero", "Zero"],
        "marked": [row for row, value in enumerate(values) if value],
        "columns": [
            {"title": "Variable", "values": list(result.solution)},
            {"title": "Value", "values": values},
        ],
    }
