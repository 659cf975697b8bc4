"""The words by which a requirement can name tests: ids, ranges, files and labels."""

import re
from dataclasses import replace
from functools import cached_property

from qwright.suites.grammar.parser import Matches, Parser
from qwright.suites.grammar.statements import Tests
from qwright.suites.suite import Suite
from qwright.suites.units import name_words
from qwright.wording import listed

_LONGEST_NAME = 200  # tokens
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


class TestNames:
    """The tests of one suite, by every name that they go by."""

    __test__ = False  # not a class of pytest's

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._ids = set(suite.ids)

    def match_id(self, parser: Parser, start: int) -> Matches:
        """The longest id, or pytest name of a test, class or file, that begins at this token."""
        for end, written in _spans(parser, start):
            if written in self._ids:
                return [(end, Tests((written,), bare_number=written.isdigit()))]
            if found := self._aliases.get(written.casefold()):
                return [(end, _aliased(written, found))]
        return []

    def match_label(self, parser: Parser, start: int) -> Matches:
        """The tests that a value of a text column, such as P0, picks out."""
        for end, written in _spans(parser, start):
            if columns := self._labels.get(written.casefold()):
                return [(end, _labelled(written, columns))]
        return []

    def match_labelled(self, parser: Parser, start: int) -> Matches:
        """The tests picked out by a text column's name and value, as in "priority is P0"."""
        for middle, header in _spans(parser, start):
            for at, _ in parser.parse("EQUALS", middle):
                for end, written in _spans(parser, at):
                    for name, ids in self._labels.get(written.casefold(), {}).items():
                        if name_words(name) == name_words(header):
                            yield end, _labelled(written, {name: ids})

    def match_range(self, parser: Parser, start: int) -> Matches:
        """The tests whose ids differ from two given ones only in a number between theirs."""
        for middle, first in parser.parse("id", start):
            for at, _ in parser.parse("THROUGH", middle):
                for end, last in parser.parse("id", at):
                    yield end, self._between(first, last, parser.quote(start, end))

    def picks_out(self, word: str) -> bool:
        """Whether a word occurs in the ids or labels of some tests but not of all."""
        root = word.removesuffix("s")
        # A product's name turns up in some functions' names; its parts name files and classes.
        places = [test.partition("[")[0].rpartition("::")[0] or test for test in self._suite.ids]
        for cells in [places, *map(self._suite.text, self._suite.text_columns)]:
            having = [
                root[:4] in cell.casefold() and any(_akin(root, w) for w in name_words(cell))
                for cell in set(cells)
            ]
            if any(having) and not all(having):
                return True
        return False

    def _between(self, first: Tests, last: Tests, written: str) -> Tests:
        low, high = (_NUMBERED.fullmatch(tests.ids[0]) for tests in (first, last))
        single = len(first.ids) == len(last.ids) == 1
        if not (single and low and high and low.group(1, 3) == high.group(1, 3)):
            return Tests(
                (), doubt=f'The ids in "{written}" are not numbered alike: list the tests.'
            )
        if int(low[2]) >= int(high[2]):
            return Tests((), doubt=f'The range "{written}" does not go up: which tests are meant?')
        numbered = filter(None, map(_NUMBERED.fullmatch, self._suite.ids))
        ids = tuple(
            test[0]
            for test in numbered
            if test.group(1, 3) == low.group(1, 3) and int(low[2]) <= int(test[2]) <= int(high[2])
        )
        note = f'"{written}" is read as {len(ids)} tests, both ends included.'
        return Tests(ids, (note,), bare_number=first.bare_number)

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
    def _labels(self) -> dict[str, dict[str, list[str]]]:
        labels: dict[str, dict[str, list[str]]] = {}
        for name in self._suite.text_columns:
            for test, cell in zip(self._suite.ids, self._suite.text(name), strict=True):
                labels.setdefault(cell.strip().casefold(), {}).setdefault(name, []).append(test)
        return labels


def _akin(root: str, word: str) -> bool:
    """Whether the data's word is this one, or is short for it as auth is for authentication."""
    return word in (root, f"{root}s") or (len(word) >= 4 and root.startswith(word))


def match_list(parser: Parser, start: int) -> Matches:
    """Tests joined by commas, "and" or "or"; the last two may belong to the next clause."""
    lists: list[tuple[int, Tests]] = []
    found = parser.parse("some_tests", start)
    while found:
        end, tests = max(found, key=lambda reading: reading[0])
        lists = [*lists[-2:], (end, _joined(lists[-1][1], tests) if lists else tests)]
        found = [
            (after, replace(more, joined_by_or=separator == "or"))
            for at, separator in parser.parse("separator", end)
            for after, more in parser.parse("some_tests", at)
        ]
    return lists


def _joined(first: Tests, second: Tests) -> Tests:
    return Tests(
        first.ids + second.ids,
        first.notes + second.notes,
        first.doubt or second.doubt,
        first.joined_by_or or second.joined_by_or,
        first.any_of or second.any_of,
        first.bare_number,
        first.loose_group or second.loose_group,
    )


def _spans(parser: Parser, start: int) -> list[tuple[int, str]]:
    """The stretches of text from this token on that end where a word does, longest first."""
    text, tokens = parser.text, parser.tokens[start : start + _LONGEST_NAME]
    if not tokens or re.match(r"\w", text[tokens[0].start - 1 : tokens[0].start]):
        return []
    spans = [
        (end, text[tokens[0].start : token.end])
        for end, token in enumerate(tokens, start + 1)
        if not re.match(r"\w|::|\[", text[token.end : token.end + 2])
    ]
    return spans[::-1]


def _aliased(written: str, meanings: dict[str, list[str]]) -> Tests:
    if len(meanings) > 1:
        return Tests((), doubt=f'"{written}" fits {listed(meanings, 4)}. Give the full id.')
    [(full, ids)] = meanings.items()
    if len(ids) > 1:
        return Tests(tuple(ids), (_group_note(written, f"under {full}", ids),))
    same = ids[0].casefold() == written.casefold()
    return Tests(tuple(ids), () if same else (f'"{written}" is read as {ids[0]}.',))


def _labelled(written: str, columns: dict[str, list[str]]) -> Tests:
    if len(columns) > 1:
        where = listed(map(repr, columns))
        return Tests((), doubt=f'"{written}" occurs in the columns {where}. Say which is meant.')
    [(name, ids)] = columns.items()
    return Tests(tuple(ids), (_group_note(written, f"with that {name}", ids),))


def _group_note(written: str, which: str, ids: list[str]) -> str:
    return (
        f'"{written}" is read as the tests {which}, {len(ids):,} in this data; '
        "a rerun on new data keeps this list."
    )
