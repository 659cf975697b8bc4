import math
import re
from itertools import pairwise, product

import numpy as np
import pytest
from support.classic_models import makespan
from support.random_models import brute_force, random_model

from qwright.compiler.decoder import Decoder
from qwright.compiler.exports import pauli_terms, to_bqm, to_operator
from qwright.compiler.grid import binary_weights, common_step
from qwright.compiler.lowering import lower
from qwright.compiler.qubo import compile_model
from qwright.errors import InputError
from qwright.model import Model, covered, dot, maximum, square, total
from qwright.verify.reference import solve_exactly


def states(size):
    return (np.arange(2**size)[:, None] >> np.arange(size)) & 1


def ground(qubo):
    """Return the lowest energy and what its states decode to."""
    bits = states(qubo.num_bits)
    energies = ((bits @ qubo.matrix.toarray()) * bits).sum(axis=1) + qubo.offset
    lowest = bits[energies < energies.min() + 1e-5].tolist()
    return pytest.approx(energies.min(), abs=1e-5), {
        tuple(qubo.decoder.decode(x).values()) for x in lowest
    }


def binaries(count):
    model = Model()
    return model, model.binaries(f"x{i}" for i in range(count))


def test_the_empty_model():
    assert ground(compile_model(Model())) == (0, {()})


def test_ground_states_are_exactly_the_optima_of_random_models():
    checked = 0
    for seed in range(300):
        model = random_model(seed)
        (best, optima), qubo = brute_force(model), compile_model(model)
        if best is not None and qubo.num_bits <= 15:
            assert ground(qubo) == (model.sign * best, optima), seed
            checked += 1
    assert checked > 150


def test_the_binary_form_has_the_optima_of_random_models():
    checked = 0
    for seed in range(150):
        model = random_model(seed)
        (best, optima), lowered = brute_force(model), lower(model)
        if lowered.problem.size > 9:
            continue
        ranks = [
            (x, *lowered.problem.rank(x)) for x in np.array(states(lowered.problem.size), bool)
        ]
        found = [
            (x, value) for x, bad, value in ranks if not bad and value < model.sign * best + 1e-9
        ]
        assert {tuple(lowered.decode(x)) for x, _ in found} == optima, seed
        assert all(model.sign * value == pytest.approx(best) for _, value in found), seed
        checked += 1
    assert checked > 80


def test_bits_know_their_variables():
    model, (a, b) = binaries(2)
    model.minimize(a * b * model.integer("n", 3, 8))
    assert lower(model).encoding[:6] == [(0, 1), (1, 1), (2, 1), (2, 2), (2, 2), (None, 0)]


def test_a_chain_of_equalities_outweighs_the_whole_objective():
    model, x = binaries(11)
    model.maximize(total(x))
    model.require(x[0] == 0)
    for left, right in pairwise(x):
        model.require(left == right)
    assert ground(compile_model(model)) == (0, {(0,) * 11})


def test_a_constraint_counts_without_an_objective():
    model, (a, b) = binaries(2)
    model.require(a + b == 1)
    assert ground(compile_model(model)) == (0, {(1, 0), (0, 1)})


def test_fractional_coefficients_are_scaled_exactly():
    model, x = binaries(3)
    model.maximize(dot([3, 4, 2], x))
    model.require(dot([0.6, 0.7, 0.2], x) <= 0.85)
    qubo = compile_model(model)
    assert ground(qubo) == (-5, {(1, 0, 1)})
    assert (qubo.penalties[0].scale, qubo.notes) == (10, [])


def test_a_maximum_keeps_its_sign():
    model, (a, b) = binaries(2)
    model.maximize(5 * a + 2 * b + 1)
    model.require(a + b <= 1)
    qubo = compile_model(model)
    assert ground(qubo) == (-6, {(1, 0)})
    assert qubo.decoder.sign * qubo.energy([1, 0]) == 6


def test_a_qiskit_key_is_read_from_the_right():
    model, x = binaries(3)
    model.minimize(dot([-3, 1, 2], x))
    decoder = Decoder.model_validate_json(compile_model(model).decoder.model_dump_json())
    assert model.evaluate(decoder.decode("001")) == model.evaluate(decoder.decode("0 01")) == -3
    for wrong in [1, -1, 1], "0x1", "021", "01":
        with pytest.raises(InputError, match="3 bits, each 0 or 1"):
            decoder.decode(wrong)
    with pytest.raises(InputError, match=re.escape(f"the bit {decoder.bits[2]!r}")):
        decoder.decode(dict.fromkeys(decoder.bits[:2], 0))


def test_the_offset_survives_every_export():
    model, (a, b) = binaries(2)
    model.minimize(7 + 2 * a - 3 * b + 4 * a * b)
    qubo = compile_model(model)
    assert ground(qubo) == (4, {(0, 1)})
    assert pauli_terms(qubo) == [("", [], 7.5), ("Z", [0], -2), ("Z", [1], 0.5), ("ZZ", [0, 1], 1)]
    assert to_operator(qubo).to_matrix().diagonal().tolist() == [7, 9, 4, 10]
    assert to_bqm(qubo).energy({"x0": 0, "x1": 1}) == 4


def test_names_are_kept_and_never_clash():
    model = Model()
    tests = model.one_hot(["t-1", "t_1"])
    model.binaries(["n.bit0", "cap.slack0", "t-1*t_1"])
    n = model.integer("n", 0, 7)
    model.require(n + total(tests) <= 6, "cap")
    model.minimize(dot([1, 5], tests) + tests[0] * tests[1] * n)
    qubo = compile_model(model)
    assert qubo.decoder.bits[:5] == model.names[:5]
    assert len(set(qubo.decoder.bits)) == qubo.num_bits
    energy, solutions = ground(qubo)
    assert (energy, {solution[:2] for solution in solutions}) == (1, {(1, 0)})


def test_a_long_sum_is_stored_sparsely():
    model, x = binaries(100_000)
    model.minimize(total(x))
    qubo = compile_model(model)
    assert (qubo.matrix.nnz, qubo.energy(np.zeros(100_000))) == (100_000, 0)


def test_a_huge_square_is_refused_with_its_size():
    model, x = binaries(50_000)
    model.require(total(x) == 10)
    with pytest.raises(InputError, match="1,249,975,000 couplings"):
        compile_model(model)


def test_a_wide_inequality_gets_few_slack_bits():
    model, x = binaries(800)
    model.require(total(x) <= 400)
    qubo = compile_model(model)
    assert (qubo.penalties[0].slack_bits, qubo.num_couplings) == (9, 326_836)
    with pytest.raises(InputError, match="809 bits and up to 326,836 couplings"):
        compile_model(model, max_couplings=326_835)


@pytest.mark.parametrize(
    ("rule", "extra_bits"),
    [
        (lambda a, b, c, d, e: a + b + c + d + e <= 1, 0),
        (lambda a, b, c, d, e: a <= b, 0),
        (lambda a, b, c, d, e: a + (1 - b) >= 1, 0),
        (lambda a, b, c, d, e: a + b + c + d <= 100 * e, 0),
        (lambda a, b, c, d, e: a * b + 2 * c * d == 0, 0),
        (lambda a, b, c, d, e: a + b <= 2, 0),
        (lambda a, b, c, d, e: abs(a + b - c - d) <= 0, 2),
        (lambda a, b, c, d, e: a + b + (1 - c) >= 1, 1),
        (lambda a, b, c, d, e: a + b + c + d >= 1, 1),
    ],
)
def test_common_constraints_need_few_bits(rule, extra_bits):
    model, x = binaries(5)
    model.require(rule(*x))
    qubo = compile_model(model)
    assert qubo.num_bits == 5 + extra_bits
    assert ground(qubo) == (0, {bits for bits in product((0, 1), repeat=5) if rule(*bits)})


def test_each_constraint_has_its_own_smallest_weight():
    model, (a, b, c, d) = binaries(4)
    model.minimize(2 * a + 90 * b + 30 * c + 40 * d)
    model.clause([a, b], "cheap")
    model.clause([c, d], "dear")
    cheap, dear = compile_model(model).penalties
    assert (cheap.threshold, cheap.weight, dear.threshold, dear.weight) == (2, 4, 30, 32)
    assert "at most 30" in dear.reason
    assert (1, 0, 0, 0) in ground(compile_model(model, {"dear": 30}))[1]


def test_an_unproved_weight_is_used_and_noted():
    model, (a, b) = binaries(2)
    model.maximize(5 * a + 5 * b)
    model.require(a + b <= 1, "either")
    qubo = compile_model(model, {"either": 2})
    assert qubo.energy([1, 1]) == -8
    assert qubo.notes == ["either: the weight 2 is not proved to be enough; any above 5 is."]
    with pytest.raises(InputError, match=r"named 'other'.*'either'"):
        compile_model(model, {"other": 2})


def test_irrational_coefficients_are_rounded_safely_and_reported():
    model, x = binaries(4)
    sizes = [math.sqrt(prime) for prime in (2, 3, 5, 7)]
    model.require(dot(sizes, x) <= sizes[0] + sizes[3] - 1e-6, "fit")
    qubo = compile_model(model)
    assert "fit: the coefficients have no common step" in qubo.notes[0]
    assert ground(qubo)[1] == brute_force(model)[1]
    model.require(dot(sizes, x) == sizes[0], "exactly")
    with pytest.raises(InputError, match="'exactly' is bounded on both sides"):
        compile_model(model)


def test_a_rounded_maximum_is_reported():
    model, x = binaries(4)
    model.minimize(maximum(math.sqrt(p) * bit for p, bit in zip((2, 3, 5, 7), x, strict=True)))
    assert "can cost up to" in compile_model(model).notes[0]


def test_covering_everything_needs_no_bit_for_an_item():
    model, x = binaries(3)
    model.minimize(dot([9, 1, 1], x))
    model.require(covered([{1, 2, 3}, {1, 2}, {3}], x) >= 3)
    qubo = compile_model(model)
    assert (qubo.num_bits, ground(qubo)) == (3, (2, {(0, 1, 1)}))


def test_the_model_is_left_as_it_was():
    model, x = binaries(5)
    model.maximize(abs(total(x) - 2) - square(total(x)))
    model.require(total(x) >= 1, weight=1)
    before = model.to_json()
    compile_model(model)
    assert model.to_json() == before


@pytest.mark.parametrize(
    ("numbers", "step"),
    [
        ([6, -9], 3),
        ([0.1 + 0.2, 0.7], 0.1),
        ([1 / 3, 1 / 4], 1 / 12),
        ([2e-9, 5e-9], 1e-9),
        ([], 1),
    ],
)
def test_common_steps(numbers, step):
    assert common_step(numbers, 1000) == pytest.approx(step, rel=1e-13, abs=0)


def test_binary_weights_reach_every_number_and_no_more():
    for span in range(40):
        weights = binary_weights(span)
        assert set(states(len(weights)) @ np.array(weights, dtype=int)) == set(range(span + 1))


def test_a_feasible_solution_bounds_the_weights_even_after_other_uses_of_highs():
    model = makespan(4)
    optimum = solve_exactly(model, 10).objective
    penalty = compile_model(model).penalties[0]
    assert "a feasible solution has" in penalty.reason
    assert optimum <= penalty.threshold <= 1.2 * optimum
