import numpy as np
import pytest
from support import classic_models
from support.random_models import brute_force, random_model
from support.sampling import KINDS, draw, run_search, selection, separate_knapsacks

from qwright.blocks import Job
from qwright.errors import QwrightError
from qwright.model import Model, dot, total
from qwright.solver import relaxation
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.kernel import qaoa_probabilities
from qwright.solver.search import Search, SearchOptions
from qwright.verify.audit import audit_trace
from qwright.verify.reference import solve_exactly


def optimum(model):
    return pytest.approx(solve_exactly(model, 20).objective, rel=1e-3)


def failed_checks(model, outcome, cold=False):
    checks = audit_trace(model, outcome.trace, outcome.values, cold, max_qubits=12, seed=0)
    return [check.detail for check in checks if not check.passed]


@pytest.mark.parametrize("start", ["relaxation", "cold"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_selection_reaches_its_optimum(kind, start):
    model = selection(kind)
    outcome = run_search(model, until=(best := optimum(model)), start=start)
    assert (outcome.objective, outcome.feasible) == (best, True)


@pytest.mark.parametrize(
    "model",
    [
        classic_models.tour(5),
        classic_models.knapsack(20),
        classic_models.colouring(8),
        classic_models.makespan(7),
        classic_models.ordering(4),
        separate_knapsacks(3),
    ],
    ids=["tour", "knapsack", "colouring", "makespan", "ordering", "components"],
)
def test_textbook_problems_reach_their_optimum(model):
    outcome = run_search(model, until=(best := optimum(model)))
    assert (outcome.objective, outcome.feasible) == (best, True)


@pytest.mark.parametrize("seed", range(40))
def test_small_models_with_every_feature_reach_their_optimum(seed):
    model = random_model(seed)
    best, _ = brute_force(model)
    start = ["relaxation", "cold"][seed % 2]
    outcome = run_search(model, until=pytest.approx(best), start=start, max_blocks=60)
    assert outcome.feasible == (best is not None)
    assert best is None or outcome.objective == pytest.approx(best)


def test_a_search_on_aer_passes_the_audit():
    model = selection("budgets")
    search, aer = (
        Search(model, SearchOptions(start="cold", qubits=6, max_blocks=12)),
        Job([], backend="aer").sampler(),
    )
    for block in search:
        circuit = qaoa_circuit(block.cost, *search.train(block))
        result = aer.run([circuit], shots=block.shots).result()[0]
        search.accept(block, circuit, result.join_data().get_counts())
    outcome = search.outcome()
    assert failed_checks(model, outcome, cold=True) == []
    assert search.best == (pytest.approx(outcome.objective), True)
    assert outcome.objective > outcome.trace.start_objective == 0
    assert max(len(block.bits) for block in outcome.trace.blocks) == 6


@pytest.mark.parametrize("model", [separate_knapsacks(3), classic_models.makespan(6)])
def test_traces_with_components_and_auxiliary_bits_pass_the_audit(model):
    outcome = run_search(model, circuits=True, start="cold", qubits=5, max_blocks=150)
    assert failed_checks(model, outcome, cold=True) == []


def test_the_search_moves_only_by_the_samples_it_is_given():
    search = Search(selection("floor"), SearchOptions(start="cold", max_blocks=10))
    for block in search:
        search.accept(block, None, {"0" * len(block.bits): block.shots})
    outcome = search.outcome()
    assert not any(outcome.values)
    assert not outcome.feasible


def test_the_first_qubit_is_the_last_character():
    model = Model()
    model.minimize(dot([-3, 1, 2], model.binaries(list("abc"))))
    search = Search(model, SearchOptions(start="cold", shots=2))
    block = next(iter(search))
    search.accept(block, None, {"001": 1, "100": 1})
    assert (search.outcome().values, search.outcome().objective) == ([1, 0, 0], -3)


def test_uniform_samples_can_stand_in_for_the_circuit():
    model, random = selection("floor"), np.random.default_rng(0)
    search = Search(model, SearchOptions(start="cold"))
    for block in search:
        search.accept(block, None, draw(block, np.ones(2 ** len(block.bits)), random))
    outcome = search.outcome()
    assert outcome.objective == optimum(model)
    assert not any(block.witness or block.optimum_chance for block in outcome.trace.blocks)


def test_qaoa_draws_a_blocks_best_state_far_more_often_than_chance():
    blocks = run_search(selection("floor", 80), start="cold", max_blocks=60).trace.blocks
    ratios = [b.optimum_chance / b.uniform_chance for b in blocks if b.uniform_chance]
    assert np.median(ratios) > 20


def test_a_circuit_is_not_judged_on_a_state_that_it_was_not_trained_for():
    options = SearchOptions(start="cold", round_blocks=3, max_rounds=1, qubits=4)
    search = Search(selection("floor", 80), options)
    for block in next(search.rounds()):
        search.train(block)
        search.accept(block, None, {f"{state:04b}": 1 for state in range(16)})
    first, *others = search.outcome().trace.blocks
    assert first.accepted
    assert first.optimum_chance
    assert [block.optimum_chance for block in others] == [None, None]


def test_recording_chances_does_not_steer_the_search(monkeypatch):
    def moves():
        trace = run_search(selection("most lines"), start="cold", max_blocks=30).trace
        return [(block.bits, block.accepted) for block in trace.blocks]

    recorded = moves()
    monkeypatch.setattr("qwright.solver.search.MAX_LISTED_QUBITS", 0)
    assert moves() == recorded


def test_the_seed_decides_the_whole_trace():
    first, again, other = (
        run_search(selection("most lines"), seed=seed, max_blocks=15).trace for seed in (1, 1, 2)
    )
    assert first == again
    assert first.start == other.start
    assert first.blocks != other.blocks


def test_presolve_alone_can_finish_a_search():
    model = Model()
    model.minimize(dot([2, -1, 3], model.binaries(list("abc"))))
    outcome = run_search(model)
    assert outcome.values == [0, 1, 0]
    assert (outcome.trace.stopped_by, outcome.trace.blocks) == ("presolve", [])


def test_a_start_that_meets_the_bound_takes_one_block():
    model = Model()
    bits = model.binaries(f"x{i}" for i in range(30))
    model.maximize(dot(range(1, 31), bits))
    model.require(total(bits) <= 3)
    outcome = run_search(model)
    assert (outcome.objective, outcome.trace.stopped_by) == (87, "bound")
    assert len(outcome.trace.blocks) == 1


def test_the_block_count_is_a_limit_over_all_components():
    trace = run_search(separate_knapsacks(4), start="cold", max_blocks=3).trace
    assert (len(trace.blocks), trace.stopped_by, trace.components) == (3, "blocks", 4)


def test_a_stop_at_the_deadline_is_recorded_and_gives_the_start():
    outcome = run_search(selection("most lines"), seconds=0)
    assert (outcome.trace.stopped_by, outcome.trace.blocks) == ("deadline", [])
    assert outcome.feasible


def test_a_relaxation_past_its_work_limit_leaves_a_greedy_start(monkeypatch):
    monkeypatch.setattr(relaxation, "MAX_WORK", 0)
    trace = run_search(selection("most lines"), max_blocks=1).trace
    assert trace.start_feasible
    assert trace.stopped_by == "blocks"


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"010": 8}, "has 4 qubits"),
        ({"01 0": 8}, "one register"),
        ({"0120": 8}, "not one of its samples"),
        ({5: 8}, "not one of its samples"),
        ({"0101": 9}, "add up to 9"),
        ({}, "add up to 0"),
        ({"0101": 9, "0000": -1}, "whole numbers"),
        ({"0101": 6.5, "0000": 1.5}, "whole numbers"),
    ],
)
def test_counts_that_do_not_fit_the_block_are_refused(counts, message):
    search = Search(selection("floor"), SearchOptions(qubits=4, shots=8))
    block = next(iter(search))
    with pytest.raises(QwrightError, match=message):
        search.accept(block, None, counts)
    search.accept(block, None, {"0101": 8})
    with pytest.raises(QwrightError, match="accepted once"):
        search.accept(block, None, {"0101": 8})


def test_a_block_cannot_be_skipped():
    with pytest.raises(QwrightError, match="before asking for the next"):
        list(Search(selection("floor")))


@pytest.mark.parametrize(
    "option", [{"qubits": 0}, {"shots": 0}, {"start": "warm"}, {"seconds": -1}]
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        SearchOptions(**option)


def test_a_null_in_stored_options_is_the_default():
    stored = '{"format": 1, "qubits": 9, "shots": null, "layers": null, "max_blocks": null}'
    assert SearchOptions.model_validate_json(stored) == SearchOptions(qubits=9)


@pytest.mark.parametrize("model", [selection("floor"), separate_knapsacks(3)])
def test_a_few_rounds_of_thin_blocks_accepted_in_any_order_pass_the_audit(model):
    options = {"round_blocks": 20, "max_rounds": 6, "max_degree": 2, "qubits": 6, "shots": 64}
    search, random = Search(model, SearchOptions(start="cold", **options)), np.random.default_rng(0)
    rounds = 0
    for blocks in search.rounds():
        rounds += 1
        for block in reversed(blocks):
            ends = [qubit for *pair, _ in block.cost.couplings for qubit in pair]
            assert max(map(ends.count, ends), default=0) <= 2
            angles = search.train(block)
            counts = draw(block, qaoa_probabilities(block.cost.diagonal, *angles), random)
            search.accept(block, qaoa_circuit(block.cost, *angles), counts)
    outcome = search.outcome()
    assert rounds <= 6 < len(outcome.trace.blocks)
    assert failed_checks(model, outcome, cold=True) == []
    assert outcome.objective == pytest.approx(solve_exactly(model, 20).objective, rel=0.05)
