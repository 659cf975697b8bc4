import pytest
from support.sampling import run_search, selection, separate_knapsacks

from qwright.errors import QwrightError
from qwright.solver.merge import merge_traces
from qwright.verify.audit import audit_trace


def parts(model, count, **options):
    options |= {"circuits": True, "start": "cold", "qubits": 6, "max_blocks": 20}
    return [run_search(model, part=(i, count), **options).trace for i in range(count)]


@pytest.mark.parametrize(
    ("model", "decompose"),
    [
        (selection("floor"), "disjoint"),
        (selection("budgets"), "disjoint"),
        (separate_knapsacks(3), "iterative"),
    ],
)
def test_merged_parts_are_feasible_and_pass_the_audit(model, decompose):
    outcome = merge_traces(model, parts(model, 2, decompose=decompose))
    checks = audit_trace(model, outcome.trace, outcome.values, True, max_qubits=6, seed=0)
    assert [check.detail for check in checks if not check.passed] == []
    assert outcome.feasible


def test_disjoint_blocks_hold_every_bit_once_however_they_are_shared():
    model = selection("floor")
    whole, shared = (parts(model, count, decompose="disjoint") for count in (1, 3))
    blocks = [block.bits for block in merge_traces(model, shared).trace.blocks]
    assert sorted(bit for bits in blocks for bit in bits) == list(range(40))
    assert blocks == [block.bits for block in whole[0].blocks]


def test_moves_that_each_fit_a_budget_are_not_all_kept():
    model = separate_knapsacks(1, size=24)
    traces = parts(model, 2, decompose="disjoint")
    outcome = merge_traces(model, traces)
    assert all(block.feasible for trace in traces for block in trace.blocks)
    assert not all(block.feasible for block in outcome.trace.blocks)
    assert outcome.feasible


def test_disjoint_blocks_that_miss_an_equality_say_so():
    model = selection("squares")
    outcome = merge_traces(model, parts(model, 2, decompose="disjoint"))
    # Every block sees the empty start, so each takes all six of its tests, and ten are wanted.
    assert (sum(outcome.values), outcome.feasible) == (12, False)


@pytest.mark.parametrize(
    ("trace_change", "block_change", "message"),
    [
        ({"num_bits": 3}, {}, "model's 40 bits"),
        ({"start": [1]}, {}, "does not start"),
        ({"final": 99}, {}, "ends at block 99"),
        ({}, {"parent": 0}, "cannot follow"),
        ({}, {"bits": [40]}, "names a bit"),
        ({}, {"accepted": "2"}, "no setting"),
    ],
)
def test_a_trace_that_does_not_fit_is_refused(trace_change, block_change, message):
    model = selection("floor")
    first, second = parts(model, 2, decompose="disjoint")
    second.blocks[0] = second.blocks[0].model_copy(update=block_change)
    with pytest.raises(QwrightError, match=f"part 1 .*{message}"):
        merge_traces(model, [first, second.model_copy(update=trace_change)])
