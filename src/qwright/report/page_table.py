"""The page's searchable table: by column, which keeps 55,000 tests small."""

from typing import Any

from qwright.record.results import RunResult
from qwright.suites.insight import Insight


def suite_table(insight: Insight, result: RunResult | None) -> dict[str, Any]:
    """Every test, with its values and why it was kept or left out."""
    columns: list[dict[str, Any]] = [{"title": "Test", "values": insight.ids}]
    if result and result.shards:
        shard_of = {test: n for n, shard in enumerate(result.shards, start=1) for test in shard}
        columns.append({"title": "shard", "values": list(map(shard_of.get, insight.ids))})
    if result and result.apfd is not None:
        place_of = {test: n for n, test in enumerate(result.selected or (), start=1)}
        columns.append({"title": "order", "values": list(map(place_of.get, insight.ids))})
    for quantity in insight.quantities.values():
        if quantity.values:
            values = [int(v) if v.is_integer() else float(f"{v:.7g}") for v in quantity.values]
            columns.append({"title": quantity.title, "values": values})
    for key, alone in insight.alone.items():
        noun = insight.quantities[key].label.split()[0]
        counts = [alone[row].count if row in alone else 0 for row in range(len(insight.ids))]
        details = {row: own.items for row, own in alone.items()}
        title = f"{noun} that no other selected test reaches"
        columns.append({"title": title, "values": counts, "details": details})
    if insight.reasons:
        columns.append({"title": "Why", "values": insight.reason_of, "texts": insight.reasons})
    filters = ["Selected", "Left out"]
    return {"title": "Tests", "filters": filters, "marked": insight.selected, "columns": columns}


def solution_table(result: RunResult | None) -> dict[str, Any] | None:
    """Every variable with its value."""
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
