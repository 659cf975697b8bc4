"""Watches a running child: collects its output, and stops it at the first limit that it passes."""

import io
import os
import re
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Literal, cast

import psutil
from pydantic import BaseModel, PositiveFloat, PositiveInt

from qwright.sandbox.pipe import MARK

MEGABYTE = 2**20
Overrun = Literal["timeout", "memory", "output"]

_TICK = 0.05
_LINE_BYTES = 16_384
_LINES_KEPT = 200
_MOST_THREADS = 256
_MOST_FILES = 2_000
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Limits(BaseModel, frozen=True):
    """What one run may use; `output_mb` caps what it prints, and apart from that its files."""

    seconds: PositiveFloat = 60.0
    memory_mb: PositiveInt = 2048
    output_mb: PositiveInt = 128


def printable(text: str) -> str:
    """The text without the control characters that would steer a terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def tell(child: subprocess.Popen[bytes], line: bytes) -> None:
    """A child that has ended has closed the pipe; its standard error says why."""
    assert child.stdin is not None
    with suppress(OSError):
        child.stdin.write(line + b"\n")
        child.stdin.flush()


class Watch:
    """One child process, from its task to its end.

    Requests are served in the calling thread, where Ctrl-C can interrupt them; another thread
    holds the child to its limits meanwhile.
    """

    def __init__(
        self,
        child: subprocess.Popen[bytes],
        limits: Limits,
        scratch: Path,
        now: Callable[[], float],
    ) -> None:
        self._now = now
        self.stdout = bytearray()
        self.stderr: deque[str] = deque(maxlen=_LINES_KEPT)
        self.peak_memory = 0
        self._child, self._limits, self._scratch = child, limits, scratch
        self._unreported: deque[str] = deque(maxlen=50 * _LINES_KEPT)
        self._stderr_bytes = 0
        self._family: list[psutil.Process] = []
        # None says that the child's output has ended.
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._ended = threading.Event()
        self._passed: Overrun | None = None

    def until_end(
        self,
        task: bytes,
        on_progress: Callable[[str], None] | None,
        serve: Callable[[bytes], bytes] | None,
        meanwhile: Callable[[], object],
    ) -> Overrun | None:
        """Wait for the child, and return the limit at which it was stopped, if any."""
        threads = [
            threading.Thread(target=f, daemon=True) for f in (self._out, self._err, self._patrol)
        ]
        for thread in threads:
            thread.start()
        try:
            tell(self._child, task)
            meanwhile()
            while self._child.poll() is None:
                self._report(on_progress)
                try:
                    request = self._requests.get(timeout=_TICK)
                except Empty:
                    continue
                if request is None:
                    self._child.wait()
                else:
                    tell(self._child, serve(request) if serve else b"")
        finally:
            self._ended.set()
            self._stop()
            for thread in threads:
                thread.join(timeout=5)
        self._report(on_progress)
        return self._passed or ("output" if self._printed_too_much() else None)

    def _patrol(self) -> None:
        deadline, ticks = self._now() + self._limits.seconds, 0
        while self._passed is None and not self._ended.wait(_TICK):
            ticks += 1
            self._passed = "timeout" if self._now() > deadline else self._overrun(ticks)
        self._stop()

    def _out(self) -> None:
        stream = cast(io.BufferedReader, self._child.stdout)
        most = self._limits.output_mb * MEGABYTE
        while not self._printed_too_much() and (line := stream.readline(most + 1)):
            # An honest child waits for each reply, so whatever piles up counts as printed.
            if line.startswith(MARK) and len(line) <= most and self._requests.empty():
                self._requests.put(line[len(MARK) :])
            else:
                self.stdout += line
        self._requests.put(None)

    def _err(self) -> None:
        stream = cast(io.BufferedReader, self._child.stderr)
        while not self._printed_too_much() and (raw := stream.readline(_LINE_BYTES)):
            self._stderr_bytes += len(raw)
            line = printable(raw.decode(errors="replace")).rstrip()
            self.stderr.append(line)
            self._unreported.append(line)

    def _report(self, on_progress: Callable[[str], None] | None) -> None:
        if on_progress is not None:
            for _ in range(len(self._unreported)):
                on_progress(self._unreported.popleft())

    def _printed_too_much(self) -> bool:
        return len(self.stdout) + self._stderr_bytes > self._limits.output_mb * MEGABYTE

    def _overrun(self, ticks: int) -> Overrun | None:
        if self._printed_too_much() or self._wrote_too_much():
            return "output"
        with suppress(psutil.Error):
            # Finding descendants scans every process, so it is done at ticks 1, 2, 4, 8...
            if ticks.bit_count() == 1:
                root = psutil.Process(self._child.pid)
                self._family = [root, *root.children(recursive=True)]
            memory = sum(process.memory_info().rss for process in self._family)
            threads = sum(process.num_threads() for process in self._family)
            self.peak_memory = max(self.peak_memory, memory)
            if memory > self._limits.memory_mb * MEGABYTE or threads > _MOST_THREADS:
                return "memory"
        return None

    def _wrote_too_much(self) -> bool:
        size = count = 0
        for folder, folders, files in os.walk(self._scratch):
            count += len(folders) + len(files)
            if count > _MOST_FILES:
                return True
            for name in files:
                with suppress(OSError):
                    size += Path(folder, name).lstat().st_size
        return size > self._limits.output_mb * MEGABYTE

    def _stop(self) -> None:
        for process in self._family[1:]:
            with suppress(psutil.Error):
                process.kill()
        self._child.kill()
