"""One source file under the roots of several checkouts, as in the coverage of CI shards."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Set
from dataclasses import replace
from pathlib import PurePosixPath

from qwright.suites.readers.sources import Incidence, some

_ABSOLUTE = re.compile(r"/|\w:")


def unify_checkouts(incidences: list[Incidence], notes: list[str]) -> list[Incidence]:
    """Spell each source file's path as the first checkout that has it does."""
    known: set[str] = set()
    roots: dict[str, None] = {}
    unified = []
    for incidence in incidences:
        if incidence.noun not in ("lines", "branches"):
            unified.append(incidence)
            continue
        files = {item.rpartition(":")[0] for item in incidence.items} - {""}
        paths = {file: file.replace("\\", "/") for file in files}
        for checkout in _checkouts(set(paths.values())):
            old, new = _matching_roots(checkout, known)
            moved = {path: new + path.removeprefix(old) for path in checkout}
            paths = {file: moved.get(path, path) for file, path in paths.items()}
            known |= set(moved.values())
            roots |= dict.fromkeys([new or "./", old or "./"] if old != new else [])
        unified.append(_renamed(incidence, paths))
    if roots:
        notes.append(f"Files under {some(roots)} were taken for the same files of one project.")
    return unified


def _checkouts(paths: set[str]) -> list[set[str]]:
    """A combined database holds several, each with the same package and the same files in it."""
    common = _roots(paths)[0]
    branches: dict[str, set[str]] = defaultdict(set)
    for path in sorted(paths):
        branches[path.removeprefix(common).partition("/")[0]].add(path)
    packages = set()
    for branch in branches.values():
        folder, *above = _roots(branch)
        if not above or not _ABSOLUTE.match(folder):
            return [paths]
        packages.add(frozenset(_under(above[0], branch)))
    alike = len(packages) == 1 and _names_a_package(packages.pop())
    return list(branches.values()) if alike else [paths]


def _matching_roots(paths: set[str], known: set[str]) -> tuple[str, str]:
    """The roots under which most files of one set are files of the other, if there are any."""
    if not known or paths & known:
        return "", ""
    theirs = {root: _under(root, known) for root in _roots(known)}
    pairs = [(old, new) for old in _roots(paths) for new in theirs]
    overlaps = {(old, new): _under(old, paths) & theirs[new] for old, new in pairs}
    # Of equally good pairs, the shortest roots leave the most of each path as evidence.
    best = max(reversed(pairs), key=lambda pair: len(overlaps[pair]))
    if 2 * len(overlaps[best]) <= min(len(paths), len(known)):
        return "", ""
    # Two relative folders, or two neighbours with no package in common, are parts of one checkout.
    relative = all(root and not _ABSOLUTE.match(root) for root in best)
    first, second = (PurePosixPath(re.sub(r"\d", "0", root)) for root in best)
    neighbours = first != second and first.parent == second.parent and all(best)
    return ("", "") if relative or (neighbours and not _names_a_package(overlaps[best])) else best


def _names_a_package(paths: Set[str]) -> bool:
    """Whether every path has a folder that projects do not have in common by chance."""
    return all(set(path.split("/")[:-1]) - {"src", "lib", "app"} for path in paths)


def _roots(paths: set[str]) -> list[str]:
    """The folders that hold all the paths, from the deepest to ""."""
    common = posixpath.commonprefix(list(paths))
    return [common[: start.end()] for start in re.finditer("^|/", common)][::-1]


def _under(root: str, paths: set[str]) -> set[str]:
    return {path.removeprefix(root) for path in paths}


def _renamed(incidence: Incidence, paths: dict[str, str]) -> Incidence:
    if all(file == path for file, path in paths.items()):
        return incidence

    def rename(item: str) -> str:
        file, colon, place = item.rpartition(":")
        return paths.get(file, file) + colon + place

    items, free = list(map(rename, incidence.items)), frozenset(map(rename, incidence.free))
    return replace(incidence, items=items, free=free)
