"""The charts of a run."""

from collections.abc import Sequence

from qwright.record.results import RunResult
from qwright.record.trace import BlockRecord, Trace
from qwright.report.chart import Axis, Chart, Dot, Point
from qwright.suites.insight import Insight, Metric
from qwright.wording import counted, number_text

_MAX_DOTS = 500


def trade_offs(insight: Insight) -> list[Chart]:
    """What is kept for what is spent, with this selection marked."""
    charts = []
    for curve in insight.curves:
        cost, gain = insight.quantities[curve.cost], insight.quantities[curve.gain]
        chosen = cost.after, gain.after
        reach = max(curve.points[-1][0], cost.after)
        # Where little of the suite keeps everything, the flat rest would hide the bend.
        end = min(max(cost.before, reach), 1.25 * reach) or cost.before
        line = [*curve.points, (end, curve.points[-1][1])]
        caption = "Tests added one by one, the most gain for the cost first, ignoring other rules. "
        caption += (
            "No selection lies above this line."
            if curve.optimal
            else "This is a greedy estimate: an optimal selection can lie above it."
        )
        if end < cost.before:
            caption += f" It stays flat up to the whole suite's {_amount(cost.before, cost)}."
        xs, ys = zip(*line, chosen, strict=True)
        x, y = _across(cost.title, xs), _up(gain.title, ys, margin=0)
        title = f"Trade-off: {gain.label} against {cost.label}"
        tip = f"{_amount(gain.after, gain)} for {_amount(cost.after, cost)}"
        mark = Dot(*chosen, "mark", tip, "this selection")
        charts.append(Chart(title, caption, x, y, [(line, "")], [mark]))
    return charts


def progress(trace: Trace, result: RunResult) -> Chart | None:
    """The best feasible value after each block, from the start towards the reference."""
    found = result.reference
    target = found.objective if found.objective is not None else found.bound
    states = [(trace.start_objective, trace.start_feasible)]
    states += [(block.objective, block.feasible) for block in trace.blocks]
    feasible = [value for value, allowed in states if allowed]
    if not trace.blocks or not all(abs(value) < 1e100 for value, _ in states):
        return None
    line = _best_so_far(states, result.objective, feasible)
    values = [trace.start_objective, *(y for _, y in line), *([] if target is None else [target])]
    x, y = _across("block", [0, len(trace.blocks)]), _up("objective", values, margin=0.12)
    x.whole = True
    moves = [(at, b) for at, b in enumerate(trace.blocks, start=1) if b.accepted is not None]
    dots = [
        Dot(at, b.objective, "move" if b.feasible else "hollow", f"block {at}: {_state(b)}")
        for at, b in moves
        if y.low <= b.objective <= y.high
    ]
    start = "classical start" if trace.start_kind == "relaxation" else "cold start"
    start += (
        f" {number_text(trace.start_objective)}{'' if trace.start_feasible else ' (infeasible)'}"
    )
    caption = "The line is the best feasible value so far. "
    caption += (
        "Each dot is a sample that the search moved to; hollow ones break a rule."
        if moves
        else "No sample improved on the start."
    )
    if off_scale := len(moves) - len(dots):
        caption += f" Not drawn, being off the scale: {counted(off_scale, 'move')}."
    if (stride := len(dots) // _MAX_DOTS + 1) > 1:
        caption += f" One dot in {stride} is drawn."
    dots = [*dots[::stride], Dot(0, trace.start_objective, "mark", start, start)]
    chart = Chart("Progress, block by block", caption, x, y, [(line, "")], dots)
    if target is not None:
        name = "bound" if found.objective is None else "optimum" if found.proven else "reference"
        chart.level = target, f"{name} {number_text(target)}"
    return chart


def _state(block: BlockRecord) -> str:
    return number_text(block.objective) + ("" if block.feasible else ", which breaks a rule")


def _best_so_far(
    states: list[tuple[float, bool]], answer: float | None, feasible: list[float]
) -> list[Point]:
    if not feasible:
        return []
    # The answer is the best state, which tells whether more or less is better.
    final = feasible[-1] if answer is None else answer
    rising = abs(max(feasible) - final) < abs(min(feasible) - final)
    line: list[Point] = []
    for position, (value, allowed) in enumerate(states):
        if allowed and not line:
            line.append((position, value))
        elif allowed and (value > line[-1][1] if rising else value < line[-1][1]):
            line += [(position, line[-1][1]), (position, value)]
    return [*line, (len(states) - 1, line[-1][1])]


def _across(title: str, values: Sequence[float]) -> Axis:
    return Axis(title, min(0, *values), max(values) or 1)


def _up(title: str, values: Sequence[float], margin: float) -> Axis:
    low, high = min(values), max(values)
    span = high - low
    if span <= 1e-7 * abs(high):
        span, margin = abs(high) * 0.1 or 1, 0.5
    return Axis(title, low - margin * span, high + max(margin, 0.08) * span)


def _amount(value: float, quantity: Metric) -> str:
    return f"{number_text(value)} {quantity.unit or quantity.label}"
