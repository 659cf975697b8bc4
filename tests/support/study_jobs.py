"""A run that ends as it is told to, for the study runner's own tests."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from qwright.errors import InputError, QwrightError
from qwright.record.folder import RunFolder
from qwright.record.schema import Result, Usage
from qwright.settings import load_settings


class Done(Result):
    def summary(self):
        return []


def start(*, ending, out, **settings):
    if ending == "refused":
        raise InputError("No such file.")
    arguments, chosen = {"ending": ending}, load_settings(**settings)
    _proceed(RunFolder.create(out, command="toy", arguments=arguments, inputs=[], settings=chosen))


def resume(folder):
    _proceed(RunFolder.reopen(Path(folder)))


def _proceed(run):
    def note(step):
        with (run.path / "steps").open("a") as steps:
            print(step, file=steps)
        return Usage()

    with run:
        run.stage("first", Usage, lambda: note("first"))
        ending = run.record.arguments["ending"]
        if ending == "error":
            raise QwrightError("It went wrong.")
        if ending == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if ending == "endless":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            run.write("pid", str(child.pid))
            child.wait()
        if ending == "interrupted" and not (run.path / "once").exists():
            run.write("once", "")
            raise KeyboardInterrupt
        run.stage("second", Usage, lambda: note("second"))
        run.finish(Done())
