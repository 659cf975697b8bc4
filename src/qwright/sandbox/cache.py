"""Caches that spare the sandbox from compiling, none of which it can turn against the parent."""

import hashlib
import shutil
import sys
import tempfile
from pathlib import Path

import platformdirs

from qwright.sandbox.isolation import PACKAGE


def bytecode_folder(scratch: Path) -> Path:
    """Where trusted runs keep the bytecode that libraries lack; only the sandbox loads it."""
    installation = hashlib.sha256(f"{sys.prefix}\0{PACKAGE}".encode()).hexdigest()[:16]
    folder = platformdirs.user_cache_path("qwright") / f"bytecode-{installation}"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        # With no home to write in, the cache lasts for one run.
        folder = scratch / ".bytecode"
        folder.mkdir()
    return folder.resolve()


def private_copy(numba_cache: Path | None, scratch: Path) -> Path:
    """Numba reads only a cache that it can write, so the sandbox gets a copy to throw away."""
    copy = scratch / ".numba"
    if numba_cache is not None:
        shutil.copytree(numba_cache, copy)
    return copy
