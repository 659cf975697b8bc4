"""What the plugin says at the end of a session, and the exit status that it sets."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import pytest


class Summary:
    """Under xdist the workers choose the tests, so their lines travel to the controller."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, bool]] = []
        self.refused = False
        # Whether running no test is the right answer, and not a mistake.
        self.may_be_empty = False

    def say(self, text: str, *, warning: bool = False) -> None:
        self.lines.append((text if text.startswith(" ") else f"qwright: {text}", warning))

    def refuse(self, text: str) -> None:
        self.say(text, warning=True)
        self.refused = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if sent := getattr(node, "workeroutput", {}).get("qwright"):
            lines, self.refused, self.may_be_empty = sent
            self.lines += [line for line in lines if line not in self.lines]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["qwright"] = (self.lines, self.refused, self.may_be_empty)
        elif self.refused:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        elif self.may_be_empty and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for text, warning in self.lines:
            terminalreporter.write_line(text, yellow=warning)


def keep(config: pytest.Config, items: list[pytest.Item], kept: Collection[pytest.Item]) -> None:
    """Deselect all other tests."""
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]


def named_tests(config: pytest.Config, items: list[pytest.Item]) -> set[pytest.Item]:
    """The tests that the command line names by id."""
    here = config.invocation_params.dir
    arguments = [argument.partition("::") for argument in config.args if "::" in argument]
    named = {((here / file).resolve(), name) for file, _, name in arguments}
    if not named:
        return set()
    return {
        item
        for item in items
        for name in [item.nodeid.partition("::")[2]]
        if {(item.path.resolve(), each) for each in _enclosing(name)} & named
    }


def _enclosing(name: str) -> list[str]:
    """A test's name, then its classes and its function."""
    parts = name.partition("[")[0].split("::")
    return [name, *("::".join(parts[: count + 1]) for count in range(len(parts)))]


def last_failed(config: pytest.Config) -> set[str]:
    """The tests that pytest's own cache knows to have failed last."""
    cache = getattr(config, "cache", None)
    return set(cache.get("cache/lastfailed", {})) if cache else set()
