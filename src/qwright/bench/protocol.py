"""`bench protocol`: does a protocol help a language model to write circuits?"""

from pathlib import Path
from typing import Any

from qwright.bench import protocol_tables
from qwright.bench.publishing import publish
from qwright.bench.results import StudyResult
from qwright.bench.runner import JobAttempt, Row, StudyJob
from qwright.bench.statistics import groups
from qwright.bench.study import Names, Study, as_list, choose
from qwright.errors import InputError

TASKS = ("h2", "maxcut-ring8", "fashion-qsvm")
ARMS = ("full", "none", "interface", "semantic")
HARDWARE_TASK, NOMINEES = "h2", 3

_NOTES = [
    "Arms differ only in the clauses that the model is shown. The audit comes afterwards, so a "
    "module can be complete and yet invalid.",
    "Chemical accuracy is not comparable with the paper's: this VQE sweeps each parameter before "
    "COBYLA, where the paper used COBYLA alone.",
]


def bench_protocol(
    *,
    model: Names = None,
    tasks: Names = None,
    arms: Names = None,
    repeats: int = 10,
    data: str | Path | None = None,
    backends: Names = None,
    yes: bool = False,
    out: str | Path | None = None,
    **settings: Any,
) -> StudyResult:
    """Run `circuit generate` in matched arms; with `backends`, the hardware follow-up too.

    `data` is the folder of Fashion-MNIST, and `yes` agrees to jobs on real devices.
    """
    if settings.get("temperature") is None:
        settings["temperature"] = 0
    study = Study("protocol", model, repeats, settings | {"audit": "after"})
    study.require_language_models()
    tasks, arms = choose("task", tasks, TASKS, TASKS), choose("arm", arms, ARMS, ARMS)
    backends, images = as_list(backends), None if data is None else str(Path(data).resolve())
    _require_ready(tasks, images)
    _require_backends(backends, len(study.models) * len(arms) * NOMINEES, yes)
    study.open(out, tasks=tasks, arms=arms, backends=backends, data=images)
    attempts = study.run(_trials(study, tasks, arms, images))
    rows = [attempt.row(_findings(attempt)) for attempt in attempts]
    tables = protocol_tables.tables(rows, arms)
    if backends:
        more, steps = _follow_up(study, arms, backends, yes)
        attempts, tables = attempts + more, tables + protocol_tables.hardware(steps)
    return publish(study, attempts, tables, protocol_tables.findings(rows), _NOTES)


def _require_ready(tasks: list[str], images: str | None) -> None:
    """Missing images would otherwise be counted against the model."""
    from qwright.workflows.circuit.inputs import load_task

    if "fashion-qsvm" in tasks:
        load_task("fashion-qsvm", images, None)


def _require_backends(names: list[str], circuits: int, yes: bool) -> None:
    from qwright.device import backends

    for name in names:
        if not backends.is_remote(name):
            backends.resolve_backend(name)
        elif not yes:
            raise InputError(
                f"This would measure up to {circuits} circuits three times each on {name}, a real "
                "device that may cost money. Nothing was run: add --yes to go ahead."
            )


def _trials(
    study: Study, tasks: list[str], arms: list[str], images: str | None, prefix: str = ""
) -> list[StudyJob]:
    """The order of the arms alternates, so that no arm always meets a server first."""
    return [
        study.job(
            {"task": task, "arm": arm, "model": model, "repeat": repeat},
            "qwright:circuit_generate",
            prefix=prefix,
            task=task,
            protocol=arm,
            # Any seed would replace the task's own, and with it the split of the images.
            seed=None,
            data=images if task == "fashion-qsvm" else None,
        )
        for repeat in range(1, study.repeats + 1)
        for model in study.models
        for task in tasks
        for arm in (arms if repeat % 2 else arms[::-1])
    ]


def _findings(attempt: JobAttempt) -> Row:
    result, metrics = attempt.result, attempt.result.get("metrics", {})
    valid, stages = bool(result.get("semantic_valid")), attempt.record and attempt.record.stages
    is_vqe = attempt.job.labels["task"] == "h2"
    return {
        "complete": bool(result.get("complete")),
        "first_candidate_complete": bool(result.get("first_candidate_complete")),
        "semantic_valid": valid,
        "chemical_accuracy": bool(metrics.get("chemical_accuracy")) if is_vqe else None,
        "energy_error": metrics.get("energy_error"),
        # The score of an invalid module measures something other than its task.
        "approximation_ratio": metrics.get("approximation_ratio") if valid else None,
        "accuracy": metrics.get("accuracy") if valid else None,
        "repairs": sum(stage.repairs for stage in stages) if stages else None,
        "broken_clauses": " ".join(sorted({d["clause"] for d in result.get("diagnostics", [])})),
    }


def _follow_up(
    study: Study, arms: list[str], backends: list[str], yes: bool
) -> tuple[list[JobAttempt], list[Row]]:
    """Separate H₂ trials; each arm's selector nominates three, which every backend measures."""
    trials = study.run(_trials(study, [HARDWARE_TASK], arms, None, "trial"))
    selections = study.run(_selections(study, trials))
    deployments = study.run(
        [
            study.job(
                selection.job.labels | {"nominee": place, "backend": backend},
                "qwright:circuit_deploy",
                prefix="deployment",
                run=nominee["folder"],
                backend=backend,
                yes=yes,
            )
            for backend in backends
            for selection in selections
            for place, nominee in enumerate(selection.result.get("nominees", []), start=1)
        ]
    )
    rows = [a.row({"step": "trial", "complete": _findings(a)["complete"]}) for a in trials]
    rows += [attempt.row({"step": "selection"}) for attempt in selections]
    measured = ("backend_kind", "mean_absolute_error", "spread")
    for attempt in deployments:
        rows.append(
            attempt.row({"step": "deployment"} | {m: attempt.result.get(m) for m in measured})
        )
    return [*trials, *selections, *deployments], rows


def _selections(study: Study, trials: list[JobAttempt]) -> list[StudyJob]:
    """An arm with fewer than three complete modules nominates those that it has."""
    jobs = []
    for labels, _ in groups([trial.job.labels for trial in trials], "arm", "model"):
        own = [trial for trial in trials if labels.items() <= trial.job.labels.items()]
        if all(trial.finished for trial in own):
            complete = sum(bool(trial.result.get("complete")) for trial in own)
            job = study.job(
                labels,
                "qwright:circuit_select",
                prefix="selection",
                runs=[str(trial.job.folder) for trial in own if trial.record],
                count=min(max(complete, 1), NOMINEES),
                protocol=labels["arm"],
            )
            jobs.append(job)
    return jobs
