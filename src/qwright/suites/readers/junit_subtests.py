"""Go lists a test beside its subtests, and its time includes theirs, so only one side is kept."""

from collections import defaultdict

from qwright.suites.readers.junit_cases import Report, Testcase
from qwright.suites.readers.junit_ids import is_go
from qwright.suites.readers.sources import some
from qwright.wording import counted

# Go rounds each time to a hundredth of a second.
_ROUNDING = 0.005
# More seconds than this are setup that any one subtest would have to pay.
_OWN_SECONDS = 0.05

_Name = tuple[str, str]


def settle_subtests(reports: list[Report], notes: list[str]) -> None:
    """Keep a parent that has time or failures of its own, and otherwise its subtests."""
    families = [family for report in reports for family in _families(report)]
    whole = {_name(parents[0]) for parents, subtests in families if _has_own(parents, subtests)}
    divided = {_name(parents[0]) for parents, _ in families} - whole
    # Innermost first: subtests that run in parallel are not in their parent's time.
    for parents, subtests in sorted(families, key=lambda family: -len(family[0][0].name)):
        own = _own_seconds(parents, subtests)
        parents[-1].seconds += max(-own, 0)
    for parents, subtests in sorted(families, key=lambda family: len(family[0][0].name)):
        own = _own_seconds(parents, subtests)
        for subtest in subtests:
            subtest.seconds += max(own, 0) / len(subtests)
    for report in reports if families else []:
        report.cases = [
            case
            for case in report.cases
            if _name(case) not in divided and whole.isdisjoint(_ancestors(case))
        ]
    if divided:
        notes.append(f"{counted(len(divided), 'Go test')} with subtests gave way to the subtests.")
    if whole:
        notes.append(
            "A Go test with time or failures of its own is one test with its subtests: "
            f"{some(sorted(name for _, name in whole))}."
        )


def _families(report: Report) -> list[tuple[list[Testcase], list[Testcase]]]:
    """The entries of each parent that ran, with those of its direct subtests."""
    entries: dict[_Name, list[Testcase]] = defaultdict(list)
    for case in report.cases:
        if case.outcome != "skipped" and is_go(case):
            entries[_name(case)].append(case)
    subtests: dict[_Name, list[Testcase]] = defaultdict(list)
    for cases in entries.values():
        if parent := next((name for name in _ancestors(cases[0]) if name in entries), None):
            subtests[parent] += cases
    return [(entries[parent], cases) for parent, cases in subtests.items()]


def _has_own(parents: list[Testcase], subtests: list[Testcase]) -> bool:
    failed = [any(case.outcome == "failed" for case in cases) for cases in (parents, subtests)]
    slow = _own_seconds(parents, subtests) > _OWN_SECONDS + _ROUNDING * len(subtests)
    return slow or failed == [True, False]


def _own_seconds(parents: list[Testcase], subtests: list[Testcase]) -> float:
    return sum(case.seconds for case in parents) - sum(case.seconds for case in subtests)


def _name(case: Testcase) -> _Name:
    return case.classname, case.name


def _ancestors(case: Testcase) -> list[_Name]:
    """Nearest first."""
    parts = case.name.split("/")
    return [(case.classname, "/".join(parts[:end])) for end in range(len(parts) - 1, 0, -1)]
