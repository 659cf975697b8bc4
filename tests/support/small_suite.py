"""A suite small enough that a whole run takes a moment, with its optimum found by trying all."""

import itertools
from pathlib import Path

TESTS = {
    "t-1": (9, 0.30),
    "t_1": (4, 0.11),
    "login": (7, 0.26),
    "search": (3, 0.04),
    "cart": (8, 0.19),
    "pay": (6, 0.23),
    "mail": (2, 0.09),
    "export": (5, 0.02),
}
TEXT = "Maximize the total rate within 20 seconds."


def write_suite(path="suite.csv", tests=TESTS):
    rows = "".join(f"{test},{time},{rate}\n" for test, (time, rate) in tests.items())
    Path(path).write_text(f"id,time,rate\n{rows}")
    return Path(path)


def best_selection(tests=TESTS):
    subsets = (s for size in range(len(tests) + 1) for s in itertools.combinations(tests, size))
    fitting = [s for s in subsets if sum(tests[test][0] for test in s) <= 20]
    return list(max(fitting, key=lambda s: sum(tests[test][1] for test in s)))
