"""Mutation testing reports that list the tests which kill each mutant."""

import re
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from qwright.errors import InputError
from qwright.suites.readers.matching import SIGNATURE
from qwright.suites.readers.sources import Incidence, incidence_of
from qwright.wording import counted


def is_stryker_report(data: Any) -> bool:
    """Whether parsed JSON follows the mutation-testing-report schema."""
    return isinstance(data, dict) and "schemaVersion" in data and "files" in data


def read_stryker(path: Path, report: dict[str, Any], notes: list[str]) -> Incidence:
    """Read a report of Stryker, or of another tool that uses its schema."""
    tests = [(f, test) for f, held in report.get("testFiles", {}).items() for test in held["tests"]]
    uses = Counter(test["name"] for _, test in tests)
    names = {
        test["id"]: f"{file}::{test['name']}" if uses[test["name"]] > 1 else test["name"]
        for file, test in tests
    }
    kills = {
        f"{file} #{mutant['id']}": [names.get(test, test) for test in mutant.get("killedBy", [])]
        for file, mutated in report["files"].items()
        for mutant in mutated["mutants"]
        if mutant.get("killedBy") or mutant.get("status") in ("Killed", "Timeout")
    }
    return _by_test(path, list(names.values()), kills, "disableBail", notes)


def read_pit(path: Path, notes: list[str]) -> Incidence:
    """Read PIT's mutations.xml."""
    from qwright.suites.readers.xml_data import xml_events

    kills: dict[str, list[str]] = {}
    mutants = (e for event, e in xml_events(path) if event == "end" and e.tag == "mutation")
    for number, mutant in enumerate(mutants, start=1):
        label = f"{mutant.findtext('sourceFile')}:{mutant.findtext('lineNumber')} #{number}"
        tests = mutant.findtext("killingTests") or mutant.findtext("killingTest") or ""
        if tests or mutant.get("detected") == "true":
            kills[label] = [_java_name(test) for test in tests.split("|") if test]
        mutant.clear()
    # Runners spell parameter types in several ways, so only overloaded methods keep theirs.
    short = {test: re.sub(SIGNATURE, "", test) for tests in kills.values() for test in tests}
    uses = Counter(short.values())
    for killers in kills.values():
        killers[:] = [short[test] if uses[short[test]] == 1 else test for test in killers]
    return _by_test(path, [], kills, "fullMutationMatrix", notes)


def _java_name(test: str) -> str:
    """PIT's name of a test as Surefire writes it, such as "shop.Cart$Empty.adds(int)[1]"."""
    name, _, unique_id = test.partition(".[engine:")
    for kind, part in re.findall(r"/\[([\w-]+):([^\]]*)\]", unique_id):
        if kind in ("class", "runner"):
            name = part
        elif kind == "nested-class":
            name += f"${part}"
        elif part.startswith("#"):
            name += f"[{part[1:]}]"
        elif kind != "test" or "(" in part:
            name += f".{unquote(part)}"
    # JUnit 4 repeats the class in brackets.
    method, _, declaring = name.removesuffix(")").rpartition("(")
    if declaring and method.startswith(f"{declaring}."):
        return method
    return re.sub(SIGNATURE, lambda types: re.sub(r"\w+[.$]", "", types[0]), name)


def _by_test(
    path: Path, tests: list[str], kills: dict[str, list[str]], option: str, notes: list[str]
) -> Incidence:
    killed: dict[str, list[str]] = {test: [] for test in tests}
    for mutant, killers in kills.items():
        for test in killers:
            killed.setdefault(test, []).append(mutant)
    if not any(killed.values()):
        raise InputError(f"{path}: names no test that kills a mutant; run the tool with {option}")
    if unclaimed := sum(not killers for killers in kills.values()):
        notes.append(
            f"{path}: no test is named for {counted(unclaimed, 'detected mutant')}, as after a "
            "timeout; they do not count."
        )
    return incidence_of(path, "faults", "mutants", killed)
