from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from support.kernels import FLAGS, FLAGS_SOLUTION, run_grover

from qwright.model.cnf import Cnf
from qwright.solver.runner import CircuitRunner
from qwright.verify.audit_samples import audit_grover
from qwright.verify.satisfiability import decide, examine_grover
from qwright.verify.verdict import weigh


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "~a", "~b", "~c"]), max_size=3)))
def test_the_decision_agrees_with_trying_everything(clauses):
    cnf = Cnf(variables=["a", "b", "c"], clauses=clauses)
    states = [list(state) for state in product((0, 1), repeat=3)]
    solutions = [s for s in states if not cnf.broken_clauses(dict(zip("abc", s, strict=True)))]
    reference = decide(cnf)
    assert reference.status == ("optimal" if solutions else "infeasible")
    assert reference.values in (solutions or [None])


def test_too_many_variables_are_left_undecided():
    assert decide(Cnf.from_dimacs("p cnf 60 0")).status == "unknown"


RUNNER = CircuitRunner()


def searched(*arguments, **keywords):
    return run_grover(*arguments, **keywords, runner=RUNNER)


@pytest.fixture(scope="module")
def outcome():
    return searched(FLAGS)


def judged(outcome, assignment=FLAGS_SOLUTION, cnf=FLAGS):
    _, circuit = audit_grover(outcome, RUNNER.log)
    evidence = weigh(examine_grover(cnf, outcome, circuit, assignment, 0), decide(cnf), 1e-3)
    return f"{evidence.verdict}: {evidence.reason}"


def test_the_example_is_cross_checked(outcome):
    assert judged(outcome).startswith("cross_checked")


def test_common_solutions_need_no_iteration():
    cnf = Cnf(variables=["a", "b"], clauses=[["a", "b"]])
    outcome = searched(cnf)
    assert outcome.iterations == 0
    assert judged(outcome, outcome.assignment, cnf).startswith("cross_checked")


@pytest.mark.parametrize(
    "assignment",
    [None, {"search": 1}, FLAGS_SOLUTION | {"guest": 0}, FLAGS_SOLUTION | {"guest": 2}],
)
def test_a_wrong_assignment_fails(outcome, assignment):
    assert judged(outcome, assignment).startswith("failed")


def test_a_classical_answer_written_into_the_qubits_is_off_spec():
    def written(cnf, iterations):
        circuit = QuantumCircuit(6, 6)
        circuit.x([0, 1, 3, 4])
        circuit.measure(range(6), range(6))
        return circuit

    assert "not 6 Grover iterations" in judged(searched(FLAGS, written, [6]))


def test_a_lucky_uniform_sample_is_off_spec():
    lucky = searched(FLAGS, schedule=[0])
    assert lucky.assignment == FLAGS_SOLUTION
    assert judged(lucky).startswith("off_spec")


@pytest.mark.parametrize(
    ("forgery", "reason"),
    [
        ({"counts": {"011011": 255}}, "No circuit that ran"),
        ({"iterations": 3}, "not 3 Grover iterations"),
        ({"iterations": 10**400}, "must hold"),
    ],
)
def test_a_forged_record_is_off_spec(outcome, forgery, reason):
    found = judged(outcome.model_copy(update=forgery))
    assert found.startswith("off_spec")
    assert reason in found


def test_one_plausible_forged_shot_is_caught():
    cnf = Cnf(variables=["a", "b"], clauses=[["a", "b"]])
    outcome = searched(cnf)
    outcome.counts["00"] -= 1
    outcome.counts["11"] += 1
    assert judged(outcome, outcome.assignment, cnf).startswith("off_spec")


def test_the_qubit_budget_counts_work_qubits():
    with pytest.raises(ValueError, match="10 qubits, and the limits allow 8"):
        run_grover(FLAGS, runner=CircuitRunner(max_qubits=8))
