from dataclasses import replace

import numpy as np
import pytest
from support.devices import random_block

from qwright.solver import wide_training
from qwright.solver.ising import Ising
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.wide_training import predict, train_wide


def ring(size):
    pairs = [(q, q + 1) for q in range(size - 1)] + [(0, size - 1)]
    return Ising((0.0,) * size, tuple((i, j, 1.0) for i, j in pairs))


@pytest.mark.parametrize("seed", range(12))
def test_the_prediction_is_the_statevectors_even_where_the_circuit_lacks_couplings(seed):
    whole, *angles = random_block(2 + seed, (0.9, 0.15)[seed % 2], 1 + seed % 3, seed)
    scored, cost = replace(whole, offset=2.5), replace(whole, couplings=whole.couplings[seed % 4 :])
    found = predict(cost, scored, angles)
    assert found.exact
    assert found.energy == pytest.approx(
        qaoa_probabilities(cost.diagonal, *angles) @ scored.diagonal
    )


@pytest.mark.parametrize(("layers", "method"), [(1, "closed form"), (2, "light cones")])
def test_a_wide_ring_reaches_the_known_optimum(layers, method):
    cost = ring(40)
    angles, how = train_wide(cost, cost, layers)
    assert method in how
    # Farhi, Goldstone and Gutmann: a share (2p + 1) / (2p + 2) of the edges is cut.
    assert predict(cost, cost, angles).energy == pytest.approx(-40 * layers / (layers + 1), 1e-3)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_angles_suit_any_unit(unit):
    cost = Ising((3.0 * unit, -3.0 * unit))
    angles, _ = train_wide(cost, cost, 1)
    assert predict(cost, cost, angles).energy == pytest.approx(-6 * unit, rel=1e-4)


def test_beyond_light_cones_angles_are_transferred_and_the_mean_is_called_approximate(monkeypatch):
    cost = random_block(10, 1).cost
    single = predict(cost, cost, train_wide(cost, cost, 1)[0]).energy
    monkeypatch.setattr(wide_training, "_MOST_AMPLITUDES", 100)
    angles, how = train_wide(cost, cost, 3)
    found, true = (
        predict(cost, cost, angles),
        qaoa_probabilities(cost.diagonal, *angles) @ cost.diagonal,
    )
    assert ("transferred" in how, found.exact) == (True, False)
    assert true < 1.2 * single
    assert np.isclose(found.energy, true, rtol=0.05)
