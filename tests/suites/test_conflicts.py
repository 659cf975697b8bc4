import pytest
from support.tables import TABLES, meaning, numbers

from qwright.record.evidence import Reference
from qwright.suites.conflicts import explain_infeasible
from qwright.suites.suite import Suite
from qwright.verify.reference import solve_exactly

SUITE = Suite(tuple("abcd"), {"time": numbers([10, 20, 30, 40]), "rate": numbers([1, 2, 3, 4])})


def explain(text, suite=SUITE):
    return explain_infeasible(meaning(text), suite, lambda model: solve_exactly(model, 10))


@pytest.mark.parametrize(
    "text", ["min time; rate >= 80%; -a", "max rate; time <= 35; +c", "min time; count == 3; -b"]
)
def test_a_plainly_feasible_requirement_needs_no_solver(text):
    assert explain_infeasible(meaning(text), SUITE, pytest.fail) is None


def test_a_narrowly_feasible_requirement_is_no_conflict():
    assert explain("min count; time <= 50; rate >= 5; -a") is None


def test_an_undecided_solver_proves_no_conflict():
    undecided = Reference(solver="none", status="unknown")
    assert explain_infeasible(meaning("min time; rate >= 11"), SUITE, lambda _: undecided) is None


def test_a_limit_beyond_the_whole_suite():
    assert explain("min count; rate >= 11; count <= 3") == (
        "No selection meets rate >= 11. On this data, the total rate can be as high as 10. "
        "Can it be loosened?"
    )


def test_two_limits_in_conflict_are_named_without_the_bystanders():
    assert explain("min count; count >= 1; time <= 45; rate >= 50%; +a") == (
        "No selection meets all of these: time <= 45 s; rate >= 50%. "
        "With the rest kept, the total time can be as low as 50 s. "
        "With the rest kept, the total rate can be as high as 4 (40%). Which can be loosened?"
    )


def test_only_the_required_tests_that_break_the_budget_are_named():
    assert "time <= 65 s; always run c and d." in explain("max rate; time <= 65; +a; +c; +d; -b")


def test_a_required_test_can_break_a_limit_on_each_test():
    assert "each test's time < 40 s; always run d." in explain("max rate; each time < 40; +a; +d")


def test_an_exact_amount_gets_both_ends_of_its_range():
    assert "as low as 0 and as high as 4." in explain("min time; count == 5")


def test_coverage_in_conflict_with_a_count():
    message = explain("min time; coverage >= 100%; count <= 2", TABLES["pytest"])
    assert "the number of tests can be as low as 6" in message
