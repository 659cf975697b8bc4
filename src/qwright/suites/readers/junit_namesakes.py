"""Which entries of one name are runs of one test, and which are different tests."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from qwright.pytest_plugin.identity import clean_id
from qwright.suites.readers.junit_cases import Report, Testcase, Testsuite
from qwright.suites.readers.junit_ids import is_go, is_pytest, runner_id
from qwright.suites.readers.sources import Numbering, some
from qwright.wording import counted

# One run of a test is a list of its attempts.
Runs = list[list[Testcase]]

_BROWSER = re.compile(r"chrom|firefox|webkit|safari|edge", re.IGNORECASE)
# With digits, these only tell one run from another: "17", "run-3", "2026-01-05T10", "monday".
_RUN_WORD = re.compile(
    r"(run|build|job|shard|part|attempt|pipeline|test|result|report)s?|junit|ci|nightly|t|z"
    r"|old|new|last|latest|previous|\w*day"
)
_COMMIT = re.compile(r"[\da-f]{7,}")
# Fewer tests in common than this do not show that two folders hold runs of one suite.
_ENOUGH_IN_COMMON = 5


class _Namesake(NamedTuple):
    case: Testcase
    report: Report
    module: str


def tests_of(reports: list[Report], notes: list[str]) -> dict[str, Runs]:
    """Each test's runs, by id. Only namesakes get more than their runner's id."""
    ids = {case: runner_id(case) for report in reports for case in report.cases}
    namesakes: dict[str, list[_Namesake]] = defaultdict(list)
    for entry in _entries(reports, ids):
        namesakes[ids[entry.case]].append(entry)
    # Runners list their files in any order, so a suite is known again by the tests in it.
    contents = Numbering[tuple[str, ...]]()
    suites = dict.fromkeys(case.suite for case in ids)
    order = {suite: contents[tuple(case.name for case in suite.cases)] for suite in suites}
    tests: dict[str, Runs] = {}
    apart: list[str] = []
    for name, entries in namesakes.items():
        found = _tell_apart(entries, order) if entries[1:] else {(): [[entries[0].case]]}
        for labels, runs in found.items():
            test = clean_id(f"{name} ({', '.join(labels)})") if labels else name
            while labels and (test in namesakes or test in tests):
                test += "'"
            tests[test] = runs
            apart += [test] if labels else []
    if apart:
        notes.append(
            f"{counted(len(apart), 'test')} share their names and were told apart: {some(apart)}. "
            "If some are runs of one test, put those reports in one folder, or number the folders."
        )
    return tests


def _entries(reports: list[Report], ids: dict[Testcase, str]) -> list[_Namesake]:
    """The cases with their modules. Folders that list much the same tests are one module."""
    folders = {report: report.path.resolve().parent for report in reports}
    common = os.path.commonpath(folders.values())
    places: dict[tuple[Report, Testsuite], str] = {}
    listed: dict[str, set[str]] = defaultdict(set)
    for report, folder in folders.items():
        for case in report.cases:
            if (report, case.suite) not in places:
                # pytest's suite is a whole session, so its name says no more than a folder's.
                session = case.suite.names if is_pytest(case) else ()
                places[report, case.suite] = _label(*folder.relative_to(common).parts, *session)
            listed[places[report, case.suite]].add(ids[case])
    module: dict[str, str] = {}
    for place, tests in listed.items():
        alike = (first for first in dict.fromkeys(module.values()) if _alike(tests, listed[first]))
        module[place] = next(alike, place)
    return [
        _Namesake(case, report, module[places[report, case.suite]])
        for report in reports
        for case in report.cases
    ]


def _alike(some_tests: set[str], others: set[str]) -> bool:
    shared = len(some_tests & others)
    return shared >= _ENOUGH_IN_COMMON and 2 * shared > min(len(some_tests), len(others))


def _label(*names: str) -> str:
    """The names that do more than number a run."""
    words = {name: re.findall(r"[^\W\d_]+", _COMMIT.sub("", name.lower())) for name in names}
    return "/".join(name for name in names if not all(map(_RUN_WORD.fullmatch, words[name])))


def _tell_apart(
    entries: list[_Namesake], order: dict[Testsuite, int]
) -> dict[tuple[str, ...], Runs]:
    """The tests among namesakes, each under the labels that it needs."""
    parts: dict[tuple[str, ...], list[_Namesake]] = {(): entries}
    for mark in [_module] if is_pytest(entries[0].case) else _MARKS:
        for labels, part in list(parts.items()):
            if len(set(marks := mark(part))) > 1:
                del parts[labels]
                for label, entry in zip(marks, part, strict=True):
                    parts.setdefault((*labels, label or "unnamed"), []).append(entry)
    tests: dict[tuple[str, ...], Runs] = {}
    for labels, part in parts.items():
        numbered = _by_position(sorted(part, key=lambda entry: order[entry.case.suite]))
        for number, runs in enumerate(numbered, start=1):
            tests[(*labels, f"#{number}") if numbered[1:] else labels] = runs
    return tests


def _by_position(entries: list[_Namesake]) -> list[Runs]:
    """Where nothing else differs, a report's second entry is another attempt or another test."""
    tests: dict[int, Runs] = defaultdict(list)
    seen: Counter[Report] = Counter()
    latest: dict[Testsuite, list[Testcase]] = {}
    for case, report, _ in entries:
        attempts = latest.get(case.suite)
        if attempts and _is_retry(case, attempts[-1]):
            attempts.append(case)
            continue
        latest[case.suite] = [case]
        tests[seen[report]].append(latest[case.suite])
        # pytest and Go give no two tests one name, so there it is another run.
        seen[report] += not (is_pytest(case) or is_go(case))
    return list(tests.values())


def _is_retry(case: Testcase, earlier: Testcase) -> bool:
    # pytest writes no failure for an attempt that it repeats; jest and its like list only the last.
    return is_pytest(case) or (earlier.outcome == "failed" and not case.suite.runner)


def _module(entries: list[_Namesake]) -> list[str]:
    return [entry.module for entry in entries]


def _file(entries: list[_Namesake]) -> list[str]:
    """Less the checkout's root, which changes from run to run."""
    files = [Path((e.case.file or e.case.suite.file).replace("\\", "/")) for e in entries]
    if not _differ_in_one_report(entries, files) and all(map(Path.is_absolute, files)):
        return ["/".join(file.parts[-2:]) for file in files]
    return _where_stated(entries, [file.as_posix() if file.name else "" for file in files])


def _suite(entries: list[_Namesake]) -> list[str]:
    names = [entry.case.suite.names for entry in entries]
    if _differ_in_one_report(entries, names):
        return ["/".join(path) for path in names]
    return _where_stated(entries, [_unversioned(_label(*path)) for path in names])


def _host(entries: list[_Namesake]) -> list[str]:
    """Playwright writes the browser as the host. A machine's name changes from run to run."""
    hosts = [entry.case.suite.browser or entry.case.suite.host for entry in entries]
    if _differ_in_one_report(entries, hosts):
        return hosts
    return _where_stated(entries, [_unversioned(h) if _BROWSER.search(h) else "" for h in hosts])


def _unversioned(name: str) -> str:
    return re.sub(r"[ _-]?\d[\d._]*", "", name) if _BROWSER.search(name) else name


def _where_stated(entries: list[_Namesake], marks: list[str]) -> list[str]:
    """That one report states a thing and another leaves it out tells no tests apart."""
    return marks if len({*marks} - {""}) > 1 or _differ_in_one_report(entries, marks) else []


def _differ_in_one_report(entries: list[_Namesake], marks: Sequence[object]) -> bool:
    reports = [entry.report for entry in entries]
    return len(set(zip(reports, marks, strict=True))) > len(set(reports))


_MARKS: list[Callable[[list[_Namesake]], list[str]]] = [_module, _file, _suite, _host]
