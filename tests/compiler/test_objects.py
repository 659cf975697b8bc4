from itertools import product

import dimod
import numpy as np
import pytest
from scipy import sparse

import qwright
from qwright import InputError, compile_model, read_model
from qwright.model import Model

Q = np.array([[-1, 4, 0], [-1, -2, 2], [0, 0, -2.5]])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix])
def test_a_matrix_counts_both_triangles(form):
    qubo = compile_model(form(Q))
    assert qubo.decoder.bits == ["x[0]", "x[1]", "x[2]"]
    for x in product((0, 1), repeat=3):
        assert qubo.energy(x) == np.array(x) @ Q @ x


@pytest.mark.parametrize("kind", ["BINARY", "SPIN"])
def test_a_bqm_keeps_its_energies_and_its_kind_of_values(kind):
    bqm = dimod.BQM({"a": 1, 7: -2}, {("a", 7): 3, (7, ("t", 1)): -0.5}, 4, kind)
    model = Model.from_json(read_model(bqm).to_json())
    for sample, energy in dimod.ExactSolver().sample(bqm).data(["sample", "energy"]):
        named = {str(label): value for label, value in sample.items()}
        assert (model.evaluate(named), model.violations(named)) == (energy, [])
        assert model.solution(model.ordered(named)) == named


def test_a_cqm_with_hard_and_soft_constraints():
    (a, b), s, n = dimod.Binaries("ab"), dimod.Spin("s"), dimod.Integer("n", upper_bound=2)
    cqm = dimod.ConstrainedQuadraticModel()
    cqm.set_objective(a * n - 2 * n * n + s * b + 1)
    cqm.add_constraint(a + n * b + 1 >= 2, "hard")
    cqm.add_constraint(n + s == 1, "linear", weight=3)
    cqm.add_constraint(a + 2 * b + s <= 1, "over", weight=2, penalty="quadratic")
    cqm.add_constraint(a + b == 2, "off", weight=5, penalty="quadratic")
    model = read_model(cqm)
    for row in dimod.ExactCQMSolver().sample_cqm(cqm).data():
        assert model.evaluate(row.sample) == row.energy
        assert (not model.violations(row.sample)) == row.is_feasible


def test_dimods_largest_bounds_mean_none():
    model = read_model(dimod.Integer("n") + dimod.Real("r", lower_bound=-1))
    assert model.variables == [("n", 0, np.inf), ("r", -1, np.inf)]
    assert model.variables[1].is_continuous


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.ones((2, 3)), "square"),
        (np.array([[np.nan]]), "nan"),
        (np.array([[1j]]), "real"),
        ({(0, 1): 1}, "dict is not a model"),
        (dimod.BQM("SPIN"), "no variables"),
    ],
)
def test_other_objects_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_model(source)


def test_solve_takes_an_object():
    result = qwright.solve(dimod.BQM({"a": 1, "b": -1}, {"ab": 0.5}, 0, "SPIN"), solver="exact")
    assert (result.verdict, result.solution) == ("cross_checked", {"a": -1, "b": 1})
