"""Which tests, and which covered items, lie under a path or a glob."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache

from qwright.suites.suite import Coverage, Suite

_PLACE = re.compile(r"(.+?):-?(\d+)(?:\D.*)?")
_LINES = re.compile(r"(.+):(\d{1,9})(?:[-–](\d{1,9}))?")


def tests_under(path: str, suite: Suite) -> list[int]:
    """The positions of the tests with this id, or in this folder, file, class or glob."""
    if path in suite.rows:
        return [suite.rows[path]]
    # JUnit XML has only dotted names for files and classes.
    dotted = re.sub(r"\.py(?=$|::)", "", _plain(path)).replace("/", ".").replace("::", ".")
    return (
        _matching(path, suite.ids)
        or _matching(path, test_files(suite))
        or _matching(dotted, [test.replace("::", ".") for test in suite.ids], ".")
    )


def items_under(path: str, coverage: Coverage) -> list[int]:
    """The positions of the items in this source folder, file or glob, or in "a.py:60-110"."""
    ranged = _LINES.fullmatch(path)
    found = places(coverage)
    files = list(dict.fromkeys(file for file, _ in found))
    wanted = {files[at] for at in _matching(ranged[1] if ranged else path, files)}
    first, last = (int(ranged[2]), int(ranged[3] or ranged[2])) if ranged else (0, float("inf"))
    return [
        at
        for at, (file, line) in enumerate(found)
        if file in wanted and (line is None or first <= line <= last)
    ]


@lru_cache(maxsize=4)
def places(coverage: Coverage) -> list[tuple[str, int | None]]:
    """Each item's file and line; an item that names no line is all file."""
    matches = zip(coverage.items, map(_PLACE.fullmatch, coverage.items), strict=True)
    return [(match[1], int(match[2])) if match else (item, None) for item, match in matches]


def test_files(suite: Suite) -> Sequence[str]:
    """Each test's file, or its class where the data names no file; "" where it names neither."""
    if "file" in suite.text_columns:
        return suite.text("file")
    names = (test.partition("[")[0] for test in suite.ids)
    return [name.partition("::")[0] if "::" in name else name.rpartition(".")[0] for name in names]


def _plain(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").rstrip("/")


def _matching(path: str, names: Sequence[str], separator: str = "/") -> list[int]:
    """The names that begin with the path; failing those, the names that hold it further on."""
    glob = _plain(path).replace("[", "[[]")
    globs = dict.fromkeys([glob, glob.replace("**/", "")])
    for lead in ("", f"*{separator}"):
        whole = (f"{lead}{g}{tail}" for g in globs for tail in ("", f"{separator}*", "::*", "[[]*"))
        fits = re.compile("|".join(map(fnmatch.translate, whole))).match
        if found := [at for at, name in enumerate(names) if fits(name.replace("\\", "/"))]:
            return found
    return []
