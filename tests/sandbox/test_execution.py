import errno
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from qwright.errors import InputError
from qwright.model import Model
from qwright.sandbox import isolation
from qwright.sandbox.checks import compile_check
from qwright.sandbox.functions import call_each
from qwright.sandbox.watch import Limits
from qwright.settings import Settings


def test_fifty_megabytes_of_json_come_back(run):
    execution = run("import json; print(json.dumps(['x' * 998] * 52_500))")
    assert len(json.loads(execution.stdout)) == 52_500


def test_progress_arrives_line_by_line_without_terminal_controls(run):
    lines = []
    run("import sys; print('one\\n\\x1b[2Jtwo', file=sys.stderr)", on_progress=lines.append)
    assert lines == ["one", "[2Jtwo"]


def test_a_failure_names_the_codes_own_lines_and_no_host_path(run, tmp_path):
    data = tmp_path / "data.json"
    data.write_text("{")
    source = "import sys\nprint('0.3 s', file=sys.stderr)\nraise KeyError(sys.argv[1], object())"
    assert run(source, data, inputs=[data]).failure == (
        "The code ended with exit status 1. Traceback (this code's own lines):\n"
        "  line 3, in <module>: raise KeyError(sys.argv[1], object())\n"
        "KeyError: ('data.json', <object object>)"
    )


def test_an_exit_status_and_its_message_are_kept(run):
    execution = run("import sys; print('no such column', file=sys.stderr); sys.exit(2)")
    assert (execution.ending, execution.exit_code) == ("error", 2)
    assert execution.failure.endswith("no such column")


def test_a_missing_input_is_named(run, tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv does not exist"):
        run("", inputs=[tmp_path / "gone.csv"])


def test_without_isolation_only_trusted_or_allowed_code_runs(run, monkeypatch):
    monkeypatch.setattr(isolation, "best_isolation", lambda: "none")
    for refused in (
        lambda: run(""),
        lambda: compile_check(""),
        lambda: call_each("", "f", [[]], Settings()),
    ):
        with pytest.raises(InputError, match="--allow-unsandboxed-code"):
            refused()
    assert run("print(1)", trusted=True).isolation == "none"
    assert run("print(1)", allow_unisolated=True).stdout == "1\n"


def test_the_package_imports_without_the_modules_that_only_linux_has():
    absent = ["fcntl", "termios", "resource", "landlock", "pyseccomp"]
    code = (
        f"import sys, psutil, subprocess; sys.modules.update(dict.fromkeys({absent}));"
        "import qwright.sandbox.functions, qwright.sandbox.isolation as i;"
        "print(i.best_isolation())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "none\n"


def test_a_function_returns_a_model_whatever_it_prints():
    source = """
import sys
from dataclasses import dataclass
from qwright.model import Model, dot

@dataclass
class Item:
    value: "int"

def build(instance):
    print('{"value": "forged"}')
    print("noise", file=sys.__stdout__, flush=True)
    model = Model()
    model.maximize(dot([Item(v).value for v in instance["values"]], model.binaries(["a", "b"])))
    return model

if __name__ == "__main__":
    sys.exit(1)
"""
    [call] = call_each(source, "build", [[{"values": [2, 5]}]], Settings())
    assert Model.from_json(call.value).evaluate([0, 1]) == 5


def test_calls_fail_one_by_one_and_share_no_state():
    source = "seen = []\ndef f(x):\n    seen.append(x)\n    return len(seen) // x"
    first, second, third = call_each(source, "f", [[1], [0], [1]], Settings())
    assert (first.value, third.value) == (1, 1)
    assert second.failure.splitlines()[1] == "  line 4, in f: return len(seen) // x"


def test_answers_before_a_timeout_are_kept():
    source = "import time\ndef f(x):\n    time.sleep(x)\n    return x"
    done, late, skipped = call_each(source, "f", [[0], [30], [0]], Settings(sandbox_seconds=2))
    assert done.value == 0
    assert "time limit" in late.failure
    assert skipped.failure.startswith("Not run")


@pytest.mark.parametrize(
    ("source", "failure"),
    [
        ("def g(): pass", "no function named f"),
        ("def f(): return object()", "holds a object, which JSON cannot carry"),
        ("import sys\ndef f(): sys.exit(3)", "SystemExit: 3"),
        ("def f(): return f()", "RecursionError"),
        ("import os\ndef f(): pass", "line 1: importing os is not allowed"),
    ],
)
def test_a_call_says_why_it_failed(source, failure):
    assert failure in call_each(source, "f", [[]], Settings())[0].failure


def test_a_function_reads_the_inputs_that_it_is_given(tmp_path):
    (tmp_path / "n.txt").write_text("7")
    source = "def f(path): return int(open(path).read())"
    [call] = call_each(source, "f", [[str(tmp_path / "n.txt")]], Settings(), inputs=[tmp_path])
    assert call.value == 7


ASKING = """
    from qwright.sandbox.pipe import ask
    print("before", end="")
    print(len(ask(b"x" * 700_000)), len(ask(b"x" * 700_000)))
"""


def test_requests_are_served_and_do_not_count_as_output(run):
    ran = run(ASKING, serve=lambda request: request.strip() * 2, limits=Limits(output_mb=1))
    assert ran.stdout.split()[-1] == "1400001"


def test_ctrl_c_while_serving_ends_the_child_and_its_scratch_folder(run, tmp_path, monkeypatch):
    def interrupted(request):
        raise KeyboardInterrupt

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt):
        run(ASKING, serve=interrupted)
    assert set(psutil.Process().children()) <= before
    assert not list(tmp_path.iterdir())


def test_a_full_temporary_folder_gets_one_true_line(run, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copy", full)
    with pytest.raises(InputError, match=r"temporary folder \(No space left on device\)"):
        run("", numba_cache=Path(__file__).parent)
