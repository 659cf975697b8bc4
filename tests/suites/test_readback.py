import pytest
from support.tables import TABLES, meaning

from qwright.suites.readback import read_back


def test_every_rule_is_said_back_with_shares_as_amounts():
    requirement = meaning(
        "shares; min time *0.7; max rate *0.3; time <= 25%; count < 50%; rate >= 2; "
        "each time <= 100; +TC01; +TC02; -TC09"
    )
    assert read_back(requirement, TABLES["history"]) == [
        "Minimize the total time (weight 0.7) and maximize the total rate (weight 0.3).",
        "Each goal is measured as a share of the whole suite's total. The score is the weighted "
        "sum of the distances from the ideal, so lower is better.",
        "The total time is at most 25% of the whole suite's 3,600 s (60 min): "
        "at most 900 s (15 min).",
        "The number of tests is less than 50% of the whole suite's 60: at most 29.",
        "The total rate is at least 2; the whole suite's is 9.",
        "Each selected test's own time is at most 100 s, which rules out 10 of the 60 tests.",
        "Always run TC01 and TC02.",
        "Never run TC09.",
        "The column 'time' is taken to be in seconds; if it is not, set --time-unit.",
    ]


def test_coverage_is_named_by_what_it_counts():
    assert read_back(meaning("max faults; branches >= 99%"), TABLES["pytest"]) == [
        "Maximize the number of detected mutants.",
        "The number of covered branches is at least 99% of the whole suite's 80: at least 80.",
    ]


@pytest.mark.parametrize(
    ("table", "column", "unit", "sentence"),
    [
        ("history", "time", "min", "is in minutes, as --time-unit says."),
        ("numbered", "cost", "ms", "is in milliseconds, as --time-unit says."),
        ("export", "Duration (ms)", None, "is in milliseconds, as the data states."),
        ("export", "Duration (ms)", "h", "as the data states, and not in hours."),
        ("numbered", "cost", None, "Minimize the total cost."),
    ],
)
def test_the_unit_of_time_is_said_with_its_source(table, column, unit, sentence):
    assert read_back(meaning(f"min {column}"), TABLES[table], unit)[-1].endswith(sentence)
