"""Time the built-in reader on texts of 2,000 and 20,000 characters, in many shapes.

    python benchmarks/parsing.py [--only SHAPE...]

The long text should take less than ten times as long as the short one, plus a second.
"""

import argparse
import sys
import time

import numpy as np

from qwright.errors import RequirementError
from qwright.suites.grammar.reader import read_requirement
from qwright.suites.suite import Column, Suite

GOAL = "Max rate in 10 min. "
# An opening, a piece that is repeated with {n} counting up, and an ending.
SHAPES = {
    "sentences": (GOAL, "Never run TC{n:04}. ", ""),
    "lines": (GOAL, "\n- skip TC{n:04}", ""),
    "one sentence": (GOAL, "skip TC{n:04}, ", "thanks"),
    "list": (GOAL + "Never run ", "TC{n:04}, ", "TC9999"),
    "ranges": (GOAL, "Skip TC0001 to TC0009. ", ""),
    "labels": (GOAL, "Skip the tests where priority is P0. ", ""),
    "remarks": (GOAL, "Skip TC{n:04}, it hangs. ", ""),
    "one remark": (GOAL + "Skip TC0001 because ", "it hangs ", ""),
    "limits": (GOAL, "At most 20 tests. ", ""),
    "limits in a sentence": (GOAL, "at most 20 tests, ", "thanks"),
    "numbers as ids": (GOAL, "5 tests ", ""),
    "goals": ("Maximize ", "rate, ", "and time"),
    "formula": ("Maximize rate ", "- time ", ""),
    "weights": (GOAL + "Weights ", "0.5, ", "0.5"),
    "brackets": (GOAL + "Never run ", "[", "TC0001"),
    "pairs of brackets": (GOAL + "Never run TC0001 ", "()", ""),
    "commas": (GOAL + "Never run TC0001", ",", ""),
    "blank lines": (GOAL, "\n ", "x"),
    "digits": (GOAL + "At most ", "1", " tests"),
    "one word": (GOAL, "a1_", ""),
    "prose": ("", "Our nightly build is something that nobody likes. ", GOAL),
    "last word unknown": (GOAL, "Never run TC{n:04}.\n", "xyzzy"),
}


def make_suite():
    ids = (*(f"TC{n:04}" for n in range(2999)), "TC9999", "5")
    times, rates = np.random.default_rng(0).random((2, len(ids)))
    columns = {
        "time": Column(list(map(str, times)), times),
        "rate": Column(list(map(str, rates)), rates),
        "priority": Column([f"P{n % 50}" for n in range(len(ids))]),
    }
    return Suite(ids, columns)


def text_of(shape, length):
    text, piece, ending = SHAPES[shape]
    n = 0
    while len(text) + len(piece.format(n=n)) + len(ending) <= length:
        text, n = text + piece.format(n=n), n + 1
    return text + ending


def read(text, suite):
    started = time.process_time()
    try:
        read_requirement(text, suite)
        outcome = "read"
    except RequirementError:
        outcome = "refused"
    return time.process_time() - started, outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=SHAPES)
    suite, slow = make_suite(), []
    read(GOAL, suite)
    for shape in parser.parse_args().only:
        short, _ = read(text_of(shape, 2_000), suite)
        long, outcome = read(text_of(shape, 20_000), suite)
        print(f"{shape:22} {short:6.2f} s {long:6.2f} s  {outcome}", flush=True)
        slow += [shape] * (long >= 10 * short + 1)
    print(f"over ten times plus a second: {', '.join(slow) or 'none'}")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()
