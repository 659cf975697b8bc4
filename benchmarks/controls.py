"""The same search from a cold start with three samplers: total shots to come within 2%.

    python benchmarks/controls.py DATA [--seeds 0 1 2] [--shots 16 128 1024] [--only NAME...]

DATA holds requirements/reference.json and suites/. Only the source of each block's samples differs:

    qaoa     the trained circuit's exact distribution, which Aer samples too; training is on the
             kernel, so it takes no shots
    uniform  every state alike
    coins    each bit by itself, leaning the way of its field in the same cost

A search that stops short of the target counts as needing more shots than any that reaches it.
"""

import argparse
import math
import statistics
from pathlib import Path

from qwright.bench.requirements import read_benchmarks
from qwright.solver.samplers import SAMPLERS, make_sampler
from qwright.solver.search import Search, SearchOptions
from qwright.suites.model import build_model

TARGET_PERCENT = 2


def shots_to_target(benchmark, model, name, shots, seed):
    search = Search(model, SearchOptions(start="cold", shots=shots, seed=seed, seconds=math.inf))
    sampler = make_sampler(name, seed)
    for block in search:
        search.accept(block, None, *sampler.sample([block.cost], shots))
        objective, feasible = search.best
        if feasible and benchmark.percent_worse(objective, benchmark.entry.best) <= TARGET_PERCENT:
            return (block.number + 1) * shots
    return math.inf


def print_row(label, cells):
    print(f"{label:26}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def print_summary(rows, shot_counts):
    """Each row maps (shots a block, sampler) to total shots."""
    print_row("reached", [sum(row[key] < math.inf for row in rows) for key in rows[0]])
    settings = {f"at {shots} shots a block": [shots] for shots in shot_counts}
    for setting, allowed in {**settings, "each at its best shots a block": shot_counts}.items():
        for control in ("uniform", "coins"):
            pairs = [
                [min(row[shots, name] for shots in allowed) for name in ("qaoa", control)]
                for row in rows
            ]
            ratios = [theirs / ours for ours, theirs in pairs if min(ours, theirs) < math.inf]
            print(
                f"{setting}, against {control}: QAOA needs fewer shots on "
                f"{sum(ours < theirs for ours, theirs in pairs)} of {len(pairs)} and more on "
                f"{sum(ours > theirs for ours, theirs in pairs)}; the control needs a median "
                f"{statistics.median(ratios or [math.nan]):.2f} times as many"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="the median is given")
    parser.add_argument("--shots", type=int, nargs="+", default=[16, 128, 1024])
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    benchmarks, rows = read_benchmarks(given.data), []
    columns = [(shots, name) for shots in given.shots for name in SAMPLERS]
    print_row("total shots", [f"{name} {shots}" for shots, name in columns])
    for benchmark in (benchmarks[name] for name in given.only or benchmarks):
        model = build_model(benchmark.entry.meaning, benchmark.suite)
        row = {
            (shots, name): statistics.median_low(
                shots_to_target(benchmark, model, name, shots, s) for s in given.seeds
            )
            for shots, name in columns
        }
        print_row(benchmark.name, [f"{n:,}" if n < math.inf else "never" for n in row.values()])
        rows.append(row)
    print_summary(rows, given.shots)


if __name__ == "__main__":
    main()
