"""A study's folder: what was asked for, so that the same command goes on where it stopped."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from qwright.bench.runner import JobAttempt, Row, StudyJob, run_jobs
from qwright.errors import InputError, validating
from qwright.files import write_atomically
from qwright.record.folder import default_folder
from qwright.record.inputs import fingerprint
from qwright.record.schema import RULES
from qwright.settings import load_settings

STUDY, RUNS = "study.json", "runs"
WORKERS = 4

Names = str | Iterable[str] | None

# Only an arm turns these on, whatever the environment and qwright.toml say.
_ABLATIONS = {"single_agent", "no_skill", "no_knowledge", "no_review", "lean"}
_ABLATIONS |= {"no_feedback", "no_judge", "direct"}


class Plan(BaseModel):
    """The format of study.json."""

    format: Literal[1] = 1
    study: str
    models: list[str]
    repeats: int
    design: dict[str, Any]
    # Those that differ from their defaults.
    settings: dict[str, Any]
    # The SHA-256 of each input, by its path.
    inputs: dict[str, str] = {}


class Study:
    """Models, repeats and settings; `open` gives it a folder, and `run` carries out jobs there."""

    folder: Path
    plan: Plan

    def __init__(self, name: str, model: Names, repeats: int, settings: dict[str, Any]) -> None:
        if repeats < 1:
            raise InputError(f"--repeats must be at least 1, not {repeats}.")
        self.name, self.repeats, self.settings = name, repeats, load_settings(**settings)
        self.models = as_list(model) or [self.settings.model or RULES]
        self._shared = self.settings.model_dump(
            mode="json",
            exclude_defaults=True,
            exclude={"model", "scheduler", "workers", *_ABLATIONS},
        )
        # Runs start in another folder.
        for files in self._shared.keys() & {"knowledge_files", "skill_files"}:
            self._shared[files] = [str(Path(file).absolute()) for file in self._shared[files]]

    def require_language_models(self) -> None:
        if RULES in self.models:
            raise InputError(
                f"bench {self.name} needs a language model: give --model NAME, or --model manual."
            )

    def open(self, out: str | Path | None, inputs: Iterable[Path] = (), **design: Any) -> None:
        """Begin in a new folder, or go on in one that holds this very study."""
        self.folder = (
            default_folder(f"bench {self.name}") if out is None else Path(out)
        ).absolute()
        self.plan = Plan(
            study=self.name,
            models=self.models,
            repeats=self.repeats,
            design=design,
            settings=self._shared,
            inputs={str(file.resolve()): fingerprint(file).sha256 for file in inputs},
        )
        if (self.folder / STUDY).exists():
            self._require_same_plan()
        elif self.folder.exists() and (self.folder.is_file() or any(self.folder.iterdir())):
            raise InputError(f"{out} already holds other work: choose a new or empty --out.")
        else:
            write_atomically(self.folder / STUDY, self.plan.model_dump_json(indent=2) + "\n")

    def began_with(self, out: str | Path | None, name: str, value: Any) -> bool:
        """Whether the folder holds a study with this part of a design."""
        try:
            stored = Plan.model_validate_json(Path(out or "", STUDY).read_bytes())
        except (OSError, ValidationError):
            return False
        return out is not None and stored.design.get(name) == value

    def job(self, labels: Row, start: str, *, prefix: str = "", **arguments: Any) -> StudyJob:
        """A run of the function `start`, with the study's settings and the model in `labels`."""
        model = str(labels.get("model", RULES))
        if model.startswith("replay:"):
            model = f"replay:{Path(model.removeprefix('replay:')).expanduser().absolute()}"
        # The study shares out the cores, so no run starts workers of its own.
        settings = self._shared | {"model": None if model == RULES else model, "workers": 1}
        name = ".".join(_as_file_name(str(label)) for label in (prefix, *labels.values()) if label)
        return StudyJob(labels, self.folder / RUNS / name, start, settings | arguments)

    def run(self, jobs: Sequence[StudyJob]) -> list[JobAttempt]:
        settings = self.settings
        return run_jobs(
            jobs,
            seconds=settings.run_seconds,
            workers=settings.workers or WORKERS,
            scheduler=settings.scheduler,
        )

    def _require_same_plan(self) -> None:
        path = self.folder / STUDY
        with validating(f"{path} is not a study's file"):
            stored = _flattened(Plan.model_validate_json(path.read_bytes()))
        asked = _flattened(self.plan)
        for name in asked | stored:
            if asked.get(name) != stored.get(name):
                raise InputError(
                    f"{self.folder} holds a study in which {name} is {stored.get(name, 'not set')}"
                    f", and now it is {asked.get(name, 'not set')}: repeat that study's command, "
                    "or choose another --out."
                )


def as_list(names: Names) -> list[str]:
    """One name or several, each once."""
    return list(dict.fromkeys([names] if isinstance(names, str) else names or ()))


def choose(kind: str, asked: Names, known: Collection[str], default: Iterable[str]) -> list[str]:
    """The names that were asked for, all of them known, or else the default."""
    names = as_list(asked)
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"There is no {kind} {unknown[0]!r}; choose from {', '.join(known)}.")
    return names or list(default)


def _flattened(plan: Plan) -> dict[str, str]:
    parts = plan.model_dump(include={"study", "models", "repeats"}) | plan.design | plan.settings
    parts |= {f"the SHA-256 of {path}": digest for path, digest in plan.inputs.items()}
    return {name: json.dumps(value, sort_keys=True) for name, value in parts.items()}


def _as_file_name(label: str) -> str:
    """A hash keeps apart the labels that had to be changed."""
    plain = re.sub(r"[^\w-]+", "-", label, flags=re.ASCII)[-50:].strip("-")
    digest = hashlib.sha256(label.encode(errors="replace")).hexdigest()[:6]
    return plain if plain == label else f"{plain}-{digest}"
