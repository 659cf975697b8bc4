"""Which isolation this machine offers, and what a confined interpreter is allowed to see."""

import functools
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from qwright.errors import InputError
from qwright.sandbox.syscalls import syscall_filter

Isolation = Literal["bubblewrap", "landlock", "none"]

PACKAGE = Path(__file__).resolve().parents[1]
# The interpreter itself: a virtual environment's launcher would need that folder to be visible.
PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
# Within the scratch folder.
NUMBA_CACHE = ".numba"
_SYSTEM_FILES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache")
_PROCESSOR_FACTS = "/sys/devices/system/cpu"
# Landlock governs truncation from this version on (Linux 6.2).
_LANDLOCK_ABI = 3


@functools.cache
def best_isolation() -> Isolation:
    """The strongest isolation that works here."""
    if sys.platform != "linux":
        return "none"
    try:
        syscall_filter()
    except (ImportError, OSError, RuntimeError):
        return "none"
    if bubblewrap_works():
        return "bubblewrap"
    return "landlock" if landlock_works() else "none"


def require_isolation(allow_unisolated: bool) -> None:
    """Refuse to go on with model-written code where nothing would confine it."""
    if best_isolation() == "none" and not allow_unisolated:
        raise InputError(
            "This machine has no sandbox (it needs Linux with libseccomp, and bubblewrap or "
            "Landlock), so model-written code is not run. --allow-unsandboxed-code runs it "
            "anyway, with full access to your files and network."
        )


def bubblewrap_works() -> bool:
    """Whether bubblewrap can start the interpreter; containers often forbid its namespaces."""
    if shutil.which("bwrap") is None:
        return False
    command = [*bubblewrap_command(runtime_paths(), []), str(PYTHON), "-S", "-c", ""]
    return subprocess.run(command, env={}, capture_output=True, check=False).returncode == 0


def landlock_works() -> bool:
    """Whether the kernel offers a recent enough Landlock."""
    try:
        from landlock import landlock_abi_version

        return bool(landlock_abi_version() >= _LANDLOCK_ABI)
    except (ImportError, OSError):
        return False


def bubblewrap_command(readable: Iterable[Path], writable: Iterable[Path]) -> list[str]:
    """The command prefix for an empty root, with no network, that holds only these paths."""
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent"]
    command += ["--cap-drop", "ALL", "--proc", "/proc", "--remount-ro", "/proc"]
    for device in ("/dev/null", "/dev/urandom"):
        command += ["--dev-bind", device, device]
    # Sorted, so that a folder is mounted before anything inside it.
    for option, paths in (("--ro-bind", readable), ("--bind", writable)):
        for path in sorted(set(paths)):
            command += [option, str(path), str(path)]
    return [*command, "--remount-ro", "/"]


def site_folders() -> list[Path]:
    """The folders of installed libraries, without the working folder or editable checkouts."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    folders += [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")]
    return list(dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()))


def runtime_paths() -> list[Path]:
    """What Python needs in order to run Qwright: the interpreter, libraries and this package."""
    prefix = Path(sys.base_prefix).resolve()
    paths = [PYTHON, prefix / "lib", prefix / sys.platlibdir, *site_folders(), PACKAGE]
    paths += map(Path, (*_SYSTEM_FILES, _PROCESSOR_FACTS))
    return [path for path in paths if path.exists()]


def environment(scratch: Path) -> dict[str, str]:
    """The child's whole environment: nothing of the user's but a thread count."""
    # Each thread's stack counts as memory, so a large machine must not start one a core.
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    threads = wanted if wanted.isdecimal() else str(min(os.cpu_count() or 1, 4))
    variables = {
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch)),
        **dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"), threads),
        "OPENBLAS_NUM_THREADS": "1",
        "QISKIT_PARALLEL": "FALSE",
        # Without this, importing Qiskit reserves 1 GB.
        "MIMALLOC_ARENA_RESERVE": "64MiB",
        "NUMBA_CACHE_DIR": str(scratch / NUMBA_CACHE),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
    }
    if sys.platform == "win32":
        variables["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    return variables
