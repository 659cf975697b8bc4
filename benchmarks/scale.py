"""Large synthetic suites, and a tenth of each, through `qwright run`: time, memory and gap.

    python benchmarks/scale.py [--only NAME...] [--share 0.1]

The gap is to the bound of the run's own exact reference.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import measure

LINES_A_TEST = 250
TESTS_A_MODULE = 100


def write_table(folder, size, random):
    """Long-tailed times; most tests never failed."""
    times = random.lognormal(1, 1.2, size).round(3) + 0.001
    rates = (random.beta(0.6, 12, size) * (random.random(size) < 0.4)).round(5)
    rows = (f"t{test},{times[test]:.3f},{rates[test]}\n" for test in range(size))
    (folder / "tests.csv").write_text("test,time,failure_rate\n" + "".join(rows))
    return [folder / "tests.csv"]


def covered_lines(size, random):
    """Each test runs shared helpers, much of its own module and a little of another.

    Code comes in runs of five lines, and a few runs of each module are far more often reached.
    """
    modules, runs = max(size // TESTS_A_MODULE, 1), 150
    popularity = 1 / np.arange(1, runs + 1) ** 1.3
    popularity /= popularity.sum()
    for test in range(size):
        own = 1 + test % modules
        other = 1 + (own + random.integers(max(modules - 1, 1))) % modules
        length = random.integers(LINES_A_TEST // 10, 3 * LINES_A_TEST // 10 + 1)
        shares = {0: length // 4, other: length // 8, own: length - length // 4 - length // 8}
        reached = [
            module * runs + random.choice(runs, count, replace=False, p=popularity)
            for module, count in shares.items()
        ]
        yield (5 * np.concatenate(reached)[:, None] + np.arange(5)).ravel().tolist()


def write_coverage(folder, size, random):
    lines = {f"t{test}": lines for test, lines in enumerate(covered_lines(size, random))}
    (folder / "coverage.json").write_text(json.dumps(lines))
    return [*write_table(folder, size, random), folder / "coverage.json"]


CASES = {
    "table-selection": (
        write_table,
        55_000,
        "Minimize the total time. Keep at least 80% of the total failure rate.",
    ),
    "table-budget": (
        write_table,
        55_000,
        "Maximize the total failure rate. Use at most 10% of the total time "
        "and at most 5% of the tests.",
    ),
    "largest-table": (write_table, 499_999, "Max rate within 10 hours."),
    "coverage-all": (write_coverage, 20_000, "Minimize the total time. Keep all covered lines."),
    "coverage-most": (
        write_coverage,
        20_000,
        "Minimize the total time. Keep at least 90% of the covered lines.",
    ),
    "coverage-budget": (
        write_coverage,
        20_000,
        "Maximize the covered lines. Use at most 2% of the total time.",
    ),
}


def run_one(name, size):
    write, _, text = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        files = write(Path(folder), size, np.random.default_rng(0))
        command = [sys.executable, "-m", "qwright", "run", "--text", text, "--json"]
        command += [f"--out={folder}/run", *(f"--data={file}" for file in files)]
        printed, seconds, megabytes = measure(command)
    result = json.loads(printed)
    if not result.get("accepted"):
        print(f"{name:16} {size:6} tests  failed after {seconds:.1f} s: {printed[:500]}")
        return seconds
    bound, work = result["reference"]["bound"], result["quantum"]
    gap = "no bound" if bound is None else f"{abs(result['objective'] / bound - 1):.3%}"
    print(
        f"{name:16} {size:6} tests  {result['verdict']:13} gap {gap:8} {seconds:5.1f} s  "
        f"{megabytes:4.0f} MB  {work['blocks']:4} blocks  {work['stopped_by']}",
        flush=True,
    )
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--share", type=float, default=1.0, help="of the full sizes")
    given = parser.parse_args()
    for name in given.only:
        size = round(CASES[name][1] * given.share)
        small, large = run_one(name, size // 10), run_one(name, size)
        print(f"{name:16} ten times the size took {large / small:.1f} times as long", flush=True)


if __name__ == "__main__":
    main()
