from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from support import classic_models
from support.random_models import brute_force, random_model

from qwright.compiler.decoder import BitSum
from qwright.compiler.qubo import compile_model
from qwright.model import Model, dot, total
from qwright.verify import certificate
from qwright.verify.certificate import certify
from qwright.verify.enumeration import ground_states
from qwright.verify.ground_search import lowest_state


@pytest.fixture(params=["enumeration", "CP-SAT"])
def method(request, monkeypatch):
    if request.param == "CP-SAT":
        monkeypatch.setattr(certificate, "MOST_BITS", -1)
    return request.param


@pytest.fixture
def in_threads(monkeypatch):
    """As on systems other than Linux. Hundreds of forks of a large test process take minutes."""
    monkeypatch.setattr("qwright.verify.processes.sys", SimpleNamespace(platform="darwin"))


@pytest.fixture
def either():
    model = Model()
    a, b = model.binaries(["a", "b"])
    model.maximize(5 * a + 2 * b + 1)
    model.require(a + b <= 1, "either")
    return model


def test_a_right_qubo_is_certified(either, method):
    found = certify(either, compile_model(either))
    assert (found.status, found.method) == ("certified", method)
    assert (found.optimum, found.ground_energy, found.solution) == (6, -6, {"a": 1, "b": 0})


@pytest.mark.parametrize("weight", [1, 2])
def test_one_infeasible_ground_state_refutes_even_in_a_tie(either, method, weight):
    found = certify(either, compile_model(either, {"either": weight}))
    assert (found.status, found.counterexample) == ("refuted", [1, 1])
    assert "'either'" in found.statement


@pytest.mark.parametrize("shift", [-1, 1e-4, 1])
def test_a_wrong_offset_is_refuted(either, method, shift):
    qubo = compile_model(either)
    assert certify(either, replace(qubo, offset=qubo.offset + shift)).status == "refuted"


def test_a_tie_with_a_worse_solution_is_refuted(either, method):
    qubo = compile_model(either)
    tied = replace(qubo, matrix=sparse.csr_array([[-5.0, 9], [0, -5]]))
    found = certify(either, tied)
    assert (found.status, found.counterexample) == ("refuted", [0, 1])


def test_a_wrong_decoder_is_refuted(either, method):
    qubo = compile_model(either)
    swapped = [BitSum("a", 0, [(1, 1)]), BitSum("b", 0, [(0, 1)])]
    decoder = qubo.decoder.model_copy(update={"variables": swapped})
    assert certify(either, replace(qubo, decoder=decoder)).status == "refuted"


def test_the_hint_is_not_trusted(either, method):
    sound, weak = compile_model(either), compile_model(either, {"either": 1})
    assert certify(either, replace(weak, products=sound.products)).status == "refuted"
    assert certify(either, replace(sound, products=weak.products)).status == "certified"
    assert certify(either, replace(sound, products=None)).status == "certified"


def test_an_infeasible_model_is_called_so():
    model = Model()
    model.require(total(model.one_hot(["a", "b", "c"])) >= 2)
    assert certify(model, compile_model(model)).status == "infeasible"


@pytest.mark.usefixtures("in_threads")
def test_random_models_are_certified_or_infeasible():
    for seed in range(80):
        model = random_model(seed)
        best, found = brute_force(model)[0], certify(model, compile_model(model))
        assert found.status == ("infeasible" if best is None else "certified"), seed
        assert found.optimum == pytest.approx(best), seed


@pytest.mark.usefixtures("in_threads")
def test_both_methods_agree_on_weakened_penalties(monkeypatch):
    statuses = []
    for seed in range(100):
        model = random_model(seed)
        sound = compile_model(model)
        if sound.num_bits <= 18:
            qubo = compile_model(model, {p.constraint: p.threshold / 3 for p in sound.penalties})
            monkeypatch.setattr(certificate, "MOST_BITS", 26)
            statuses.append(certify(model, qubo).status)
            monkeypatch.setattr(certificate, "MOST_BITS", -1)
            assert certify(model, qubo).status == statuses[-1], seed
    assert min(statuses.count("refuted"), statuses.count("certified")) > 15


@pytest.mark.usefixtures("in_threads")
def test_both_methods_agree_on_one_wrong_entry(monkeypatch):
    statuses = []
    for seed in range(60):
        model = random_model(seed)
        qubo = compile_model(model)
        if qubo.num_bits <= 18:
            rng, matrix = np.random.default_rng(seed), qubo.matrix.toarray()
            matrix[tuple(sorted(rng.integers(qubo.num_bits, size=2)))] -= rng.choice([0.5, 1, 2])
            qubo = replace(qubo, matrix=sparse.csr_array(matrix))
            monkeypatch.setattr(certificate, "MOST_BITS", 26)
            statuses.append(certify(model, qubo).status)
            monkeypatch.setattr(certificate, "MOST_BITS", -1)
            assert certify(model, qubo).status == statuses[-1], seed
    assert min(statuses.count("refuted"), statuses.count("certified")) > 8


@pytest.mark.usefixtures("in_threads")
def test_cp_sat_finds_the_optimum_where_highs_does_not(monkeypatch):
    monkeypatch.setattr("qwright.verify.highs_search.search", lambda *_: None)
    for seed in range(30):
        model = random_model(seed)
        assert certify(model, compile_model(model)).optimum == pytest.approx(brute_force(model)[0])


@pytest.mark.parametrize(
    ("problem", "size"),
    [
        ("tour", 6),
        ("knapsack", 40),
        ("colouring", 30),
        ("makespan", 10),
        ("ordering", 8),
        ("bandwidth", 6),
        ("communities", 10),
        ("dispatch", 5),
    ],
)
def test_textbook_problems_beyond_enumeration(problem, size):
    model = getattr(classic_models, problem)(size)
    qubo = compile_model(model)
    found = certify(model, qubo)
    assert (found.status, found.method) == ("certified", "CP-SAT")
    assert not model.violations(found.solution)
    unpenalized = compile_model(model, {p.constraint: 0 for p in qubo.penalties})
    assert certify(model, unpenalized).status == "refuted"


def test_irrational_squares_beyond_enumeration():
    model = classic_models.reach(9)
    found = certify(model, compile_model(model))
    assert (found.status, found.method) == ("certified", "CP-SAT")
    assert 0 < found.tolerance < 1e-6


def test_a_fault_past_the_listed_ground_states_is_found():
    model = Model()
    model.require(model.binaries(map(str, range(14)))[-1] == 0, "last")
    assert certify(model, compile_model(model)).status == "certified"
    assert certify(model, compile_model(model, {"last": 0})).status == "refuted"


def test_running_out_of_time_certifies_nothing():
    model = classic_models.tour(14)
    found = certify(model, compile_model(model), seconds=0.05)
    assert (found.status, found.method) == ("undecided", None)


def test_rounding_that_hides_the_objective_certifies_nothing():
    model = Model()
    model.minimize(dot([0.1, 0.2], model.one_hot(["a", "b"], "one")))
    assert certify(model, compile_model(model, {"one": 1e17})).status == "undecided"


@pytest.mark.parametrize("size", [1, 5, 17])
def test_the_ground_of_any_square_matrix(size):
    matrix = np.random.default_rng(size).integers(-2, 3, (size, size))
    bits = (np.arange(2**size)[:, None] >> np.arange(size)) & 1
    energies = ((bits @ matrix) * bits).sum(axis=1) + 3
    found = ground_states(matrix, 3)
    assert found.states.tolist() == bits[energies == energies.min()].tolist()
    assert found.energy == lowest_state(matrix, 3, seconds=20)[0] == energies.min()
