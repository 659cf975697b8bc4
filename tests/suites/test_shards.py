import itertools
import random

import pytest

from qwright.pytest_plugin.shards import split


def longest(shards, seconds, fixtures):
    return max(
        sum(map(seconds.get, shard))
        + sum(setup for setup, users in fixtures if set(users) & set(shard))
        for shard in shards
    )


@pytest.mark.parametrize("seed", range(10))
def test_shards_keep_pairs_and_order_and_are_near_the_best(seed):
    draw = random.Random(seed)
    seconds = {f"t{n}": draw.expovariate(1) for n in range(7)}
    fixtures = [(draw.random() * 2, draw.sample(list(seconds), 3)) for _ in range(2)]
    shards = split(seconds, 3, fixtures, [("t0", "t5")])
    assert sorted(test for shard in shards for test in shard) == list(seconds)
    assert all(shard == sorted(shard) and ("t0" in shard) == ("t5" in shard) for shard in shards)
    best = min(
        longest(
            [[t for t, p in zip(seconds, places, strict=True) if p == n] for n in range(3)],
            seconds,
            fixtures,
        )
        for places in itertools.product([0], *[range(3)] * 4, [0], range(3))
    )
    assert longest(shards, seconds, fixtures) <= 1.15 * best


def test_each_slow_fixture_is_set_up_in_one_shard():
    seconds = {f"{file}{n}": 0.1 for file in "abcd" for n in range(10)}
    fixtures = [(5, [test for test in seconds if test[0] == file]) for file in "abcd"]
    assert longest(split(seconds, 2, fixtures), seconds, fixtures) == pytest.approx(12)


def test_tests_stay_where_they_were_dealt_and_new_ones_fill_up():
    seconds = {"a": 1, "b": 1, "c": 1, "new": 1}
    assert split(seconds, 2, start=[["a", "b", "gone"], ["c"]]) == [["a", "b"], ["c", "new"]]


def test_tests_that_take_no_time_are_dealt_evenly():
    assert list(map(len, split(dict.fromkeys("abcdef", 0.0), 3))) == [2, 2, 2]
    assert split({"a": 1}, 2) == [["a"], []]
