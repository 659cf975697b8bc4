"""`--qwright-select`: run a selection, and every test that is new since."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .identity import address, clean_id, dotted_module, split_node_id
from .summary import Summary, keep, last_failed, named_tests

_PLAN_FORMAT = 1
_STALE_SHOWN = 10
# What tells apart one test's runs on two hosts: "tests/test_a.py::test_b (linux)".
_QUALIFIER = re.compile(r" \([^()]*\)$")


class Selection:
    """The hooks of a session that has a selection."""

    def __init__(self, folder: Path, summary: Summary) -> None:
        self.selected = _read_ids(folder / "selected.txt")
        if not self.selected:
            raise pytest.UsageError(f"qwright: {folder / 'selected.txt'} selects no tests")
        self.candidates = _read_ids(folder / "candidates.txt")
        self.plan = _read_plan(folder / "plan.json")
        self.summary = summary
        # The id that the selection's files give to each collected test that they know.
        self.ids: dict[pytest.Item, str] = {}
        self.collected: set[Path] = set()
        self.uncollectable: set[Path] = set()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        (self.collected if report.passed else self.uncollectable).add(collector.path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, Any, None]:
        # Before the other plugins, so that the tests which -k and -m remove are not taken for
        # stale; after them, so that none undoes the order.
        self._select(session, items)
        yield
        if self.plan.get("ordered"):
            place = {test: number for number, test in enumerate(self.selected)}
            items.sort(key=lambda item: place.get(self.ids.get(item, ""), len(place)))

    def _select(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        config, ids = session.config, [*self.candidates, *self.selected]
        files = {split_node_id(test)[0] for test in ids}
        root = _recorded_root(config.rootpath, {item.path for item in items}, files)
        paths = {file: _without_prefix(file, root) for file in files}
        chosen, known = _by_address(self.selected, paths), _by_address(ids, paths)
        found = {item: _address_of(item, root) for item in items}
        self.ids = {item: known[key] for item, key in found.items() if key in known}
        present = set(found.values())
        # A parameter's id may differ in every run. Such a test runs, as new.
        renamed = {key.partition("[")[0] for key in present if key not in known}
        listed = self._fully_listed(config)
        stale = [
            test
            for key, test in chosen.items()
            if key not in present and key.partition("[")[0] not in renamed
            if (file := root / paths[split_node_id(test)[0]]) in listed or not _exists(file)
        ]
        if len(stale) == len(chosen) and not session.testsfailed:
            keep(config, items, ())
            self.summary.refuse(
                "none of the selected tests exists here; select again from fresh data"
            )
        else:
            selected = {item for item in items if found[item] in chosen}
            new = {item for item in items if item not in self.ids}
            failed = last_failed(config) if config.getoption("lf", False) else ()
            asked = named_tests(config, items) | {item for item in items if item.nodeid in failed}
            keep(config, items, selected | new | asked)
            self.summary.say(
                f"{len(selected)} selected, {len(new)} new (or skipped in the data), "
                f"{len(found) - len(items)} left out"
            )
        if stale:
            self.summary.say(
                f"warning: {len(stale)} stale (selected, but not found):", warning=True
            )
        for test in stale[:_STALE_SHOWN]:
            self.summary.say(f"  {test}", warning=True)

    def _fully_listed(self, config: pytest.Config) -> set[Path]:
        """The files of which this session saw every test. Only there can one be missing."""
        if config.getoption("lf", False):
            return set()
        named = [split_node_id(argument)[0] for argument in config.args if "::" in argument]
        partly = {(config.invocation_params.dir / file).resolve() for file in named}
        return {p for p in self.collected - self.uncollectable if p.resolve() not in partly}


def _read_plan(path: Path) -> dict[str, Any]:
    """The order, times and shards that go with a selection. An older folder has none."""
    if not path.exists():
        return {}
    try:
        plan: dict[str, Any] = json.loads(path.read_bytes())
        newer = plan["format"] > _PLAN_FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise pytest.UsageError(f"qwright: cannot read {path} ({error!r})") from error
    if newer:
        raise pytest.UsageError(f"qwright: {path} has a newer format; upgrade the plugin")
    return plan


def _read_ids(path: Path) -> list[str]:
    try:
        ids = map(clean_id, path.read_text("utf-8-sig").splitlines())
    except (OSError, UnicodeDecodeError) as error:
        raise pytest.UsageError(
            f"qwright: cannot read {path.name}; give the --out folder of a run ({error})"
        ) from error
    return [test for test in ids if test]


def _by_address(ids: list[str], paths: dict[str, str]) -> dict[str, str]:
    """Ids by address, since JUnit XML does not say where a file's path ends and a class begins."""
    return {
        address(paths[file] + mark + _QUALIFIER.sub("", name)): test
        for test in ids
        for file, mark, name in [test.partition("::")]
    }


def _without_prefix(file: str, root: Path) -> str:
    """`--junit-prefix` puts folders that do not exist before a test's file."""
    parts = file.split("/")
    while len(parts) > 1 and not os.path.lexists(root / parts[0]):
        parts.pop(0)
    shorter = "/".join(parts)
    return shorter if len(parts) > 1 or _exists(root / shorter) else file


def _recorded_root(rootdir: Path, collected: set[Path], files: set[str]) -> Path:
    """The folder that the recorded ids are relative to, which need not be today's rootdir."""
    modules = set(map(dotted_module, files))
    roots = {
        parent
        for path in collected
        for parent in path.parents
        if dotted_module(path.relative_to(parent).as_posix()) in modules
    }
    others = sorted(roots - {rootdir})
    if not others:
        return rootdir
    return max([rootdir, *others], key=lambda root: sum(_exists(root / file) for file in files))


def _address_of(item: pytest.Item, root: Path) -> str:
    file, name = split_node_id(item.nodeid)
    if item.path.is_relative_to(root):
        file = item.path.relative_to(root).as_posix()
    return address(clean_id(f"{file}::{name}"))


def _exists(file: Path) -> bool:
    try:
        return file.is_file()
    except OSError:  # An id from another runner may be too long for a path.
        return False
