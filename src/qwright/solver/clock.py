"""The clock of every deadline. It stands still while a job waits for a device."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

# The seconds waited so far, and the reading at which the clock is held.
_state = 0.0, math.inf


def now() -> float:
    """Like `time.monotonic`, less the waits."""
    waited, held = _state
    return min(time.monotonic() - waited, held)


def waited() -> float:
    return _state[0]


def discount(seconds: float) -> None:
    """Take out a wait that another process has measured."""
    global _state
    _state = _state[0] + seconds, _state[1]


@contextmanager
def stopped() -> Iterator[None]:
    """What happens inside takes no time."""
    global _state
    _state = _state[0], (held := now())
    try:
        yield
    finally:
        _state = time.monotonic() - held, math.inf
