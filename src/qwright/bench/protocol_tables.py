"""The tables of `bench protocol`."""

from collections.abc import Iterator
from statistics import median

from qwright.bench.results import Plot, StudyTable
from qwright.bench.runner import Row
from qwright.bench.statistics import (
    count_of,
    finished,
    groups,
    mcnemar,
    means_of,
    numbers,
    rates_of,
    wilcoxon,
)
from qwright.record.schema import SummaryRows

RATES = ("complete", "first_candidate_complete", "semantic_valid", "chemical_accuracy")
COSTS = ("repairs", "seconds", "tokens")
POOLED = "all models"


def tables(runs: list[Row], arms: list[str]) -> list[StudyTable]:
    rows = finished(runs)
    several = len(groups(rows, "model")) > 1
    # Tokenizers differ, so tokens are compared only within a model.
    pooled = [row | {"model": POOLED, "of": row["model"], "tokens": None} for row in rows]
    both = rows + pooled if several else rows
    variants = groups(both, "model", "arm")
    return [
        StudyTable(
            name="rates",
            title="Completion and validity",
            note="With 95% Wilson intervals. Chemical accuracy is over the H₂ trials alone.",
            rows=[shared | rate for shared, own in variants for rate in rates_of(own, RATES)],
            plot=Plot(value="percent", by=["model", "measure"], series=["arm"], style="interval"),
        ),
        StudyTable(
            name="costs",
            title="Mean cost of a trial",
            rows=[shared | means_of(own, COSTS) for shared, own in variants],
            plot=Plot(value="repairs", by=["model"], series=["arm"]),
        ),
        StudyTable(
            name="comparisons",
            title="Matched pairs",
            note="Trials are paired by model, task and repeat. Yes-or-no measures have the exact "
            "McNemar test, and costs the Wilcoxon signed-rank test; both are two-sided, with no "
            "correction for their number. Repeats of one task are not independent samples of "
            "tasks.",
            rows=[
                shared | comparison
                for shared, members in groups(both, "model")
                for comparison in _comparisons(members, arms)
            ],
        ),
        StudyTable(
            name="quality",
            title="Task quality",
            note="Ratios and accuracies are means over the semantically valid modules.",
            rows=[
                shared | _quality(group) for shared, group in groups(rows, "model", "task", "arm")
            ],
        ),
        StudyTable(name="runs", title="Every trial", rows=runs),
    ]


def findings(runs: list[Row]) -> SummaryRows:
    return [
        (
            f"{shared['model']}, {shared['arm']}",
            f"of {len(rows)}: {count_of(rows, 'complete')} complete, "
            f"{count_of(rows, 'first_candidate_complete')} at the first candidate, "
            f"{count_of(rows, 'semantic_valid')} semantically valid",
        )
        for shared, rows in groups(finished(runs), "model", "arm")
    ]


def hardware(steps: list[Row]) -> list[StudyTable]:
    deployed = finished(row for row in steps if row["step"] == "deployment")
    return [
        StudyTable(
            name="hardware",
            title="H₂ on each backend",
            note="In hartrees, over the nominees of separate trials; the spread is between one "
            "circuit's repeats. Each arm has its own selector, so a difference is that of "
            "generation and selection together.",
            rows=[
                shared
                | {
                    "kind": next(
                        (row["backend_kind"] for row in rows if row["backend_kind"]), None
                    ),
                    "nominees": len(rows),
                    "measured": count_of(rows, "backend_kind"),
                    **means_of(rows, ["mean_absolute_error", "spread"]),
                }
                for shared, rows in groups(deployed, "backend", "model", "arm")
            ],
            plot=Plot(value="mean_absolute_error", by=["backend", "model"], series=["arm"]),
        ),
        StudyTable(name="hardware_runs", title="Every run of the hardware follow-up", rows=steps),
    ]


def _quality(rows: list[Row]) -> Row:
    is_vqe = rows[0]["chemical_accuracy"] is not None
    return {
        "runs": len(rows),
        "complete": count_of(rows, "complete"),
        "semantic_valid": count_of(rows, "semantic_valid"),
        "chemically_accurate": count_of(rows, "chemical_accuracy") if is_vqe else None,
        **means_of(rows, ["approximation_ratio", "accuracy"]),
    }


def _comparisons(rows: list[Row], arms: list[str]) -> Iterator[Row]:
    """Every arm against the unguided one, or against the last where that was not run."""
    control = "none" if "none" in arms else arms[-1]
    trials = [row | {"of": row.get("of")} for row in rows]
    matched = [{r["arm"]: r for r in group} for _, group in groups(trials, "of", "task", "repeat")]
    for arm in (arm for arm in arms if arm != control):
        pairs = [
            (match[arm], match[control]) for match in matched if match.keys() >= {arm, control}
        ]
        for measure in (*RATES, *COSTS):
            values = (numbers([first[measure], second[measure]]) for first, second in pairs)
            if differences := [pair[0] - pair[1] for pair in values if len(pair) == 2]:
                head: Row = {"arm": arm, "against": control, "measure": measure}
                yield head | _test(differences, measure in RATES)


def _test(differences: list[float], is_rate: bool) -> Row:
    higher, lower = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
    return {
        "pairs": len(differences),
        "arm_higher": higher,
        "arm_lower": lower,
        "median_difference": None if is_rate else median(differences),
        "p": mcnemar(higher, lower) if is_rate else wilcoxon(differences),
    }
