"""Compiled kernel code, kept for processes that cannot keep their own, such as the sandbox's."""

import contextlib
import hashlib
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import platformdirs

_COMPILE = "from qwright.solver.kernel import compile_loops; compile_loops()"


def warm() -> Path | None:
    """A folder of compiled code for NUMBA_CACHE_DIR, or None where none can be written.

    Numba unpickles its cache, so untrusted code gets a copy, and never this folder itself.
    """
    folder = platformdirs.user_cache_path("qwright") / f"kernel-{_fingerprint()}"
    ready = folder / "ready"
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        if not ready.exists():
            folder.mkdir(parents=True, exist_ok=True)
            subprocess.run(
                [sys.executable, "-P", "-c", _COMPILE],
                env=os.environ | {"NUMBA_CACHE_DIR": str(folder)},
                capture_output=True,
                check=True,
            )
            ready.touch()
        return folder
    return None


def _fingerprint() -> str:
    """Changes whenever the compiled code goes stale; the host stands for its processor."""
    source = Path(__file__).with_name("kernel_loops.py")
    code = source.read_bytes() + source.with_name("kernel_vectors.py").read_bytes()
    facts = (source, source.stat().st_mtime, code, version("numba"), sys.version, platform.node())
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
