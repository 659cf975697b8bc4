"""`bench qpipe`: from requirements to applications, against classical baselines."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from qwright.bench import qpipe_tables
from qwright.bench.baselines import BASELINES, described
from qwright.bench.publishing import publish
from qwright.bench.qpipe_quality import quality_findings, quality_tables
from qwright.bench.requirements import REFERENCE, Benchmark, read_benchmarks
from qwright.bench.results import StudyResult
from qwright.bench.runner import Cell, JobAttempt, Row, StudyJob
from qwright.bench.study import Names, Study, as_list, choose
from qwright.errors import InputError
from qwright.record.schema import RULES

ABLATIONS = ("single_agent", "no_skill", "no_knowledge", "no_review", "lean")
ARMS: dict[str, dict[str, Any]] = {
    "full": {},
    "disjoint": {"decompose": "disjoint"},
    **{ablation: {ablation: True} for ablation in ABLATIONS},
}
LARGEST = 10
# Even a run that failed at once leaves its baselines this long.
LEAST_SECONDS = 1.0


def bench_qpipe(
    data: str | Path,
    *,
    model: Names = None,
    requirements: Names = None,
    arms: Names = None,
    baselines: Names = None,
    repeats: int = 3,
    out: str | Path | None = None,
    **settings: Any,
) -> StudyResult:
    """Run each requirement in `data` in each arm, then give each baseline the same wall time.

    The baseline "none" leaves them all out.
    """
    study, folder = Study("qpipe", model, repeats, settings), Path(data).resolve()
    if study.settings.solver != "qaoa":
        raise InputError("bench qpipe runs qaoa: unset solver, and name others with --baseline.")
    known = read_benchmarks(folder)
    names = choose("requirement", requirements, known, known)
    variants = _variants(study.models, arms)
    # A study that began before there was a lean arm goes on without one.
    earlier = [[name, arm] for name, arm in variants if arm != "lean"]
    if not as_list(arms) and study.began_with(out, "arms", earlier):
        variants = [(name, arm) for name, arm in earlier]
    methods = [] if as_list(baselines) == ["none"] else _methods(baselines)
    # Reading every suite now also keeps a fault in the data from being counted against a model.
    largest = sorted(names, key=lambda name: -len(known[name].suite.ids))[:LARGEST]
    for name in names:
        known[name].score([])
    files = [file for name in names for file in (known[name].file, *known[name].data)]
    study.open(
        out, [folder / REFERENCE, *files], requirements=names, arms=variants, baselines=methods
    )
    attempts = study.run(
        [
            _job(study, known[name], variant, repeat)
            for repeat in range(1, repeats + 1)
            for variant in variants
            for name in names
            if variant == variants[0] or as_list(requirements) or name in largest
        ]
    )
    runs = [a.row(_findings(a, known[str(a.job.labels["requirement"])])) for a in attempts]
    rivals = study.run(_baseline_jobs(study, folder, attempts, methods))
    scores = [row for rival in rivals for row in _baseline_rows(rival, known)]
    return publish(
        study,
        [*attempts, *rivals],
        [*quality_tables(runs, scores, known), *qpipe_tables.tables(runs, repeats)],
        qpipe_tables.findings(runs) + quality_findings(runs, scores, known),
        [described(method) for method in methods],
    )


def _methods(baselines: Names) -> list[str]:
    return choose("baseline", baselines, BASELINES, BASELINES)


def _variants(models: list[str], asked: Names) -> list[tuple[str, str]]:
    """Each (model, arm). As in the paper, only the first model is ablated unless arms are named."""
    arms = choose("arm", asked, ARMS, ARMS)
    if as_list(asked) and models == [RULES] and (ablations := set(arms) & set(ABLATIONS)):
        raise InputError(f"The arm {min(ablations)} ablates a language model: give --model NAME.")
    return [
        (model, arm)
        for model in models
        for arm in (arms if as_list(asked) or model == models[0] else ["full"])
        if model != RULES or arm not in ABLATIONS
    ]


def _job(study: Study, benchmark: Benchmark, variant: tuple[str, str], repeat: int) -> StudyJob:
    model, arm = variant
    return study.job(
        {"requirement": benchmark.name, "arm": arm, "model": model, "repeat": repeat},
        "qwright:run",
        file=str(benchmark.file),
        data=[str(file) for file in benchmark.data],
        seed=study.settings.seed + repeat - 1,
        **ARMS[arm],
    )


def _findings(attempt: JobAttempt, benchmark: Benchmark) -> Row:
    artifact, result = attempt.artifact, attempt.result
    work, program = result.get("quantum", {}), artifact("codegen")
    # A run with no answer has an empty selection, which a budget would allow.
    score = benchmark.score(None if result.get("objective") is None else result.get("selected"))
    reviewed = attempt.job.labels["arm"] != "no_review"
    return {
        "tests": len(benchmark.suite.ids),
        "characters": benchmark.characters,
        "verdict": result.get("verdict"),
        **score,
        "start_gap_percent": _start_gap(result, score["objective"], benchmark),
        "compiles": bool(program.get("compiles")),
        "executes": any(run["output"] for run in artifact("execution").get("runs", [])),
        "combines": bool(artifact("combination")),
        **{role: bool(artifact(role)) for role in ("parse", "analysis", "blueprint", "encoding")},
        "codegen": bool(program) and not program["faults"],
        "review": artifact("review").get("verdict") == "accept" if reviewed else None,
        "verification": result.get("verdict") in ("cross_checked", "mismatch", "unverified"),
        "formulation": artifact("analysis").get("formulation"),
        "algorithm": artifact("analysis").get("kernel"),
        "decomposition": artifact("encoding").get("decomposition"),
        "subproblems": work.get("blocks"),
        "nodes": len(artifact("blueprint").get("nodes", [])) or None,
        "qubits": work.get("max_qubits"),
        "combination": _combination(attempt),
    }


def _start_gap(result: dict[str, Any], true: Cell, benchmark: Benchmark) -> float | None:
    """Known only where the run's own objective is the true one."""
    work = result.get("quantum", {})
    if not (work.get("start_feasible") and isinstance(true, float)):
        return None
    if benchmark.percent_worse(result["objective"], true):
        return None
    return benchmark.percent_worse(work["start_objective"], benchmark.entry.best)


def _combination(attempt: JobAttempt) -> str | None:
    stages = attempt.record.stages if attempt.record else []
    players = [stage.player for stage in stages if stage.name == "combination" and stage.artifact]
    return None if not players else "script" if players[-1] == "script" else "agent"


def _baseline_jobs(
    study: Study, data: Path, attempts: list[JobAttempt], methods: list[str]
) -> list[StudyJob]:
    """A job for each requirement and repeat, with the time of the first arm's slowest run."""
    paces = defaultdict(list)
    for attempt in attempts:
        labels = attempt.job.labels
        if labels["arm"] == attempts[0].job.labels["arm"]:
            paces[labels["requirement"], labels["repeat"]].append(attempt)
    jobs = []
    for (name, repeat), runs in paces.items():
        if methods and all(run.finished and not run.could_not_begin for run in runs):
            seconds = max(LEAST_SECONDS, *(run.record.seconds for run in runs if run.record))
            job = study.job(
                {"requirement": name, "repeat": repeat},
                "qwright.bench.baselines:start",
                prefix="baselines",
                data=str(data),
                requirement=name,
                methods=methods,
                seconds=seconds,
                seed=runs[0].job.arguments["seed"],
            )
            # Each method keeps to `seconds` by itself, so the study's limit is for each in turn.
            jobs.append(
                replace(job, resume="qwright.bench.baselines:resume", parts=len(methods) + 1)
            )
    return jobs


def _baseline_rows(attempt: JobAttempt, known: dict[str, Benchmark]) -> list[Row]:
    job, rows = attempt.job, []
    allowed = (attempt.record.arguments if attempt.record else job.arguments)["seconds"]
    for method in job.arguments["methods"]:
        found = attempt.artifact(method)
        status = "refused" if found.get("error") else "done" if found else attempt.status
        row = job.labels | {"method": method, "status": status}
        row |= known[job.arguments["requirement"]].score(found.get("selected"))
        row |= {"seconds": found.get("seconds"), "allowed_seconds": allowed}
        rows.append(row | {"error": found.get("error", attempt.error)})
    return rows
