"""Score a folder of `formulate` runs, one for each QUBOBench problem and named after it.

Usage: python benchmarks/qubobench_score.py DATA_FOLDER RUNS_FOLDER
"""

import argparse
from pathlib import Path

from qwright.bench.qubobench_scoring import DEVELOPMENT_PROBLEMS, score_runs, totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    arguments = parser.parse_args()
    scores = score_runs(arguments.data, arguments.runs)
    for score in scores:
        if score.outcome not in ("waiting", "not run") and not (score.right and score.certified):
            print(f"not right with certificates: {score.problem} ({score.outcome})")
    parts = {
        "development": totals(scores[:DEVELOPMENT_PROBLEMS]),
        "held out": totals(scores[DEVELOPMENT_PROBLEMS:]),
        "all": totals(scores),
    }
    print(" " * 28 + "".join(f"{name:>13}" for name in parts))
    for row in parts["all"]:
        print(f"{row:28}" + "".join(f"{part[row]:13,}" for part in parts.values()))


if __name__ == "__main__":
    main()
