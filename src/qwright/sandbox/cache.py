"""Caches that spare the sandbox from compiling, none of which it can turn against the parent."""

import hashlib
import shutil
import sys
import tempfile
from contextlib import suppress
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


def private_copy(numba_cache: Path, copy: Path) -> None:
    """Numba reads only a cache that it can write, so the sandbox gets a copy to throw away."""
    for file in numba_cache.rglob("*"):
        target = copy / file.relative_to(numba_cache)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Another process may be renaming a file that it has just compiled.
        with suppress(FileNotFoundError, IsADirectoryError):
            shutil.copy(file, target)
