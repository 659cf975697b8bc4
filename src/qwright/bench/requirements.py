"""The requirements of `bench qpipe`, and the scoring of a selection by their true meaning."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from qwright.bench.runner import Row
from qwright.errors import InputError, validating
from qwright.files import read_text
from qwright.suites.readers import read_suite
from qwright.suites.requirement import Requirement
from qwright.suites.suite import Suite
from qwright.suites.totals import broken_rules, objective_of
from qwright.verify.verdict import ROUNDING

REFERENCE = Path("requirements", "reference.json")


class Entry(BaseModel):
    """A requirement's entry in reference.json."""

    data: list[Path] = Field(min_length=1)
    meaning: Requirement
    # The proved optimum.
    best: FiniteFloat


@dataclass(frozen=True)
class Benchmark:
    """A requirement in words, with what it means and its optimum, which no run is shown."""

    folder: Path
    name: str
    entry: Entry

    @property
    def file(self) -> Path:
        return self.folder / REFERENCE.with_name(f"{self.name}.txt")

    @property
    def data(self) -> list[Path]:
        return [self.folder / file for file in self.entry.data]

    @property
    def sign(self) -> int:
        return -1 if self.entry.meaning.maximizes else 1

    @cached_property
    def suite(self) -> Suite:
        return read_suite(self.data)

    @cached_property
    def characters(self) -> int:
        return len(read_text(self.file).strip())

    def objective(self, selected: Collection[str]) -> float:
        return objective_of(self.entry.meaning, self.suite, selected)

    def score(self, selected: Collection[str] | None) -> Row:
        """Recomputed from the raw data, so a run that misread its requirement gains nothing."""
        if selected is None or broken_rules(self.entry.meaning, self.suite, selected):
            return {"feasible": False, "objective": None, "gap_percent": None}
        value = self.objective(selected)
        gap = self.percent_worse(value, self.entry.best)
        return {"feasible": True, "objective": value, "gap_percent": gap}

    def percent_worse(self, value: float, target: float) -> float:
        """Zero has no shares, so any miss of it counts as 100%."""
        if abs(value - target) <= ROUNDING * (abs(target) or 1):
            return 0.0
        return 100 * self.sign * (value - target) / (abs(target) or abs(value))


def read_benchmarks(folder: Path) -> dict[str, Benchmark]:
    path = folder / REFERENCE
    with validating(path):
        entries = TypeAdapter(dict[str, Entry]).validate_json(read_text(path))
    if not entries:
        raise InputError(f"{path} lists no requirement.")
    if paths := [name for name in entries if Path(name).name != name]:
        raise InputError(f"{path}: {paths[0]!r} must be a plain name, that of NAME.txt beside it.")
    return {name: Benchmark(folder, name, entry) for name, entry in entries.items()}
