import numpy as np
import pytest
from support.circuits import clauses, judged, named_task, task_of

from qwright.circuits.qaoa import cut_values

RING = named_task("maxcut-ring8")
WEIGHTED = task_of(
    application="qaoa", edges=[[0, 1, 2], [1, 2, -0.5], [2, 3, 30], [0, 2, 1], [3, 4, 1]], p=2
)
START = "qc.h(range(n))"
COST = "for u, v in edges: qc.rzz(2 * gamma, u, v)"
MIXER = "qc.rx(2 * beta, range(n))"
OPERATOR = "SparsePauliOp.from_sparse_list([('ZZ', e, 0.5) for e in edges] + [('', [], -4)], n)"


def layer(start=START, cost=COST, mixer=MIXER, end=""):
    return "\n".join([start, cost, mixer, end])


def on_edges(gates):
    return layer(cost=f"for u, v in edges: {gates}")


CORRECT = {
    "plain": layer(end="qc.barrier(); qc.measure_all()"),
    "cx rz cx": on_edges("qc.cx(u, v); qc.rz(2 * gamma, v); qc.cx(u, v); qc.barrier()"),
    "controlled phase": on_edges("qc.cp(-2 * gamma, u, v); qc.p(gamma, [u, v])"),
    "controlled rz": on_edges("qc.rz(gamma, v); qc.crz(-2 * gamma, u, v)"),
    "rxx between hadamards": on_edges("qc.h([u, v]); qc.rxx(gamma, v, u); qc.h([u, v])"),
    "a matrix": on_edges("qc.append(HamiltonianGate(np.diag([0, 1, 1, 0]), gamma), [u, v])"),
    "two halves": on_edges("qc.rzz(gamma, u, v); qc.rzz(gamma, v, u)"),
    "negative": on_edges("qc.rzz(-gamma, u, v)"),
    "large scale": on_edges("qc.rzz(100 * pi * gamma, u, v)"),
    "small scale": on_edges("qc.rzz(gamma / 500, u, v)"),
    "a gamma for each edge": on_edges("qc.rzz(Parameter(f'gamma_{u}'), u, v)"),
    "through a swap": on_edges(
        "qc.swap(u, (u + 4) % n); qc.rzz(gamma, (u + 4) % n, v); qc.swap(u, (u + 4) % n)"
    ),
    "mixer in turns": layer(mixer="qc.rx(-2 * pi * beta, range(n))"),
    "mixer h rz h": layer(mixer="qc.h(range(n)); qc.rz(beta, range(n)); qc.h(range(n))"),
    "mixer as u": layer(mixer="qc.u(2 * beta, -pi / 2, pi / 2, range(n))"),
    "mixer with an offset": layer(mixer="qc.rx(2 * beta + 0.2, range(n))"),
    "start by ry": layer(start="qc.ry(pi / 2, range(n)); qc.global_phase = gamma"),
    "evolution gate": layer(cost=f"qc.append(PauliEvolutionGate({OPERATOR}, gamma), range(n))"),
    "library ansatz": f"qc = qaoa_ansatz({OPERATOR}).assign_parameters([beta, gamma])",
    "transpiled": layer(end="qc = transpile(qc, basis_gates=['rz', 'sx', 'cz'])"),
    "nested": layer(
        end="for _ in range(3): qc, inner = QuantumCircuit(n), qc; qc.append(inner, range(n))"
    ),
    "several registers": layer(
        start=f"qc = QuantumCircuit(QuantumRegister(3), QuantumRegister(5)); {START}",
        end="qc.add_register(ClassicalRegister(2), ClassicalRegister(6))\n"
        "qc.measure(range(n), range(n))",
    ),
    "mixer as early as it can be": """
        qc.h(range(n)); qc.rzz(gamma, 7, 0)
        for u in range(7): qc.rzz(gamma, u, u + 1); qc.rx(beta, u)
        qc.rx(beta, 7)""",
}
FAULTY = {
    "an edge missing": (layer(cost=COST.replace("edges", "edges[:-1]")), {"qaoa.cost"}),
    "a chord": (layer(cost=f"{COST}\nqc.rzz(gamma, 0, 4)"), {"qaoa.cost"}),
    "a faint chord": (layer(cost=f"{COST}\nqc.rzz(gamma / 1e4, 0, 4)"), {"qaoa.cost"}),
    "a fixed chord": (layer(cost=f"{COST}\nqc.cz(0, 4)"), {"qaoa.cost"}),
    "an edge twice": (layer(cost=f"{COST}\nqc.rzz(2 * gamma, 0, 1)"), {"qaoa.cost"}),
    "an edge undone": (layer(cost=f"{COST}\nqc.rzz(-2 * gamma, 0, 1)"), {"qaoa.cost"}),
    "an edge reversed": (layer(cost=f"{COST}\nqc.rzz(-4 * gamma, 0, 1)"), {"qaoa.cost"}),
    "a field": (layer(cost=f"{COST}\nqc.rz(gamma, 3)"), {"qaoa.cost"}),
    "a bare controlled phase": (on_edges("qc.cp(gamma, u, v)"), {"qaoa.cost"}),
    "rz on the control": (on_edges("qc.cx(u, v); qc.rz(gamma, u); qc.cx(u, v)"), {"qaoa.cost"}),
    "cx not undone": (on_edges("qc.cx(u, v); qc.rz(gamma, v)"), {"qaoa.cost"}),
    "ryy": (on_edges("qc.ryy(gamma, u, v)"), {"qaoa.cost"}),
    "qubits left swapped": (layer(end="qc.swap(0, 3)"), {"qaoa.cost"}),
    "a qubit unmixed": (layer(mixer="qc.rx(beta, range(7))"), {"qaoa.mixer_coverage"}),
    "a qubit with rz": (
        layer(mixer="qc.rx(beta, range(7)); qc.rz(beta, 7)"),
        {"qaoa.mixer_coverage"},
    ),
    "rz mixer": (layer(mixer="qc.rz(beta, range(n))"), {"qaoa.mixer_noncommuting"}),
    "rz mixer in disguise": (
        layer(mixer="qc.h(range(n)); qc.rx(beta, range(n)); qc.h(range(n))"),
        {"qaoa.mixer_noncommuting"},
    ),
    "flips all at once": (
        layer(mixer="qc.append(PauliEvolutionGate(SparsePauliOp('X' * n), beta), range(n))"),
        {"qaoa.mixer_noncommuting", "parameter_effect"},
    ),
    "no superposition": (layer(start=""), {"qaoa.start", "parameter_effect"}),
    "a hadamard missing": (layer(start="qc.h(range(7))"), {"qaoa.start"}),
    "mixer first": (layer(cost=MIXER, mixer=COST), {"qaoa.layers", "parameter_effect"}),
    "two layers for one": (layer(end=layer(start="")), {"qaoa.layers"}),
    "one angle for both": (layer(mixer="qc.rx(beta + gamma, range(n))"), {"qaoa.layers"}),
    "a spare gamma": (layer(end="qc.global_phase = Parameter('gamma2')"), {"parameter_effect"}),
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_circuit_is_valid_and_reaches_three_quarters_on_the_ring(name):
    assessment = judged(RING, CORRECT[name])
    assert assessment.diagnostics == []
    metrics = assessment.metrics
    assert metrics["exact_ratio"] > 0.75 - 1e-3
    assert metrics["exact_ratio"] < 0.75 + 1e-9 or len(assessment.circuit.parameters) > 2
    assert (
        abs(metrics["approximation_ratio"] - metrics["exact_ratio"]) < 4 * metrics["standard_error"]
    )


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_circuit_is_complete_but_rejected_for_its_fault(name):
    body, expected = FAULTY[name]
    assessment = judged(RING, body)
    assert (assessment.complete, assessment.semantic_valid) == (True, False)
    assert clauses(assessment) == expected


def test_a_diagnostic_names_the_edge():
    (diagnostic,) = judged(RING, FAULTY["an edge missing"][0]).diagnostics
    assert str(diagnostic) == "[semantic.qaoa.cost] No gamma evolves these edges: (0, 7)."


@pytest.mark.parametrize(
    "mixer", ["qc.ry(beta, range(n))", "for u, v in edges: qc.append(XXPlusYYGate(beta), [u, v])"]
)
def test_other_mixers_are_valid(mixer):
    assert judged(RING, layer(mixer=mixer)).semantic_valid


def weighted_layers(weight="w", edge_kept="True", layers=2):
    return f"""
        qc.h(range(n))
        for k in range({layers}):
            gamma, beta = Parameter(f"gamma{{k}}"), Parameter(f"beta{{k}}")
            for u, v, w in {WEIGHTED.edges}:
                if {edge_kept}: qc.rzz(gamma * {weight}, u, v)
            qc.rx(beta, range(n))"""


def test_two_weighted_layers_are_valid():
    assert judged(WEIGHTED, weighted_layers()).diagnostics == []


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (weighted_layers(weight="1"), "Relative to their weights"),
        (weighted_layers(weight="abs(w)"), "(1, 2) turn unlike the rest"),
        (
            weighted_layers(edge_kept="(k, u) != (1, 1)"),
            "Layer 2: No gamma evolves these edges: (1, 2)",
        ),
        (weighted_layers(layers=1), "p is 2, but the gates come in the order: cost, mixer."),
    ],
)
def test_weights_and_each_layer_are_checked(body, said):
    assert said in judged(WEIGHTED, body).diagnostics[0].message


def test_two_layers_reach_five_sixths_on_the_ring():
    body = """
        qc.h(range(n))
        for gamma, beta in zip(ParameterVector("gamma", 2), ParameterVector("beta", 2)):
            for u, v in edges: qc.rzz(gamma, u, v)
            qc.rx(beta, range(n))"""
    assessment = judged(RING.model_copy(update={"p": 2}), body)
    assert assessment.semantic_valid
    assert assessment.metrics["exact_ratio"] == pytest.approx(5 / 6, abs=2e-3)


def test_a_node_without_edges_does_not_confuse_the_layers():
    task = task_of(application="qaoa", edges=[[0, 2], [2, 3]], p=2)
    assert judged(task, layer(end=layer(start=""))).diagnostics == []


def test_node_zero_is_the_lowest_bit():
    cuts = cut_values(task_of(application="qaoa", edges=[[0, 1, 3], [1, 2, 1]]))
    assert np.array_equal(cuts, [0, 3, 4, 1, 1, 4, 3, 0])
