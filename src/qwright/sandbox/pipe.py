"""Runs inside the sandbox: asks the parent, in a marked line of standard output."""

import os
import sys
import threading

MARK = b"\x1eqwright "

# Whether a parent serves this process's requests.
connected = False
_turn = threading.Lock()


def ask(request: bytes) -> bytes:
    """Neither the request nor the reply holds a line break."""
    with _turn, os.fdopen(1, "wb", closefd=False) as parent:
        parent.write(b"\n" + MARK + request + b"\n")
        parent.flush()
        return sys.stdin.buffer.readline()
