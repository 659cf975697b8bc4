"""The words by which a requirement can name tests: ids, ranges, files and labels."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from qwright.suites.grammar.parser import Matches, Parser
from qwright.suites.grammar.statements import Tests
from qwright.suites.groups import members
from qwright.suites.requirement import Group
from qwright.suites.suite import Suite
from qwright.suites.units import name_words
from qwright.wording import listed

_INSIDE_A_NAME = re.compile(r"\w|::|\[")
_PATH = re.compile(r"""(?<![^\s(\["'`:,])[\w.*?/\\:+@-]{2,300}(?<![.:?])""")
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


class TestNames:
    """The tests of one suite, by every name that they go by."""

    __test__ = False  # not a class of pytest's

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._ids = set(suite.ids)
        self._header_letters = [(name, "".join(name_words(name))) for name in suite.text_columns]
        self._grouped: dict[tuple[Group, ...], Tests] = {}
        self._picking: dict[str, bool] = {}

    def match_id(self, parser: Parser, start: int) -> Matches:
        """The longest id, path, glob, or pytest name of a test, class or file, from here on."""
        found = list(self._match_path(parser, start))
        for end, written in _spans(parser, start, self._sorted_aliases):
            if found and found[0][0] > end:
                break
            if written in self._ids:
                return [(end, Tests((written,), bare_number=written.isdigit()))]
            if meanings := self._aliases.get(written.casefold()):
                return [(end, self._aliased(written, meanings))]
        return found

    def match_label(self, parser: Parser, start: int) -> Matches:
        """The tests picked out by a text column's value, a marker, or a column of 0 and 1."""
        for end, written in _spans(parser, start, self._sorted_labels):
            if sources := self._labels.get(written.casefold()):
                columns = [name for name in sources if name in self._suite.text_columns]
                if columns and len(sources) > 1:
                    where = listed(map(repr, sources))
                    doubt = f'"{written}" occurs in the columns {where}. Say which is meant.'
                    return [(end, Tests((), doubt=doubt))]
                return [(end, self._tests_of(*sources.values()))]
        return []

    def match_labelled(self, parser: Parser, start: int) -> Matches:
        """The tests picked out by a text column's name and value, as in "priority is P0"."""
        for middle, name in self._headers(parser, start):
            for at, _ in parser.parse("EQUALS", middle):
                for end, written in _spans(parser, at, self._sorted_labels):
                    if group := self._labels.get(written.casefold(), {}).get(name):
                        yield end, self._tests_of(group)

    def match_range(self, parser: Parser, start: int) -> Matches:
        """The tests whose ids differ from two given ones only in a number between theirs."""
        for middle, first in parser.parse("id", start):
            for at, _ in parser.parse("THROUGH", middle):
                for end, last in parser.parse("id", at):
                    yield end, self._between(first, last, parser.quote(start, end))

    def picks_out(self, word: str) -> bool:
        """Whether a word occurs in the ids or labels of some tests but not of all."""
        root = word.removesuffix("s")
        if root not in self._picking:
            self._picking[root] = any(
                0
                < sum(root[:4] in folded and _akin(root, cell) for cell, folded in cells.items())
                < len(cells)
                for cells in self._places
            )
        return self._picking[root]

    def _match_path(self, parser: Parser, start: int) -> Iterator[tuple[int, Tests]]:
        first = parser.tokens[start].start
        # The "**" of a glob is no token, since it also marks bold text.
        first -= 2 * parser.text.startswith("**/", max(first - 2, 0))
        path = match[0] if (match := _PATH.match(parser.text, first)) else ""
        is_path = re.search(r"[/*\\]|\.py$", path) and re.search(r"[^\W\d]{2}", path)
        if is_path and (path.endswith("/**") or not path.endswith("**")):
            tests, end = self._tests_of(Group(path=path)), start + 1
            while end < len(parser.tokens) and parser.tokens[end].start < first + len(path):
                end += 1
            if tests.ids and _ends_a_word(parser, end):
                yield end, tests

    def _tests_of(self, *groups: Group) -> Tests:
        if groups not in self._grouped:
            rows = sorted({row for group in groups for row in members(group, self._suite)})
            self._grouped[groups] = Tests(tuple(self._suite.ids[row] for row in rows), named=groups)
        return self._grouped[groups]

    def _aliased(self, written: str, meanings: dict[str, list[str]]) -> Tests:
        if len(meanings) > 1:
            return Tests((), doubt=f'"{written}" fits {listed(meanings, 4)}. Give the full id.')
        [(full, ids)] = meanings.items()
        notes = (
            () if full.casefold() == written.casefold() else (f'"{written}" is read as {full}.',)
        )
        if ids != [full] and (group := self._tests_of(Group(path=full))).ids == tuple(ids):
            return replace(group, notes=notes)
        return Tests(tuple(ids), notes)

    def _headers(self, parser: Parser, start: int) -> Iterator[tuple[int, str]]:
        """The text columns whose name begins at this token, however its words are joined."""
        for end, written in _stretches(parser, start):
            letters = "".join(words := name_words(written))
            names = [name for name, all_ in self._header_letters if all_.startswith(letters)]
            if not names or len(written) > 2 * len(letters) + 2:
                return
            if _ends_a_word(parser, end):
                yield from ((end, name) for name in names if name_words(name) == words)

    def _between(self, first: Tests, last: Tests, written: str) -> Tests:
        low, high = (_NUMBERED.fullmatch(tests.ids[0]) for tests in (first, last))
        single = len(first.ids) == len(last.ids) == 1
        if not (single and low and high and low.group(1, 3) == high.group(1, 3)):
            return Tests(
                (), doubt=f'The ids in "{written}" are not numbered alike: list the tests.'
            )
        if int(low[2]) >= int(high[2]):
            return Tests((), doubt=f'The range "{written}" does not go up: which tests are meant?')
        series = self._series[low[1], low[3]]
        ends = bisect_left(series, (int(low[2]),)), bisect_left(series, (int(high[2]) + 1,))
        ids = tuple(self._suite.ids[row] for row in sorted(row for _, row in series[slice(*ends)]))
        note = f'"{written}" is read as {len(ids)} tests, both ends included.'
        return Tests(ids, (note,), bare_number=first.bare_number)

    @cached_property
    def _series(self) -> dict[tuple[str, str], list[tuple[int, int]]]:
        """For the text around an id's number, each number and its row, in order."""
        series: dict[tuple[str, str], list[tuple[int, int]]] = {}
        for row, test in enumerate(self._suite.ids):
            if parts := _NUMBERED.fullmatch(test):
                series.setdefault((parts[1], parts[3]), []).append((int(parts[2]), row))
        return {around: sorted(numbers) for around, numbers in series.items()}

    @cached_property
    def _places(self) -> list[dict[str, str]]:
        # A product's name turns up in some functions' names; its parts name files and classes.
        places = [test.partition("[")[0].rpartition("::")[0] or test for test in self._suite.ids]
        columns = [places, *map(self._suite.text, self._suite.text_columns)]
        return [{cell: cell.casefold() for cell in cells} for cells in columns]

    @cached_property
    def _sorted_aliases(self) -> list[str]:
        return sorted(self._aliases)

    @cached_property
    def _sorted_labels(self) -> list[str]:
        return sorted(self._labels)

    @cached_property
    def _aliases(self) -> dict[str, dict[str, list[str]]]:
        """For each other name, the things that it could be short for, and the tests of each."""
        aliases: dict[str, dict[str, list[str]]] = {}
        for test in self._suite.ids:
            meanings = {test: test}
            if "::" in test:
                function, bracket, parameters = test.partition("[")
                parts = function.split("::")
                for depth in range(1, len(parts) + 1):
                    full = "::".join(parts[:depth])
                    meanings |= {full: full, parts[depth - 1].rpartition("/")[2]: full}
                meanings[parts[-1] + bracket + parameters] = test
            for alias, full in meanings.items():
                aliases.setdefault(alias.casefold(), {}).setdefault(full, []).append(test)
        return aliases

    @cached_property
    def _labels(self) -> dict[str, dict[str, Group]]:
        """For each word that picks out tests, where it comes from and the tests that it means."""
        labels: dict[str, dict[str, Group]] = {}
        for name in self._suite.text_columns:
            for cell in dict.fromkeys(map(str.strip, self._suite.text(name))):
                group = Group.model_construct(of=name, value=cell)
                labels.setdefault(cell.casefold(), {}).setdefault(name, group)
        for marker in self._suite.markers:
            labels.setdefault(marker.casefold(), {})["markers"] = Group(marker=marker)
        for name, column in self._suite.columns.items():
            if column.numbers is not None and np.isin(column.numbers, (0, 1)).all():
                words = name_words(name)
                for label in {name.casefold(), " ".join(words), " ".join(reversed(words))}:
                    if not labels.get(label, {}).keys() - {"markers"}:
                        labels.setdefault(label, {})[name] = Group(of=name, value=1)
        return labels


def _akin(root: str, cell: str) -> bool:
    """Whether a word of the cell is this one, or is short for it as auth is for authentication."""
    return any(
        word in (root, f"{root}s") or (len(word) >= 4 and root.startswith(word))
        for word in name_words(cell)
    )


def match_list(parser: Parser, start: int) -> Matches:
    """Tests joined by commas, "and" or "or"; the last two may belong to the next clause."""
    ends: list[int] = []
    parts: list[Tests] = []
    found = parser.parse("some_tests", start)
    while found:
        end, tests = max(found, key=lambda reading: reading[0])
        ends.append(end)
        parts.append(tests)
        found = [
            (after, replace(more, joined_by_or=separator == "or"))
            for at, separator in parser.parse("separator", end)
            for after, more in parser.parse("some_tests", at)
        ]
    return [(ends[n], _joined(parts[: n + 1])) for n in range(len(parts))[-3:]]


def _joined(parts: list[Tests]) -> Tests:
    return Tests(
        tuple(dict.fromkeys(test for part in parts for test in part.ids)),
        tuple(note for part in parts for note in part.notes),
        next((part.doubt for part in parts if part.doubt), None),
        any(part.joined_by_or for part in parts),
        any(part.any_of for part in parts),
        parts[0].bare_number,
        any(part.loose_group for part in parts),
        tuple(dict.fromkeys(entry for part in parts for entry in part.entries)),
    )


def _stretches(parser: Parser, start: int) -> Iterator[tuple[int, str]]:
    """The text from this token, if it begins a word, to the end of each token from it on."""
    text, tokens = parser.text, parser.tokens
    if start < len(tokens) and not re.match(
        r"\w", text[tokens[start].start - 1 : tokens[start].start]
    ):
        for at in range(start, len(tokens)):
            yield at + 1, text[tokens[start].start : tokens[at].end]


def _ends_a_word(parser: Parser, end: int) -> bool:
    return not _INSIDE_A_NAME.match(parser.text, parser.tokens[end - 1].end)


def _spans(parser: Parser, start: int, names: Sequence[str]) -> list[tuple[int, str]]:
    """The stretches that begin one of the sorted names and end where a word does, longest first."""
    spans = []
    for end, written in _stretches(parser, start):
        nearest = bisect_left(names, folded := written.casefold())
        if nearest == len(names) or not names[nearest].startswith(folded):
            break
        if _ends_a_word(parser, end):
            spans.append((end, written))
    return spans[::-1]
