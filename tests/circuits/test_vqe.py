import json
from pathlib import Path

import pytest
from qiskit import qasm3
from qiskit.quantum_info import SparsePauliOp, Statevector
from support.circuits import PROTOCOL, clauses, judged, named_task, task_of

H2 = named_task("h2")
GIVENS = "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)"

CORRECT = {
    "givens": GIVENS,
    "reference by ry(pi)": "qc.ry(pi, 0); qc.ry(theta, 1); qc.cx(1, 0)",
    "reference by h z h": "qc.h(0); qc.z(0); qc.h(0); qc.ry(theta, 1); qc.cx(1, 0)",
    "reference by initialize": "qc.initialize('01'); qc.ry(theta, 1); qc.cx(1, 0)",
    "reference inside an angle": "qc.ry(theta + pi, 0); qc.x(1); qc.cx(0, 1)",
    "reference last": "qc.ry(theta, 0); qc.cx(0, 1); qc.x(0)",
    "the other determinant": "qc.x(1); qc.ry(theta, 0); qc.cx(0, 1)",
    "tiny scale": "qc.x(0); qc.ry(theta / 1000, 1); qc.cx(1, 0)",
    "an amplitude as parameter": "qc.x(0); qc.ry(2 * theta.arcsin(), 1); qc.cx(1, 0)",
    "controlled rotation": "qc.x(0); qc.cry(theta, 0, 1); qc.cx(1, 0)",
    "barriers, phase, measurements": (
        f"{GIVENS}; qc.barrier(); qc.global_phase = theta + 1; qc.measure_all()"
    ),
    "ucc by hand": """
        qc.x(0); qc.rx(pi / 2, 0); qc.h(1); qc.cx(0, 1); qc.rz(2 * theta, 1)
        qc.cx(0, 1); qc.rx(-pi / 2, 0); qc.h(1)""",
    "ucc by evolution": """
        qc.x(0)
        qc.append(PauliEvolutionGate(SparsePauliOp(["XY", "YX"], [0.5, -0.5]), theta), [0, 1])""",
    "xx plus yy": "qc.x(0); qc.append(XXPlusYYGate(theta, pi / 2), [0, 1])",
    "real amplitudes": "qc.x(0); qc.compose(real_amplitudes(2, reps=1), inplace=True)",
    "deep real amplitudes": "qc.x(0); qc.compose(real_amplitudes(2, reps=3), inplace=True)",
    "efficient su2": "qc.x(0); qc.compose(efficient_su2(2, reps=1), inplace=True)",
    "deep efficient su2": "qc.x(0); qc.append(efficient_su2(2, reps=3).to_gate(), [0, 1])",
    "cz ladder": "qc.x(0); qc.compose(n_local(2, ['ry', 'rz'], 'cz', reps=2), inplace=True)",
    "excitation preserving": "qc.x(0); qc.compose(excitation_preserving(2, reps=1), inplace=True)",
    "transpiled": """
        qc.x(0); qc &= real_amplitudes(2, reps=1)
        qc = transpile(qc, basis_gates=["rz", "sx", "cx"])""",
    "a matrix exponential": (
        "qc.x(0); qc.append(HamiltonianGate(SparsePauliOp('XY').to_matrix(), theta), [0, 1])"
    ),
    "u gates": "qc.x(0); qc.u(*t[:3], 0); qc.u(*t[3:6], 1); qc.cx(1, 0)",
    "a loop": """
        qc.x(0)
        with qc.for_loop(range(2)):
            qc.ry(theta, 1)
        qc.cx(1, 0)""",
}
FAULTY = {
    "vacuum": ("qc = real_amplitudes(2, reps=1)", {"vqe.reference"}),
    "x twice": ("qc.x(0); qc.x(0); qc &= real_amplitudes(2, reps=1)", {"vqe.reference"}),
    "superposition": ("qc.h([0, 1]); qc &= real_amplitudes(2, reps=1)", {"vqe.reference"}),
    "both occupied": ("qc.x([0, 1]); qc &= n_local(2, 'ry', 'cz', reps=1)", {"vqe.reference"}),
    "product": ("qc.x(0); qc.ry(t[0], 0); qc.ry(t[1], 1)", {"vqe.correlation"}),
    "entanglers cancel": (f"{GIVENS}; qc.cx(1, 0)", {"vqe.correlation"}),
    "control never set": ("qc.x(0); qc.ry(theta, 0); qc.cx(1, 0)", {"vqe.correlation"}),
    "wrong phase": ("qc.x(0); qc.rxx(theta, 0, 1)", {"vqe.correlation"}),
    "phases only": (
        "qc.x(0); qc.rz(t[0], 0); qc.cx(0, 1); qc.rz(t[1], 1); qc.cx(0, 1)",
        {"parameter_effect", "vqe.correlation"},
    ),
    "a global phase": (f"{GIVENS}; qc.global_phase = t[0]", {"parameter_effect"}),
    "undone": (f"{GIVENS}; qc.rx(t[0], 0); qc.rx(-t[0], 0)", {"parameter_effect"}),
    "a false name": (
        "qc.x(0); qc.ry(theta, 1); qc.append(QuantumCircuit(2, name='cx').to_gate(), [1, 0])",
        {"vqe.correlation"},
    ),
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_ansatz_is_valid_and_reaches_chemical_accuracy(name):
    assessment = judged(H2, CORRECT[name])
    assert assessment.diagnostics == []
    assert assessment.semantic_valid
    assert assessment.metrics["ground_energy"] == pytest.approx(-1.8572750302, abs=1e-10)
    assert assessment.metrics["energy_error"] < 1.6e-3


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_ansatz_is_complete_but_rejected_for_its_fault(name):
    body, expected = FAULTY[name]
    assessment = judged(H2, body)
    assert (assessment.complete, assessment.semantic_valid) == (True, False)
    assert clauses(assessment) == expected


def test_a_product_ansatz_stops_at_the_hartree_fock_energy():
    metrics = judged(H2, FAULTY["product"][0]).metrics
    assert metrics["energy"] == pytest.approx(-1.8369679912, abs=1e-6)
    assert metrics["chemical_accuracy"] is False


def test_the_vacuum_is_a_reference_where_it_is_the_lowest_basis_state():
    task = task_of(application="vqe", hamiltonian={"IZ": -1, "ZI": -1, "XX": 0.5})
    assessment = judged(task, "qc.ry(theta, 0); qc.cx(0, 1)")
    assert assessment.semantic_valid
    assert assessment.metrics["energy"] == pytest.approx(-(4.25**0.5))


def test_a_diagonal_hamiltonian_has_no_correlation_energy_to_recover():
    assert judged(
        task_of(application="vqe", hamiltonian={"IZ": 1, "ZI": -1}), GIVENS
    ).semantic_valid


def test_each_tested_clause_is_recorded_with_its_outcome():
    checks = {check.name: check for check in judged(H2, FAULTY["product"][0]).checks}
    failed = [name for name, check in checks.items() if not check.passed]
    assert failed == ["semantic.vqe.correlation"]
    assert "product state" in checks["semantic.vqe.correlation"].detail
    assert {"interface.qubits", "semantic.vqe.reference"} <= checks.keys()
    assert "semantic.qaoa.cost" not in checks


def test_a_run_keeps_its_evaluated_circuit_and_the_tasks_seed(checked):
    folder = Path(checked("h2", GIVENS))
    state = Statevector(qasm3.load(folder / "circuit.qasm"))
    energy = state.expectation_value(SparsePauliOp.from_list(H2.hamiltonian.items()))
    assert energy == pytest.approx(-1.857275, abs=1e-6)
    assert json.loads((folder / "record.json").read_text())["seed"] == 42


def test_a_waived_clause_is_noted_and_decides_nothing():
    protocol = PROTOCOL.model_copy(update={"waive": ["vqe.reference"]})
    assessment = judged(H2, FAULTY["vacuum"][0], protocol=protocol)
    assert assessment.semantic_valid
    assert assessment.notes[0].startswith("Waived: [semantic.vqe.reference]")
