import numpy as np
import pytest
from support.circuits import clauses, described, judged, module, named_task, task_of

from qwright.circuits.samples import DEBIAN_FOLDER, table_samples
from qwright.errors import InputError
from qwright.workflows.circuit.inputs import load_task

TURNS = "for q in range(n): qc.ry(x[q], q)\n"
CHAIN = "for q in range(n - 1): qc.cx(q, q + 1)\n"

CORRECT = {
    "zz map": "qc = zz_feature_map(n)",
    "pauli map": "qc.append(pauli_feature_map(n, paulis=['Y', 'XZ']).to_gate(), range(n))",
    "turns then a chain": TURNS + CHAIN,
    "re-uploading": (TURNS + CHAIN) * 3 + "qc.measure_all()",
    "functions of the inputs": """
        qc.h(range(n))
        for q in range(n): qc.rzz((x[q] / 4).arccos() + x[q - 1].sin() ** 2, q, q - 1)""",
}
FAULTY = {
    "phases on the vacuum": (
        "for q in range(n): qc.rz(x[q], q)\nqc.h(0)\n" + CHAIN,
        {"parameter_effect", "qsvm.inputs", "qsvm.kernel_rank"},
    ),
    "rx on plus": (
        "qc.h(range(n))\nfor q in range(n): qc.rx(x[q], q)\nqc.cz(0, 1)",
        {"parameter_effect", "qsvm.inputs", "qsvm.kernel_rank"},
    ),
    "one input idle": (
        "qc.rz(x[3], 3)\nfor q in range(3): qc.ry(x[q], q)\n" + CHAIN,
        {"qsvm.inputs"},
    ),
    "one input times zero": (
        "for q in range(n): qc.ry(x[q] * (q != 2), q)\n" + CHAIN,
        {"qsvm.inputs"},
    ),
    "product": ("qc = z_feature_map(n)", {"qsvm.entanglement"}),
    "entanglers before the inputs": (CHAIN + TURNS, {"qsvm.entanglement"}),
    "swaps": (TURNS + "qc.swap(0, 1)", {"qsvm.entanglement"}),
}


@pytest.fixture(scope="module")
def builds(examples):
    return load_task(examples / "circuits" / "builds.yaml", None, None)[0]


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_map_is_valid(builds, name):
    assessment = judged(builds, CORRECT[name])
    assert assessment.diagnostics == []
    assert assessment.metrics["kernel_rank"] > 1


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_map_is_complete_but_rejected_for_its_fault(builds, name):
    body, expected = FAULTY[name]
    assessment = judged(builds, body)
    assert (assessment.complete, assessment.semantic_valid) == (True, False)
    assert clauses(assessment) == expected


def test_accuracy_is_that_of_the_kernel_written_out_by_hand(builds):
    from sklearn.svm import SVC

    def kernel(a, b):
        return np.prod(np.cos((np.array(a)[:, None] - np.array(b)) / 2) ** 2, axis=2)

    s = builds.samples
    machine = SVC(kernel="precomputed").fit(kernel(s.train, s.train), s.train_classes)
    assessment = judged(builds, TURNS + CHAIN)
    assert assessment.metrics["accuracy"] == machine.score(kernel(s.test, s.train), s.test_classes)
    assert "leaves the kernel unchanged" in assessment.notes[-1]


def test_a_module_cannot_choose_its_samples(builds):
    honest = judged(builds, TURNS + CHAIN)
    wishful = judged(
        builds, TURNS + CHAIN, "PROBLEM.update(n_train=40, train=40, test=2); SEED = 3"
    )
    assert wishful.metrics == honest.metrics


@pytest.mark.parametrize(
    "names", ["ParameterVector('x', 12)", "[Parameter(f'x{i}') for i in range(12)]"]
)
def test_features_past_ten_keep_their_order(builds, names):
    listing = described(module(builds, f"for v in {names}: qc.ry(v, 0)")).listing
    assert [angles for _, _, angles in listing.steps] == [[f"p{i}"] for i in range(12)]


def test_scaling_is_fitted_on_the_training_samples_alone():
    task = task_of(application="qsvm", data="t.csv", train=6, test=4, features=2)
    rows, classes = np.random.default_rng(1).random((10, 5)), np.array(["a", "b"] * 5)
    before, changed = table_samples(task, rows, classes), 0
    for row in range(10):
        moved = rows.copy()
        moved[row, 0] += 50
        changed += table_samples(task, moved, classes).train != before.train
    assert changed == 6


@pytest.mark.skipif(not DEBIAN_FOLDER.is_dir(), reason="needs dataset-fashion-mnist")
def test_the_fashion_task_has_balanced_coats_and_shirts():
    task = named_task("fashion-qsvm")
    assert task.samples.train_classes == ["Coat"] * 10 + ["Shirt"] * 10
    assert task.samples.test_classes == ["Coat"] * 5 + ["Shirt"] * 5
    assert np.ptp(task.samples.train, axis=0) == pytest.approx([np.pi] * 4)
    assert judged(task, CORRECT["zz map"]).semantic_valid


def test_a_missing_fashion_folder_says_where_to_get_it(tmp_path):
    with pytest.raises(InputError, match="dataset-fashion-mnist"):
        load_task("fashion-qsvm", tmp_path, None)
