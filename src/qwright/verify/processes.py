"""Solvers in processes of their own, which a deadline or a signal can always stop.

HiGHS looks at its clock and its callbacks only between steps, one of which can take minutes, and
neither it nor CP-SAT lets Python handle a signal meanwhile.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Generic, Self, TypeVar, cast

Message = TypeVar("Message")
Task = Callable[[Callable[[Message], None]], None]

# How long past its own time limit a solver may take to hand over what it has.
GRACE_SECONDS = 1.0


class SolverProcesses(Generic[Message]):
    """Each task is handed a function to report with. Leaving the `with` block kills them all.

    A fork starts in milliseconds and shares the model. Only on Linux is one safe, so elsewhere a
    task gets a thread, which is abandoned instead.
    """

    def __init__(self) -> None:
        self.running: list[Connection] = []
        self._children: list[int] = []

    def start(self, task: Task[Message]) -> None:
        ours, theirs = Pipe()
        self.running.append(ours)
        # In a new thread HiGHS makes a new pool, where the parent's would have no workers.
        thread = threading.Thread(target=_work, args=(task, theirs), daemon=True)
        if sys.platform != "linux":
            thread.start()
        elif child := os.fork():
            self._children.append(child)
            theirs.close()
        else:
            try:
                for connection in self.running:
                    connection.close()
                thread.start()
                # The parent never writes, so this returns once it is gone, however it went.
                theirs.poll(None)
            finally:
                os._exit(0)

    def receive(self, until: float) -> Message | None:
        """The next report; None once it is `until`, or when a task has ended."""
        ready = wait(self.running, max(until - time.monotonic(), 0))
        if not ready:
            return None
        connection = cast(Connection, ready[0])
        try:
            message = connection.recv()
        except (EOFError, OSError):  # The solver crashed, or the system ended it.
            message = None
        if message is None:
            self.running.remove(connection)
            connection.close()
        if isinstance(message, Exception):
            raise message
        return cast(Message | None, message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        for connection in self.running:
            connection.close()


def _work(task: Task[Message], connection: Connection) -> None:
    with suppress(OSError):  # Nobody listens any more.
        try:
            task(connection.send)
        except MemoryError:
            pass
        except Exception as error:
            connection.send(error)
        connection.send(None)


def finish_by(deadline: float, work: Callable[[], Message]) -> Message:
    """Return what `work` returns. It should keep to the deadline, and is stopped if it does not."""
    with SolverProcesses[Message]() as processes:
        processes.start(lambda report: report(work()))
        if (result := processes.receive(deadline + GRACE_SECONDS)) is not None:
            return result
        raise TimeoutError if processes.running else ChildProcessError
