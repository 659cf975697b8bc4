"""Word problems through `--model manual`: start them, resume them and score them.

Usage: python benchmarks/word_problems.py DATA_FOLDER RUNS_FOLDER [--lean]

DATA_FOLDER holds a NAME.txt for each problem, and answers.json with each NAME's value. Run this
again after each batch of replies, until it exits 0. Until then it prints no score, so that whoever
answers the requests learns nothing from it. Whether a question is fair is for a reader to judge.
"""

import argparse
import json
import math
import sys
from collections import Counter
from pathlib import Path

from by_hand import advance, print_requests


def outcome(record, answer):
    """A word for the tally, and what a reader needs to check it."""
    if record.result is None:
        return "question" if record.exit_status == 3 else "stopped", record.error.message
    result = record.result

    def is_answer(value):
        return value is not None and math.isclose(value, answer, rel_tol=1e-4, abs_tol=1e-6)

    detail = f"{result['objective']} against {answer}; {result['verdict']}"
    if not result["accepted"]:
        return "rejected", f"{detail}: {result['reason']}"
    if is_answer(result["objective"]):
        return "right", detail
    if names := [name for name, value in result.get("quantities", {}).items() if is_answer(value)]:
        return "right in a named quantity", f"{detail}; {', '.join(names)}"
    if is_answer(result["reference"]["objective"]):
        return "right model, search short", detail
    assumed = [line for line in result["understood"] if line.startswith("Assumed")]
    return "wrong", " ".join([f"{detail}.", *assumed])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--lean", action="store_true")
    arguments = parser.parse_args()
    settings = {"lean": True} if arguments.lean else {}
    records = {
        file.stem: advance(arguments.runs / file.stem, file=file, **settings)
        for file in sorted(arguments.data.glob("*.txt"))
    }
    if print_requests(arguments.runs / name for name in records):
        sys.exit(4)
    answers, tally = json.loads((arguments.data / "answers.json").read_bytes()), Counter()
    for name, record in records.items():
        word, detail = outcome(record, answers[name])
        tally[word] += 1
        usage = record.usage
        print(f"{name}: {word} ({usage.requests} requests, {usage.tokens:,} tokens). {detail}")
    print(", ".join(f"{word}: {count}" for word, count in tally.most_common()))


if __name__ == "__main__":
    main()
