"""The files in written/ came from each tool's own writer, and the optima from its solver."""

import math
from pathlib import Path

import pytest

from qwright import InputError, read_model
from qwright.model import Model
from qwright.verify.reference import solve_exactly

WRITTEN = Path(__file__).with_name("written")
OPTIMA = {
    "gurobi-names": 39,
    "gurobi-digit": 38,
    "gurobi-quad": 37,
    "gurobi-ind": 32,
    "gurobi-sos": 31,
    "gurobi-semi": 42.5,
    "gurobi-lazy": 29,
    "docplex-plain": 32.5,
    "docplex-equiv": 32.5,
    "docplex-abs": 30.5,
    "cplex-lazy": 27.5,
    "cplex-ind": 29.5,
    "pyomo-plain": 45.5,
    "pyomo-quad": 47.5,
    "pyomo-sos": 44.5,
    "scip-names": 34.5,
    "scip-quad": 31.5,
    "scip-ind": 28.5,
    "scip-sos": 27.5,
    "highs-semi": 35.5,
    # PuLP leaves the objective's constant, 7, out of its files, and its solver ignored the set.
    "pulp-plain": 29 - 7,
    "pulp-sos": 28 - 7,
    # In MPS, CPLEX states a maximization as minimizing the negated terms, plus the same constant.
    "docplex-names.mps": 7 - (43.5 - 7),
    "docplex-equiv.mps": 7 - (32.5 - 7),
}
REFUSALS = {
    "gurobi-gen": "line 23 .*general constraints",
    "gurobi-multi": "line 3 .*several objectives",
    "gurobi-pwl": "PWLOBJ.*piecewise-linear",
}
MPS = """NAME t
ROWS
 N cost
 E r
COLUMNS
 x cost 1 r 1
{}RHS
 RHS r 4
{}ENDATA
"""


def read(tmp_path, text):
    path = tmp_path / ("model.mps" if "COLUMNS" in text else "model.lp")
    path.write_text(text, "utf-8")
    return read_model(path)


@pytest.mark.parametrize("path", sorted(WRITTEN.iterdir()), ids=lambda path: path.name)
def test_files_as_their_tools_write_them(path):
    if path.stem in REFUSALS:
        with pytest.raises(InputError, match=REFUSALS[path.stem]):
            read_model(path)
        return
    model = read_model(path)
    assert "qwright" not in model.to_json()
    expected = OPTIMA[path.name if path.name in OPTIMA else path.stem]
    assert solve_exactly(model, 60).objective == pytest.approx(expected, abs=1e-4)


def test_names_are_the_files_own():
    assert {"x[0,a]", "z[New-York,1.5]", "größe"} < set(
        read_model(WRITTEN / "gurobi-names.lp").names
    )
    model = read_model(WRITTEN / "docplex-names.mps")
    assert {"größe", "a long name with spaces", "a-b"} < set(model.names)
    assert "a long row name" in [constraint.name for constraint in model.constraints]


def test_bounds_narrow_a_binary_but_never_widen_it(tmp_path):
    text = "max\n a + b + c[0]\nbounds\n a <= 5\n b free\n c[0] = 0\nbinary\n a b c[0]\nend"
    assert read(tmp_path, text).variables == [("a", 0, 1), ("b", 0, 1), ("c[0]", 0, 0)]


def test_an_equivalence_binds_both_ways(tmp_path):
    text = "max\n b + n\nst\n e: b = 0 <-> n <= 3\nbinary\n b\ngeneral\n n\nend"
    model = read(tmp_path, text)
    feasible = [(b, n) for b in (0, 1) for n in (3, 4) if not model.violations([b, n])]
    assert feasible == [(0, 3), (1, 4)]


def test_columns_named_like_sections_are_kept(tmp_path):
    model = read(tmp_path, MPS.format(" MAXFLOW r 2\n NAME r 3\n", "BOUNDS\n UP x NAME 1\n"))
    assert model.variables[1:] == [("MAXFLOW", 0, math.inf), ("NAME", 0, 1)]
    assert list(model.constraints[0].expr.terms.values()) == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "min\n 999999999999999 x\nst\n r: 1000000000000000 x + 999999999999999 y = 4\nend",
        MPS.replace("cost 1 r 1", "cost 999999999999999 r 1e15").format(
            " y r 999999999999999\n", ""
        ),
    ],
)
def test_large_coefficients_are_read_and_stored_exactly(tmp_path, text):
    model = Model.from_json(read(tmp_path, text).to_json())
    assert model.objective.terms == {(0,): 10**15 - 1}
    assert model.constraints[0].expr.terms == {(0,): 10**15, (1,): 10**15 - 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min\n x[0]\nst\n c: x[0] >= y[1]\nend", r"line 4 \(c: x\[0\] >= y\[1\]\).*`y\[1\]`"),
        ("min\n x\nst\n c: x >= [ x * y ]\nend", r"line 4 .*`\[ x \* y \]`"),
        ("min\n x\nst\n c: [ x * y * z ] >= 1\nend", "line 4 .*only products"),
        ("min\n x\nst\n c: x + y = 1 -> z <= 2\nend", "line 4"),
        ("min\n x\nst\n c: x >= 9007199254740993\nend", "too many digits"),
        ("min\n x\nst\n c: 1e-13 x >= 1\nend", "too small"),
        ("min\n x + bin\ngeneral\nbin\nx\nend", "'bin' cannot be told from the section"),
        ("min\n x + x/2\nend", "'x/2' would be read as a name"),
        ("min\n 1,5x\nend", "',5x' would be read as a name"),
        ("\\ SCIP STATISTICS\nmin\n x + y\nst\n x+y >= 1\nend", "line 5 .*one name or a formula"),
        ("min\n x\nsos\n S1:: x:1 y[2]:2\nend", r"'y\[2\]' is used but never declared"),
        ("min\n x\nsos\n S3:: x:1\nend", "line 4 .*special ordered set"),
        ("min\n x\nst\n e: b = 1 <-> x <= 3\nbinary\n b\nend", "'e' says when its row must fail"),
        (MPS.format(" y r 1,5\n", ""), r"line 7 \(y r 1,5\)"),
        (MPS.format(" x r 2\n", ""), '"x" has duplicate'),
        (MPS.format("", " OTHER r 5\n"), "second set of RHS"),
        (MPS.format("", "QCMATRIX q\n x x 1\n"), "no row named 'q'"),
        (MPS.format("", "").replace("ENDATA", ""), "without ENDATA"),
    ],
)
def test_what_could_be_misread_is_refused_in_the_users_words(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(tmp_path, text)
    assert "qwright_" not in str(raised.value)
