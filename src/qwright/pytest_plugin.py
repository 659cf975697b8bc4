"""`pytest --qwright-select=RUN_FOLDER`: run a selection, and every test that is new since.

pytest loads this wherever Qwright is installed, so it imports nothing heavy.
"""

import os
import re
from collections.abc import Generator
from pathlib import Path
from typing import Any, TypedDict

import pytest

from qwright.suites.identity import address, clean_id, dotted_module, split_node_id
from qwright.suites.selection import CANDIDATES, SELECTED

_STALE_SHOWN = 10
# What tells apart one test's runs on two hosts: "tests/test_a.py::test_b (linux)".
_QUALIFIER = re.compile(r" \([^()]*\)$")


class _Summary(TypedDict):
    """What the selection did, in plain data that an xdist worker can send."""

    selected: int
    new: int
    deselected: int
    stale: list[str]
    refusal: str


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("qwright").addoption(
        "--qwright-select",
        metavar="RUN_FOLDER",
        help="run the tests that Qwright selected, and any that its data did not know",
    )


def pytest_configure(config: pytest.Config) -> None:
    if (folder := config.getoption("qwright_select")) is not None:
        selection = _Selection(config.invocation_params.dir / folder)
        config.pluginmanager.register(selection, "qwright-selection")


class _Selection:
    """The hooks of a session that has a selection."""

    def __init__(self, folder: Path) -> None:
        self.selected = _read_ids(folder / SELECTED)
        if not self.selected:
            raise pytest.UsageError(f"qwright: {folder / SELECTED} selects no tests")
        self.candidates = _read_ids(folder / CANDIDATES)
        self.summary: _Summary | None = None
        self.collected: set[Path] = set()
        self.uncollectable: set[Path] = set()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        (self.collected if report.passed else self.uncollectable).add(collector.path)

    # First, so that the tests which -k and -m remove are not taken for stale.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        files = {split_node_id(test)[0] for test in [*self.candidates, *self.selected]}
        root = _recorded_root(config.rootpath, {item.path for item in items}, files)
        paths = {file: _without_prefix(file, root) for file in files}
        chosen = _by_address(self.selected, paths)
        known = _by_address(self.candidates, paths) | chosen
        found = {item: _address_of(item, root) for item in items}
        present = set(found.values())
        # A parameter's id may differ in every run. Such a test runs, as new.
        renamed = {key.partition("[")[0] for key in present if key not in known}
        listed = self._fully_listed(config)
        stale = [
            test
            for key, test in chosen.items()
            if key not in present and key.partition("[")[0] not in renamed
            if (file := root / split_node_id(test)[0]) in listed or not _exists(file)
        ]
        dropped = (present & known.keys()) - chosen.keys()
        if config.getoption("lf", False):
            failed = config.cache.get("cache/lastfailed", {})
            dropped -= {key for item, key in found.items() if item.nodeid in failed}
        refusal = ""
        if len(stale) == len(chosen) and not session.testsfailed:
            refusal = "none of the selected tests exists here; select again from fresh data"
            dropped = present
        config.hook.pytest_deselected(items=[item for item in items if found[item] in dropped])
        items[:] = [item for item in items if found[item] not in dropped]
        selected = sum(found[item] in chosen for item in items)
        self.summary = _Summary(
            selected=selected,
            new=sum(found[item] not in known for item in items),
            deselected=len(found) - len(items),
            stale=stale,
            refusal=refusal,
        )
        if hasattr(config, "workeroutput"):
            config.workeroutput["qwright"] = self.summary

    def _fully_listed(self, config: pytest.Config) -> set[Path]:
        """The files of which this session saw every test. Only there can one be missing."""
        if config.getoption("lf", False):
            return set()
        named = [split_node_id(argument)[0] for argument in config.args if "::" in argument]
        partly = {(config.invocation_params.dir / file).resolve() for file in named}
        return {p for p in self.collected - self.uncollectable if p.resolve() not in partly}

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.summary = getattr(node, "workeroutput", {}).get("qwright", self.summary)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.summary and self.summary["refusal"]:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not (summary := self.summary):
            return
        write, stale = terminalreporter.write_line, summary["stale"]
        if summary["refusal"]:
            write(f"qwright: {summary['refusal']}", red=True)
        else:
            write(
                f"qwright: {summary['selected']} selected, {summary['new']} new (or skipped in "
                f"the data), {summary['deselected']} left out"
            )
        if stale:
            write(f"qwright: warning: {len(stale)} stale (selected, but not found):", yellow=True)
            for test in stale[:_STALE_SHOWN]:
                write(f"  {test}", yellow=True)


def _read_ids(path: Path) -> list[str]:
    try:
        ids = map(clean_id, path.read_text("utf-8-sig").splitlines())
    except (OSError, UnicodeDecodeError) as error:
        raise pytest.UsageError(
            f"qwright: cannot read {path.name}; give the --out folder of a run ({error})"
        ) from error
    return [_QUALIFIER.sub("", test) if ".py::" in test else test for test in ids if test]


def _by_address(ids: list[str], paths: dict[str, str]) -> dict[str, str]:
    """Ids by address, since JUnit XML does not say where a file's path ends and a class begins."""
    parts = (test.partition("::") for test in ids)
    return {address(test): test for test in (paths[f] + mark + name for f, mark, name in parts)}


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
