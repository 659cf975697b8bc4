"""Run each kind of rule on a real suite: the verdict, the gap to the reference, and the time.

    python benchmarks/rules.py DATA... [--only NAME...]

DATA is a suite with times in a column "time" and per-test line coverage, such as a recording.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import qwright
from qwright.suites.paths import places, test_files
from qwright.suites.readers import read_suite


def limit(of, op, value, **more):
    return {"of": of, "op": op, "value": value, **more}


def requirements(suite):
    """Each is about the second largest source file or test file, where it needs one."""
    _, (source, _) = Counter(file for file, _ in places(suite.coverages["coverage"])).most_common(2)
    _, (tests, _) = Counter(test_files(suite)).most_common(2)
    fastest, fewest = ({"terms": [{"of": of, "sense": "min"}]} for of in ("time", "count"))
    widest = {"terms": [{"of": "coverage", "sense": "max"}]}
    change = {"terms": [{"of": "change", "sense": "max", "under": source}]}
    tenth, lines = limit("time", "at most", "10%"), limit("coverage", "at least", "100%")
    chain = [{"test": b, "needs": a} for a, b in zip(suite.ids[::9], suite.ids[1::9], strict=False)]
    return {
        "fewest": fewest | {"constraints": [lines]},
        "covers": fewest | {"include": [{"covers": source}]},
        "under": fastest | {"constraints": [lines | {"under": source}]},
        "exclude": widest | {"constraints": [tenth], "exclude": [{"path": tests}]},
        "slack": widest | {"constraints": [limit("time", "at most", "99%")]},
        "per-file": fastest
        | {"constraints": [lines | {"value": "90%"}, limit("count", "at least", 1, per="file")]},
        "floors": fastest | {"constraints": [lines | {"value": "80%", "per": "file"}]},
        "twice": fastest | {"constraints": [lines | {"times": 2}]},
        "most-twice": fastest | {"constraints": [lines | {"times": 2, "value": "90%"}]},
        "needs": fastest | {"constraints": [lines], "dependencies": chain},
        "change": change | {"constraints": [tenth]},
        "workers": widest | {"constraints": [tenth | {"value": "2%", "per": "shard"}], "shards": 4},
        "shards": {"shards": 4, "order": {"by": "coverage", "per": "time"}},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    specs = requirements(read_suite(given.data))
    for name in given.only or specs:
        with tempfile.TemporaryDirectory() as folder:
            (spec := Path(folder, "requirement.json")).write_text(json.dumps(specs[name]))
            started = time.perf_counter()
            result = qwright.run(spec=spec, data=given.data, out=Path(folder, "run"))
        gap = "unknown" if result.gap is None else f"{result.gap:.3%}"
        print(
            f"{name:11} {result.verdict:13} gap {gap:8} {len(result.selected):5} tests  "
            f"{result.quantum.blocks:4} blocks  {time.perf_counter() - started:5.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
