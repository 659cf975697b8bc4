"""Run the 20 requirements through the `qwright` command: gap, wall time and peak memory.

    python benchmarks/requirements.py DATA [--seeds 0 1 2] [--start cold] [--only NAME...]
        [--again]

DATA holds requirements/reference.json and suites/. Each result is kept in --results, as
`qwright run --json` printed it, so that an independent scorer can read it. With --again,
each run is repeated from the requirement.yaml that it left, and the selections are compared.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import measure


def block_advantages(run):
    """QAOA's chance of a block's optimum over uniform's, where the block was not there already."""
    return [
        block["optimum_chance"] / block["uniform_chance"]
        for output in run.glob("outputs/*.json")
        for block in json.loads(output.read_text())["evidence"]["trace"]["blocks"]
        if block.get("uniform_chance")
    ]


def run_one(data, name, entry, seed, start, results, again):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "qwright", "run", "--json", f"--seed={seed}"]
        command += [f"--start={start}", *(f"--data={data / file}" for file in entry["data"])]
        words = data / "requirements" / f"{name}.txt"
        printed, seconds, megabytes = measure([*command, words, f"--out={folder}/run"])
        advantages = block_advantages(Path(folder, "run"))
        spec = [f"--spec={folder}/run/requirement.yaml", f"--out={folder}/again"]
        repeated = json.loads(measure([*command, *spec])[0]) if again else {}
    (results / f"{name}.{start}.{seed}.json").write_text(printed)
    result = json.loads(printed)
    feasible = result.get("accepted", False)
    gap = (result["objective"] - entry["best"]) / abs(entry["best"]) if feasible else float("inf")
    work = result.get("quantum", {})
    print(
        f"{name:26} seed {seed}  {result['verdict']:13} gap {gap:8.4%}  {seconds:5.1f} s  "
        f"{megabytes:4.0f} MB  {work.get('blocks', 0):4} blocks  {work.get('moves', 0):4} moves  "
        f"{work.get('stopped_by')}",
        flush=True,
    )
    same = feasible and repeated.get("selected") == result["selected"]
    return gap, seconds, megabytes, (name, advantages), same


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--start", default="relaxation")
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--results", type=Path, default=Path(tempfile.mkdtemp()))
    parser.add_argument("--again", action="store_true")
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    entries = json.loads((given.data / "requirements" / "reference.json").read_text())
    rows = [
        run_one(given.data, name, entries[name], seed, given.start, given.results, given.again)
        for seed in given.seeds
        for name in given.only or entries
    ]
    gaps, seconds, megabytes, advantages, same = zip(*rows, strict=True)
    for limit in (0.001, 0.005, 0.01, 0.02):
        print(f"within {limit:.1%}: {sum(gap <= limit for gap in gaps)} of {len(gaps)}")
    if given.again:
        print(f"the same selection from requirement.yaml: {sum(same)} of {len(same)}")
    print(f"wall time: mean {statistics.mean(seconds):.1f} s, most {max(seconds):.1f} s")
    print(f"peak memory, all processes together: {max(megabytes):.0f} MB")
    for wanted in [*(given.only or entries), "all"]:
        ratios = [ratio for name, found in advantages if wanted in (name, "all") for ratio in found]
        median = f"{statistics.median(ratios):.0f} times uniform" if ratios else "none"
        print(f"{wanted:26} {len(ratios):5} blocks to improve; median chance: {median}")


if __name__ == "__main__":
    main()
