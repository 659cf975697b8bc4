"""Each expected value is worked out by hand."""

import math

import pytest

from qwright.model import Model, maximum, minimum, square
from qwright.verify.reference import solve_exactly

FREE = -math.inf, math.inf


def linear(m):
    x, y = m.continuous("x"), m.continuous("y")
    m.require(2 * x + y <= 4)
    m.require(x + 3 * y <= 6)
    m.maximize(x + y)
    return 2.8


def fixed_charge(m):
    x, y, opened = m.continuous("x"), m.continuous("y"), m.binary("opened")
    m.require(x <= 1e6 * opened)
    m.require(x + y >= 0.05)
    m.minimize(x + 3 * opened + 100 * y)
    return 3.05


def unbounded_integer(m):
    n, x = m.integer("n"), m.continuous("x", 0, 0.25)
    m.require(n + x >= 7.5)
    m.minimize(n + x)
    return 8


def discrete_times_continuous(m):
    n, x = m.integer("n", -2, 3), m.continuous("x", -1.5, 2.5)
    m.require(n + x <= 4.2)
    m.maximize(n * x)
    return 4.4


def least_squares(m):
    x, y = m.continuous("x", *FREE), m.continuous("y", *FREE)
    m.minimize(square(x + y - 3) + square(x - 1) + square(y - 1))
    return 1 / 3


def coupled_convex(m):
    x, y = m.continuous("x", *FREE), m.continuous("y", *FREE)
    m.minimize(x * x + x * y + y * y - 3 * x)
    return -3


def far_minimum(m):
    x = m.continuous("x", *FREE)
    m.minimize(x * x - 1e6 * x)
    return -2.5e11


def mixed_convex(m):
    n, x = m.integer("n", 0, 5), m.continuous("x")
    m.minimize(square(n - x - 0.5) + square(x - 1.7))
    return 0.02


def disc(m):
    x, y = m.continuous("x", *FREE), m.continuous("y", *FREE)
    m.require(x * x + y * y <= 2)
    m.maximize(x + y)
    return 2


def largest_deviation(m):
    x = m.continuous("x", *FREE)
    m.minimize(maximum([abs(x - 1), abs(x - 4)]))
    return 1.5


def either_or_bounded_only_by_its_cost(m):
    x, y = m.continuous("x"), m.continuous("y")
    m.require(minimum([x, y]) <= 0)
    m.require(2 * x + y >= 5)
    m.require(x + 3 * y >= 4)
    m.minimize(x + y)
    return 4


def product_bounded_only_by_its_cost(m):
    a, b = m.integer("a", 2), m.integer("b", 2)
    m.require(a * b >= 35)
    m.minimize(a + b)
    return 12


@pytest.mark.parametrize(
    "build",
    [
        linear,
        fixed_charge,
        unbounded_integer,
        discrete_times_continuous,
        least_squares,
        coupled_convex,
        far_minimum,
        mixed_convex,
        disc,
        largest_deviation,
        either_or_bounded_only_by_its_cost,
        product_bounded_only_by_its_cost,
    ],
)
def test_the_optimum_is_proven(build):
    optimum = build(model := Model())
    reference = solve_exactly(model, 60)
    assert reference.objective == pytest.approx(optimum, rel=2e-6)
    assert reference.proven
    assert not model.violations(reference.values)


def test_a_product_that_is_not_convex_gets_a_true_bound_and_no_proof():
    model = Model()
    x, y = model.continuous("x", 0, 4), model.continuous("y", 0, 4)
    model.require(x + y <= 3)
    model.maximize(x * y)
    reference = solve_exactly(model, 60)
    assert reference.objective <= 2.25 + 1e-9 <= reference.bound
    assert "not convex" in reference.unproven_because


def test_a_missing_bound_is_named():
    model = Model()
    x, y = model.continuous("x"), model.continuous("y")
    model.require(minimum([x, y]) <= 0)
    model.maximize(minimum([x, 7]) + minimum([y, 5]))
    reference = solve_exactly(model, 60)
    assert (reference.objective, reference.bound) == (7, None)
    assert reference.unproven_because == "a proof needs bounds on 'x' and 'y'"


@pytest.mark.parametrize(("parity", "status"), [(0, "unbounded"), (1, "infeasible")])
def test_unbounded_is_told_from_infeasible(parity, status):
    model = Model()
    model.maximize(model.continuous("x"))
    model.require(2 * model.integer("n", 0, 9) == 4 + parity)
    assert solve_exactly(model, 60).status == status
