import numpy as np
import pytest
from support.ising import qiskit_state, random_cost

from qwright.verify.sampling import counts_fault, doubt, implausible


def drawn(probabilities, shots, random):
    width = probabilities.size.bit_length() - 1
    times = random.multinomial(shots, probabilities)
    return {format(state, f"0{width}b"): int(times[state]) for state in times.nonzero()[0]}


@pytest.fixture(scope="module")
def probabilities():
    return qiskit_state(random_cost(8), [0.9, 1.7], [-0.7, -0.4]).probabilities()


@pytest.mark.parametrize("shots", [1, 16, 1024, 10**6])
def test_honest_counts_raise_no_alarm(probabilities, shots):
    random = np.random.default_rng(shots)
    doubts = [doubt(drawn(probabilities, shots, random), probabilities) for _ in range(300)]
    assert not implausible(doubts, len(doubts))
    assert max(doubts).evidence < 8


def test_the_likelihood_ratio_has_mean_one():
    """The false-alarm rate rests on this; here it is summed over every outcome of three shots."""
    chances, mean = np.array([0.5, 0.3, 0.15, 0.05]), 0
    for states in np.ndindex(4, 4, 4):
        counts = {format(state, "02b"): states.count(state) for state in states}
        mean += chances[list(states)].prod() * np.exp(doubt(counts, chances).evidence)
    assert mean == pytest.approx(1)


def test_small_forgeries_add_up(probabilities):
    random, flat = np.random.default_rng(0), np.full(256, 1 / 256)
    doubts = [doubt(drawn(flat, 8, random), probabilities) for _ in range(20)]
    assert not implausible([min(doubts)], 20)
    assert implausible(doubts, 20)


def test_one_impossible_sample_is_enough():
    chances = np.array([0.5, 0.5, 0, 0])
    found = doubt({"00": 500, "01": 499, "10": 1}, chances)
    assert implausible([found])
    assert "never" in found.explanation


@pytest.mark.parametrize(
    "counts", [{}, {"0": 1}, {"0x": 1}, {"0\ud800": 1}, {"0 1": 1}, {"01": 0}, {"01": 10**30}]
)
def test_malformed_counts(counts):
    assert counts_fault(counts, 2)
