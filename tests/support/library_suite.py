"""A small recorded suite of a lending library, with all that a rule can speak of."""

import numpy as np
from scipy.sparse import csr_array
from support.tables import numbers

from qwright.suites.suite import Column, Coverage, Fixture, Suite

LOANS, DUE, FINES = "lib/loans/desk.py", "lib/loans/due.py", "lib/fines.py"
# Seconds, failure rate, the lines run in each of the three files, and the branches taken.
TESTS = {
    "tests/test_desk.py::test_open": (1.0, 0.0, [1, 2], [], [], [0]),
    "tests/test_desk.py::test_lend[book]": (0.5, 0.1, [1, 2, 3], [1], [], [0, 1]),
    "tests/test_desk.py::test_lend[film]": (0.6, 0.0, [1, 2, 3], [1], [], [0, 1]),
    "tests/test_desk.py::test_return": (2.0, 0.3, [1, 4], [1, 2], [], [2]),
    "tests/test_due.py::test_week": (0.2, 0.0, [], [1, 2], [], [3]),
    "tests/test_due.py::test_holiday": (1.5, 0.05, [], [1, 2, 3], [1], [3, 4]),
    "tests/test_fines.py::TestCap::test_low": (0.3, 0.0, [], [], [1, 2], [5]),
    "tests/test_fines.py::TestCap::test_high": (0.4, 0.5, [], [], [1, 2, 3], [5, 6]),
    "tests/web/test_site.py::test_renew": (1.0, 0.2, [1, 2, 3, 4], [1, 3], [1, 3], [1, 2, 4, 6]),
    "tests/web/test_site.py::test_pay": (0.7, 0.0, [], [], [1, 2, 3], [6]),
}
IDS = tuple(TESTS)
OPEN, BOOK, FILM, RETURN, WEEK, HOLIDAY, LOW, HIGH, RENEW, PAY = IDS
SERVER_SECONDS = 1.5


def lines_of(test):
    files = zip((LOANS, DUE, FINES), TESTS[test][2:5], strict=True)
    return {f"{file}:{line}" for file, lines in files for line in lines}


def incidence(reached, noun):
    items = sorted(set().union(*reached))
    matrix = np.array([[item in some for item in items] for some in reached], bool)
    return Coverage(csr_array(matrix), items, noun)


def library(ids=IDS, changed=(f"{DUE}:1", f"{FINES}:3")):
    return Suite(
        ids,
        {
            "time": numbers([TESTS[test][0] for test in ids], "s"),
            "failure_rate": numbers([TESTS[test][1] for test in ids]),
            "flaky": numbers([int(test == HIGH) for test in ids]),
            "failed_recently": numbers([int(test == RETURN) for test in ids]),
            "team": Column(["web" if "/web/" in test else "core" for test in ids]),
        },
        {
            "coverage": incidence(list(map(lines_of, ids)), "lines"),
            "branches": incidence([{f"b{n}" for n in TESTS[test][5]} for test in ids], "branches"),
        },
        markers={"browser": frozenset({RENEW, PAY}) & set(ids)},
        fixtures=[Fixture("server", SERVER_SECONDS, frozenset({RENEW, PAY}), "module")],
        change=incidence([lines_of(test) & set(changed) for test in ids], "changes"),
    )
