"""Task and protocol files, as users write them."""

import hashlib
import re
from pathlib import Path

import pytest

from qwright.circuits.protocol import Protocol
from qwright.circuits.tasks import BUILTIN
from qwright.errors import InputError
from qwright.workflows.circuit.inputs import load_task

TABLE = "a,b,kind\n" + "".join(f"{n},{n * n % 7}.5,{'pq'[n % 2]}\n" for n in range(8))
KERNEL = "{application: qsvm, data: t.csv, label: kind, train: 4, test: 2, features: 2}"


def loaded(text, table=TABLE):
    Path("mine.yaml").write_text(text)
    Path("t.csv").write_text(table)
    return load_task("mine.yaml", None, None)[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "mine.yaml"),
        ("application: [", "not valid YAML"),
        ("application: grover", "'vqe', 'qaoa', 'qsvm'"),
        ("{application: vqe, hamiltonian: {ZZ: 1, XX: 1, ZZ: 2}}", "ZZ is given twice"),
        ("{application: vqe, hamiltonian: {ZZ: 1, X: 1}}", "X is not 2 letters"),
        ("{application: vqe, hamiltonian: {II: 1}}", "constant"),
        ("{application: vqe, hamiltonian: {Z: .nan}}", "finite"),
        (f"{{application: vqe, hamiltonian: {{{'Z' * 40}: 1}}}}", "the limit is 16"),
        ("{application: vqe, hamiltonian: {Z: 1}, shot: 5}", "shot"),
        ("{format: 2, application: vqe, hamiltonian: {Z: 1}}", "format"),
        ("{application: qaoa, edges: [[0, 1], [1, 0, 2]]}", "edge (0, 1)"),
        ("{application: qaoa, edges: [[0, 1000000]]}", "the limit is 16"),
        (KERNEL.replace("kind", "label"), "no column 'label'; it has a, b, kind"),
        (KERNEL.replace("train: 4", "train: 8"), "4 samples of class 'p'"),
        (KERNEL.replace("features: 2", "features: 3"), "at most 2 features"),
        (KERNEL.replace("t.csv", "gone.csv"), "gone.csv"),
    ],
)
def test_a_bad_task_gets_one_line_that_names_the_fault(text, said):
    with pytest.raises(InputError, match=re.escape(said)) as raised:
        loaded(text)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("cell", ["", "many"])
def test_a_cell_that_is_no_number_is_named_with_its_row(cell):
    with pytest.raises(InputError, match=f"data row 4: b is '{cell}'"):
        loaded(KERNEL, TABLE.replace("3,2.5", f"3,{cell}"))


def test_a_table_saved_with_semicolons_and_decimal_commas_gives_the_same_samples():
    european = "\ufeff" + TABLE.replace(",", ";").replace(".", ",")
    assert loaded(KERNEL, european).samples == loaded(KERNEL).samples


def test_json_and_bare_exponents_are_read():
    task = loaded('{"application": "vqe", "hamiltonian": {"Y": 1e-3, "Z": -2}}')
    assert (task.name, task.hamiltonian) == ("mine", {"Y": 0.001, "Z": -2})


@pytest.mark.parametrize(
    ("arm", "interface", "semantic"),
    [
        ("full", True, True),
        ("interface", True, False),
        ("semantic", False, True),
        ("none", False, False),
    ],
)
def test_the_groups_of_clauses_switch_on_separately(arm, interface, semantic):
    protocol = Protocol.load(arm)
    text = protocol.text("qaoa")
    assert ("return_type" in text, "qaoa.cost" in text) == (interface, semantic)
    assert "vqe.reference" not in text
    assert protocol.sha256 == hashlib.sha256((BUILTIN / "protocol.yaml").read_bytes()).hexdigest()


def test_a_users_protocol_adds_guidance_and_waives_only_what_exists():
    own = "{name: lab, version: 1.2, semantic: {line: Couple neighbours only.}, waive: [%s]}"
    Path("lab.yaml").write_text(own % "vqe.reference")
    assert "Couple neighbours only." in Protocol.load("lab.yaml").text("vqe")
    Path("lab.yaml").write_text(own % "syntax")
    with pytest.raises(InputError, match="cannot waive syntax"):
        Protocol.load("lab.yaml")
