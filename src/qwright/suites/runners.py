"""A selection as jest, vitest, Go and Maven take it.

Each is told what to skip, so a test that is new, or whose name was misread, still runs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from qwright.files import write_atomically
from qwright.suites.suite import Suite
from qwright.wording import counted, listed

# Linux refuses a longer argument.
_MAX_ARGUMENT_BYTES = 128_000
# A method's name, before its parameter types or its invocation's number.
_JAVA_METHOD = re.compile(r"[\w$.]+#[\w$]+(?=[({\[]|$)")


class _Runner(NamedTuple):
    file: str
    option: str
    # What the runner's filter sees of a name; empty where it cannot name the test.
    seen: Callable[[str], str]
    # The filter that skips these names.
    skipping: Callable[[list[str]], str]


def write_filters(folder: Path, suite: Suite, selected: Collection[str]) -> list[str]:
    """Write a file for each of these runners in the data, and return what to tell the user."""
    notes = []
    chosen = {*selected, *suite.skipped}
    for name, runner in _RUNNERS.items():
        names = {test: known for test, (by, known) in suite.runner_names.items() if by == name}
        if not names:
            # One that other data left in this folder could skip selected tests.
            (folder / runner.file).unlink(missing_ok=True)
            continue
        needed = {runner.seen(known) for test, known in names.items() if test in chosen} | {""}
        if name == "Go":
            # Skipping "TestA/b" would skip "TestA/b/c" too.
            needed |= {path[: slash.start()] for path in needed for slash in re.finditer("/", path)}
        others = {test: known for test, known in names.items() if test not in chosen}
        extra = {test: None for test, known in others.items() if runner.seen(known) in needed}
        text = runner.skipping(sorted({others[test] for test in others if test not in extra}))
        write_atomically(folder / runner.file, text)
        option = runner.option.format(f"FOLDER/{runner.file}")
        notes.append(
            f"For {name}, add {option}, where FOLDER holds this selection. New tests run too."
        )
        if extra:
            notes.append(
                f"{name} also runs {counted(len(extra), 'unselected test')}, which it cannot tell "
                f"from others by the report's names: {listed(extra, 4)}."
            )
        if "$(cat" in option and len(text.encode()) > _MAX_ARGUMENT_BYTES:
            notes.append(f"{runner.file} is too long for a command line; see docs/runners.md.")
    return notes


def _literal(text: str) -> str:
    """Go refuses some of the escapes that `re.escape` writes."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


def _words(title: str) -> list[str]:
    """XML turns a line break into a space, and vitest's report joins titles with " > "."""
    return [word for word in title.split() if word != ">"]


def _all_titles_but(titles: Iterable[str]) -> str:
    spaced = (_literal(" ".join(title.split())) for title in titles)
    # vitest 3 matches titles without their joints, of which a group with no title adds a second.
    either = "|".join(re.sub(r"(?<!\S)(> )+", "(?:> )*", title) for title in spaced)
    either = either.replace(" ", r"\s+")
    return rf"^(?!\s*(?:{either})\s*$)" if either else "^"


def _go_skip(names: Iterable[str]) -> str:
    """Go splits a pattern at each bar outside brackets, and each piece at its slashes."""
    children: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names:
        *parents, last = map(_literal, name.split("/"))
        children[tuple(parents)].append(last)
    # The first piece that fits decides, and a deeper one fits a parent without skipping it.
    return "|".join(
        "/".join(f"^({level})$" for level in (*parents, "|".join(children[parents])))
        for parents in sorted(children, key=len)
    )


def _java_method(name: str) -> str:
    found = _JAVA_METHOD.match(name)
    return found[0] if found else ""


def _surefire_excludes(names: Iterable[str]) -> str:
    """Regular expressions, since a plain "shop/A" would also exclude "old/shop/A"."""
    lines = []
    for method in dict.fromkeys(map(_java_method, names)):
        path, _, name = _literal(method.replace(".", "/")).partition("#")
        # JUnit 4 puts an invocation's number after the method's name.
        lines.append(rf"%regex[{path}\.class#{name}(\[.*)?]" + "\n")
    return "".join(lines)


_RUNNERS = {
    # jest ignores letter case.
    "jest": _Runner(
        "jest-pattern.txt", '-t "$(cat {})"', lambda n: " ".join(_words(n)).upper(), _all_titles_but
    ),
    "vitest": _Runner(
        "vitest-pattern.txt", '-t "$(cat {})"', lambda n: " ".join(_words(n)), _all_titles_but
    ),
    "Go": _Runner("go-skip.txt", '-skip "$(cat {})"', str, _go_skip),
    "Maven": _Runner(
        "maven-excludes.txt", "-Dsurefire.excludesFile={}", _java_method, _surefire_excludes
    ),
}
