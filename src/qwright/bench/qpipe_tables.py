"""The tables of `bench qpipe` on generation: cost, effectiveness and patterns."""

from collections import Counter
from statistics import fmean

from qwright.bench.results import Plot, StudyTable
from qwright.bench.runner import Row
from qwright.bench.statistics import count_of, finished, groups, mean_of, numbers, pass_at, spearman
from qwright.record.schema import SummaryRows

STEPS = ("compiles", "executes", "combines")
COSTS = ("seconds", "tokens")
# Each role, and the column that says whether it succeeded.
AGENTS = {
    role: role for role in ("parse", "analysis", "blueprint", "encoding", "codegen", "review")
}
AGENTS |= {"combination": "combines", "verification": "verification"}
PATTERNS = (
    "formulation",
    "algorithm",
    "decomposition",
    "subproblems",
    "nodes",
    "qubits",
    "combination",
)
VARIANT = ("model", "arm")


def tables(runs: list[Row], repeats: int) -> list[StudyTable]:
    rows = finished(runs)
    by_requirement = [
        shared | {"characters": members[0]["characters"]} | _generation(members)
        for shared, members in groups(rows, *VARIANT, "requirement")
    ]
    compared = groups(on_shared_requirements(rows), *VARIANT)
    return [
        StudyTable(
            name="generation",
            title="Cost and pass@1",
            note="Means over the requirements. The kind is what follows a name's last hyphen.",
            rows=[
                shared | {"kind": kind} | _generation(members)
                for shared, group in groups(rows, *VARIANT)
                for kind, members in _kinds(group).items()
            ],
        ),
        StudyTable(
            name="generation_by_requirement",
            title="Cost and pass@1 by requirement",
            rows=by_requirement,
            plot=Plot(value="seconds", by=["requirement"], series=list(VARIANT)),
        ),
        StudyTable(
            name="pass_at_k",
            title="Ablations and models: pass@k",
            note="On the requirements that every arm and model ran.",
            rows=[
                shared | {"k": k} | {step: _pass_at(k, members, step) for step in STEPS}
                for shared, members in compared
                for k in range(1, repeats + 1)
            ],
            plot=Plot(value="combines", by=list(VARIANT), series=["k"]),
        ),
        StudyTable(
            name="agents",
            title="Ablations and models: success by agent",
            note="Runs in which the role left its artifact, on the same requirements. Codegen's "
            "program must pass its checks, Review must accept it, and Verification's verdict must "
            "be neither failed nor off_spec.",
            rows=[shared | _agents(members) for shared, members in compared],
        ),
        StudyTable(
            name="length",
            title="Spearman's correlation with a requirement's length",
            note="Over the requirements; a measure that does not vary has no correlation.",
            rows=[
                shared | _correlation(members, measure)
                for shared, members in groups(by_requirement, *VARIANT)
                for measure in (*COSTS, *STEPS)
                if len(members) >= 3
            ],
        ),
        StudyTable(
            name="patterns",
            title="Workflow patterns",
            note="Over the runs that returned an answer. A subproblem is one block.",
            rows=[
                shared | {"pattern": pattern} | share
                for shared, members in groups((row for row in rows if row["combines"]), *VARIANT)
                for pattern in PATTERNS
                for share in _shares(members, pattern)
            ],
        ),
        StudyTable(name="runs", title="Every run", rows=runs),
    ]


def findings(runs: list[Row]) -> SummaryRows:
    return [
        (
            f"{shared['model']}, {shared['arm']}",
            f"of {len(rows)}: {count_of(rows, 'compiles')} compile, {count_of(rows, 'executes')} "
            f"execute, {count_of(rows, 'combines')} combine, {count_of(rows, 'feasible')} "
            f"feasible, {sum(row['verdict'] == 'cross_checked' for row in rows)} cross_checked; "
            f"{mean_of(rows, 'seconds') or 0:.1f} s and {mean_of(rows, 'tokens') or 0:,.0f} "
            "tokens a run",
        )
        for shared, rows in groups(finished(runs), *VARIANT)
    ]


def on_shared_requirements(rows: list[Row]) -> list[Row]:
    """An arm that ran only the largest requirements is compared with others on those alone."""
    own = [{row["requirement"] for row in members} for _, members in groups(rows, *VARIANT)]
    return [row for row in rows if all(row["requirement"] in names for names in own)]


def _kinds(rows: list[Row]) -> dict[str, list[Row]]:
    labelled = [row | {"kind": str(row["requirement"]).rpartition("-")[2]} for row in rows]
    kinds = {
        str(shared["kind"]): members
        for shared, members in groups(labelled, "kind")
        if len(groups(members, "requirement")) > 1 and len(members) < len(rows)
    }
    return kinds | {"all": rows}


def _generation(rows: list[Row]) -> Row:
    costs: Row = {cost: mean_of(rows, cost) for cost in COSTS}
    return {"runs": len(rows)} | costs | {step: _pass_at(1, rows, step) for step in STEPS}


def _pass_at(k: int, rows: list[Row], step: str) -> float | None:
    outcomes = ([bool(row[step]) for row in own] for _, own in groups(rows, "requirement"))
    chances = [pass_at(k, passes) for passes in outcomes]
    return None if None in chances else fmean(numbers(chances))


def _agents(rows: list[Row]) -> Row:
    counts: Row = {
        role: None if rows[0][column] is None else count_of(rows, column)
        for role, column in AGENTS.items()
    }
    return {"runs": len(rows)} | counts


def _correlation(rows: list[Row], measure: str) -> Row:
    known = [row for row in rows if row[measure] is not None]
    rho, p = spearman(*(numbers(row[name] for row in known) for name in ("characters", measure)))
    return {"measure": measure, "requirements": len(known), "rho": rho, "p": p}


def _shares(rows: list[Row], pattern: str) -> list[Row]:
    values = [row[pattern] for row in rows]
    if pattern == "subproblems":
        values = [_decade(int(count)) for count in sorted(numbers(values))]
    return [
        {"value": value, "runs": count, "percent": 100 * count / len(rows)}
        for value, count in Counter(values).items()
    ]


def _decade(count: int) -> str:
    low = 10 ** (len(str(count)) - 1)
    return f"{low} to {10 * low - 1}" if count else "0"
