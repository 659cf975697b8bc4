"""`--qwright-affected`: run the tests that the changes since a recording can affect."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from .changes import find_reach, reasons
from .fingerprints import Start
from .identity import clean_id, split_node_id
from .recording import Recording, RecordingError
from .summary import Summary, keep, last_failed, named_tests

_REASONS_SHOWN = 10
_NEW = "the test is new"


class Choice(NamedTuple):
    """The decision, in plain data: under xdist the controller makes it and sends it on."""

    # Why each recorded test runs, or "" where it does not.
    reasons: dict[str, str]
    # Why any other test runs.
    otherwise: str
    # Test files that need not even be imported.
    untouched: list[str]


class Affected:
    """The hooks of a session that runs only what is affected."""

    def __init__(self, config: pytest.Config, folder: Path, options: Any, summary: Summary) -> None:
        self.folder, self.summary = folder, summary
        self.start = Start(config, options)
        self.choice = Choice({}, _NEW, [])
        self.untouched: set[Path] = set()
        self.skipped: set[Path] = set()

    # First, since xdist starts its workers in this hook.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        if hasattr(config, "workerinput"):
            self.choice = Choice(*config.workerinput["qwright-choice"])
        else:
            try:
                self.choice = self._choose(config)
            except RecordingError as error:
                self.summary.say(f"{error}", warning=True)
                self.choice = Choice({}, "there is no usable recording", [])
        self.untouched = {config.rootpath / file for file in self.choice.untouched}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["qwright-choice"] = tuple(self.choice)

    def _choose(self, config: pytest.Config) -> Choice:
        recording, start = Recording.load(self.folder), self.start
        recording.ignored = start.ignored
        reach, changed = find_reach(recording, config.rootpath, start.environment, start.setup())
        why = reasons(reach)
        failed = set(map(clean_id, last_failed(config)))
        for test, history in recording.tests.items():
            if test in failed or history.runs[-1].outcome == "failed":
                why.setdefault(test, "the test failed last time")
        touched = {split_node_id(test)[0] for test in [*why, *failed]} | changed
        # A selection must see its tests, or it takes them for gone.
        collect_all = reach.at_import or config.getoption("qwright_select")
        untouched = [] if collect_all else sorted(set(recording.complete) - touched)
        return Choice({test: why.get(test, "") for test in recording.tests}, _NEW, untouched)

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if collection_path not in self.untouched:
            return None
        self.skipped.add(collection_path)
        return True

    # After -k and -m, so that it counts only the tests that will run.
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        known, named = self.choice.reasons, named_tests(config, items)
        why = {
            item: known.get(clean_id(item.nodeid), self.choice.otherwise)
            or ("the command line names it" if item in named else "")
            for item in items
        }
        skipped = {path.relative_to(config.rootpath).as_posix() for path in self.skipped}
        total = len(items) + sum(split_node_id(test)[0] in skipped for test in known)
        keep(config, items, {item for item in items if why[item]})
        self.summary.may_be_empty |= total > 0
        self.summary.say(f"{len(items)} of {total} tests are affected")
        if config.getoption("verbose") > 0:
            for item in items:
                self.summary.say(f"  {item.nodeid}: {why[item]}")
            return
        counts = Counter(why[item] for item in items)
        for reason, count in counts.most_common(_REASONS_SHOWN):
            self.summary.say(f"  {count} because {reason}")
        if len(counts) > _REASONS_SHOWN:
            self.summary.say(
                f"  and {len(counts) - _REASONS_SHOWN} more reasons; -v gives them all"
            )
