"""Credits the lines that run to their owner, with coverage.py's tracer in C.

The tracer is driven directly. coverage.py's own collector writes to a database at every test, may
choose a core that reports a line only once, and cannot be nested with pytest-cov's.
"""

from __future__ import annotations

import sys
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from coverage.tracer import CFileDisposition, CTracer

from .project import Project


class Tracer:
    """Traces all threads, and calls `on_call` as each Python function starts."""

    def __init__(self, project: Project, on_call: Callable[[FrameType], None]) -> None:
        self.project, self.on_call = project, on_call
        # By file and packed jump, the owners that made it.
        self.jumps: dict[str, dict[int, array[int]]] = {}
        self._fresh: dict[str, set[Any]] = {}
        self._dispositions: dict[str, Any] = {}
        # All are kept, since one that is freed turns off whichever tracer is running.
        self._tracers: list[Any] = []
        self._main: Any = None
        self._outer: Any = None
        self._outer_names: dict[str, str] = {}

    def start(self) -> None:
        """Take the place of the present tracer, unless this one has it already."""
        present = sys.gettrace()
        if present is not None and present is self._main:
            return
        self._previous = present, vars(threading)["_trace_hook"]
        # A thread has one tracer. If it was pytest-cov's, that is handed what it would have seen.
        if isinstance(present, CTracer):
            self._outer = present
            self._dispositions.clear()
        threading.settrace(self._start_in_thread)
        self.restore()

    def stop(self) -> None:
        sys.settrace(None)
        for tracer in self._tracers:
            tracer.stop()
        threading.settrace(self._previous[1])
        sys.settrace(self._previous[0])

    def restore(self) -> bool:
        """Take over again if something put the tracer aside, and say whether it had."""
        if self._main is not None and sys.gettrace() is self._main:
            return False
        self._main = self._new_tracer().start()
        return True

    def credit(self, owner: int) -> bool:
        """Give the owner what ran since the last call, and say whether the project's code did."""
        ran = False
        for name, live in [pair for pair in self._fresh.copy().items() if pair[1]]:
            # Running frames hold the set itself, and other threads may be adding to it.
            jumps = live.copy()
            live -= jumps
            if path := self.project.path_of(name):
                ran = True
                owners = self.jumps.get(path) or defaultdict(partial(array, "I"))
                self.jumps[path] = owners
                for jump in jumps:
                    owners[jump].append(owner)
            if name in self._outer_names:
                seen = jumps if self._outer.trace_arcs else self._lines(jumps)
                self._outer.data.setdefault(self._outer_names[name], set()).update(seen)
        return ran

    def unpack(self, jump: int) -> tuple[int, int]:
        """The two lines of a jump, which the tracer packs side by side before their signs."""
        bits = self._line_bits
        signs, end, start = jump >> 2 * bits, jump >> bits & ~(-1 << bits), jump & ~(-1 << bits)
        return -start if signs & 1 else start, -end if signs & 2 else end

    def _lines(self, jumps: set[int]) -> set[int]:
        return {line for jump in jumps for line in self.unpack(jump) if line > 0}

    def calibrate(self) -> float:
        """Trace a known function, to check the tracer. Returns the seconds that a call costs."""
        sample: dict[str, Any] = {"__file__": __file__}
        exec(compile(_SAMPLE, "<qwright>", "exec"), sample)
        self._dispositions["<qwright>"] = _disposition("<qwright>")
        traced = min(_time(sample["run"]) for _ in range(3))
        sys.settrace(None)
        plain = min(_time(sample["run"]) for _ in range(3))
        self.restore()
        # The width of a line differs between versions. The highest bit is the sign of an exit.
        jumps = self._fresh.pop("<qwright>", set())
        self._line_bits = max(max(jumps, default=0).bit_length() // 2 - 1, 0)
        if self._lines(jumps) != _SAMPLE_LINES:
            raise ImportError("this version's tracer is not understood")
        return max(traced - plain, 0.0) / _SAMPLE_CALLS

    def _new_tracer(self) -> Any:
        tracer: Any = CTracer()
        tracer.data, tracer.trace_arcs, tracer.file_tracers = self._fresh, True, {}
        tracer.should_trace, tracer.should_trace_cache = self._should_trace, self._dispositions
        tracer.should_start_context, tracer.concur_id_func = self.on_call, None
        # Each file's set exists before the tracer looks for it, so nothing needs a lock.
        tracer.lock_data = tracer.unlock_data = int
        self._tracers.append(tracer)
        return tracer

    def _start_in_thread(self, frame: FrameType, event: str, argument: Any) -> Any:
        sys.settrace(None)
        return self._new_tracer().start()(frame, event, argument)

    def _should_trace(self, filename: str, frame: FrameType) -> Any:
        name = self.project.true_name(filename, frame)
        if self._outer and (theirs := self._outer.should_trace(filename, frame)).trace:
            self._outer_names[name] = theirs.source_filename
        if not (name in self._outer_names or self.project.path_of(name)):
            return None
        self._fresh.setdefault(name, set())
        return _disposition(name)


def _disposition(name: str) -> Any:
    disposition = CFileDisposition()
    disposition.trace, disposition.source_filename = True, name
    disposition.file_tracer, disposition.has_dynamic_filename = None, False
    return disposition


def _time(function: Callable[[], None]) -> float:
    began = time.thread_time()
    function()
    return time.thread_time() - began


_SAMPLE_CALLS = 500
_SAMPLE_LINES = {3, 5, 6, 9, 10}
_SAMPLE = f"""
def step(number):
    if number < 0:
        return 0
    double = 2 * number
    return double

def run():
    for number in range({_SAMPLE_CALLS}):
        step(number)
"""
