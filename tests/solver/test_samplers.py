"""One conformance suite for every sampler."""

import dimod
import pytest
from dwave.samplers import SimulatedAnnealingSampler

import qwright
from qwright.errors import InputError
from qwright.solver.ising import Ising
from qwright.solver.samplers import SAMPLERS, make_sampler
from qwright.solver.samplers.qaoa import QaoaSampler

MAKERS = {name: lambda seed, name=name: make_sampler(name, seed) for name in SAMPLERS} | {
    "qaoa on Aer": lambda seed: QaoaSampler(seed, backend="aer"),
    "qaoa on a fake device": lambda seed: QaoaSampler(seed, layers=1, backend="fake_nairobi"),
    "annealing": lambda seed: make_sampler(SimulatedAnnealingSampler(), seed),
    "enumeration": lambda seed: make_sampler(dimod.ExactSolver(), seed),
}
# Its best state is 0011, which reads differently backwards.
LEANING = Ising((9.0, 7.0, -8.0, -6.0), ((0, 1, -1.0), (1, 3, 0.5)), offset=40.0)
COSTS = [LEANING, Ising((0.0,)), Ising((0.0,) * 7, ((0, 6, 1.0),))]


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


@pytest.mark.filterwarnings("ignore:All bqm biases are zero")
@pytest.mark.parametrize("shots", [1, 10])
def test_each_cost_of_a_batch_gets_its_own_counts_and_a_seed_repeats_them(make, shots):
    batch = list(make(3).sample(COSTS, shots))
    for cost, counts in zip(COSTS, batch, strict=True):
        assert all(len(key) == cost.num_qubits and not key.strip("01") for key in counts)
        assert all(type(count) is int and count > 0 for count in counts.values())
        assert 0 < sum(counts.values()) <= shots
    assert list(make(3).sample(COSTS, shots)) == batch


def test_an_empty_batch_has_no_counts(make):
    assert list(make(0).sample([], 8)) == []


def test_qubit_0_is_the_last_digit_and_low_costs_are_wanted(make):
    (counts,) = make(0).sample([LEANING], 4 if make is MAKERS["enumeration"] else 200)
    assert counts["0011"] > (0 if make is MAKERS["uniform"] else 5 * counts.get("1100", 0))


def test_only_circuits_are_called_quantum(make):
    assert make(0).classical != isinstance(make(0), QaoaSampler)


def test_a_cost_that_is_too_wide_is_refused():
    with pytest.raises(InputError, match="30 qubits at most, not 31"):
        make_sampler("qaoa").sample([Ising((1.0,) * 31)], 1)


class Annealer(dimod.ExactSolver):
    def __init__(self):
        super().__init__()
        self.properties = {"category": "qpu"}


@pytest.mark.parametrize(
    ("sampler", "name", "classical"),
    [
        ("coins", "coins", True),
        (dimod.ExactSolver(), "dimod:ExactSolver", True),
        (dimod.TrackingComposite(Annealer()), "dimod:TrackingComposite", False),
    ],
)
def test_a_solve_says_truly_which_sampler_answered(examples, sampler, name, classical):
    model = examples / "models" / "workshop.lp"
    result = qwright.solve(model, sampler=sampler, start="cold", max_blocks=40, yes=True)
    assert (result.accepted, result.solver, result.quantum.classical) == (True, name, classical)
    assert ("classical sampler" in dict(result.summary())["After blocks"]) == classical


def test_a_paid_sampler_needs_consent_and_is_given_again_to_resume(examples, monkeypatch):
    monkeypatch.setenv("QWRIGHT_YES", "true")
    with pytest.raises(InputError, match="Nothing was sent"):
        qwright.solve(examples / "models" / "workshop.lp", sampler=Annealer(), out="run")
    with pytest.raises(InputError, match="to resume too"):
        qwright.resume("run", yes=True)
    assert qwright.resume("run", sampler=Annealer(), yes=True).accepted
