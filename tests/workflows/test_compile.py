import itertools
import json
from pathlib import Path

import dimod
import numpy as np
import pytest
from qiskit import qasm3
from qiskit.quantum_info import SparsePauliOp, Statevector
from support.devices import exact_chances

import qwright
from qwright.blocks import qaoa_energy
from qwright.compiler.decoder import Decoder
from qwright.model import Model

EITHER = "Maximize\n 5 a + 2 b + 1\nSubject To\n either: a + b <= 1\nBinary\n a b\nEnd\n"


@pytest.fixture
def either():
    Path("either.lp").write_text(EITHER)
    return "either.lp"


def load(path):
    return json.loads(Path(path).read_text())


def test_the_example_compiles_to_a_bqm_that_dimod_solves(cli, examples):
    done = cli(
        "compile", examples / "models/workshop.lp", "--to", "dimod", "-o", "q.json", "--json"
    )
    assert (done.status, done.json["certificate"]["status"]) == (0, "certified")
    bqm = dimod.BQM.from_serializable(load("q.json"))
    assert {"lathe", "steamer"} <= set(bqm.variables)
    best = dimod.ExactSolver().sample(bqm).first
    decoder = Decoder.model_validate(load("q.decoder.json"))
    assert decoder.decode(best.sample) == {"benches": 3, "stools": 5, "lathe": 1, "steamer": 1}
    assert decoder.sign * best.energy == done.json["certificate"]["optimum"] == 38


def test_matrix_ising_and_circuit_hold_the_same_energies(either):
    for form in ("matrix", "ising", "qasm"):
        qwright.compile(either, form, to=form)
    stored = load("matrix")
    energies = [
        stored["offset"] + sum(q for i, j, q in stored["entries"] if x >> i & x >> j & 1)
        for x in range(4)
    ]
    assert energies == [-1, -6, -3, -5]
    cost = SparsePauliOp.from_sparse_list(load("ising")["terms"], load("ising")["num_qubits"])
    assert np.allclose(cost.to_matrix().diagonal(), energies)
    circuit = qasm3.load("qasm").remove_final_measurements(inplace=False)
    state = Statevector(circuit.assign_parameters({"gamma": 0.3, "beta": -0.4}))
    assert state.expectation_value(cost) == pytest.approx(qaoa_energy(energies, [0.3], [-0.4]))


def test_a_weight_that_is_too_small_fails_the_command(cli, either):
    done = cli("compile", either, "-o", "q.json", "--weight", "either=1")
    assert done.status == 1
    assert "Refuted: a ground state breaks 'either'" in done.out


@pytest.mark.parametrize("rule", ["a + b >= 3", "a + b <= 1\n a + b >= 2"])
def test_an_infeasible_model_writes_nothing(cli, rule):
    Path("m.lp").write_text(EITHER.replace("a + b <= 1", rule))
    done = cli("compile", "m.lp", "-o", "q.json")
    assert (done.status, Path("q.json").exists()) == (3, False)
    assert "infeasible" in done.err


@pytest.mark.parametrize(
    "arguments", [["-o", "either.lp"], ["-o", "."], ["-o", "q", "--weight", "either"], []]
)
def test_bad_usage_loses_nothing(cli, either, arguments):
    assert cli("compile", either, *arguments).status == 2
    assert Path(either).read_text() == EITHER


def small_model():
    model = Model()
    a, b, c = model.binaries(["a", "b", "c"])
    n = model.integer("n", 1, 4)
    model.maximize(3 * a + 2 * b * c - a * n + 0.5 * n + 7)
    return model


@pytest.mark.parametrize(
    ("backend", "layers"), [("fake_manila", None), ("fake_lima", 2), ("aer", 3)]
)
def test_a_backends_circuit_has_the_predicted_energy_on_the_decoders_bits(backend, layers):
    if backend != "aer":
        pytest.importorskip("qiskit_ibm_runtime")
    options = {"to": "qasm", "backend": backend, "layers": layers, "certify_seconds": 0}
    result = qwright.compile(model := small_model(), "c.qasm", **options)
    decoder = Decoder.model_validate_json(Path(result.decoder).read_text())
    costs = [-model.evaluate(decoder.decode(f"{state:05b}")) for state in range(32)]
    assert result.energy == pytest.approx(exact_chances(qasm3.load("c.qasm")) @ costs)
    assert result.energy < sum(costs) / 32 - 1
    assert (len(result.circuit.gammas), result.circuit.exact) == (layers or 1, True)


def test_the_plain_circuit_runs_its_couplings_in_parallel():
    model = Model()
    bits = model.binaries([f"x{k}" for k in range(12)])
    model.minimize(sum(a * b for a, b in itertools.pairwise(bits)))
    qwright.compile(model, "c.qasm", to="qasm", certify_seconds=0)
    assert qasm3.load("c.qasm").depth(lambda step: step.name == "rzz") == 2


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"backend": "aer"}, "add --to qasm"),
        ({"to": "qasm", "layers": 2}, "need --backend"),
        ({"to": "qasm", "backend": "aer", "layers": 0}, "1 to 20 layers"),
        ({"to": "qasm", "backend": "nowhere"}, "unknown backend"),
    ],
)
def test_options_that_make_no_circuit_are_refused(options, said):
    with pytest.raises(qwright.InputError, match=said):
        qwright.compile(small_model(), "c.qasm", **options)
    assert not Path("c.qasm").exists()
