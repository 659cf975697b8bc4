"""Mutation testing reports that list the tests which kill each mutant."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from qwright.errors import InputError
from qwright.suites.readers.sources import Incidence, incidence_of

_JUNIT5_NAME = re.compile(r"\.\[engine:.*?/\[(?:method|test-template|test):(\w+).*")


def is_stryker_report(data: Any) -> bool:
    """Whether parsed JSON follows the mutation-testing-report schema."""
    return isinstance(data, dict) and "schemaVersion" in data and "files" in data


def read_stryker(path: Path, report: dict[str, Any]) -> Incidence:
    """Read a report of Stryker, or of another tool that uses its schema."""
    test_files = report.get("testFiles", {}).values()
    names = {test["id"]: test["name"] for file in test_files for test in file["tests"]}
    killed: dict[str, list[str]] = {name: [] for name in names.values()}
    for file, mutated in report["files"].items():
        for mutant in mutated["mutants"]:
            for test in mutant.get("killedBy", []):
                killed.setdefault(names.get(test, test), []).append(f"{file} #{mutant['id']}")
    return _kills(path, killed, "disableBail")


def read_pit(path: Path) -> Incidence:
    """Read PIT's mutations.xml."""
    from qwright.suites.readers.xml_data import xml_events

    killed: dict[str, list[str]] = defaultdict(list)
    mutants = (e for event, e in xml_events(path) if event == "end" and e.tag == "mutation")
    for number, mutant in enumerate(mutants, start=1):
        label = f"{mutant.findtext('sourceFile')}:{mutant.findtext('lineNumber')} #{number}"
        tests = mutant.findtext("killingTests") or mutant.findtext("killingTest") or ""
        for test in filter(None, tests.split("|")):
            killed[re.sub(r"\([\w.$]*\)$", "", _JUNIT5_NAME.sub(r".\1", test))].append(label)
        mutant.clear()
    return _kills(path, killed, "fullMutationMatrix")


def _kills(path: Path, killed: dict[str, list[str]], option: str) -> Incidence:
    if not any(killed.values()):
        raise InputError(f"{path}: names no test that kills a mutant; run the tool with {option}")
    return incidence_of(path, "faults", "mutants", killed)
