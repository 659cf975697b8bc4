"""The sandbox's own cache of bytecode and compiled kernels.

Only trusted runs may write to it, and the parent process never loads anything from it.
"""

import hashlib
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from qwright.sandbox.isolation import PACKAGE


def cache_folder(scratch: Path) -> Path:
    """This installation's cache, or one that lasts for a run where no home can be written."""
    installation = hashlib.sha256(f"{sys.prefix}\0{PACKAGE}".encode()).hexdigest()[:16]
    folder = platformdirs.user_cache_path("qwright") / "sandbox" / installation
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = scratch / ".cache"
        folder.mkdir()
    return folder.resolve()


def numba_cache(cache: Path, scratch: Path, trusted: bool) -> Path:
    """Numba reads only a cache that it can write, so untrusted code gets a copy to throw away."""
    if trusted:
        return cache / "numba"
    # A cache that is absent, or that another run is replacing, only costs a compilation.
    with suppress(OSError):
        shutil.copytree(cache / "numba", scratch / ".numba")
    return scratch / ".numba"
