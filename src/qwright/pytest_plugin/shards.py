"""Shards of equal time. A shared fixture is set up once in each shard that has a user of it."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

_MOST_EXCHANGES = 200


class _Bundle(NamedTuple):
    """Tests that go to one shard, and the fixtures that they use."""

    seconds: float
    tests: tuple[str, ...]
    fixtures: frozenset[int]


_NOTHING = _Bundle(0.0, (), frozenset())


class _Shard:
    def __init__(self, setups: Sequence[float]) -> None:
        self.setups = setups
        self.bundles: list[_Bundle] = []
        self.users: Counter[int] = Counter()
        self.seconds = 0.0

    def seconds_with(self, added: _Bundle, removed: _Bundle = _NOTHING) -> float:
        gained = sum(self.setups[f] for f in added.fixtures if not self.users[f])
        freed = sum(self.setups[f] for f in removed.fixtures - added.fixtures if self.users[f] == 1)
        return self.seconds + added.seconds + gained - removed.seconds - freed

    def exchange(self, added: _Bundle, removed: _Bundle = _NOTHING) -> None:
        self.seconds = self.seconds_with(added, removed)
        self.users.update(added.fixtures)
        self.users.subtract(removed.fixtures)
        if added.tests:
            self.bundles.append(added)
        if removed.tests:
            self.bundles.remove(removed)


def split(
    seconds: Mapping[str, float],
    count: int,
    fixtures: Iterable[tuple[float, Collection[str]]] = (),
    together: Iterable[tuple[str, str]] = (),
    start: Sequence[Sequence[str]] = (),
) -> list[list[str]]:
    """The tests in `count` shards, each in the order of `seconds`, the longest as short as found.

    `fixtures` gives each one's setup time and users, and `together` pairs that share a shard.
    Tests that `start` has already dealt out stay in their shards.
    """
    shared = [(setup, [test for test in users if test in seconds]) for setup, users in fixtures]
    setups = [setup for setup, _ in shared]
    uses: dict[str, set[int]] = {test: set() for test in seconds}
    for number, (_, users) in enumerate(shared):
        for test in users:
            uses[test].add(number)
    home = {test: number for number, tests in enumerate(start) for test in tests}

    def bundles(links: Iterable[Sequence[str]]) -> list[_Bundle]:
        return [
            _Bundle(
                sum(seconds[test] for test in tests),
                tuple(tests),
                frozenset().union(*(uses[test] for test in tests)),
            )
            for tests in _connected(seconds, links)
        ]

    def deal(whole: list[_Bundle]) -> list[_Shard]:
        shards, empty = [_Shard(setups) for _ in range(count)], _Shard(setups)
        fixed = {bundle: home[test] for bundle in whole for test in bundle.tests if test in home}
        for bundle in sorted(whole, key=lambda b: (b not in fixed, -empty.seconds_with(b))):
            choices = [shards[fixed[bundle]]] if bundle in fixed else shards
            min(choices, key=lambda s: (s.seconds_with(bundle), len(s.bundles))).exchange(bundle)
        return shards

    pairs = [pair for pair in together if pair[0] in seconds and pair[1] in seconds]
    single = bundles(pairs)
    tries = [deal(single)]
    if not start:
        # Dealing tests out one by one sets a fixture up everywhere, so its users also go as one.
        fair = (sum(seconds.values()) + sum(setup for setup, users in shared if users)) / count
        small = [users for _, users in shared if sum(seconds[test] for test in users) <= fair]
        if small:
            place = _places(deal(bundles([*pairs, *small])))
            tries.append([_Shard(setups) for _ in range(count)])
            for bundle in single:
                tries[-1][place[bundle.tests[0]]].exchange(bundle)
        for shards in tries:
            _level(shards)
    place = _places(min(tries, key=lambda shards: max(shard.seconds for shard in shards)))
    return [[test for test in seconds if place[test] == number] for number in range(count)]


def _places(shards: Sequence[_Shard]) -> dict[str, int]:
    return {test: n for n, shard in enumerate(shards) for b in shard.bundles for test in b.tests}


def _connected(tests: Collection[str], links: Iterable[Sequence[str]]) -> list[list[str]]:
    group = {test: [test] for test in tests}
    for link in links:
        for test in link[1:]:
            small, large = sorted((group[link[0]], group[test]), key=len)
            if small is not large:
                large += small
                group.update(dict.fromkeys(small, large))
    return sorted(map(sorted, {id(members): members for members in group.values()}.values()))


def _level(shards: Sequence[_Shard]) -> None:
    """Move or swap tests of the longest shard for as long as that shortens it."""
    for _ in range(_MOST_EXCHANGES):
        *others, longest = sorted(shards, key=lambda shard: shard.seconds)
        if not any(_shorten(longest, other) for other in others):
            return


def _shorten(long: _Shard, short: _Shard) -> bool:
    offers = [_NOTHING, *sorted(short.bundles, key=lambda bundle: bundle.seconds)]
    times = [bundle.seconds for bundle in offers]
    best, found = long.seconds * (1 - 1e-4), None
    for given in long.bundles:
        even = bisect_left(times, given.seconds - (long.seconds - short.seconds) / 2)
        for taken in (_NOTHING, *offers[max(even - 1, 0) : even + 1]):
            longer = max(long.seconds_with(taken, given), short.seconds_with(given, taken))
            if longer < best:
                best, found = longer, (given, taken)
    if found:
        short.exchange(*found)
        long.exchange(*reversed(found))
    return found is not None
