import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Statevector
from support.circuits import PROTOCOL, clauses, described, judged, module, named_task, task_of

from qwright.circuits.ansatz import Ansatz
from qwright.circuits.assessment import assess, judge
from qwright.circuits.inspector import describe
from qwright.circuits.interface import Description
from qwright.listing.angles import Angle, AngleError
from qwright.settings import Settings

H2, RING = named_task("h2"), named_task("maxcut-ring8")
KERNEL = task_of(application="qsvm", data="t.csv", train=4, test=2, features=3)
VQE = "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)\n"
QAOA = "qc.h(range(n))\nfor u, v in edges: qc.rzz(gamma, u, v)\nqc.rx(beta, range(n))\n"
MEASURE = "qc.add_register(ClassicalRegister(1)); qc.measure(0, 0)\n"

INCOMPLETE = [
    ("application", H2, VQE, "APPLICATION = 'VQE'"),
    ("application", H2, VQE, "APPLICATION = 'qaoa'"),
    ("application", H2, VQE, "del APPLICATION"),
    ("problem", H2, VQE, "PROBLEM = 'H2'"),
    ("problem", H2, VQE, "PROBLEM = {'qubits': 2}"),
    ("problem", H2, VQE, "PROBLEM = {'num_qubits': '2'}"),
    ("problem", RING, QAOA, "PROBLEM['edges'] = edges[:-1]"),
    ("problem", RING, QAOA, "PROBLEM['edges'] = [*edges, (0, 4)]"),
    ("problem", RING, QAOA, "PROBLEM['edges'] = [(u, v, 2) for u, v in edges]"),
    ("problem", RING, QAOA, "PROBLEM['edges'] = [(0, float('nan')), 'ring']"),
    ("problem", RING, QAOA, "PROBLEM['p'] = 2"),
    ("problem", RING, QAOA, "PROBLEM['p'] = True"),
    ("problem", KERNEL, "qc = zz_feature_map(3)", "del PROBLEM['num_features']"),
    ("seed", H2, VQE, "del SEED"),
    ("seed", H2, VQE, "SEED = '42'"),
    ("settings", RING, QAOA, "SHOTS = 0"),
    ("settings", H2, VQE, "OPTIMIZER = {'name': 'COBYLA', 'maxiter': 10**9}"),
    ("settings", H2.model_copy(update={"optimizer": None}), VQE, "OPTIMIZER = 'guess'"),
    ("builder", H2, VQE, "del build_circuit"),
    ("return_type", H2, VQE + "qc = qc, theta", ""),
    ("return_type", H2, VQE + "qc = qc.to_gate()", ""),
    ("qubits", H2, "qc = QuantumCircuit(500)\n" + VQE, ""),
    ("operations", H2, VQE + "for _ in range(2000): qc.z(0)", ""),
    ("operations", H2, VQE + "for _ in range(4): qc = qc.repeat(6)", ""),
    ("operations", H2, VQE + "qc.append(Gate('mystery', 1, []), [0])", ""),
    ("measurement", H2, MEASURE + VQE, ""),
    ("measurement", H2, VQE + "qc.reset(1)", ""),
    ("measurement", H2, VQE + MEASURE + "with qc.if_test((0, 1)): qc.x(1)", ""),
    (
        "measurement",
        H2,
        "inner = QuantumCircuit(1, 1); inner.measure(0, 0)\n"
        "qc = QuantumCircuit(2, 1); qc.append(inner, [0], [0])\n" + VQE,
        "",
    ),
    ("parameters", H2, VQE + "qc = qc.assign_parameters([-0.22])", ""),
    ("parameters", H2, "for v in ParameterVector('v', 300): qc.ry(v, 0)", ""),
    ("parameters", H2, VQE + "qc.ry(1 / t[0], 0)", ""),
    ("parameters", H2, VQE + "qc.ry(float('nan'), 0)", ""),
    ("roles", RING, QAOA.replace("beta", "theta"), ""),
    ("roles", RING, QAOA.replace("beta", "gamma"), ""),
    ("roles", KERNEL, "qc.ry(x[0] + x[1], 0)", ""),
    ("roles", KERNEL, "qc = zz_feature_map(3); qc.ry(theta, 0)", ""),
]


@pytest.mark.parametrize(
    ("clause", "task", "body", "declarations"), INCOMPLETE, ids=range(len(INCOMPLETE))
)
def test_an_incomplete_module_is_rejected_by_its_clause(clause, task, body, declarations):
    assessment = judged(task, body, declarations)
    assert (assessment.complete, assessment.semantic_valid, assessment.metrics) == (
        False,
        False,
        {},
    )
    assert clauses(assessment) == {clause}
    assert clause in PROTOCOL.interface


@pytest.mark.parametrize(
    ("clause", "source", "said"),
    [
        ("syntax", "def build_circuit(:", "line 1"),
        ("restricted_calls", "import os", "importing os"),
        ("restricted_calls", "open('notes.txt')", "open is not allowed"),
        ("builder", "def build_circuit():\n    return 1 / 0", "line 2, in build_circuit"),
    ],
)
def test_a_module_that_cannot_run_is_rejected_by_its_clause(clause, source, said):
    (diagnostic,) = assess(source, H2, PROTOCOL, Settings()).diagnostics
    assert diagnostic.clause == f"interface.{clause}"
    assert said in diagnostic.message


@pytest.mark.parametrize(
    "edges",
    [
        "{(v, u) for u, v in edges}",
        "np.array(edges)",
        "np.array([(u, v, 1.0) for u, v in edges])",
        "{edge: 1 for edge in edges}",
    ],
)
def test_edges_may_be_declared_in_any_ordinary_container(edges):
    assert judged(RING, QAOA, f"PROBLEM['edges'] = {edges}; SEED = np.int64(42)").complete


def test_the_tasks_settings_overrule_the_modules_and_its_gaps_do_not():
    wishes = "SHOTS = 8; SEED = 1; OPTIMIZER = {'method': 'powell', 'maxiter': 2}"
    fixed = judged(RING, QAOA, wishes)
    assert fixed.metrics == judged(RING, QAOA).metrics
    assert "SHOTS is 8, but the task's 1024 was used." in fixed.notes
    left_open = task_of(application="qaoa", edges=[[0, 1]], p=1)
    assert dict(judged(left_open, QAOA, wishes).run_settings) == {
        "seed": 1,
        "optimizer": "Powell",
        "iterations": 2,
        "shots": 8,
    }


@pytest.mark.parametrize(
    "step",
    [
        ("x", [7], []),
        ("cx", [0, 0], []),
        ("ry", [0], ["p9"]),
        ("ry", [0], []),
        ("delay", [0], ["1"]),
    ],
)
def test_a_forged_listing_is_rejected(step):
    description = described(module(H2, VQE))
    description.listing.steps.append(step)
    assert clauses(judge(description, H2, PROTOCOL)) == {"operations"}


@pytest.mark.parametrize(
    "text", ["print(1)", "p0.real", "9**9**9", "'a' * 3", "(1i)*p0", "log(-p0)"]
)
def test_an_angle_is_real_arithmetic_and_nothing_else(text):
    with pytest.raises(AngleError):
        Angle(text).at([1.0])


@given(st.integers(0, 10_000))
def test_a_circuit_leaves_the_sandbox_with_the_state_that_it_had(seed):
    circuit = random_circuit(4, 4, seed=seed)
    circuit.append(random_circuit(2, 2, seed=seed).to_gate().control(ctrl_state=0), [3, 0, 2])
    holder = type("Module", (), {"build_circuit": lambda: circuit})
    listing = Description.model_validate(describe(holder, 10_000)).listing
    assert Statevector(Ansatz(listing).state([])).equiv(circuit)
