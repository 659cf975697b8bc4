import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from support.sampling import run_search

from qwright.model import Model, dot
from qwright.record.trace import START, Trace
from qwright.verify.audit import audit_trace

QUBITS = 8


def knapsack():
    chance, model = random.Random(0), Model()
    items = model.binaries([f"item {i}" for i in range(20)])
    worth = dot([chance.uniform(1, 9) for _ in items], items)
    model.maximize(worth - 5 * items[0] * items[1] + 4 * items[2] * items[7])
    model.require(dot([chance.uniform(1, 9) for _ in items], items) <= 25, "weight")
    return model


def searched(model, **options):
    defaults = {"qubits": QUBITS, "start": "cold", "max_blocks": 6, "shots": 256, "layers": 2}
    return run_search(model, circuits=True, **defaults | options)


def failures(trace, values, model=None, cold=True, max_qubits=QUBITS):
    checks = audit_trace(model or knapsack(), trace, values, cold, max_qubits, seed=0)
    return {check.name: check.detail for check in checks if not check.passed}


@pytest.fixture(scope="module")
def honest():
    return searched(knapsack())


@pytest.fixture
def trace(honest):
    return honest.trace.model_copy(deep=True)


def first_move(trace):
    return next(block for block in trace.blocks if block.accepted)


def test_an_honest_search_passes_every_check(honest):
    checks = audit_trace(knapsack(), honest.trace, honest.values, True, QUBITS, 0)
    assert any(honest.values)
    assert {check.name: check.passed for check in checks} == dict.fromkeys(
        ["qubit budget", "start", "moves", "objectives"], True
    )


@pytest.mark.parametrize("options", [{"start": "relaxation"}, {"decompose": "disjoint"}])
def test_other_honest_searches_pass(options):
    outcome = searched(knapsack(), **options)
    assert not failures(outcome.trace, outcome.values, cold=False)


def test_integer_variables_are_decoded():
    model = Model()
    x, y = model.integer("x", -3, 4), model.integer("y", 2, 7)
    model.minimize((x - 2) ** 2 + abs(y - 5) + x * y / 10)
    outcome = searched(model)
    assert outcome.values != [-3, 2]
    assert not failures(outcome.trace, outcome.values, model)


def test_an_answer_that_moved_with_no_circuit_is_caught(trace, honest):
    trace.blocks, trace.final = [], START
    assert "No circuit ran" in failures(trace, honest.values)["moves"]


def test_moves_of_a_classical_sampler_are_caught(trace, honest):
    for block in trace.blocks:
        block.witness = None
    assert failures(trace, honest.values).keys() == {"moves"}


def test_a_move_that_was_never_sampled_is_caught(trace, honest):
    block = first_move(trace)
    keys = (format(state, f"0{QUBITS}b") for state in range(2**QUBITS))
    block.accepted = next(key for key in keys if key not in block.witness.counts)
    assert "not among its recorded samples" in failures(trace, honest.values)["moves"]


def test_an_answer_changed_afterwards_is_caught(trace, honest):
    values = [1 - honest.values[0], *honest.values[1:]]
    assert "'item 0' first" in failures(trace, values)["moves"]
    assert "19 values for 20" in failures(trace, values[1:])["moves"]


def test_false_claims_are_caught(trace, honest):
    trace.blocks[2].objective += 0.01
    assert "Block 2 claims" in failures(trace, honest.values)["objectives"]
    trace.start_feasible = False
    assert "The start is claimed to be infeasible" in failures(trace, honest.values)["objectives"]
    trace.start, trace.start_feasible = list(range(20)), True
    trace.start_objective = knapsack().evaluate([1] * 20)
    assert "breaks 'weight'" in failures(trace, honest.values)["objectives"]


def test_a_warm_start_is_not_cold():
    outcome = searched(knapsack(), start="relaxation")
    assert failures(outcome.trace, outcome.values, cold=True).keys() == {"start"}


def test_the_qubit_budget_is_held(trace, honest):
    assert failures(trace, honest.values, max_qubits=QUBITS - 1).keys() == {"qubit budget"}


def places(node, path=()):
    """The path to every part of a JSON value, taking only the first two items of a list."""
    yield path
    if isinstance(node, dict | list):
        keys = list(node)[:20] if isinstance(node, dict) else range(min(len(node), 2))
        for key in keys:
            yield from places(node[key], (*path, key))


JUNK = [-5, 0, 10**400, 1e300, math.nan, math.inf, "", "\ud800", "2" * QUBITS, None, [], {}]
JUNK += [[0, 0], [[0, 10**400]] * 20, [[99, 1]] * 20, {"1" * QUBITS: 10**400}, [0.1] * 5000]


@settings(max_examples=300, deadline=None)
@given(data=st.data())
def test_no_damage_to_a_trace_crashes_the_audit(honest, data):
    document = node = honest.trace.model_dump(mode="json")
    *parents, last = data.draw(st.sampled_from(list(places(document))[1:]))
    for key in parents:
        node = node[key]
    node[last] = data.draw(st.sampled_from(JUNK))
    try:
        damaged = Trace.model_validate(document)
    except ValidationError:
        return
    assert all(len(detail) < 1000 for detail in failures(damaged, honest.values).values())
