"""A study's results as one self-contained HTML page."""

from collections.abc import Iterable

from qwright.bench.results import StudyResult, StudyTable
from qwright.bench.runner import Cell
from qwright.bench.statistics import groups, numbers
from qwright.report.chart import Axis, Chart, Dot
from qwright.report.templates import page_templates

_COLOURS = 8
# Below this many percent, the axis of gaps is linear.
_SMALL_GAP = 0.01


def render_page(result: StudyResult) -> bytes:
    templates = page_templates()
    templates.filters |= {"shown": shown, "charted": _chart}
    return templates.get_template("study.html").render(result=result).encode(errors="replace")


def shown(cell: Cell) -> str:
    """A cell for people; the CSV and JSON files keep every digit."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.4g}"
    return "–" if cell is None else cell


def _label(cells: Iterable[Cell]) -> str:
    """A long name keeps its end too, which is where two paths differ."""
    words = " ".join(", ".join(map(shown, cells)).split())
    return words if len(words) <= 45 else f"{words[:15]}…{words[-29:]}"


def _chart(table: StudyTable) -> Chart | None:
    """The table's plot, where it has one and a value to draw."""
    plot = table.plot
    if plot is None or not (rows := [row for row in table.rows if row.get(plot.value) is not None]):
        return None
    drawn = [plot.value, "low", "high"] if plot.style == "interval" else [plot.value]
    # An axis that left zero out would make a small difference look large.
    values = [0, *numbers(row[column] for row in rows for column in drawn)]
    x = Axis(plot.value.replace("_", " "), min(values), max(values) or 1)
    if plot.style == "log":
        x.linear_below, x.high = _SMALL_GAP, max(2 * x.high, 1)
    places = [tuple(shared.values()) for shared, _ in groups(rows, *plot.by)]
    series = groups(rows, *plot.series)
    chart = Chart(table.title, "", x, Axis(", ".join(plot.series) + ":", len(places), 0))
    chart.rows, height = list(map(_label, places)), 26 + 8 * len(series)
    chart.pixels_high = height * len(places)
    for number, (shared, members) in enumerate(series):
        style, name = f"series{number % _COLOURS} n{number}", _label(shared.values())
        chart.legend[style] = name
        for row in members:
            y = places.index(tuple(row[column] for column in plot.by)) + (25 + 8 * number) / height
            value, *interval = numbers(row[column] for column in drawn)
            chart.dots.append(Dot(value, y, style, f"{name}: {shown(value)}"))
            chart.lines += [([(end, y) for end in interval], style)] if interval else []
    return chart
