"""The tables of `bench qpipe` on the answers: gaps to the optimum, and QRR against the GA."""

from qwright.bench.qpipe_tables import VARIANT, on_shared_requirements
from qwright.bench.requirements import Benchmark
from qwright.bench.results import Plot, StudyTable
from qwright.bench.runner import Row
from qwright.bench.statistics import count_of, finished, groups, mean_of, median_of, numbers
from qwright.record.schema import SummaryRows

CLOSE_PERCENT = 0.1
_START = "classical start"


def quality_tables(
    runs: list[Row], rivals: list[Row], known: dict[str, Benchmark]
) -> list[StudyTable]:
    rows = finished(runs)
    answers = _by_method(runs) + finished(rivals)
    against = _against_ga(rows, finished(rivals), known)
    decomposed = [row for row in rows if row["arm"] in ("full", "disjoint")]
    both = len(groups(decomposed, "arm")) == 2
    return [
        StudyTable(
            name="methods",
            title="Gap to the proved optimum",
            note="Gaps are over the feasible answers, scored on the requirement's true meaning. "
            "The classical start is what QAOA's blocks began from; uniform is the same search "
            "with random samples.",
            rows=[shared | _gaps(members) for shared, members in groups(answers, "method")],
        ),
        StudyTable(
            name="gaps",
            title="Gap to the proved optimum by requirement",
            rows=[shared | _gaps(own) for shared, own in groups(answers, "requirement", "method")],
            plot=Plot(
                value="median_gap_percent", by=["requirement"], series=["method"], style="log"
            ),
        ),
        StudyTable(
            name="qrr",
            title="Against the genetic algorithm",
            note="QRR is (GA − QAOA) / |GA| on the best QUBO value of each one's repeats; above "
            "zero, QAOA is better. It changes with the QUBO's constant, so it is also given "
            "without that. The worst is how far a run fell behind the GA of its own repeat.",
            rows=against,
            plot=Plot(value="qrr_percent", by=["requirement"], series=list(VARIANT)),
        ),
        StudyTable(
            name="qrr_summary",
            title="Ablations and models: QRR",
            note="On the requirements that every arm and model ran.",
            rows=[
                shared | _signs(members)
                for shared, members in groups(on_shared_requirements(against), *VARIANT)
            ],
        ),
        StudyTable(
            name="decomposition",
            title="Iterative against disjoint blocks",
            note="On the requirements that both arms ran. In the full arm, a language model "
            "chooses the decomposition.",
            rows=[
                shared | _gaps(members) | {"subproblems": mean_of(members, "subproblems")}
                for shared, members in groups(
                    on_shared_requirements(decomposed), *VARIANT, "decomposition"
                )
                if both
            ],
        ),
        StudyTable(name="baselines", title="Every baseline's answer", rows=rivals),
    ]


def quality_findings(
    runs: list[Row], rivals: list[Row], known: dict[str, Benchmark]
) -> SummaryRows:
    lines = []
    for shared, rows in groups(_against_ga(finished(runs), finished(rivals), known), *VARIANT):
        behind = [str(row["requirement"]) for row in rows if row["behind_ga"]]
        line = (
            f"{len(behind)} of {len(rows)} requirements have a run more than {CLOSE_PERCENT}% "
            f"worse than the GA's{': ' if behind else ''}{', '.join(behind)}"
        )
        if unopposed := int(sum(numbers(row["ga_unanswered"] for row in rows))):
            line += f"; runs with no feasible answer of the GA to compare with: {unopposed}"
        lines.append((f"{shared['model']}, {shared['arm']} against the GA", line))
    for shared, rows in groups(_by_method(runs) + finished(rivals), "method"):
        gaps = _gaps(rows)
        line = (
            f"of {len(rows)}: {gaps['feasible']} feasible, {gaps['close']} within {CLOSE_PERCENT}%"
        )
        if gaps["feasible"]:
            line += f"; median {gaps['median_gap_percent']:.3f}%"
            line += f", worst {gaps['worst_gap_percent']:.3f}%"
        if refused := [row for row in rows if row["status"] == "refused"]:
            line += f"; {len(refused)} refused, first {refused[0]['requirement']}: "
            line += str(refused[0]["error"])
        lines.append((f"Gap, {shared['method']}", line))
    return lines


def _by_method(runs: list[Row]) -> list[Row]:
    """The first arm's answers, and the starts of the first model's, named as the baselines are."""
    rows = [row for row in finished(runs) if row["arm"] == runs[0]["arm"]]
    several = len(groups(runs, "model")) > 1
    starts = [
        row | {"method": _START, "gap_percent": row["start_gap_percent"], "seconds": None}
        for row in rows
        if row["model"] == runs[0]["model"] and row["start_gap_percent"] is not None
    ]
    return [r | {"method": f"qaoa, {r['model']}" if several else "qaoa"} for r in rows] + starts


def _gaps(rows: list[Row]) -> Row:
    gaps = numbers(row["gap_percent"] for row in rows)
    return {
        "runs": len(rows),
        "feasible": len(gaps),
        "close": sum(gap <= CLOSE_PERCENT for gap in gaps),
        "median_gap_percent": median_of(rows, "gap_percent"),
        "worst_gap_percent": max(gaps, default=None),
        "seconds": mean_of(rows, "seconds"),
    }


def _against_ga(rows: list[Row], rivals: list[Row], known: dict[str, Benchmark]) -> list[Row]:
    genetic = {(r["requirement"], r["repeat"]): r for r in rivals if r["method"] == "ga"}
    matched = [row for row in rows if (row["requirement"], row["repeat"]) in genetic]
    table = []
    for shared, members in groups(matched, *VARIANT, "requirement"):
        theirs = [genetic[row["requirement"], row["repeat"]] for row in members]
        table.append(shared | _compared(members, theirs, known[str(shared["requirement"])]))
    return table


def _compared(ours: list[Row], theirs: list[Row], benchmark: Benchmark) -> Row:
    best = min if benchmark.sign > 0 else max
    qaoa, ga = (
        best(numbers(r["objective"] for r in side), default=None) for side in (ours, theirs)
    )
    pairs = [
        (own["objective"], rival["objective"]) for own, rival in zip(ours, theirs, strict=True)
    ]
    lags = [benchmark.percent_worse(*both) for pair in pairs if len(both := numbers(pair)) == 2]
    lost = any(own is None and rival is not None for own, rival in pairs)
    row: Row = {"qaoa": qaoa, "ga": ga}
    # A feasible selection's QUBO value is its objective, and the constant is that of no tests.
    for name, offset in (("qrr_percent", 0.0), ("qrr_no_offset_percent", benchmark.objective([]))):
        row[name] = (
            0.0 - benchmark.percent_worse(qaoa - offset, ga - offset)
            if qaoa is not None and ga is not None
            else None
        )
    worst = max(lags, default=None)
    return row | {
        "worst_percent": worst,
        "behind_ga": lost or (worst or 0) > CLOSE_PERCENT,
        "ga_unanswered": sum(rival is None for _, rival in pairs),
    }


def _signs(rows: list[Row]) -> Row:
    ratios = numbers(row["qrr_percent"] for row in rows)
    return {
        "requirements": len(rows),
        "answered": sum(row["qaoa"] is not None for row in rows),
        "positive": sum(ratio > 0 for ratio in ratios),
        "zero": ratios.count(0),
        "negative": sum(ratio < 0 for ratio in ratios),
        "median_qrr_percent": median_of(rows, "qrr_percent"),
        "behind_ga": count_of(rows, "behind_ga"),
    }
