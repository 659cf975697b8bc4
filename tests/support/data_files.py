"""Small data files for tests, written into the current folder."""

import json
from pathlib import Path

from coverage import CoverageData


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def case(name, time="1", classname="tests.test_a", inside="", extra=""):
    return (
        f'<testcase classname="{classname}" name="{name}" time="{time}" {extra}>{inside}</testcase>'
    )


def junit(*cases, name="junit.xml", suite="pytest"):
    body = f'<testsuites><testsuite name="{suite}">{"".join(cases)}</testsuite></testsuites>'
    return write(name, body)


def coverage_database(contexts, name=".coverage"):
    """`{context: {file: lines or arcs}}`, written by coverage.py itself."""
    data = CoverageData(name)
    for context, files in contexts.items():
        data.set_context(context)
        arcs = any(isinstance(item, tuple) for items in files.values() for item in items)
        (data.add_arcs if arcs else data.add_lines)(files)
    data.close()
    return Path(name)


def reached(suite, key="coverage"):
    coverage = suite.coverages[key]
    return {
        test: {coverage.items[item] for item in coverage.matrix[[row]].indices}
        for row, test in enumerate(suite.ids)
    }


def values(suite, column):
    return dict(zip(suite.ids, suite.column(column).tolist(), strict=True))
