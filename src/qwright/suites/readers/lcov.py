"""LCOV tracefiles whose records carry test names."""

import sys
from collections import defaultdict
from pathlib import Path

from qwright.errors import InputError
from qwright.files import ENCODING, check_limit
from qwright.suites.readers.limits import MAX_COVERAGE_ENTRIES
from qwright.suites.readers.sources import Sources, incidence_of, quoted
from qwright.suites.readers.totals_only import no_tests_named


def add_lcov(path: Path, sources: Sources) -> None:
    """Add the lines and branches that each named test hit."""
    lines: dict[str, list[str]] = defaultdict(list)
    branches: dict[str, list[str]] = defaultdict(list)
    test = file = ""
    entries = 0
    with path.open(encoding=ENCODING) as text:
        for number, line in enumerate(text, start=1):
            tag, _, value = line.strip().partition(":")
            try:
                if tag == "DA":
                    at, hits = value.split(",")[:2]
                    if hits != "0" and float(hits) > 0:
                        lines[test].append(sys.intern(f"{file}:{at}"))
                        entries += 1
                elif tag == "BRDA":
                    branch, hits = value.rsplit(",", 1)
                    if hits != "-" and float(hits) > 0:
                        branches[test].append(sys.intern(f"{file}:{branch}"))
                elif tag == "TN":
                    test = value.strip()
                    lines.setdefault(test, [])
                elif tag == "SF":
                    file = value
                    check_limit(path, entries, MAX_COVERAGE_ENTRIES, "coverage entries")
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {quoted(line)} is not LCOV") from error
    unnamed = lines.pop("", None)
    branches.pop("", None)
    if not lines:
        raise no_tests_named(path, "LCOV in which no record has a test name (TN:)")
    if unnamed:
        sources.notes.append(f"{path}: records without a test name were left out.")
    sources.incidences.append(incidence_of(path, "coverage", "lines", lines))
    if branches:
        sources.incidences.append(incidence_of(path, "branches", "branches", branches))
