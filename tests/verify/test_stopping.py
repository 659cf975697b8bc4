"""A solver that heeds neither its time limit nor a signal is stopped all the same."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from qwright.model import Model
from qwright.verify import highs_search
from qwright.verify.bracket import Bracket
from qwright.verify.processes import finish_by
from qwright.verify.reference import solve_exactly

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere solvers are threads")

STUCK = """
import os, time
from qwright.verify.processes import finish_by
finish_by(time.monotonic() + 600, lambda: print(os.getpid(), flush=True) or time.sleep(600))
"""


@pytest.fixture
def model():
    model = Model()
    model.maximize(0.5 * model.binary("x"))
    return model


def test_what_a_stuck_solver_had_reported_is_kept(monkeypatch, model):
    def stuck(model, deadline, settle_at, report):
        report(Bracket("HiGHS", whole=False, bound=-0.5, best=0.0, values=[0]))
        time.sleep(600)

    monkeypatch.setattr(highs_search, "search", stuck)
    before = psutil.Process().children()
    reference = solve_exactly(model, 1)
    assert (reference.objective, reference.bound, reference.proven) == (0, 0.5, False)
    assert reference.unproven_because == "reference_seconds ran out"
    assert set(psutil.Process().children()) <= set(before)


def test_cp_sat_stands_in_for_a_solver_that_crashes(monkeypatch, model):
    monkeypatch.setattr(highs_search, "search", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    reference = solve_exactly(model, 60)
    assert (reference.objective, reference.proven, reference.solver) == (0.5, True, "CP-SAT")


def test_a_solvers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        finish_by(time.monotonic() + 60, lambda: 1 / 0)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_caller_ends_the_solver(sent):
    # A shell starts background jobs with Ctrl-C ignored.
    script = f"import signal; signal.signal(2, signal.default_int_handler){STUCK}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as caller:
        assert int(caller.stdout.readline()) != caller.pid
        caller.send_signal(sent)
        # The pipe closes only once the solver, which shares it, has gone too.
        caller.communicate(timeout=60)
    assert caller.returncode == -sent
