"""What each file contributes, before the files are joined."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from qwright.files import check_limit
from qwright.pytest_plugin.identity import clean_id
from qwright.pytest_plugin.recording import Recording
from qwright.suites.readers.limits import MAX_COVERAGE_ENTRIES
from qwright.suites.suite import Column
from qwright.wording import listed

Key = TypeVar("Key", bound=Hashable)


@dataclass
class Inventory:
    """Tests with their columns, from a table or from JUnit XML."""

    source: str
    ids: list[str]
    columns: dict[str, Column]
    skipped: list[str] = field(default_factory=list)
    # JUnit XML holds no node ids, so those made from it give way to recorded ones.
    guessed_ids: bool = False
    runner_names: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass
class Incidence:
    """Which test reaches which item, in one file. A test may have several rows."""

    source: str
    key: str
    noun: str
    tests: list[str]
    items: list[str]
    matrix: csr_array
    # Items that are reached whichever tests run.
    free: frozenset[str] = frozenset()
    # Whether these are lines that coverage.py traced.
    traced: bool = False


@dataclass
class Sources:
    """Everything that was read."""

    inventories: list[Inventory] = field(default_factory=list)
    incidences: list[Incidence] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    recordings: dict[Path, Recording] = field(default_factory=dict)


def boolean_matrix(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """A matrix that is true at the given places, which may repeat."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return csr_array((np.ones(len(places[0]), bool), places), shape=shape)


def incidence_of(
    path: Path, key: str, noun: str, reached: Mapping[str, Sequence[Hashable]]
) -> Incidence:
    """An incidence from each test's list of items."""
    sizes = [len(items) for items in reached.values()]
    check_limit(path, sum(sizes), MAX_COVERAGE_ENTRIES, "coverage entries")
    numbering = Numbering[Hashable]()
    flat = (numbering[item] for items in reached.values() for item in items)
    columns = np.fromiter(flat, np.int32, sum(sizes))
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    matrix = boolean_matrix(rows, columns, (len(sizes), len(numbering)))
    labels = [clean_id(str(item)) for item in numbering]
    return Incidence(path.name, key, noun, [clean_id(test) for test in reached], labels, matrix)


class Numbering(dict[Key, int]):
    """Numbers things in the order in which they are first looked up."""

    def __missing__(self, key: Key) -> int:
        self[key] = len(self)
        return self[key]


def some(names: Iterable[str], shown: int = 3) -> str:
    """The first few names, for a message."""
    return listed(map(quoted, names), shown + 1)


def quoted(text: str) -> str:
    """A user's text, short and on one line, for a message."""
    return repr(text if len(text) <= 100 else text[:99] + "…")
