"""A study's results as one self-contained HTML page."""

import base64
import io
from collections.abc import Iterable
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from qwright.bench.results import Plot, StudyResult, Table
from qwright.bench.runner import Cell
from qwright.bench.statistics import groups, numbers

_COLOURS = ("#5145cd", "#d9660b", "#14753f", "#bb2580", "#0e8fa8", "#6b7280", "#8a6d00", "#111827")
_MARKERS = "osD^vPX*"
# Users' names are drawn as they are, never as formulas; the salt makes the page repeatable.
_STYLE = {"text.parse_math": False, "font.size": 9, "svg.hashsalt": "qwright"}
# Below this many percent, the axis of gaps is linear.
_SMALL_GAP = 0.01


def render_page(result: StudyResult) -> bytes:
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"shown": shown, "drawn": _drawn}
    page = templates.from_string((files("qwright.bench") / "page.html").read_text("utf-8"))
    style = (files("qwright.report") / "page_templates" / "page.css").read_text("utf-8")
    return page.render(result=result, style=style).encode(errors="replace")


def shown(cell: Cell) -> str:
    """A cell for people; the CSV and JSON files keep every digit."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return "–" if cell is None else cell


def _drawn(table: Table) -> str | None:
    """The table's plot as an image's address, where it has one and a value to draw."""
    plot = table.plot
    if plot is None or not numbers(row.get(plot.value) for row in table.rows):
        return None
    with rc_context(_STYLE):  # type: ignore[arg-type]
        image = io.BytesIO()
        _figure(table, plot).savefig(
            image, format="svg", bbox_inches="tight", metadata={"Date": None}
        )
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


def _label(cells: Iterable[Cell]) -> str:
    """A long name keeps its end too, which is where two paths differ."""
    words = " ".join(", ".join(map(shown, cells)).split())
    return words if len(words) <= 60 else f"{words[:20]}…{words[-39:]}"


def _figure(table: Table, plot: Plot) -> Figure:
    lines = [tuple(shared.values()) for shared, _ in groups(table.rows, *plot.by)]
    series = groups(table.rows, *plot.series)
    figure = Figure(figsize=(8, 0.6 + len(lines) * (0.18 + 0.05 * len(series))))
    axes = figure.subplots()
    for number, (shared, members) in enumerate(series):
        rows = [row for row in members if row.get(plot.value) is not None]
        shift = 0.7 * ((number + 0.5) / len(series) - 0.5)
        places = [lines.index(tuple(row[column] for column in plot.by)) + shift for row in rows]
        colour, marker = _COLOURS[number % len(_COLOURS)], _MARKERS[number % len(_MARKERS)]
        values = numbers(row[plot.value] for row in rows)
        axes.scatter(values, places, 22, colour, marker=marker, label=_label(shared.values()))
        if plot.style == "interval":
            low, high = (numbers(row[end] for row in rows) for end in ("low", "high"))
            axes.hlines(places, low, high, colors=colour, linewidth=1)
    if plot.style == "log":
        axes.set_xscale("symlog", linthresh=_SMALL_GAP)
        axes.xaxis.set_major_formatter("{x:g}")
        largest = max(numbers(row.get(plot.value) for row in table.rows))
        axes.set_xlim(-_SMALL_GAP / 5, max(2 * largest, 1))
    else:
        # An axis that left zero out would make a small difference look large.
        axes.axvline(0, color="#c9ccd6", linewidth=0.8, zorder=0.5)
        axes.update_datalim([(0, 0)])
        axes.autoscale(axis="x")
    for line in range(0, len(lines), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="#f3f4f8", zorder=0)
    axes.set_yticks(range(len(lines)), list(map(_label, lines)))
    axes.set(ylim=(len(lines) - 0.5, -0.5), xlabel=plot.value.replace("_", " "))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(
        title=", ".join(plot.series), loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    return figure
