"""Tables that say which test finds which fault, or covers which item."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from qwright.errors import InputError
from qwright.suites.readers.cells import MISSING, CellValue
from qwright.suites.readers.headers import id_rank
from qwright.suites.readers.sources import Incidence, incidence_of, quoted
from qwright.suites.readers.table import Table
from qwright.suites.units import name_words

_HITS = {"x", "✓", "✔", "y", "k", "killed", "detected", "covered", "fail", "failed", "timeout"}
_HITS |= {"timedout", "timed_out"}
_MISSES = {"", "-", "n", "s", "survived", "live", "alive", "pass", "passed", "no_coverage"}
_MISSES |= {"nocoverage"}
_FAULT = r"mutant|mutation|fault|bug|defect"
_CODE = r"line|statement|stmt|branch|requirement|req"
_FAULT_LABEL = re.compile(rf"({_FAULT}|mut|m|f)[\W_]*\d+|.*__mutmut_\d+", re.IGNORECASE)
_CODE_LABEL = re.compile(rf"({_CODE}|l|s|r)[\W_]*\d+|.+\.\w+:\d+", re.IGNORECASE)
_LINE_LABEL = re.compile(r"(.+:|(line|statement|stmt|l|s)[\W_]*)?\d+", re.IGNORECASE)
_FAULT_HEADER = re.compile(
    rf"(killed|detected|found)?({_FAULT})s?(ids?|killed|detected|found)?|kills"
)
_CODE_HEADER = re.compile(rf"(covered)?({_CODE})(e?s)?(ids?|covered)?|covers|covered|coverage")
_THOUSANDS = re.compile(r"\d{1,3}([, \xa0]\d{3})+")
_OUTCOME_HEADERS = {"killed", "detected", "covered", "status", "result", "outcome"}


def name_kind(path: Path, labels: Iterable[str], header: str = "") -> tuple[str, str]:
    """The key and the noun for these items. The file's name decides where they cannot."""
    labels = list(labels)
    code = _CODE_HEADER.fullmatch(header) or all(map(_CODE_LABEL.fullmatch, labels))
    hinted = not code and re.search(rf"(?<![a-z])({_FAULT}|kill)", path.name.lower())
    if _FAULT_HEADER.fullmatch(header) or hinted or all(map(_FAULT_LABEL.fullmatch, labels)):
        return "faults", "mutants" if "muta" in f"{header}{path.name}{labels[:1]}" else "faults"
    if named := re.search("req|branch", header):
        return "coverage", "requirements" if named[0] == "req" else "branches"
    return "coverage", "lines" if all(map(_LINE_LABEL.fullmatch, labels)) else "items"


def item_rows(table: Table) -> Incidence | None:
    """A matrix with a row for each fault and a column for each test."""
    first, *tests = table.cells
    labels = table.cells[first].cells
    named = _item_header(first) and not any(id_rank(test) is not None for test in tests)
    if not named and not (table.unnamed_first and all(map(_FAULT_LABEL.fullmatch, labels))):
        return None
    if not tests or not all(_holds_marks(table, test) for test in tests):
        return None
    reached = {test: [labels[row] for row in _hits(table, test)] for test in tests}
    return _incidence(table, reached, _item_header(first))


def pair_rows(table: Table) -> Incidence | None:
    """A row for each test and fault, perhaps with a column that says whether it was found."""
    test = next((name for name in table.cells if id_rank(name) in (0, 1)), None)
    item = next((name for name in table.cells if _item_header(name)), None)
    if not test or not item or _holds_marks(table, item):
        return None
    tests, items = table.cells[test].cells, table.cells[item].cells
    outcomes = [name for name in table.cells if name.lower() in _OUTCOME_HEADERS - {item.lower()}]
    files = [name for name in table.cells if name.lower() in ("file", "path")]
    # One row a test is an ordinary table, and so is any with numbers of its own.
    others = table.cells.keys() - {test, item, *outcomes, *files}
    if any(table.cells[name].numeric for name in others) and "muta" not in item.lower():
        return None
    plural = any(word.endswith("s") for word in name_words(item))
    if plural or (len(set(tests)) == len(tests) and others):
        return None
    if files:
        items = [
            f"{file}:{at}" for file, at in zip(table.cells[files[0]].cells, items, strict=True)
        ]
    reached: dict[str, list[str]] = {name: [] for name in tests if name}
    for row in _hits(table, outcomes[0]) if outcomes else range(len(tests)):
        if tests[row] and items[row]:
            reached[tests[row]].append(items[row])
    return _incidence(table, reached, _item_header(item))


def item_columns(
    table: Table, ids: list[str], names: list[str]
) -> tuple[list[Incidence], set[str]]:
    """Matrices among a table's columns, and the columns that they use up."""
    incidences, used = [], set()
    for group in _matrix_groups(table, names):
        reached: dict[str, list[str]] = {test: [] for test in ids}
        for name in group:
            for row in _hits(table, name):
                reached[ids[row]].append(name)
        coded = all(map(_CODE_LABEL.fullmatch, group)) or "cov" in _path(table).name.lower()
        incidences.append(_incidence(table, reached, "" if coded else "fault"))
        used.update(group)
    for name in names:
        if name not in used and _holds_lists(table, name):
            reached = dict(zip(ids, map(_split, table.cells[name].cells), strict=True))
            incidences.append(_incidence(table, reached, _item_header(name)))
            used.add(name)
    return incidences, used


def _matrix_groups(table: Table, names: list[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        if label := next((p for p in (_FAULT_LABEL, _CODE_LABEL) if p.fullmatch(name)), None):
            groups[label].append(name)
    marked = {name for name in names if _holds_marks(table, name)}
    found = [
        group for group in groups.values() if 2 * len(marked & set(group)) > max(len(group), 2)
    ]
    hinted = re.search(rf"{_FAULT}|kill|matrix", _path(table).name.lower())
    numbered = all(re.search(r"\d", name) for name in names)
    if not found and len(marked) == len(names) > 1 and (hinted or numbered):
        return [names]
    return found


def _item_header(name: str) -> str:
    joined = "".join(name_words(name))
    return joined if _FAULT_HEADER.fullmatch(joined) or _CODE_HEADER.fullmatch(joined) else ""


def _is_hit(cell: str, reading: CellValue | None) -> bool | None:
    """What a mark says: a word, or 1 or 0 however it is written. None if the cell is no mark."""
    if reading and not reading.kind:
        number = reading.comma if math.isnan(reading.point) else reading.point
        return number == 1 if number in (0, 1) else None
    return cell.lower() in _HITS if cell.lower() in _HITS | _MISSES else None


def _holds_marks(table: Table, name: str) -> bool:
    return all(_is_hit(*pair) is not None for pair in table.cells[name].readings.items())


def _holds_lists(table: Table, name: str) -> bool:
    """Whether cells name items, as "B1; B7" does, rather than count or grade them."""
    header, cells = _item_header(name), table.cells[name]
    if not header or _holds_marks(table, name):
        return False
    if any(";" in cell for cell in cells.readings):
        return True
    several = any(len(_split(c)) > 1 and not _THOUSANDS.fullmatch(c) for c in cells.readings)
    if cells.numeric:
        return several and header.endswith("s")
    # A "branch" is more often git's, and "coverage" may be "high" or "low".
    return several or header not in ("branch", "coverage", "covered")


def _hits(table: Table, name: str) -> list[int]:
    column = table.cells[name]
    hits = {cell: _is_hit(cell, reading) for cell, reading in column.readings.items()}
    for cell, hit in hits.items():
        if hit is None:
            raise InputError(
                f"{table.place(column.cells.index(cell))}: column {quoted(name)} holds "
                f"{quoted(cell)}; write 1 where the test finds it and 0 where it does not"
            )
    return [row for row, cell in enumerate(column.cells) if hits[cell]]


def _split(cell: str) -> list[str]:
    cell = cell.strip("[]{}")
    parts = re.split(r"[;,|\n]", cell)
    if len(parts) == 1 and all(re.search(r"\d", word) for word in cell.split()):
        parts = cell.split()
    return [item for part in parts if not MISSING.fullmatch(item := part.strip(" '\""))]


def _path(table: Table) -> Path:
    return Path(table.grid.source)


def _incidence(table: Table, reached: dict[str, list[str]], header: str) -> Incidence:
    labels: Sequence[str] = list(dict.fromkeys(i for items in reached.values() for i in items))
    return incidence_of(_path(table), *name_kind(_path(table), labels, header), reached)
