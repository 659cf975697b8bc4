from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from support.data_files import write

from qwright.suites.insight import build_insight
from qwright.suites.readers import read_suite
from qwright.suites.requirement import Requirement
from qwright.suites.tradeoff import covered_curve, summed_curve


def test_totals_what_each_test_alone_covers_and_the_curves():
    covered = {
        "a": {"m.py": [8, 9, 10, 12, 20]},
        "b": {"m.py": [20], "n.py": [1]},
        "c": {"m.py": [8]},
    }
    table = write("t.csv", "id,time (ms),broken\na,10,1\nb,1,\nc,4,1\n")
    suite = read_suite([table, write("c.json", covered)])
    keep = {"of": "coverage", "op": ">=", "value": 1, "relative": True}
    requirement = Requirement(terms=[{"of": "count", "sense": "min"}], constraints=[keep])

    insight = build_insight(suite, requirement, ["a", "b"])

    totals = {name: (q.before, q.after, q.unit) for name, q in insight.quantities.items()}
    assert totals == {"count": (3, 2, None), "time (ms)": (15, 11, "ms"), "coverage": (6, 6, None)}
    alone = {row: (own.count, own.items) for row, own in insight.alone["coverage"].items()}
    assert alone == {0: (4, "m.py:8–10, 12"), 1: (1, "n.py:1")}
    assert [(curve.cost, curve.points, curve.optimal) for curve in insight.curves] == [
        ("time (ms)", [(0, 0), (1, 2), (11, 6)], False),
        ("count", [(0, 0), (1, 5), (2, 6)], False),
    ]


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(-2, 9)), min_size=1, max_size=6))
def test_no_selection_lies_above_a_summed_curve(tests):
    costs, gains = np.array(tests, float).T
    spent, kept = summed_curve(costs, gains)
    for chosen in product([0, 1], repeat=len(tests)):
        assert gains @ chosen <= np.interp(costs @ chosen, spent, kept) + 1e-9


def test_a_covered_curve_counts_each_item_once_and_takes_free_tests_first():
    matrix = csr_array(np.array([[1, 1, 1, 0], [1, 0, 0, 0], [0, 1, 1, 1], [0, 0, 0, 0]], bool))
    spent, kept = covered_curve(np.array([5.0, 0, 6, 0]), matrix)
    assert (spent.tolist(), kept.tolist()) == (pytest.approx([0, 0, 6]), [0, 1, 4])
