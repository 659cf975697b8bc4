"""JUnit XML from one run or many: each test's median time and failure rate."""

import math
import re
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

import numpy as np

from qwright.errors import InputError
from qwright.files import check_limit
from qwright.suites.readers.columns import Cells
from qwright.suites.readers.junit_cases import Report, Testcase, Testsuite, read_report
from qwright.suites.readers.junit_ids import is_pytest, runner_name
from qwright.suites.readers.junit_namesakes import Runs, tests_of
from qwright.suites.readers.junit_subtests import settle_subtests
from qwright.suites.readers.limits import MAX_TESTS
from qwright.suites.readers.sources import Inventory, quoted, some
from qwright.suites.suite import Column, TimeUnit
from qwright.wording import counted, number_text

# JUnit times are rounded to this, so a test that shows 0.000 s still costs something.
_RESOLUTION = 0.001
# Shared setup that takes less than this many seconds is not worth a warning.
_NOTABLE_SETUP = 0.5


def read_junit(paths: list[Path], notes: list[str]) -> Inventory:
    """The tests that ran in any of these reports."""
    source = str(paths[0]) if len(paths) == 1 else f"{len(paths):,} JUnit files"
    reports = [read_report(path, notes) for path in paths]
    faults = [fault for report in reports if (fault := _read_times(report, notes))]
    _warn_of_shared_setup([case for report in reports for case in report.cases], notes)
    settle_subtests(reports, notes)
    tests = tests_of(reports, notes)
    check_limit(source, len(tests), MAX_TESTS, "tests")
    ran = {
        test: done
        for test, runs in tests.items()
        if (done := [run for run in runs if any(case.outcome != "skipped" for case in run)])
    }
    skipped = [test for test in tests if test not in ran]
    if not ran:
        raise InputError(f"{source}: no tests ran ({len(skipped):,} skipped)")
    if skipped:
        notes.append(f"Not candidates: {counted(len(skipped), 'skipped test')}.")
    notes += [f"{fault}." for fault in faults[:1]]
    times = _times(ran, notes)
    columns = {"time": _column(times, "s", next(iter(faults), None))} | _failures(ran, notes)
    names = {test: name for test, runs in tests.items() if (name := runner_name(runs[-1][-1]))}
    return Inventory(source, list(ran), columns, skipped, True, names)


def _read_times(report: Report, notes: list[str]) -> str | None:
    """Give the cases their seconds, and return what is wrong with any."""
    ran = [case for case in report.cases if case.outcome != "skipped"]
    cells = Cells("time", [case.time for case in ran], stated_unit=1.0)
    column = cells.column(lambda row: f"{report.path}, test {quoted(ran[row].name)}", set(), "")
    seconds = np.full(len(ran), np.nan) if column.numbers is None else column.numbers
    for case, time in zip(ran, seconds.tolist(), strict=True):
        case.seconds = time
    unclear = next((case for case in ran if re.fullmatch(r"[1-9]\d{0,2},\d{3}", case.time)), None)
    if unclear and not column.fault:
        notes.append(
            f"{report.path}: times like {unclear.time!r} are ambiguous; read as "
            f"{unclear.seconds:g} s, as the file's other times suggest."
        )
    return column.fault


def _warn_of_shared_setup(cases: list[Testcase], notes: list[str]) -> None:
    """pytest charges a shared fixture to its first user, and other runners to no test."""
    slow = [
        case
        for case, following in pairwise(cases)
        if case.seconds >= max(_NOTABLE_SETUP, 5 * following.seconds) and is_pytest(case)
    ]
    if slow:
        first = max(slow, key=lambda case: case.seconds)
        notes.append(
            "JUnit XML charges shared setup to the first test that uses the fixture, perhaps "
            f"{quoted(first.name)} ({number_text(first.seconds)} s). A selection without that test "
            "may take longer than promised; `pytest --qwright-record` measures fixtures apart."
        )
    suites = dict.fromkeys(case.suite for case in cases)
    outside = {suite: _time_outside_tests(suite) for suite in suites}
    if outside and outside[worst := max(outside, key=outside.__getitem__)] >= _NOTABLE_SETUP:
        notes.append(
            f"Shared setup is in no test's time: {quoted('/'.join(worst.names) or worst.runner)} "
            f"took {number_text(outside[worst])} s more than its tests. A selection may take "
            "longer than promised."
        )


def _time_outside_tests(suite: Testsuite) -> float:
    stated = float(suite.time) if re.fullmatch(r"\d+\.?\d*", suite.time) else 0
    outside = stated - math.fsum(case.seconds for case in suite.cases)
    return outside if outside > stated / 5 else 0


def _times(tests: dict[str, Runs], notes: list[str]) -> list[float]:
    times, untimed = [], []
    for test, runs in tests.items():
        whole = [run for run in runs if run[-1].outcome != "failed in setup"]
        untimed += [] if whole else [test]
        times.append(round(median(sum(case.seconds for case in run) for run in whole or runs), 9))
    if untimed:
        notes.append(f"Setup failed in every run of {some(untimed)}, so the time is too short.")
    if zeros := times.count(0):
        floor = min([_RESOLUTION, *(time for time in times if time > 0)])
        times = [time or floor for time in times]
        notes.append(f"{counted(zeros, 'test')} timed at 0 s: counted as {floor * 1000:g} ms each.")
    if repeated := [test for test, runs in tests.items() if runs[1:]]:
        most = max(map(len, tests.values()))
        notes.append(
            f"Entries of one name were merged as runs of one test for {some(repeated, 2)}. Times "
            f"are medians, and failure rates shares, of up to {most:,} runs."
        )
    return times


def _failures(tests: dict[str, Runs], notes: list[str]) -> dict[str, Column]:
    shares = {test: [_failed_share(run) for run in runs] for test, runs in tests.items()}
    flaky = {test: any(0 < share < 1 for share in runs) for test, runs in shares.items()}
    if any(flaky.values()):
        notes.append(
            f"Flaky, since an attempt failed and a retry passed: {some(filter(flaky.get, flaky))}. "
            "Every attempt counts in the failure rate."
        )
    return {
        "failure_rate": _column([fmean(runs) for runs in shares.values()]),
        "flaky": _column([float(is_flaky) for is_flaky in flaky.values()]),
    }


def _failed_share(run: list[Testcase]) -> float:
    """Of one run's attempts. Only a failure is tried again."""
    *earlier, last = [case for case in run if case.outcome != "skipped"]
    failed = len(earlier) + sum(case.failed_attempts for case in run)
    return failed / (failed + 1) if last.outcome == "passed" else 1.0


def _column(values: list[float], unit: TimeUnit | None = None, fault: str | None = None) -> Column:
    return Column([f"{value:g}" for value in values], np.array(values), unit, fault)
