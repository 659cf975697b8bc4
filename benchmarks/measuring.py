"""Wall time and peak memory of a command, its sandboxed children included."""

import contextlib
import subprocess
import tempfile
import time

import psutil


def measure(command):
    """Return what the command printed, its seconds, and the most megabytes resident at once."""
    with tempfile.TemporaryFile("w+") as printed:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=printed, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        printed.seek(0)
        return printed.read(), seconds, peak / 2**20
