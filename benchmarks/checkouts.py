"""The wall time of this checkout's `qwright run` as a share of another's, alternating in one run.

    python benchmarks/checkouts.py OTHER_PYTHON [--data DATA] [--repeats 5] [--only NAME...]

OTHER_PYTHON is the interpreter of the other checkout's environment. The example is always timed;
with DATA, which holds requirements/reference.json and suites/, so is each requirement, once for
each seed. One untimed run first fills each checkout's caches.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(python, arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", "qwright", "run", *arguments, "--json", f"--out={folder}/run"]
        began = time.perf_counter()
        ran = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        return time.perf_counter() - began, json.loads(ran.stdout)["objective"]


def compare(name, pythons, runs):
    """Print the median times, and return all of them and this checkout's objectives."""
    rows = []
    for turn, arguments in enumerate(runs):
        # Each goes first in turn.
        found = {side: timed(pythons[side], arguments) for side in (turn % 2, 1 - turn % 2)}
        rows.append((found[0][0], found[1][0], found[0][1]))
    ours, theirs, objectives = zip(*rows, strict=True)
    here, there = statistics.median(ours), statistics.median(theirs)
    print(f"{name:26} {here:6.2f} s against {there:6.2f} s  {here / there:4.0%}", flush=True)
    return ours, theirs, objectives


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--repeats", type=int, default=5, help="of the example")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    pythons = sys.executable, given.other.absolute()
    for python in pythons:
        timed(python, ["--example"])
    compare("example", pythons, [["--example"]] * given.repeats)
    if given.data is None:
        return
    data, ours, theirs, gaps = given.data.absolute(), [], [], []
    entries = json.loads((data / "requirements" / "reference.json").read_text())
    for name in given.only or entries:
        files, best = entries[name]["data"], entries[name]["best"]
        inputs = [data / "requirements" / f"{name}.txt", *(f"--data={data / f}" for f in files)]
        here, there, found = compare(name, pythons, [[*inputs, f"--seed={s}"] for s in given.seeds])
        ours, theirs = [*ours, *here], [*theirs, *there]
        gaps += [abs(objective - best) / abs(best) for objective in found]
    here, there = statistics.mean(ours), statistics.mean(theirs)
    print(f"{'mean':26} {here:6.2f} s against {there:6.2f} s  {here / there:4.0%}")
    print(f"within 0.1% of the best: {sum(gap <= 1e-3 for gap in gaps)} of {len(gaps)}")


if __name__ == "__main__":
    main()
