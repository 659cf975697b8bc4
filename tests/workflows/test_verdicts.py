"""Faults planted in the built-in application, each run for real in the sandbox."""

import json
from pathlib import Path

import pytest
from support.small_suite import TEXT, best_selection, write_suite

import qwright
from qwright.agents import codegen
from qwright.record.evidence import Reference
from qwright.workflows.application import optimization

SAMPLED = "result.data.meas.get_counts()"
BUILT = "model = build_model(load(job))"
BEST = "best = search.outcome()"
ACCEPT = "search.accept(block, circuit, counts)"
# True counts, but for one shot that goes from one state to another.
FORGED = (
    "(lambda c: (lambda k: c | {k[0]: c[k[0]] + 1, k[-1]: c[k[-1]] - 1})(sorted(c, key=c.get)))"
    f"({SAMPLED})"
)


def run_with(monkeypatch, old="", new="", **settings):
    stock = codegen.stock_application

    def planted(*arguments):
        assert old in stock(*arguments)
        return stock(*arguments).replace(old, new)

    monkeypatch.setattr(codegen, "stock_application", planted)
    settings = {"start": "cold", "max_blocks": 4} | settings
    return qwright.run(text=TEXT, data=write_suite(), out="run", **settings)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "check"),
    [
        ("circuit.rz(2 *", "circuit.rz(-2 *", "off_spec", "circuit"),
        (
            BUILT,
            f"{BUILT}; model.sense, model.objective = 'minimize', -model.objective",
            "mismatch",
            "value",
        ),
        (SAMPLED, f"{{k[::-1]: n for k, n in {SAMPLED}.items()}}", "off_spec", "samples"),
        ('"objective": best.objective', '"objective": best.objective + 0.01', "mismatch", "value"),
        (', "evidence": best', "", "off_spec", "circuits ran"),
        (SAMPLED, FORGED, "off_spec", "samples"),
        (
            BEST,
            f"{BEST}\n    best.trace.blocks.clear(); best.trace.final = -1",
            "off_spec",
            "moves",
        ),
        ("@blocks.step\ndef sample", "def sample", "off_spec", "blueprint followed"),
        ("'value': 20.0", "'value': 30.0", "failed", "feasible"),
        (ACCEPT, "1 / 0", "failed", "answer"),
    ],
    ids=[
        "wrong sign in the circuit",
        "wrong sign in the model",
        "reversed bits",
        "false value",
        "no circuit on record",
        "one forged shot",
        "forged trace",
        "blueprint ignored",
        "loosened limit",
        "crash",
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, old, new, verdict, check):
    result = run_with(monkeypatch, old, new)
    assert result.verdict == verdict
    assert check in [found.name for found in result.checks if not found.passed]
    assert result.exit_status() == 1
    assert not Path("run/selected.txt").exists()


def test_a_poor_answer_is_a_mismatch_with_the_optimum_beside_it(monkeypatch):
    result = run_with(monkeypatch, qubits=2, max_blocks=1)
    assert (result.verdict, result.exit_status()) == ("mismatch", 0)
    assert result.gap == pytest.approx(1 - result.objective / 0.69)
    assert json.loads(Path("run/reference.json").read_text())["selected"] == best_selection()


@pytest.mark.parametrize(("strict", "status"), [(False, 0), (True, 1)])
def test_with_no_reference_the_answer_is_unverified(monkeypatch, strict, status):
    undecided = Reference(solver="HiGHS", status="unknown")
    monkeypatch.setattr(optimization, "solve_exactly", lambda *_, **__: undecided)
    result = run_with(monkeypatch, solver="ga", strict=strict)
    assert (result.verdict, result.gap, result.exit_status()) == ("unverified", None, status)


def test_at_the_deadline_the_best_so_far_is_returned_and_marked(monkeypatch):
    # The application's clock jumps to a second before the sandbox would end it.
    late = f"{ACCEPT}\n        from qwright.blocks.job import clock; clock.discount(-3599)"
    result = run_with(monkeypatch, ACCEPT, late, sandbox_seconds=3600, qubits=2, max_blocks=1000)
    assert result.exit_status() == 0
    assert (result.quantum.stopped_by, result.quantum.reproducible) == ("deadline", False)
