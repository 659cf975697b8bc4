import json
from pathlib import Path

import dimod
import numpy as np
import pytest
from qiskit import qasm3
from qiskit.quantum_info import SparsePauliOp, Statevector

import qwright
from qwright.blocks import qaoa_energy
from qwright.compiler.decoder import Decoder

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
