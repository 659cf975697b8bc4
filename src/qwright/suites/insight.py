"""What the report shows of the data, stored with the run so that the report needs no data file."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, product

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from qwright.model import Model
from qwright.suites.groups import is_change
from qwright.suites.reasons import Chosen, explain
from qwright.suites.requirement import CHANGE, COUNT, Requirement
from qwright.suites.suite import Coverage, Suite, TimeUnit
from qwright.suites.totals import total_of
from qwright.suites.tradeoff import covered_curve, summed_curve
from qwright.suites.units import unit_of

_MAX_COLUMNS = 6
_MAX_CURVES = 2
_CURVE_POINTS = 240
_RANGES_SHOWN = 12


class Metric(BaseModel):
    """Something that is totalled over tests."""

    label: str
    unit: str | None
    before: float
    after: float
    # By test; for coverage, how many items each reaches. Empty for the number of tests.
    values: list[float] = []

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


class Alone(BaseModel):
    """What no other selected test reaches."""

    count: int
    items: str


class Curve(BaseModel):
    """A greedy trade-off between two quantities, which ignores the requirement's other rules."""

    cost: str
    gain: str
    points: list[tuple[float, float]]
    # Whether no selection can beat a point on both counts.
    optimal: bool


class ChangedFile(BaseModel):
    """What changed in a file, how many tests reach that, and what no selected test reaches."""

    items: str
    tests: int
    selected: int
    missed: str


class Insight(BaseModel):
    """The artifact of the stage "insight"."""

    ids: list[str]
    selected: list[int]
    quantities: dict[str, Metric]
    # By coverage, then by a test's position.
    alone: dict[str, dict[int, Alone]]
    curves: list[Curve]
    # The distinct reasons, and which is each test's.
    reasons: list[str] = []
    reason_of: list[int] = []
    change: list[ChangedFile] = []
    # With the fixtures that each shard sets up, in the unit of the first time column.
    shard_times: list[float] = []


def build_insight(
    suite: Suite,
    requirement: Requirement | None,
    selected: Collection[str],
    time_unit: TimeUnit | None = None,
    model: Model | None = None,
    shards: Sequence[Collection[str]] = (),
) -> Insight:
    """Totals before and after, each test's part in them, and the trade-offs around them."""
    chosen = set(selected)
    runs = np.array([test in chosen for test in suite.ids])
    named = [of for of in requirement.quantities if not is_change(suite, of)] if requirement else []
    usable = [name for name in suite.numeric_columns if not suite.columns[name].fault]
    times = [name for name in usable if unit_of(name, suite, time_unit)]
    others = [name for name in [*times, *usable] if suite.column(name).any()][:_MAX_COLUMNS]
    quantities = {
        name: Metric(
            label="tests" if name == COUNT else _label(suite, name),
            unit=unit_of(name, suite, time_unit),
            before=total_of(suite, name, suite.ids),
            after=total_of(suite, name, chosen),
            values=[] if name == COUNT else _values(suite, name).tolist(),
        )
        for name in dict.fromkeys([COUNT, *times[:1], *named, *suite.coverages, *others])
    }
    coverages = suite.coverages | ({CHANGE: suite.change} if suite.change else {})
    told = [
        coverages[of] for of in (requirement.quantities if requirement else []) if of in coverages
    ]
    reasons = (
        explain(model, suite.ids, runs, told or [*suite.coverages.values()][:1]) if model else []
    )
    numbers = {reason: number for number, reason in enumerate(dict.fromkeys(reasons))}
    return Insight(
        ids=list(suite.ids),
        selected=np.flatnonzero(runs).tolist(),
        quantities=quantities,
        alone={key: _alone(coverage, runs) for key, coverage in suite.coverages.items()},
        curves=[_curve(suite, *pair) for pair in _trade_offs(suite, requirement, times)],
        reasons=list(numbers),
        reason_of=[numbers[reason] for reason in reasons],
        change=_changed_files(suite.change, runs) if suite.change else [],
        shard_times=[total_of(suite, name, shard) for name in times[:1] for shard in shards],
    )


def _label(suite: Suite, name: str) -> str:
    if name not in suite.coverages:
        return name
    return f"{suite.coverages[name].noun} {'found' if name == 'faults' else 'covered'}"


def _values(suite: Suite, name: str) -> NDArray[np.float64]:
    if name in suite.coverages:
        return np.array(np.diff(suite.coverages[name].matrix.indptr), float)
    return np.ones(len(suite.ids)) if name == COUNT else suite.column(name)


def _trade_offs(
    suite: Suite, requirement: Requirement | None, times: list[str]
) -> list[tuple[str, str]]:
    """Pairs of what is spent and what is kept, with time first."""
    terms, limits = (requirement.terms, requirement.constraints) if requirement else ([], [])
    gains = [term.of for term in terms if term.sense == "max"]
    costs = [term.of for term in terms if term.sense == "min"]
    gains += [limit.of for limit in limits if "<" not in limit.op and limit.of not in costs]
    costs += [limit.of for limit in limits if ">" not in limit.op]
    costs = [*([] if set(times) & set(costs) else times[:1]), *costs] or [COUNT]
    costs = sorted(dict.fromkeys(costs), key=lambda name: name not in times)
    gains = [name for name in gains if not is_change(suite, name)]
    costs = [name for name in costs if not is_change(suite, name)]
    pairs = product(costs, dict.fromkeys(gains or suite.coverages or [COUNT]))
    return [
        (cost, gain)
        for cost, gain in pairs
        if cost != gain and cost not in suite.coverages and _values(suite, gain).max() > 0
        if _values(suite, cost).min() >= 0 < _values(suite, cost).max()
    ][:_MAX_CURVES]


def _curve(suite: Suite, cost: str, gain: str) -> Curve:
    costs = _values(suite, cost)
    if gain in suite.coverages:
        spent, kept = covered_curve(costs, suite.coverages[gain].matrix)
    else:
        spent, kept = summed_curve(costs, _values(suite, gain))
    # Evenly along the curve's length, so that its steep start keeps its shape.
    length = spent / max(spent[-1], 1e-300) + kept / kept[-1]
    marks = np.searchsorted(length, np.linspace(0, length[-1], _CURVE_POINTS))
    points = [(spent[at], kept[at]) for at in np.unique(marks)]
    return Curve(cost=cost, gain=gain, points=points, optimal=gain not in suite.coverages)


def _alone(coverage: Coverage, runs: Chosen) -> dict[int, Alone]:
    """For a selected test, what only it reaches; for any other, what is lost without it."""
    matrix = coverage.matrix
    reached_by = np.bincount(matrix[runs].indices, minlength=len(coverage.items))
    alone = {}
    for row, selected in enumerate(runs.tolist()):
        items = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        if len(own := np.sort(items[reached_by[items] == selected])):
            alone[row] = Alone(count=len(own), items=_ranges(coverage.items[i] for i in own))
    return alone


def _changed_files(change: Coverage, runs: Chosen) -> list[ChangedFile]:
    files: dict[str, list[int]] = {}
    for column, item in enumerate(change.items):
        files.setdefault(item.partition(":")[0], []).append(column)
    by_item, changed = change.matrix.tocsc(), []
    for columns in files.values():
        reaching, reached = by_item[:, columns].sum(axis=1) > 0, runs @ by_item[:, columns]
        missed = (change.items[at] for at, hit in zip(columns, reached, strict=True) if not hit)
        changed.append(
            ChangedFile(
                items=_ranges(change.items[at] for at in columns),
                tests=int(reaching.sum()),
                selected=int((reaching & runs).sum()),
                missed=_ranges(missed),
            )
        )
    return changed


def _ranges(items: Iterable[str]) -> str:
    """Items in short: "a.py:3–5, 9; b.py:1"."""
    runs: list[tuple[str, str, str]] = []
    for item in items:
        if len(runs) > _RANGES_SHOWN:
            break
        file, colon, line = item.rpartition(":")
        if not line.isdecimal():
            runs.append(("", item, item))
        elif runs and runs[-1][0] == file + colon and runs[-1][2] == str(int(line) - 1):
            runs[-1] = (*runs[-1][:2], line)
        else:
            runs.append((file + colon, line, line))
    groups = [
        file + ", ".join(first if first == last else f"{first}–{last}" for _, first, last in group)
        for file, group in groupby(runs[:_RANGES_SHOWN], key=lambda run: run[0])
    ]
    return "; ".join(groups) + (" …" if len(runs) > _RANGES_SHOWN else "")
