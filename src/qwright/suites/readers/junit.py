"""JUnit XML from one run or many: each test's median time and failure rate."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from qwright.errors import InputError
from qwright.files import check_limit
from qwright.suites.readers.columns import Cells
from qwright.suites.readers.junit_ids import Identity, runner_ids
from qwright.suites.readers.limits import MAX_TESTS
from qwright.suites.readers.sources import Listing, quoted, some
from qwright.suites.readers.xml_data import xml_events
from qwright.suites.suite import Column
from qwright.wording import counted

# JUnit times are rounded to this, so a test that shows 0.000 s still costs something.
_RESOLUTION = 0.001


class _Case(NamedTuple):
    identity: Identity
    time: str
    outcome: Literal["passed", "failed", "skipped"]


@dataclass
class _History:
    """A test's runs: a file is one run, however often it lists the test."""

    times: list[float] = field(default_factory=list)
    failures: int = 0


def read_junit(paths: list[Path], notes: list[str]) -> Listing:
    """The tests that ran in any of these reports."""
    source = str(paths[0]) if len(paths) == 1 else f"{len(paths):,} JUnit files"
    histories: dict[Identity, _History] = defaultdict(_History)
    faults: list[str] = []
    uncollected: list[str] = []
    for path in paths:
        _add_run(path, list(_cases(path, uncollected)), histories, faults, notes)
        check_limit(source, len(histories), MAX_TESTS, "tests")
    if parents := _go_parents(histories):
        notes.append(f"{counted(len(parents), 'Go test')} with subtests gave way to the subtests.")
    by_id: dict[str, _History] = defaultdict(_History)
    for identity, test in runner_ids([each for each in histories if each not in parents]).items():
        by_id[test].times += histories[identity].times
        by_id[test].failures += histories[identity].failures
    ran = {test: history for test, history in by_id.items() if history.times}
    skipped = [test for test in by_id if test not in ran]
    if not ran:
        raise InputError(f"{source}: no tests ran ({len(skipped):,} skipped)")
    if skipped:
        notes.append(f"Not candidates: {counted(len(skipped), 'skipped test')}.")
    if uncollected:
        notes.append(f"pytest could not collect {some(dict.fromkeys(uncollected))}.")
    notes += [f"{fault}." for fault in faults[:1]]
    return Listing(source, list(ran), _columns(list(ran.values()), faults, notes), skipped, True)


def _cases(path: Path, uncollected: list[str]) -> Iterator[_Case]:
    from_pytest = False
    for event, element in xml_events(path):
        if event == "start":
            if element.tag in ("testsuite", "testsuites"):
                from_pytest |= element.get("name") in ("pytest", "pytest tests")
        elif element.tag == "testcase":
            name, classname = element.get("name", ""), element.get("classname", "")
            if not (name or classname).strip():
                raise InputError(f"{path}: a testcase has no name")
            problems = {child.get("message") for child in element}
            if "collection failure" in problems:
                uncollected.append(name)
            elif "collection skipped" not in problems:
                identity = Identity(classname, name, element.get("file", ""), from_pytest)
                yield _Case(identity, element.get("time", "").strip(), _outcome(element))
            element.clear()
        elif element.tag in ("system-out", "system-err"):
            element.clear()


def _outcome(case: Element) -> Literal["passed", "failed", "skipped"]:
    if any(child.tag in ("failure", "error") for child in case):
        return "failed"
    # An expected failure is written as a skip, but it ran.
    skipped = any(child.tag == "skipped" and child.get("type") != "pytest.xfail" for child in case)
    return "skipped" if skipped or case.get("status") in ("notrun", "disabled") else "passed"


def _add_run(
    path: Path,
    cases: list[_Case],
    histories: dict[Identity, _History],
    faults: list[str],
    notes: list[str],
) -> None:
    ran = [case for case in cases if case.outcome != "skipped"]
    cells = Cells("time", [case.time for case in ran], stated_unit=1.0)
    column = cells.column(lambda row: f"{path}, test {quoted(ran[row].identity.name)}", set(), "")
    if column.fault:
        faults.append(column.fault)
    seconds = np.full(len(ran), np.nan) if column.numbers is None else column.numbers
    totals: dict[Identity, float] = defaultdict(float)
    for case, time in zip(ran, seconds.tolist(), strict=True):
        totals[case.identity] += time
        if not column.fault and re.fullmatch(r"[1-9]\d{0,2},\d{3}", case.time):
            note = f"{path}: times like {case.time!r} are ambiguous; read as {time:g} s, "
            if not any(other.startswith(f"{path}: times like") for other in notes):
                notes.append(note + "as the file's other times suggest.")
    failed = {case.identity for case in ran if case.outcome == "failed"}
    for identity in dict.fromkeys(case.identity for case in cases):
        history = histories[identity]
        if identity in totals:
            history.times.append(totals[identity])
            history.failures += identity in failed


def _go_parents(tests: dict[Identity, _History]) -> set[Identity]:
    """Go lists a test beside its subtests, and its time includes theirs."""
    return {
        parent
        for test, history in tests.items()
        if history.times and not test.from_pytest and re.match(r"(Test|Fuzz)\w*/", test.name)
        for slash in re.finditer("/", test.name)
        if (parent := test._replace(name=test.name[: slash.start()])) in tests
    }


def _columns(tests: list[_History], faults: list[str], notes: list[str]) -> dict[str, Column]:
    times = np.array([median(test.times) for test in tests]).round(9)
    if zeros := int((times == 0).sum()):
        floor = times[times > 0].min(initial=_RESOLUTION)
        times[times == 0] = floor
        notes.append(f"{counted(zeros, 'test')} timed at 0 s: counted as {floor * 1000:g} ms each.")
    if (runs := max(len(test.times) for test in tests)) > 1:
        notes.append(f"Times are medians, and failure rates shares, of up to {runs:,} runs.")
    rates = np.array([test.failures / len(test.times) for test in tests])
    return {
        "time": Column([f"{time:g}" for time in times], times, "s", next(iter(faults), None)),
        "failure_rate": Column([f"{rate:g}" for rate in rates], rates),
    }
