"""The clock of every deadline. It stands still while a job waits for a device."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_waited = 0.0


def now() -> float:
    """Like `time.monotonic`, less the waits."""
    return time.monotonic() - _waited


@contextmanager
def stopped() -> Iterator[None]:
    """What happens inside takes no time."""
    global _waited
    began = time.monotonic()
    try:
        yield
    finally:
        _waited += time.monotonic() - began
