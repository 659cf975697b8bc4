"""`run` on a real Dask scheduler and two workers."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support.cluster import dask_cluster, wait_until

from qwright.sandbox.execution import Sandbox
from qwright.sandbox.isolation import best_isolation
from qwright.solver.executors import run_each

pytestmark = pytest.mark.skipif(best_isolation() == "none", reason="no sandbox on this system")

RUN = ["run", "--example", "--decompose", "disjoint", "--json"]


def test_a_run_outlives_a_worker_and_gives_the_local_answer(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("QWRIGHT_WORKERS", "2")

    def kill_in_mid_run(worker):
        wait_until(psutil.Process(worker.pid).children)
        worker.kill()

    with dask_cluster(tmp_path) as cluster, ThreadPoolExecutor() as background:
        killing = background.submit(kill_in_mid_run, cluster.workers[0])
        spread = cli(*RUN, "--scheduler", cluster.address, "--out", "spread")
        killing.result()
    local = cli(*RUN, "--out", "local")
    assert (spread.status, local.status) == (0, 0)
    assert spread.json["quantum"]["blocks"] > 1
    assert spread.json["selected"] == local.json["selected"]
    stages = json.loads((tmp_path / "spread" / "record.json").read_text())["stages"]
    (runs,) = (stage["artifact"]["runs"] for stage in stages if stage["name"] == "execution")
    assert [(run["isolation"], run["failure"]) for run in runs] == [(best_isolation(), None)] * 2


def test_code_on_a_worker_reads_its_data_and_no_other_file(tmp_path):
    data, private = tmp_path / "data.txt", tmp_path / "private.txt"
    data.write_text("7")
    private.write_text("8")

    def show(file):
        return Sandbox(inputs=[data]).run(
            "import sys\nprint(open(sys.argv[1]).read())", [str(file)]
        )

    with dask_cluster(tmp_path) as cluster:
        results = run_each(show, [data, private], scheduler=cluster.address)
        runs = {result.index: result.value for result in results}
    assert (runs[0].stdout, runs[1].stdout) == ("7\n", "")
    assert runs[1].isolation == best_isolation()
    assert "private.txt" in runs[1].failure
