"""The papers' statistics. Each is None where the data cannot give it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median

from scipy import stats

from qwright.bench.runner import Cell, Row


def pass_at(k: int, outcomes: Sequence[bool]) -> float | None:
    """The chance that at least one of k runs, drawn from these, passes."""
    runs, failures = len(outcomes), len(outcomes) - sum(outcomes)
    return 1 - math.comb(failures, k) / math.comb(runs, k) if k <= runs else None


def wilson(passes: int, runs: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    low, high = stats.binomtest(passes, runs).proportion_ci(method="wilson")
    return float(low), float(high)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the pairs in which only one arm passed."""
    discordant = only_first + only_second
    return float(stats.binomtest(only_first, discordant).pvalue) if discordant else 1.0


def wilcoxon(differences: Sequence[float]) -> float | None:
    """The two-sided p-value of the signed-rank test; pairs that tie are dropped."""
    untied = [difference for difference in differences if difference]
    return float(stats.wilcoxon(untied).pvalue) if untied else None


def spearman(xs: Sequence[float], ys: Sequence[float]) -> tuple[float | None, float | None]:
    """The rank correlation and its p-value, which a constant side does not have."""
    if len(xs) < 3 or len(set(xs)) == 1 or len(set(ys)) == 1:
        return None, None
    found = stats.spearmanr(xs, ys)
    return float(found.statistic), float(found.pvalue)


def numbers(cells: Iterable[Cell]) -> list[float]:
    """The cells that hold a number; yes and no count as 1 and 0."""
    return [float(cell) for cell in cells if isinstance(cell, int | float)]


def mean_of(rows: Iterable[Row], column: str) -> float | None:
    values = numbers(row.get(column) for row in rows)
    return fmean(values) if values else None


def median_of(rows: Iterable[Row], column: str) -> float | None:
    values = numbers(row.get(column) for row in rows)
    return median(values) if values else None


def count_of(rows: Iterable[Row], column: str) -> int:
    return sum(bool(row.get(column)) for row in rows)


def means_of(rows: Sequence[Row], columns: Iterable[str]) -> Row:
    return {column: mean_of(rows, column) for column in columns}


def rates_of(rows: Sequence[Row], columns: Iterable[str]) -> Iterator[Row]:
    """For each column that applies to any row: its share of yeses, with the Wilson interval."""
    for column in columns:
        if runs := sum(row[column] is not None for row in rows):
            passes = count_of(rows, column)
            low, high = wilson(passes, runs)
            percents = {"percent": 100 * passes / runs, "low": 100 * low, "high": 100 * high}
            yield {"measure": column, "passes": passes, "runs": runs, **percents}


def finished(rows: Iterable[Row]) -> list[Row]:
    """A failed run counts in every rate; one that is waiting or interrupted, in none yet."""
    return [row for row in rows if row["status"] not in ("waiting", "interrupted")]


def groups(rows: Iterable[Row], *columns: str) -> list[tuple[Row, list[Row]]]:
    """The rows that agree in these columns, with the values that they share."""
    found = defaultdict(list)
    for row in rows:
        found[tuple(row[column] for column in columns)].append(row)
    return [(dict(zip(columns, key, strict=True)), members) for key, members in found.items()]
