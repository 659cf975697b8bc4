"""Small suites of several shapes, built in memory, and a short way to write a requirement."""

import re

import numpy as np
from scipy.sparse import csr_array

from qwright.suites.requirement import Condition, Constraint, Requirement, Term
from qwright.suites.suite import Column, Coverage, Suite


def numbers(values, unit=None):
    return Column([str(value) for value in values], np.array(values, dtype=float), unit)


def coverage(tests, items, noun, seed):
    matrix = np.random.default_rng(seed).random((tests, items)) < 0.2
    matrix[np.arange(items) % tests, np.arange(items)] = True
    return Coverage(csr_array(matrix), [str(item) for item in range(items)], noun)


def spread(low, high, size, digits=0, seed=0):
    return np.random.default_rng(seed).permutation(np.linspace(low, high, size).round(digits))


PYTEST_IDS = (
    "tests/test_cart.py::test_add",
    "tests/test_cart.py::test_remove[a b|c]",
    "tests/test_cart.py::test_remove[1.5, 2]",
    "tests/test_pay.py::TestCard::test_add",
    "tests/test_pay.py::TestCard::test_refund",
    "tests/test_login.py::test_max_time",
)

TABLES = {
    "history": Suite(
        tuple(f"TC{n:02}" for n in range(1, 61)),
        {"time": numbers(spread(1, 119, 60)), "rate": numbers(spread(0, 0.3, 60, 3, seed=1))},
    ),
    "export": Suite(
        tuple(f"QA-{n}" for n in range(101, 141)),
        {
            "Duration (ms)": numbers(spread(50, 9000, 40), "ms"),
            "Failure Rate": numbers(spread(0, 0.5, 40, 2, seed=1)),
            "risk_score": numbers(spread(1, 10, 40, seed=2)),
            "cost_usd": numbers(spread(0.1, 4, 40, 2, seed=3)),
            "bugs found": numbers(spread(0, 5, 40, seed=4)),
            "priority": Column(["P0"] * 2 + ["P1"] * 18 + ["P2"] * 20),
            "component": Column(["payments", "search", "search", "login"] * 10),
        },
    ),
    "pytest": Suite(
        PYTEST_IDS,
        {
            "time": numbers([0.01, 0.02, 0.03, 0.5, 2.5, 8], "s"),
            "failure_rate": numbers([0, 0.1, 0, 0.2, 0, 0.05]),
        },
        {
            "coverage": coverage(6, 200, "lines", 1),
            "branches": coverage(6, 80, "branches", 2),
            "faults": coverage(6, 30, "mutants", 3),
        },
    ),
    "numbered": Suite(
        tuple(map(str, range(50))),
        {"cost": numbers(spread(10, 500, 50)), "fault": numbers([0, 1] * 25)},
        {"coverage": coverage(50, 300, "items", 4)},
    ),
    "rig": Suite(
        tuple(f"hil_{n:03}" for n in range(1, 81)),
        {
            "exec_minutes": numbers(spread(0.5, 20, 80, 1), "min"),
            "energy_wh": numbers(spread(2, 90, 80, seed=1)),
            "defects": numbers(spread(0, 6, 80, seed=2)),
            "flakiness": numbers(spread(0, 0.2, 80, 3, seed=3)),
            "priority": numbers(spread(1, 5, 80, seed=4)),
            "reqs_covered": numbers(spread(0, 9, 80, seed=5)),
            "tag": Column(["smoke"] * 2 + ["manual"] + ["regular"] * 77),
        },
    ),
    "twins": Suite(
        ("login", "logout", "search", "checkout", "time", "export csv"),
        {
            "setup_time": numbers([1, 2, 3, 4, 5, 6]),
            "run_time": numbers([10, 20, 30, 40, 50, 60]),
            "pass_rate": numbers([0.9, 1, 1, 0.8, 0.7, 1]),
            "fail_rate": numbers([0.1, 0, 0, 0.2, 0.3, 0]),
            "memory_mb": numbers([100, 200, 50, 800, 30, 60]),
            "value": numbers([5, 3, 8, 13, 1, 2]),
        },
    ),
}


def meaning(text):
    """A requirement from parts such as "max rate; time <= 600; each time < 5; +TC01; -TC02"."""
    fields = {"terms": [], "constraints": [], "each_test": [], "include": [], "exclude": []}
    for part in text.split("; "):
        if part in ("shares", "squared_shares"):
            fields["form"] = part
        elif part[0] in "+-":
            fields["include" if part[0] == "+" else "exclude"].append(part[1:])
        elif goal := re.fullmatch(r"(min|max) (.+?)(?: \*(\S+))?", part):
            fields["terms"].append(Term(sense=goal[1], of=goal[2], weight=float(goal[3] or 1)))
        else:
            each, of, op, value, percent = re.fullmatch(
                r"(each )?(.+) ([<>=]=?) ([\d.]+)(%?)", part
            ).groups()
            rule = {"of": of, "op": op, "value": float(f"{value}e-2" if percent else value)}
            if each:
                fields["each_test"].append(Condition(**rule))
            else:
                fields["constraints"].append(Constraint(**rule, relative=bool(percent)))
    return Requirement(**fields)
