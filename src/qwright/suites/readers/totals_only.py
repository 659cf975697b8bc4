"""Coverage reports that hold only the whole run's totals, and what to give in their place."""

import re
from pathlib import Path

from qwright.errors import InputError
from qwright.files import ENCODING
from qwright.suites.readers.coverage_py import RECORD_COMMAND

_PYTHON = f"give the .coverage file of `{RECORD_COMMAND}`"
_JAVASCRIPT = (
    "give Stryker's JSON report, from `stryker run --coverageAnalysis perTest --disableBail "
    "--reporters json`"
)
_JAVA = "give PIT's mutations.xml, made with `-DfullMutationMatrix=true -DoutputFormats=XML`"
_GO = (
    "run each test alone with `go test -run '^NAME$' -coverprofile=FILE`, and give the blocks "
    'that it reached as JSON: {"NAME": ["a.go:7", ...]}'
)
_OTHER = f"capture each test apart with `lcov --capture --test-name NAME`, or for pytest {_PYTHON}"
# Many tools write Cobertura, Clover and LCOV, so the advice follows the files that were measured.
_ADVICE = {
    r"\.py\b": _PYTHON,
    r"\.([cm]?[jt]sx?|vue|svelte)\b|Istanbul": _JAVASCRIPT,
    r"\.(java|kt)\b|JaCoCo": _JAVA,
    r"\.go\b": _GO,
}
_REPORTS = {
    "Istanbul's JSON": r'\s*\{\s*"[^"]+":\s*\{(.*"statementMap"|\s*"lines":\s*\{\s*"total")',
    "a Go cover profile": r"mode: (set|count|atomic)\s",
    "JaCoCo's data": r"\x01\ufffd\ufffd\x10|GROUP,PACKAGE,CLASS,INSTRUCTION_MISSED",
    "a JaCoCo report": r"\s*(<[?!][^>]*>\s*)*<report\b",
    "a Clover report": r"\s*(<[?!][^>]*>\s*)*<coverage\b[^>]*\b(clover|generated)=",
    "a Cobertura report": r"\s*(<[?!][^>]*>\s*)*<coverage\b",
}


def refuse_totals(path: Path) -> None:
    """Stop at a report that is known by its start to name no tests."""
    start = _start(path)
    for kind, sign in _REPORTS.items():
        if re.match(sign, start, re.DOTALL):
            raise no_tests_named(path, kind)


def no_tests_named(path: Path, kind: str) -> InputError:
    """The error for such a report, with advice for its language's own tools."""
    start = kind + _start(path)
    advice = next((text for sign, text in _ADVICE.items() if re.search(sign, start)), _OTHER)
    return InputError(
        f"{path}: {kind} does not say which test covers what; {advice}. "
        "JUnit XML alone is enough to select by time and failures"
    )


def _start(path: Path) -> str:
    with path.open(encoding=ENCODING, errors="replace") as file:
        return file.read(4096)
