import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector
from support.kernels import FLAGS, FLAGS_SOLUTION, run_grover

from qwright.errors import QwrightError
from qwright.model.cnf import Cnf
from qwright.solver.grover import GroverSearch, phase_oracle

LITERALS = st.sampled_from(["a", "b", "c", "~a", "~b", "~c"])


@settings(max_examples=30, deadline=None)
@given(st.lists(st.lists(LITERALS, max_size=4), max_size=8))
def test_the_oracle_flips_exactly_the_solutions_and_cleans_up(clauses):
    cnf = Cnf(variables=["a", "b", "c"], clauses=clauses)
    circuit = QuantumCircuit(cnf.oracle_qubits)
    circuit.h(range(3))
    state = Statevector(circuit.compose(phase_oracle(cnf))).data
    broken = [cnf.broken_clauses({"a": k & 1, "b": k & 2, "c": k & 4}) for k in range(8)]
    assert state[:8] * np.sqrt(8) == pytest.approx([1 if some else -1 for some in broken])


def test_the_schedule_stops_once_solutions_dominate():
    outcome = run_grover(FLAGS)
    assert outcome.assignment == FLAGS_SOLUTION
    assert (outcome.iterations, outcome.circuits, outcome.shots) == (4, 4, 1024)


def test_an_unsatisfiable_formula_ends_the_schedule_with_nothing():
    outcome = run_grover(Cnf(variables=list("abcd"), clauses=[["a"], ["~a"]]))
    assert (outcome.assignment, outcome.iterations) == (None, 3)


def test_misuse_is_explained():
    search = GroverSearch(FLAGS)
    with pytest.raises(QwrightError, match="no circuit was sampled"):
        search.outcome()
    with pytest.raises(QwrightError, match="must have 6 bits"):
        search.accept(1, QuantumCircuit(10), {"0" * 10: 5})
