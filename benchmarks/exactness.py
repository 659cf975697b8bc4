"""Seeded models with coefficients up to 1e15, against brute force in exact arithmetic.

    python benchmarks/exactness.py [--first 0] [--count 2000] [--no-search]

Each goes through the reference, the block search and the verdict that `qwright solve` uses, in one
process. The script counts; it exits 1 if anything untrue was said.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.long_numbers import Instance, false_claims
from support.sampling import run_search


def search(model):
    return run_search(model, max_blocks=8).values


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--no-search", action="store_true")
    given = parser.parse_args()
    references, verdicts, untrue = Counter(), Counter(), 0
    for seed in range(given.first, given.first + given.count):
        instance = Instance(seed)
        reference, verdict, claims = false_claims(instance, None if given.no_search else search)
        references[f"{reference.status} by {reference.solver}"] += 1
        verdicts[verdict or "infeasible"] += 1
        untrue += bool(claims)
        for line in claims + ([] if reference.proven else [reference.unproven_because]):
            print(f"seed {seed}, {instance.kind}, size {instance.size:g}: {line}", flush=True)
    print(f"Reference: {dict(references)}\nVerdicts: {dict(verdicts)}")
    print(f"{untrue} of {given.count} models had a false claim.")
    return int(untrue > 0)


if __name__ == "__main__":
    sys.exit(main())
