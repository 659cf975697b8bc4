"""Each guard, under each back end, against files and listeners that the test itself sets up."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from qwright.sandbox import cache, isolation
from qwright.sandbox.watch import Limits

pytestmark = pytest.mark.usefixtures("backend")

ATTEMPTS = """
import json, os, sys
target = sys.argv[1]
succeeded = []
for statement in json.loads(sys.argv[2]):
    try:
        exec(statement)
        succeeded.append(statement)
    except OSError:
        pass
print(json.dumps(succeeded))
"""
CHANGES = [
    "open(target, 'a').write('x')",
    "os.truncate(target, 0)",
    "os.open(target, os.O_RDONLY | os.O_TRUNC)",
    "os.chmod(target, 0o777)",
    "os.fchmod(os.open(target, os.O_RDONLY), 0o777)",
    "os.chown(target, os.getuid(), os.getgid())",
    "os.utime(target, (0, 0))",
    "os.setxattr(target, 'user.mark', b'x')",
    "os.link(target, 'linked')",
    "open(target + '.new', 'w')",
    "os.rename(target, 'moved')",
    "os.remove(target)",
]


@pytest.fixture
def succeeded(run):
    def attempt(statements, target="", **options):
        execution = run(ATTEMPTS, target, json.dumps(statements), **options)
        assert execution.failure is None
        return json.loads(execution.stdout)

    return attempt


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "data" / "file.txt"
    path.parent.mkdir()
    path.write_text("kept")
    return path


def test_the_chosen_back_end_runs_the_script_with_a_scratch_folder(run, backend):
    execution = run("open('note', 'w').write('hi'); print(open('note').read())")
    assert (execution.stdout, execution.isolation) == ("hi\n", backend)


def test_a_file_that_is_no_input_can_be_neither_read_nor_changed(succeeded, file):
    before = file.stat()
    reads = ["open(target).read()", "os.listdir(os.path.dirname(target))"]
    assert succeeded(reads + CHANGES, file) == []
    assert file.stat() == before


@pytest.mark.parametrize("as_folder", [False, True])
def test_an_input_can_be_read_but_not_changed(succeeded, file, as_folder):
    before, read = file.stat().st_ctime_ns, "assert open(target).read() == 'kept'"
    assert succeeded([*CHANGES, read], file, inputs=[file.parent if as_folder else file]) == [read]
    assert file.stat().st_ctime_ns == before


def test_a_link_in_an_input_folder_leads_nowhere(succeeded, file, tmp_path):
    (tmp_path / "given").mkdir()
    link = tmp_path / "given" / "link"
    link.symlink_to(file)
    assert succeeded(["open(target).read()"], link, inputs=[link.parent]) == []


def test_the_package_is_visible_and_the_rest_of_the_checkout_is_not(succeeded):
    assert succeeded(["import qwright.errors", "open(target)"], __file__) == [
        "import qwright.errors"
    ]


def test_a_folder_on_the_parents_import_path_stays_hidden(succeeded, file, monkeypatch):
    monkeypatch.syspath_prepend(file.parent)
    monkeypatch.chdir(file.parent)
    assert succeeded(["open(target)"], file) == []


def test_untrusted_code_writes_to_no_cache(succeeded, file, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    folder, write = cache.bytecode_folder(tmp_path), "open(target + '/mark', 'w')"
    assert succeeded([write], folder) == []
    assert succeeded([write], folder, trusted=True) == [write]
    change = "assert open(os.environ['NUMBA_CACHE_DIR'] + '/file.txt', 'r+').truncate(0) == 0"
    assert succeeded([change, write], file.parent, numba_cache=file.parent) == [change]
    assert file.read_text() == "kept"


def test_even_trusted_code_cannot_write_into_the_installation(succeeded):
    opening = "os.open(target, os.O_WRONLY)"
    assert succeeded([opening], isolation.PACKAGE / "py.typed", trusted=True) == []


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_a_loopback_listener_is_out_of_reach(succeeded, kind):
    with socket.socket(socket.AF_INET, getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        connect = f"import socket; socket.socket(type=socket.{kind}).connect(eval(target))"
        assert succeeded([connect], listener.getsockname()) == []


def test_a_unix_socket_in_an_input_folder_is_out_of_reach(succeeded):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/s")
        listener.listen()
        connect = "import socket; socket.socket(socket.AF_UNIX).connect(target)"
        assert succeeded([connect], f"{folder}/s", inputs=[Path(folder)]) == []


def test_the_environment_holds_nothing_of_the_users(run, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", "made-up-value")
    execution = run("import os; print(os.environ, open('/proc/self/environ').read())")
    assert "PYTHONHASHSEED" in execution.stdout
    assert "made-up-value" not in execution.stdout


def test_another_process_can_be_neither_signalled_nor_read(succeeded):
    statements = [
        "os.kill(int(target), 15)",
        "os.pidfd_open(int(target))",
        "os.setpriority(os.PRIO_PROCESS, int(target), 19)",
        "import resource; resource.prlimit(int(target), resource.RLIMIT_CORE, (0, 0))",
        "import fcntl; fcntl.fcntl(1, fcntl.F_SETOWN, int(target))",
        "open(f'/proc/{target}/environ').read()",
    ]
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        assert succeeded(statements, other.pid) == []
        assert other.poll() is None
        other.communicate(b"\n")


def test_threads_start_but_processes_do_not(succeeded):
    thread = "import threading; threading.Thread(target=int).start()"
    processes = [
        "os.fork() or os._exit(0)",
        "os.posix_spawn(sys.executable, [sys.executable, '-V'], {})",
        "os.execv(sys.executable, [sys.executable, '-V'])",
    ]
    assert succeeded([thread, *processes]) == [thread]


def test_memory_cannot_be_had_past_the_limit(run, succeeded):
    limits = Limits(memory_mb=64)
    execution = run("bytearray(128 * 2**20)", limits=limits)
    assert (execution.ending, execution.failure) == (
        "memory",
        "The code needed more than its 64 MB of memory.",
    )
    assert succeeded(["import mmap; mmap.mmap(-1, 2**20)", "os.memfd_create('m')"]) == []
    lift = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))"
    assert run(lift, limits=limits).ending == "error"


def test_a_librarys_own_words_for_lack_of_memory_are_understood(run):
    words = "OpenBLAS error: Memory allocation still failed after 10 retries, giving up."
    assert run(f"raise SystemExit({words!r})").ending == "memory"


def test_peak_memory_is_the_childs_own(run):
    execution = run("import time; held = b'x' * (60 * 2**20); time.sleep(0.5)")
    assert 60 < execution.peak_memory_mb < 100


def test_the_clock_stops_code_that_has_closed_its_pipes(run):
    source = "import os, time; os.close(1); os.close(2); time.sleep(20)"
    assert run(source, limits=Limits(seconds=0.3)).ending == "timeout"


@pytest.mark.parametrize(
    "source",
    [
        "print('x' * 3 * 2**20)",
        "import sys; print('x' * 3 * 2**20, file=sys.stderr)",
        "open('big', 'wb').write(bytes(3 * 2**20))",
        "import time\nfor n in range(6): open(str(n), 'wb').write(bytes(2**19))\ntime.sleep(20)",
    ],
)
def test_output_and_files_are_capped(run, source):
    assert run(source, limits=Limits(output_mb=1)).ending == "output"


def test_qiskit_aer_and_numba_work_inside(run):
    execution = run("""
        import numba
        from qiskit import QuantumCircuit
        from qiskit_aer.primitives import SamplerV2
        circuit = QuantumCircuit(2)
        circuit.x(numba.njit(lambda: 0)())
        circuit.measure_all()
        print(SamplerV2().run([circuit], shots=8).result()[0].join_data().get_counts())
    """)
    assert (execution.stdout, execution.stderr) == ("{'01': 8}\n", "")


def test_the_scratch_folder_is_removed(run):
    scratch = run("import os; os.mkdir('kept'); print(os.getcwd())").stdout.strip()
    assert os.sep in scratch
    assert not Path(scratch).exists()
