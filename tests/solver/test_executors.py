import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.cluster import dask_cluster, wait_until

from qwright.errors import InputError, QwrightError, RequirementError
from qwright.solver import executors
from qwright.solver.executors import run_each


def by_index(results):
    return sorted(results, key=lambda result: result.index)


def test_an_error_or_a_death_costs_only_its_own_item():
    def work(item):
        if item == "dies":
            os._exit(1)
        if item == "raises":
            raise RequirementError("too tight", "infeasible")
        return item.upper(), os.getpid()

    results = by_index(run_each(work, ["a", "dies", "raises", "b", "c"], workers=2))
    assert [result.value and result.value[0] for result in results] == ["A", None, None, "B", "C"]
    assert results[0].value[1] != os.getpid()
    assert "terminated" in str(results[1].error)
    assert (str(results[2].error), results[2].error.kind) == ("too tight", "infeasible")


def test_results_come_as_they_finish_and_closing_ends_the_rest(tmp_path):
    def work(seconds):
        (tmp_path / f"{seconds}-{os.getpid()}").touch()
        time.sleep(seconds)

    results = run_each(work, [600, 0], workers=2)
    assert next(results).index == 1
    wait_until(lambda: any(tmp_path.glob("600-*")))
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(tmp_path.glob("600-*")).name.split("-")[1]), 0)


def test_nothing_to_do():
    assert list(run_each(abs, [])) == []


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from qwright.solver.executors import run_each\n"
        "print([result.value for result in run_each(abs, [-1])])"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "[1]\n"


def test_dask_repeats_the_work_of_a_killed_worker(tmp_path):
    def work(item):
        if item == 0:
            raise InputError("bad item")
        (tmp_path / f"busy-{os.getpid()}").touch()
        while item > 1 and not (tmp_path / "go").exists():
            time.sleep(0.02)
        return item * item, os.getpid()

    with dask_cluster(tmp_path) as cluster:
        victim, survivor = cluster.workers
        results = run_each(work, range(8), scheduler=cluster.address)
        first = next(results)
        wait_until(Path(tmp_path / f"busy-{victim.pid}").exists)
        victim.kill()
        victim.wait()
        (tmp_path / "go").touch()
        failed, *done = by_index([first, *results])
    assert isinstance(failed.error, InputError)
    assert [result.value[0] for result in done] == [1, 4, 9, 16, 25, 36, 49]
    assert {result.value[1] for result in done[1:]} == {survivor.pid}


def test_a_lost_scheduler_ends_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 2)
    with dask_cluster(tmp_path) as cluster:
        results = run_each(time.sleep, [0, 600], scheduler=cluster.address)
        assert next(results).index == 0
        cluster.scheduler.kill()
        with pytest.raises(QwrightError, match="lost the Dask scheduler"):
            next(results)


def test_an_unreachable_scheduler_is_bad_input(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach a Dask scheduler at {address}"):
            list(run_each(abs, [1], scheduler=address))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"qwright\[dask\]"):
        list(run_each(abs, [1], scheduler="127.0.0.1:8786"))
