"""The words by which a requirement can name this data's columns, its coverage and its size."""

from collections.abc import Iterable
from itertools import product

from qwright.errors import RequirementError
from qwright.suites.grammar.parser import Matches, Parser
from qwright.suites.grammar.statements import Quantity
from qwright.suites.grammar.tokens import split, tokenize
from qwright.suites.requirement import COUNT
from qwright.suites.suite import Suite, TimeUnit
from qwright.suites.totals import is_counted
from qwright.suites.units import name_words, unit_of
from qwright.wording import listed

Phrase = tuple[str, ...]

# Each spelling of a unit that is not time, and the one by which it is compared.
OTHER_UNITS = {
    **{unit: unit for unit in ("kb", "mb", "gb", "kib", "mib", "gib", "wh", "kwh", "usd", "eur")},
    **dict.fromkeys(["$", "dollar", "dollars"], "usd"),
    **dict.fromkeys(["€", "euro", "euros"], "eur"),
}
# A header is still recognized without these words: "avg_risk_score" by "risk".
_DISPENSABLE = {
    *OTHER_UNITS,
    *split("ms msec millis milliseconds s sec secs seconds min mins minutes h hrs hours in"),
    *split("avg average mean median total num n number of count score pct percent test"),
}
_BUDGETS = {"cost", "price", "usd", "eur", "energy", "effort"}
_COSTS = {*_BUDGETS, "memory", "ram", "flakines", "flaky", "flake"}
_GAINS = {"failure", "fault", "bug", "defect", "coverage", "covered", "mutant", "killed"}
_RATES = {"rate", "ratio", "probability", "pct", "percent", "percentage", "coverage", "flakines"}
_STEMS = {"fail": "failure", "prob": "probability", "branches": "branch", "stmt": "statement"}
_ADJECTIVES = {
    **dict.fromkeys(split("fast faster fastest quick quickly quickest short shortest"), "runtime"),
    "speed": "runtime",
    **dict.fromkeys(["cheap", "cheaper", "cheaply", "cheapest"], "cost"),
}

# Each usual name is a sequence of slots; "a/b" offers either word, and a last "/" neither.
_COUNT = ["test", "test case/count", "testcase", "case", "count", "suite/ size", "test suite size"]
_TIME = [
    "test/suite/ci/ execution/exec/run/running/wall/elapsed/testing/ time",
    "test/suite/ci/execution/ runtime/duration",
    "wall clock time/",
    "how long the/ tests/suite take",
    "how long it take",
]
_COST = ["execution/test/ cost", "bill/spending"]
_FAILURE_RATE = [
    "historical/past/expected/ failure rate/probability/likelihood/detection/found/caught/",
    "probability/likelihood/chance of failure/failing",
    "failure detection rate/capability/ability",
]
_FAULTS = [
    "past/known/historical/detected/killed/seeded/ {0}",
    "{0} found/detected/caught/killed/detection/coverage/kill",
]
_SPENT = "use/usage/used/consumption/consumed/spent"
_GAINED = "covered/coverage/found/caught/detected/score"
_COVERED = ["covered/ {0}", "{0} covered/coverage", "covered/ {0} of code"]


class Quantities:
    """What can be totalled in one suite, by every name that it goes by."""

    def __init__(self, suite: Suite, time_unit: TimeUnit | None) -> None:
        self.suite, self.time_unit = suite, time_unit
        self.units = {name: unit_of(name, suite, time_unit) for name in suite.numeric_columns}
        self.times = tuple(name for name, unit in self.units.items() if unit)
        self._phrases = self._usual_names()
        self._add_headers()
        self._longest = max(map(len, self._phrases))
        self.words = {word for phrase in self._phrases for word in phrase} | set(_ADJECTIVES)

    def match(self, parser: Parser, start: int) -> Matches:
        """The longest name of a quantity that begins at this token."""
        if self.words.isdisjoint(_stems(parser.tokens[start].readings)):
            return []
        for end in range(min(start + self._longest, len(parser.tokens)), start, -1):
            readings = map(_stems, product(*(token.readings for token in parser.tokens[start:end])))
            if found := [self._phrases[words] for words in readings if words in self._phrases]:
                return [(end, Quantity(names, parser.quote(start, end))) for names in found]
        return []

    def match_coverages(self, parser: Parser, start: int) -> Matches:
        """Two kinds of coverage that share a limit, as in "90% of the lines and branches"."""
        for middle, first in parser.parse("name", start):
            for at, _ in parser.parse("AND_THE", middle):
                for end, second in parser.parse("name", at):
                    names = first.names + second.names
                    if len(set(names) & set(self.suite.coverages)) == len(names) == 2:
                        yield end, Quantity(names, parser.quote(start, end), joined=True)

    def match_all_code(self, parser: Parser, start: int) -> Matches:
        """The "everything" that tests can cover: each kind of coverage but the faults."""
        names = tuple(name for name in self.suite.coverages if name != "faults")
        if parser.tokens[start].word == "everything":
            yield start + 1, Quantity(names, "coverage", joined=bool(names))

    def match_size(self, parser: Parser, start: int) -> Matches:
        """The number of tests in the data, as in "20 of the 60 tests"."""
        numbers = parser.parse("number", start)
        return [(end, True) for end, number in numbers if number == len(self.suite.ids)]

    def match_adjective(self, parser: Parser, start: int) -> Matches:
        """What "fast" or "cheapest" asks to have little of."""
        for word in parser.tokens[start].readings:
            if word in _ADJECTIVES:
                yield start + 1, Quantity(self._phrases[(_ADJECTIVES[word],)], word)

    def is_named_by(self, word: str) -> bool:
        """Whether this word alone names something that the data has."""
        return bool(self._phrases.get(_stems([word])))

    def resolve(self, quantity: Quantity) -> str:
        """The one thing in the data that is meant."""
        if not quantity.names:
            raise RequirementError(
                f'Nothing in the data measures "{quantity.said}". It offers {self.offer()}. Name '
                "one of these, or add the file that has it with --data."
                + self._cost_hint(quantity),
                "ungrounded",
            )
        if len(quantity.names) > 1:
            fits = listed(map(repr, quantity.names))
            raise RequirementError(f'"{quantity.said}" fits {fits}. Name the one that is meant.')
        name = quantity.names[0]
        if is_counted(self.suite, name) and name in self.units and quantity.said.lower() == name:
            raise RequirementError(
                f'"{name}" is both a column and a word for what is counted over the selection. '
                'Rename the column to use it, or say "tests" or "covered lines".'
            )
        return name

    def offer(self) -> str:
        """What a requirement on this data can speak of."""
        covered = [f"covered {coverage.noun}" for coverage in self.suite.coverages.values()]
        return listed([*map(repr, self.units), *covered, "the number of tests"], limit=20)

    def is_cost(self, name: str) -> bool:
        """Whether everyone wants less of this."""
        return name == COUNT or name in self.times or not _COSTS.isdisjoint(_header(name))

    def is_budget(self, name: str) -> bool:
        """Whether everyone thinks of this as adding up over the tests."""
        return name in self.times or not _BUDGETS.isdisjoint(_header(name))

    def is_gain(self, name: str) -> bool:
        """Whether everyone wants more of this."""
        by_name = name.lower() == "rate" or not _GAINS.isdisjoint(_header(name))
        return name in self.suite.coverages or (by_name and not self.is_cost(name))

    def is_rate(self, name: str) -> bool:
        """Whether a column's own values could be written as percentages."""
        if is_counted(self.suite, name) or self.is_budget(name):
            return False
        return (
            "%" in name or bool(_RATES & set(_header(name))) or self.suite.column(name).max() <= 1
        )

    def with_unit(self, unit: str) -> tuple[str, ...]:
        """The columns whose header states this unit; money also fits a cost that states none."""
        stated = {
            name: {OTHER_UNITS.get(word) for word in [*name_words(name), *name]} - {None}
            for name in self.units
        }
        fitting = tuple(name for name, units in stated.items() if unit in units)
        if fitting or unit not in ("usd", "eur"):
            return fitting
        return tuple(
            n for n in self._headed("cost", "price") if not stated[n] and not self.units[n]
        )

    def _cost_hint(self, quantity: Quantity) -> str:
        is_time = not quantity.said[0].isalpha() or _stems(quantity.said.split()) in _spell(_TIME)
        costs = self._headed("cost")
        return (
            f" If {costs[0]!r} is time, give its unit with --time-unit." * is_time if costs else ""
        )

    def _headed(self, *cores: str) -> tuple[str, ...]:
        wanted = {tuple(core.split()) for core in cores}
        return tuple(name for name in self.units if _core(name) in wanted)

    def _usual_names(self) -> dict[Phrase, tuple[str, ...]]:
        def covering(*nouns: str) -> tuple[str, ...]:
            return tuple(key for key, c in self.suite.coverages.items() if c.noun in nouns)

        def about(*words: str) -> tuple[str, ...]:
            return tuple(n for n in self.units if _core(n) in _spell(_FAULTS, "/".join(words)))

        rates = self._headed("rate", "failure rate", "failure probability", "failure ratio")
        costs = tuple(name for name in self.units if "cost" in _header(name))
        main = ("coverage",) if "coverage" in self.suite.coverages else ()
        matrix = ("faults",) if "faults" in self.suite.coverages else ()
        meanings = [
            (_spell(_COUNT), (COUNT,)),
            (_spell(_TIME), self.times),
            (_spell(_COST), self._headed("cost") or costs),
            (_spell(_FAILURE_RATE), rates),
            (_spell(["business value"]), self._headed("value")),
            (_spell(["code/test/ coverage", "covered/ code"]), main or self._headed("coverage")),
            (_spell(_COVERED, "line/statement"), covering("lines", "statements", "items")),
            (_spell(_COVERED, "branch"), covering("branches") or covering("items")),
            (_spell(_COVERED, "item/requirement/function"), covering("items")),
            (_spell(_FAULTS, "fault/bug/defect"), matrix + about("fault", "bug", "defect")),
            (_spell([*_FAULTS, "mutation score/coverage"], "mutant"), matrix + about("mutant")),
        ]
        return {phrase: names for phrases, names in meanings for phrase in phrases}

    def _add_headers(self) -> None:
        """A header's own words outrank a shortened header, and that outranks a usual name."""
        shortened: dict[Phrase, list[str]] = {}
        exact: dict[Phrase, list[str]] = {}
        for name in self.units:
            plain = tuple(word for word in _header(name) if word not in OTHER_UNITS)
            short = {_core(name), plain, *([("rate",)] if "rate" in _header(name) else [])}
            tails = _spell([_SPENT if self.is_cost(name) else _GAINED])
            tails |= {("in", word) for word in _header(name) if word in OTHER_UNITS}
            tails |= {("time",)} if name in self.times else set()
            heads = filter(None, {_core(name), plain})
            for phrase in short | {head + tail for head in heads for tail in tails}:
                shortened.setdefault(phrase, []).append(name)
            for phrase in {_header(name), _stems(token.word for token in tokenize(name)[:-1])}:
                exact.setdefault(phrase, []).append(name)
        for phrase, names in (shortened | exact).items():
            rivals = [n for n in self._phrases.get(phrase, ()) if is_counted(self.suite, n)]
            if phrase:
                self._phrases[phrase] = tuple(dict.fromkeys([*names, *rivals]))


def stem(word: str) -> str:
    """A word without its plural, and with a short form spelled out."""
    single = word[:-1] if len(word) > 3 and word.endswith("s") else word
    return _STEMS.get(word) or _STEMS.get(single, single)


def _stems(words: Iterable[str]) -> Phrase:
    return tuple(map(stem, words))


def _header(name: str) -> Phrase:
    return _stems(name_words(name))


def _core(name: str) -> Phrase:
    return _stems(word for word in name_words(name) if word not in _DISPENSABLE)


def _spell(patterns: list[str], noun: str = "") -> set[Phrase]:
    slots = ([slot.split("/") for slot in pattern.format(noun).split()] for pattern in patterns)
    return {_stems(filter(None, words)) for choices in slots for words in product(*choices)}
