"""`--qwright-shard`: run one of several shards of equal time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Generator
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

import pytest

from .fingerprints import digest
from .identity import clean_id
from .recording import LAST_RECORDING, Recording, RecordingError
from .shards import split
from .summary import Summary, keep

if TYPE_CHECKING:
    from .selection import Selection

_MOST_SHARDS = 1000


class Sharding:
    """Every shard works out the same split from the same tests and times, and keeps its part."""

    def __init__(self, options: Any, selection: Selection | None, summary: Summary) -> None:
        match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", options.qwright_shard)
        if not match or not 1 <= int(match[1]) <= int(match[2]) <= _MOST_SHARDS:
            raise pytest.UsageError(
                f"qwright: --qwright-shard takes I/N, such as 2/4, with I from 1 to N and N up to "
                f"{_MOST_SHARDS}; got {options.qwright_shard!r}"
            )
        self.number, self.count = int(match[1]), int(match[2])
        self.options, self.selection, self.summary = options, selection, summary

    # Outermost, so that it splits what every other plugin has left.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        yield
        plan, source = self._plan(config)
        planned = self.selection.ids if self.selection and plan is self.selection.plan else {}
        known: dict[str, float] = plan.get("seconds") or {}
        # A parameter's id may differ from one shard's process to the next, so a case that the
        # times do not know goes by its place among its function's cases.
        cases: Counter[str] = Counter()
        keys = {}
        for item in items:
            keys[item] = planned.get(item) or clean_id(item.nodeid)
            if keys[item] not in known and item not in planned:
                function = keys[item].partition("[")[0]
                cases[function] += 1
                keys[item] = f"{function} #{cases[function]}"
        usual = median(known.values()) if known else 1.0
        seconds = {key: known.get(key, usual) for key in sorted(keys.values())}
        given = plan.get("shards") or []
        shards = split(
            seconds,
            self.count,
            [(fixture["seconds"], fixture["users"]) for fixture in plan.get("fixtures", [])],
            plan.get("needs", []),
            given if len(given) == self.count else (),
        )
        own = set(shards[self.number - 1])
        self.summary.may_be_empty |= bool(items)
        keep(config, items, {item for item in items if keys[item] in own})
        self.summary.say(
            f"shard {self.number}/{self.count} has {len(items)} of {len(keys)} tests, balanced by "
            f"{source if known else 'count (no times; give --qwright-times=DIR)'}; "
            f"split {digest(repr(shards).encode())[:8]}"
        )

    def _plan(self, config: pytest.Config) -> tuple[dict[str, Any], str]:
        """The times, shared fixtures and dependencies to split by, and where they come from."""
        options, here = self.options, config.invocation_params.dir
        if self.selection and self.selection.plan and not options.qwright_times:
            return self.selection.plan, "the selection's times"
        folder = options.qwright_times or options.qwright_affected
        # Shards that record would change the times under the shards that follow.
        if not folder and not options.qwright_record and hasattr(config, "cache"):
            folder = config.cache.get(LAST_RECORDING, None)
        if not folder:
            return {}, ""
        try:
            recording = Recording.load(here / folder)
        except RecordingError as error:
            if options.qwright_times:
                raise pytest.UsageError(f"qwright: {error}") from error
            return {}, ""
        plan = {
            "seconds": {name: test.seconds for name, test in recording.tests.items()},
            "fixtures": [
                {"seconds": recording.fixtures[name].seconds, "users": users}
                for name, users in recording.fixture_users().items()
            ],
            "needs": self.selection.plan.get("needs", []) if self.selection else [],
        }
        return plan, f"the times in {Path(folder).name}"
