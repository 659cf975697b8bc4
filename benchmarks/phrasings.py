"""Test requirements as people type them, through `--lean --model manual`: start, resume and score.

Usage: python benchmarks/phrasings.py DATA_FOLDER RUNS_FOLDER

DATA_FOLDER holds suite.csv, and phrasings.json with each text's meaning or why it has none. Run it
again after each batch of replies, until it exits 0. A reading is right if it states the same model
as the meaning does. Whether a question is the right one is for a reader to judge.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from by_hand import advance, print_requests

from qwright.suites.model import build_model
from qwright.suites.readers import read_suite
from qwright.suites.requirement import Requirement
from qwright.workflows.application.building import differences

MOST_TOKENS = 3000


def outcome(record, phrasing, suite):
    """A word for the tally, and what a reader needs to check it."""
    if phrasing["meaning"] is None:
        if record.exit_status != 3:
            return "not asked", phrasing["why"]
        return "asked", f"{record.error.message}\n    Wanted: {phrasing['why']}"
    if record.exit_status != 0:
        return "stopped", record.error.message if record.error else record.result["reason"]
    read = record.artifact("parse")["task"]["selection"]
    if read is None:
        return "left to Encoding", record.result["verdict"]
    models = [build_model(Requirement(**stated), suite) for stated in (read, phrasing["meaning"])]
    if faults := differences(*models, seconds=10):
        return "wrong", faults[0]
    lean = record.usage.requests == 1 and record.usage.tokens <= MOST_TOKENS
    return "right" if lean else "right, over the budget", record.result["verdict"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    arguments = parser.parse_args()
    phrasings = json.loads((arguments.data / "phrasings.json").read_bytes())
    table = arguments.data / "suite.csv"
    folders = [arguments.runs / f"{number:02}" for number in range(1, len(phrasings) + 1)]
    records = [
        advance(folder, text=phrasing["text"], data=table, lean=True)
        for folder, phrasing in zip(folders, phrasings, strict=True)
    ]
    if print_requests(folders):
        sys.exit(4)
    suite, tally = read_suite([table]), Counter()
    for folder, record, phrasing in zip(folders, records, phrasings, strict=True):
        word, detail = outcome(record, phrasing, suite)
        tally[word] += 1
        cost = f"{record.usage.requests} requests, {record.usage.tokens:,} tokens"
        print(f"{folder.name}: {word} ({cost}). {detail}")
    print(", ".join(f"{word}: {count}" for word, count in tally.most_common()))


if __name__ == "__main__":
    main()
