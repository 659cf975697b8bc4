"""Model-written replies, given through `--model manual` by a model that saw only the requests."""

from pathlib import Path

import pytest

import qwright

LINKED = (
    "Quickest set of tests that still reaches 40% of the covered lines, with at least two tests "
    "from each test file. Whenever test_card_large runs, test_refund_large must run too."
)
CHORES = (
    "Split the chores (dishes 20 minutes, laundry 35, shopping 50, cooking 45, bins 10, garden 60, "
    "floors 30) between the morning, afternoon and evening so that the busiest part of the day is "
    "as short as possible. Shopping comes in an earlier part than cooking, and the garden is not "
    "done in the evening."
)


def replayed(name, *arguments, job=qwright.run, **keywords):
    transcript = Path(__file__).with_name("model_written") / f"{name}.jsonl"
    return job(*arguments, model=f"replay:{transcript}", out="run", **keywords)


def test_vqe_finds_the_ground_energy(examples):
    result = replayed("vqe", examples / "vqe" / "requirement.txt")
    assert (result.verdict, result.solver) == ("cross_checked", "vqe")
    assert result.objective == pytest.approx(-4.950528, abs=1e-4)
    assert not any("a change in" in note for note in result.notes)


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


def test_code_that_crashed_in_the_sandbox_is_repaired():
    result = replayed("chores", text=CHORES, no_knowledge=True, no_skill=True)
    assert "RuntimeError: No valid schedule found" in Path("run/transcript.jsonl").read_text(
        "utf-8"
    )
    assert (result.verdict, result.objective) == ("cross_checked", 85)


def test_a_problem_in_words_becomes_a_certified_qubo(examples):
    files = examples / "festival" / "problem.txt", examples / "festival" / "cases.txt"
    result = replayed("festival", *files, job=qwright.formulate)
    assert result.verdict == "verified"
    assert [case.certificate.optimum for case in result.cases] == [1200, 1150, 675]
