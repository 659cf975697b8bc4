import operator
from itertools import product

import pytest

from qwright.model import ModelError
from qwright.model.cnf import Cnf, at_least, at_most, exactly


@pytest.mark.parametrize("count", range(-1, 6))
@pytest.mark.parametrize(
    ("encode", "holds"), [(at_least, operator.ge), (at_most, operator.le), (exactly, operator.eq)]
)
def test_counting_clauses_mean_what_they_say(encode, holds, count):
    cnf = Cnf(variables=list("abcd"), clauses=encode(count, ["a", "~b", "c", "d"]))
    for a, b, c, d in product((0, 1), repeat=4):
        broken = cnf.broken_clauses({"a": a, "b": b, "c": c, "d": d})
        assert (not broken) == holds(a + 1 - b + c + d, count)


def test_a_count_with_too_many_clauses_is_refused():
    with pytest.raises(ModelError, match="100,000 clauses"):
        at_most(30, [f"x{i}" for i in range(60)])


@pytest.mark.parametrize(
    "text",
    [
        "c a comment\np cnf 3 2\n1 -3 0\n2 0\n",
        "p  cnf 3\t2\r\n 1\r\nc inside\r\n-3 0 2",
        "p cnf 3 2\n1 -3 0\n2 0\n%\n0\n",
    ],
)
def test_dimacs_as_people_write_it(text):
    cnf = Cnf.from_dimacs(text)
    assert cnf == Cnf(variables=["x1", "x2", "x3"], clauses=[["x1", "~x3"], ["x2"]])
    assert Cnf.from_json(cnf.to_json()) == cnf


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 0", "must begin"),
        ("p cnf 2 1\n1 x 0", "'x'"),
        ("p cnf 2 2\n1 2 0", "promises 2 clauses; 1 follow"),
        ("p cnf 2 1\n1 3 0", "'x3' names no variable"),
        ("p cnf 99999999999 0", "not 99999999999"),
    ],
)
def test_bad_dimacs_is_refused(text, message):
    with pytest.raises(ModelError, match=message):
        Cnf.from_dimacs(text)


@pytest.mark.parametrize("variables", [["a", "a"], ["~a"]])
def test_names_must_be_unambiguous(variables):
    with pytest.raises(ModelError, match="different names"):
        Cnf(variables=variables, clauses=[])
