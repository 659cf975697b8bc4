"""Model-written replies, given through `--model manual` by a model that saw only the requests."""

from pathlib import Path

import pytest

import qwright
from qwright.circuits.samples import DEBIAN_FOLDER


def replayed(task):
    transcript = Path(__file__).with_name("model_written") / f"{task}.jsonl"
    result = qwright.circuit_generate(task=task, model=f"replay:{transcript}")
    assert (result.model, result.complete, result.semantic_valid) == (
        "replay of manual",
        True,
        True,
    )
    return result.metrics


def test_h2_reaches_chemical_accuracy():
    assert replayed("h2")["energy_error"] < 1.6e-3


def test_the_ring_reaches_three_quarters_within_sampling_error():
    metrics = replayed("maxcut-ring8")
    assert metrics["approximation_ratio"] == pytest.approx(0.75, abs=3 * metrics["standard_error"])


@pytest.mark.skipif(not DEBIAN_FOLDER.is_dir(), reason="needs dataset-fashion-mnist")
def test_the_fashion_kernel_has_full_rank():
    assert replayed("fashion-qsvm")["kernel_rank"] == 20
