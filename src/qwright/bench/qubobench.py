"""`bench qubobench`: from problems in words to QUBOs, with ablations and the direct baseline."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

from qwright.bench.publishing import publish
from qwright.bench.qubobench_scoring import KEY, Key, is_certified, is_right, read_key
from qwright.bench.results import Plot, StudyResult, StudyTable
from qwright.bench.runner import JobAttempt, Row
from qwright.bench.statistics import finished, groups, mean_of, means_of, rates_of
from qwright.bench.study import Names, Study, choose
from qwright.errors import InputError
from qwright.record.schema import SummaryRows
from qwright.workflows.formulation.result import CaseResult, FormulateResult

PROBLEM, CASES = "prompt.txt", "sample_cases.txt"
ARMS: dict[str, dict[str, Any]] = {
    "full": {},
    "no_feedback": {"no_feedback": True},
    "no_judge_no_feedback": {"no_judge": True, "no_feedback": True},
    "direct": {"direct": True},
}
MEASURES = {
    "any_ground_state": "pass the any-ground-state rule",
    "certificate": "certified",
    "right_by_key": "right by the key",
}
COSTS = ("tokens", "requests", "seconds")

# Where the problems are, seen from their own folder and from the public repository's two levels.
_PLACES = (".", "benchmarks", "QuantumQUBO Agent/benchmarks")
# The public benchmark's slot for a user's own problem, which its runner skips too.
_TEMPLATE = "custom"
# The class of a run that ended because a role ran out of attempts.
_ROLE_FAILURES = {
    "debugger": "cases_unread",
    "parse": "specification_rejected",
    "formulizer": "formulation_rejected",
    "coder": "coding_error",
    "direct": "coding_error",
}
_NOTES = [
    "The any-ground-state rule takes every stated answer as true. The certificate covers every "
    "ground state, and lets a case be disputed with a witness.",
]
_DIRECT_NOTE = (
    "A direct matrix comes with no model and no decoder: it passes where its lowest energy is the "
    "stated value, and it can have no certificate. A problem that states no value is undecided."
)


def bench_qubobench(
    data: str | Path,
    *,
    model: Names = None,
    problems: Names = None,
    first: int | None = None,
    arms: Names = None,
    repeats: int = 1,
    out: str | Path | None = None,
    **settings: Any,
) -> StudyResult:
    """Run `formulate` in each arm on the problems in `data`, or on the `first` few of them."""
    study = Study("qubobench", model, repeats, settings)
    study.require_language_models()
    if first is not None and first < 1:
        raise InputError(f"--first must be at least 1, not {first}.")
    known, arms = _problem_folders(Path(data)), choose("arm", arms, ARMS, ARMS)
    names = choose("problem", problems, known, (name for name in known if name != _TEMPLATE))
    names = sorted(names)[:first]
    keys = {name: read_key(key) for name in names if (key := known[name] / KEY).exists()}
    files = [known[name] / file for name in names for file in (PROBLEM, CASES)]
    study.open(out, files, problems=names, arms=arms)
    attempts = study.run(
        [
            study.job(
                {"problem": name, "arm": arm, "model": player, "repeat": repeat},
                "qwright:formulate",
                problem=str(known[name] / PROBLEM),
                cases=str(known[name] / CASES),
                **ARMS[arm],
            )
            for repeat in range(1, repeats + 1)
            for name in names
            for player in study.models
            for arm in arms
        ]
    )
    runs = [a.row(_findings(a, keys.get(str(a.job.labels["problem"])))) for a in attempts]
    notes = _NOTES + [_DIRECT_NOTE] * ("direct" in arms)
    return publish(study, attempts, _tables(runs), _summary(runs), notes)


def _problem_folders(data: Path) -> dict[str, Path]:
    for place in _PLACES:
        found = {file.parent.name: file.parent for file in (data / place).glob(f"*/{PROBLEM}")}
        if found.keys() - {_TEMPLATE}:
            return {name: found[name].resolve() for name in sorted(found)}
    raise InputError(f"{data} holds no NAME/{PROBLEM}: give QUBOBench's folder of problems.")


def _findings(attempt: JobAttempt, key: Key | None) -> Row:
    stored, direct = attempt.artifact("verdict"), attempt.job.labels["arm"] == "direct"
    result = FormulateResult.model_validate(stored) if stored else None
    cases = result.cases if result else []
    stated = [case for case in cases if case.stated is not None or case.status != "untested"]
    passes = bool(result and stated and all(_has_right_ground_state(c, result) for c in stated))
    certified = result is not None and result.verdict == "verified"
    statuses = Counter(case.status for case in cases)
    return {
        "verdict": result.verdict if result else None,
        "any_ground_state": passes,
        "certificate": None if direct else certified,
        "right_by_key": (result is not None and is_right(result, key)) if key else None,
        "failure": None if passes or not attempt.finished else _failure(attempt, result),
        **{
            f"cases_{name}": statuses[name] for name in ("passed", "disputed", "failed", "untested")
        },
        "builders": result.rounds if result else None,
    }


def _has_right_ground_state(case: CaseResult, result: FormulateResult) -> bool:
    """The stated answer is met, and no state lies below the one that meets it."""
    proof = case.certificate
    if case.status != "passed":
        return False
    if proof is None or is_certified(case):
        return True
    if proof.ground_energy is None or proof.optimum is None or proof.status == "undecided":
        return False
    target = proof.optimum if result.sense == "minimize" else -proof.optimum
    return math.isclose(proof.ground_energy, target, abs_tol=proof.tolerance)


def _failure(attempt: JobAttempt, result: FormulateResult | None) -> str:
    """Why a run does not pass the any-ground-state rule."""
    if result is None:
        record = attempt.record
        if not (record and record.error and record.stages):
            return "other"
        if record.error.kind in ("budget", "timeout"):
            return record.error.kind
        gave_up = "gave no acceptable reply" in record.error.message
        return _ROLE_FAILURES.get(record.stages[-1].name, "other") if gave_up else "other"
    if result.coding_error:
        return "coding_error"
    if result.verdict == "failed":
        return "formulation_error"
    return "disputed" if any(case.status == "disputed" for case in result.cases) else "undecided"


def _tables(runs: list[Row]) -> list[StudyTable]:
    variants = groups(finished(runs), "model", "arm")
    return [
        StudyTable(
            name="accuracy",
            title="Accuracy",
            note="With 95% Wilson intervals. The key's rule covers the problems that have one.",
            rows=[shared | rate for shared, own in variants for rate in rates_of(own, MEASURES)],
            plot=Plot(value="percent", by=["model", "arm"], series=["measure"], style="interval"),
        ),
        StudyTable(
            name="costs",
            title="Mean cost of a problem",
            rows=[shared | means_of(own, COSTS) for shared, own in variants],
            plot=Plot(value="tokens", by=["arm"], series=["model"]),
        ),
        StudyTable(
            name="failures",
            title="Failure classes",
            note="Of the runs that do not pass the any-ground-state rule.",
            rows=[
                shared | kind | {"runs": len(own), "percent": 100 * len(own) / len(failed)}
                for shared, rows in variants
                if (failed := [row for row in rows if row["failure"]])
                for kind, own in groups(failed, "failure")
            ],
            plot=Plot(value="runs", by=["model", "failure"], series=["arm"]),
        ),
        StudyTable(name="runs", title="Every run", rows=runs),
    ]


def _summary(runs: list[Row]) -> SummaryRows:
    lines = []
    for shared, rows in groups(finished(runs), "model", "arm"):
        counts = [
            f"{rate['passes']} of {rate['runs']} {MEASURES[str(rate['measure'])]}"
            for rate in rates_of(rows, MEASURES)
        ]
        cost = f"{mean_of(rows, 'tokens') or 0:,.0f} tokens a run"
        lines.append((f"{shared['model']}, {shared['arm']}", f"{', '.join(counts)}; {cost}"))
    return lines
