"""`--qwright-record`: the hooks that mark off and time each test and each shared fixture."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .assembly import add_runs, assemble
from .fingerprints import Start
from .identity import clean_id
from .project import Project
from .recording import LAST_RECORDING, Recording, RecordingError
from .summary import Summary

if TYPE_CHECKING:
    from .observer import Observer

Wrapper = Generator[None, Any, None]
# However many calls a test made, at least this share of its CPU time is taken for its own.
_LEAST_SHARE = 0.15


class Recorder:
    """Each process records its own part of a run, and the first one joins the parts."""

    def __init__(self, config: pytest.Config, folder: Path, options: Any, summary: Summary) -> None:
        self.config, self.folder, self.summary = config, folder, summary
        self.traced = not options.qwright_untraced
        self.project = Project(config.rootpath)
        try:
            if not self.traced:
                Recording.load(folder)
            folder.mkdir(parents=True, exist_ok=True)
        except (RecordingError, OSError) as error:
            raise pytest.UsageError(f"qwright: cannot record to {folder}: {error}") from error
        self.start = Start(config, options)
        self.files = self.start.files() if self.traced else {}
        self.parts: list[dict[str, Any]] = []
        self.tests: dict[str, dict[str, Any]] = {}
        self.fixtures: list[tuple[str, str, int]] = []
        self.collected: list[str] = []
        self.reports: list[Any] = []
        # The owners that are under way, innermost last; each one's time; the owners that it needs.
        self.stack, self.seconds = [0], [0.0]
        self.needs: dict[int, set[int]] = defaultdict(set)
        self.alive: dict[object, int] = {}
        self.observer = self._observe() if self.traced else None
        self.since = self._clocks()
        # A conftest.py that fails ends the run before any other hook.
        config.add_cleanup(self._abandon)

    def _observe(self) -> Observer:
        try:
            from .observer import Observer

            return Observer(self.project)
        except ImportError as error:
            raise pytest.UsageError(
                f"qwright: recording needs coverage.py with its C extension ({error})"
            ) from error

    # In a worker of xdist, pytest-cov starts only in this hook.
    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self) -> None:
        if self.observer:
            self.observer.tracer.start()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.collected.append(clean_id(item.nodeid))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self.reports = []
        owner = self._enter(self._new_owner())
        if self.observer and not isinstance(item, pytest.Function):
            self.observer.inputs.unseen("is not a Python function")
        yield
        self._leave(owner)
        if any(report.when == "teardown" for report in self.reports):
            self.tests[clean_id(item.nodeid)] = {
                "owner": owner,
                "outcome": _outcome(self.reports),
                "markers": sorted({marker.name for marker in item.iter_markers()}),
            }

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.stack[-1]:
            self.reports.append(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Wrapper:
        # Only this private list holds the fixtures that a test asked for as it ran.
        used = getattr(getattr(item, "_request", None), "_fixture_defs", {}).values()
        self.needs[self.stack[-1]].update(self.alive[each] for each in used if each in self.alive)
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if request.scope == "function":
            yield
            return
        owner = self.alive[fixturedef] = self._new_owner()
        self.needs[self.stack[-1]].add(owner)
        case = f"[{request.param_index}]" if hasattr(request, "param") else ""
        home = request.node.nodeid or fixturedef.baseid
        name = f"{home}::{fixturedef.argname}{case}".lstrip(".:")
        self.fixtures.append((clean_id(name), request.scope, owner))
        before = set(request._fixture_defs)
        self._enter(owner)
        yield
        self._leave(owner)
        asked = (each for key, each in request._fixture_defs.items() if key not in before)
        self.needs[owner].update(self.alive[each] for each in asked if each in self.alive)
        # Finalizers run last to first, so this one comes just before the fixture's own teardown.
        fixturedef.addfinalizer(lambda: self._tear_down(owner))

    def _tear_down(self, owner: int) -> None:
        if self.observer and owner in self.observer.busy:
            self.observer.origins.settle(lasting=True)
        self._enter(owner)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if (owner := self.alive.pop(fixturedef, None)) is not None:
            self._leave(owner)

    # Innermost, so that it hands the tracer back before pytest-cov stops.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Wrapper:
        yield
        part = {
            "owners": len(self.seconds),
            "seconds": self.seconds,
            "needs": [(owner, sorted(needed)) for owner, needed in self.needs.items()],
            "tests": self.tests,
            "fixtures": self.fixtures,
            "collected": self.collected,
            **self._stop(),
        }
        # As JSON in every case, so that one process and many give the same data.
        text = json.dumps(part)
        getattr(self.config, "workeroutput", {})["qwright-part"] = text
        self.parts.append(json.loads(text))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if part := getattr(node, "workeroutput", {}).get("qwright-part"):
            self.parts.append(json.loads(part))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if hasattr(self.config, "workeroutput"):
            return
        count = len({test for part in self.parts for test in part["tests"]})
        if not count or exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            self.summary.say("nothing was recorded, since no run was completed", warning=True)
            return
        try:
            if self.traced:
                recording = assemble(self.parts, self.project, self.start, self.files, self.folder)
            else:
                recording = add_runs(Recording.load(self.folder), self.parts)
            recording.save(self.folder)
        except RecordingError as error:
            self.summary.refuse(str(error))
            return
        what = "" if self.traced else "the times and outcomes of "
        self.summary.say(f"recorded {what}{count} tests in {self.folder}")
        collected = max(len(set(part["collected"])) for part in self.parts)
        if self.traced and count < collected:
            self.summary.say(
                f"{collected - count} did not run, and will count as new", warning=True
            )
        elif self.traced and hasattr(self.config, "cache"):
            self.config.cache.set(LAST_RECORDING, str(self.folder))
        if self.traced and self.config.getoption("cov_context", None):
            self.summary.say("pytest-cov's contexts are not kept while recording", warning=True)

    def _abandon(self) -> None:
        self._stop()

    def _stop(self) -> dict[str, Any]:
        observer, self.observer = self.observer, None
        return observer.stop() if observer else {}

    def _new_owner(self) -> int:
        self.seconds.append(0.0)
        return len(self.seconds) - 1

    def _enter(self, owner: int) -> int:
        self._switch([*self.stack, owner])
        return owner

    def _leave(self, owner: int) -> None:
        if owner in self.stack:
            self._switch(self.stack[: self.stack.index(owner)])

    def _switch(self, stack: list[int]) -> None:
        wall, cpu, calls = (now - then for now, then in zip(self._clocks(), self.since))
        if self.observer:
            # Tracing slows calls, and leaves waiting and compiled code alone.
            wall -= min(calls * self.observer.seconds_per_call, (1 - _LEAST_SHARE) * min(cpu, wall))
            self.observer.switch(stack[-1])
        self.seconds[self.stack[-1]] += max(wall, 0.0)
        self.stack, self.since = stack, self._clocks()

    # Bound now, in a tuple, where a library that freezes time does not replace them.
    _CLOCKS = (time.perf_counter, time.process_time)

    def _clocks(self) -> tuple[float, ...]:
        calls = self.observer.origins.calls if self.observer else 0
        return self._CLOCKS[0](), self._CLOCKS[1](), calls


def _outcome(reports: list[Any]) -> str:
    if any(report.failed for report in reports):
        return "failed"
    if any(report.outcome == "rerun" for report in reports):
        return "flaky"
    # A test ran if one of its subtests did, or if it failed as expected.
    calls = [report for report in reports if report.when == "call"]
    ran = any(report.passed or hasattr(report, "wasxfail") for report in calls)
    return "passed" if ran else "skipped"
