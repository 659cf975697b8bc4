"""Model-written replies, given through `--model manual` by a model that saw only the requests."""

from pathlib import Path

import pytest

import qwright

LINKED = (
    "Quickest set of tests that still reaches 40% of the covered lines, with at least two tests "
    "from each test file. Whenever test_card_large runs, test_refund_large must run too."
)


def replayed(name, *arguments, **keywords):
    transcript = Path(__file__).with_name("model_written") / f"{name}.jsonl"
    return qwright.run(*arguments, model=f"replay:{transcript}", out="run", **keywords)


def test_vqe_finds_the_ground_energy(examples):
    result = replayed("vqe", examples / "vqe" / "requirement.txt")
    assert (result.verdict, result.solver) == ("cross_checked", "vqe")
    assert result.objective == pytest.approx(-4.950528, abs=1e-4)


def test_grover_obeys_every_rule(examples):
    result = replayed("grover", examples / "grover" / "requirement.txt")
    on = {flag for flag, value in result.solution.items() if value}
    assert (result.verdict, result.solver) == ("cross_checked", "grover")
    assert on == {"search", "cache", "reviews", "guest"}


def test_rules_beyond_totals_and_limits_are_kept(examples):
    data = [examples / "webshop" / "tests.csv", examples / "webshop" / "coverage.json"]
    result = replayed("linked", text=LINKED, data=data, max_blocks=20)
    files = [test.partition("::")[0] for test in result.selected]
    assert result.accepted
    assert sorted(files.count(file) >= 2 for file in set(files)) == [True] * 6
    assert {total.of: total.after for total in result.totals}["coverage"] >= 0.4 * 354
