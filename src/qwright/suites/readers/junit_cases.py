"""The testcase elements of one JUnit report, each with its outcome and where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element

from qwright.suites.readers.sources import some
from qwright.suites.readers.xml_data import xml_events

Outcome = Literal["passed", "failed", "failed in setup", "skipped"]

_SUITE_TAGS = ("testsuites", "testsuite")
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_FAILURE_TAGS = {"failure", "error"}
# Surefire's record of the other attempts of a test that it ran again.
_ATTEMPT_TAGS = {"flakyFailure", "flakyError", "rerunFailure", "rerunError"}
_FAILED = re.compile(r"fail(ed|ure)?|error(ed)?|broken|timed ?out", re.IGNORECASE)
_SKIPPED = re.compile(
    r"skip(ped)?|ignored?|disabled|suppressed|pending|todo|excluded|untested|not.?(run|executed)",
    re.IGNORECASE,
)
# What Mocha, Ginkgo, Go, unittest and jest call the code around their tests.
_HOOK = re.compile(
    r'"(before|after) (all|each)" hook|\[(Synchronized|Report)?(Before|After)Suite\]'
    r"|\[(build|setup) failed\]|^(setUp|tearDown)(Class|Module)\b|Test suite failed to run"
    r"|An uncaught error was detected outside of a test"
)
# These names stand for a failed setup only where they failed.
_FAILED_SETUP = {"initializationError", "executionError", "classMethod", "TestMain", "Failure"}


@dataclass(eq=False)
class Testsuite:
    """A testsuite element, with what it inherits from those around it."""

    names: tuple[str, ...] = ()
    runner: str = ""
    maven: bool = False
    file: str = ""
    host: str = ""
    browser: str = ""
    time: str = ""
    cases: list["Testcase"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Testcase:
    """A testcase element."""

    classname: str
    name: str
    file: str
    suite: Testsuite
    time: str
    outcome: Outcome
    failed_attempts: int
    seconds: float = 0.0


@dataclass(eq=False)
class Report:
    """One file's tests, in order."""

    path: Path
    cases: list[Testcase]


def read_report(path: Path, notes: list[str]) -> Report:
    """Entries that stand for no test become notes."""
    cases, uncollected, setups = [], [], []
    for element, suite in _entries(path):
        name, classname = element.get("name", ""), element.get("classname", "")
        messages = {child.get("message") for child in element}
        outcome = _outcome(element)
        if element.tag != "testcase":
            setups.append(suite.names[-1] if suite.names else path.name)
        elif "collection failure" in messages:
            uncollected.append(name)
        elif not (name + classname).strip():
            notes.append(f"{path}: an entry has no name, as when a run is interrupted; left out.")
        elif _is_setup(classname, name, suite, outcome):
            setups += [f"{classname} {name}".strip()] if outcome == "failed" else []
        elif "collection skipped" not in messages:
            attempts = sum(child.tag in _ATTEMPT_TAGS for child in element)
            file, time = element.get("file", ""), element.get("time", "").strip()
            cases.append(Testcase(classname, name, file, suite, time, outcome, attempts))
            suite.cases.append(cases[-1])
    if uncollected:
        notes.append(f"pytest could not collect {some(dict.fromkeys(uncollected))}.")
    if setups:
        notes.append(
            f"{path}: setup or teardown failed in {some(dict.fromkeys(setups))}. "
            "That is no test, and tests that it kept from running are missing from this run."
        )
    return Report(path, cases)


def _entries(path: Path) -> Iterator[tuple[Element, Testsuite]]:
    """Each testcase, and each failure that belongs to a suite itself."""
    suites, open_tags = [Testsuite()], [""]
    for event, element in xml_events(path):
        if event == "start":
            open_tags.append(element.tag)
            if element.tag in _SUITE_TAGS:
                suites.append(_testsuite(element, suites[-1]))
            continue
        open_tags.pop()
        if element.tag in _SUITE_TAGS:
            suites.pop()
        elif element.tag == "property" and open_tags[-2] in _SUITE_TAGS:
            if re.fullmatch(r"(?i)browser\W?(full)?(name)?|capabilities", element.get("name", "")):
                suites[-1].browser = element.get("value", "")
        elif element.tag == "testcase" or (
            element.tag in _FAILURE_TAGS and open_tags[-1] in _SUITE_TAGS
        ):
            yield element, suites[-1]
            element.clear()
        elif element.tag in ("system-out", "system-err"):
            element.clear()


def _testsuite(element: Element, outer: Testsuite) -> Testsuite:
    name = element.get("name", "").strip()
    runner = re.fullmatch(r"(pytest)|(pytest|jest|vitest|mocha) tests", name.lower())
    return Testsuite(
        names=(*outer.names, name) if name and not runner else outer.names,
        runner=runner[1] or runner[2] if runner else outer.runner,
        maven="surefire" in element.get(_SCHEMA, ""),
        file=element.get("file") or element.get("filepath") or outer.file,
        host=element.get("hostname") or outer.host,
        browser=outer.browser,
        time=element.get("time", ""),
    )


def _outcome(case: Element) -> Outcome:
    states = [case.get("status", ""), case.get("result", "")]
    states += [flag for flag in ("skipped", "ignored", "disabled") if case.get(flag) == "true"]
    failures = [child.get("message", "") for child in case if child.tag in _FAILURE_TAGS]
    if failures or any(map(_FAILED.fullmatch, states)):
        never_ran = any(message.startswith("failed on setup") for message in failures)
        return "failed in setup" if never_ran else "failed"
    # An expected failure is written as a skip, but it ran.
    states += [child.tag for child in case if child.get("type") != "pytest.xfail"]
    return "skipped" if any(map(_SKIPPED.fullmatch, states)) else "passed"


def _is_setup(classname: str, name: str, suite: Testsuite, outcome: Outcome) -> bool:
    if suite.runner == "pytest":
        return False
    if _HOOK.search(name) or _HOOK.search(classname):
        return True
    # Surefire names a failed setup after its class, or not at all, and vitest after its file.
    after_suite = name == classname and name in suite.names and re.fullmatch(r"\S+\.\S+", name)
    return outcome == "failed" and bool(after_suite or not name.strip() or name in _FAILED_SETUP)
