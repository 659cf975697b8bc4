"""`solve` and applications on a backend. IBM's service is a mock, behind its own client."""

import io
import json
import runpy
import shutil
import signal
import time
from pathlib import Path

import pytest
from support.ibm_service import DEVICE
from support.sampling import selection

import qwright
from qwright.blocks import Job
from qwright.device.job_records import read_jobs
from qwright.device.jobs import Jobs
from qwright.errors import QwrightError
from qwright.solver.circuit import qaoa_circuit
from qwright.solver.options import SearchOptions

STORED = Path(__file__).parents[1] / "stored" / "format-1"


def test_a_run_survives_a_refusal_an_interruption_a_kill_and_a_failed_job(ibm, cli, monkeypatch):
    Path("model.json").write_text(selection("floor", 30).to_json())
    monkeypatch.setattr("qwright.solver.planning.ROUND_BLOCKS", 3)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    flags = ["--start=cold", "--max-jobs=3", "--sandbox-seconds=600", "--out=run", "--json"]
    refused = cli("solve", "model.json", "--backend", DEVICE, *flags)
    assert (refused.status, refused.json["error"]["kind"]) == (2, "unconfirmed")
    assert "up to 3 jobs" in refused.err
    assert ibm.sent() == (0, 0, 0)

    def interrupted_in_the_first_queue(jobs, job):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Jobs, "_fetch", interrupted_in_the_first_queue)
        with pytest.raises(KeyboardInterrupt):
            qwright.resume("run", yes=True)

    go_on = "import qwright.solver.planning as p; p.ROUND_BLOCKS = 3"
    go_on += "; import qwright; qwright.resume('run')"
    assert ibm.kill_while_queued("job-1", go_on) == -signal.SIGKILL
    saved = [(job.id, bool(job.counts)) for job in read_jobs(Path("run"))]
    assert (saved, qwright.show("run").status) == ([("job-0", True), ("job-1", False)], "running")

    ibm.fates["job-2"] = "failed"
    with pytest.raises(QwrightError, match=r"job-2 failed.*--resend"):
        qwright.resume("run")
    assert len(ibm.jobs) == 3

    result = qwright.resume("run", resend=True)
    work = result.quantum
    assert (work.backend, work.jobs) == (DEVICE, 3)
    assert work.job_ids == ["job-0", "job-1", "job-3"]
    assert 0.5 <= work.fidelity < 1
    assert work.blocks == 9
    assert all(check.passed for check in result.checks if check.name != "feasible")
    assert {"calibration.json", "device.json"} <= {file.name for file in Path("run").iterdir()}
    stages = json.loads(Path("run/record.json").read_text())["stages"]
    (agreed,) = (stage["artifact"] for stage in stages if stage["name"] == "estimate")
    jobs = read_jobs(Path("run"))
    assert sum(job.circuits for job in jobs) == len(list(Path("run/jobs").glob("*.qasm")))
    assert sum(job.circuits * job.shots for job in jobs) <= agreed["shots"]
    assert all(request["cost"] > 0 for request in ibm.jobs.values())


def by_hand(monkeypatch, capsys, program, *arguments, typed=""):
    monkeypatch.setattr("sys.argv", ["main.py", "--json", *map(str, arguments)])
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    with pytest.raises(SystemExit):
        runpy.run_path(str(program), run_name="__main__")
    return json.loads(capsys.readouterr().out)


VQE = """
from qiskit.circuit.library import real_amplitudes
from qwright import blocks

def main(job):
    pair = blocks.transverse_field_ising(2, 1.0, 0.5)
    found = blocks.minimize_energy(real_amplitudes(2, reps=1), pair, job.estimator(), starts=1)
    return {"solution": found.parameters, "objective": found.energy, "evidence": found}

blocks.run_application(main)
"""
GROVER = """
from support.kernels import grover_circuit
from qwright import blocks

def main(job):
    cnf = blocks.Cnf(variables=["a", "b", "c"], clauses=[["a"], ["~b"], ["c"]])
    search, sampler = blocks.GroverSearch(cnf), job.sampler()
    for iterations in search:
        circuit = grover_circuit(cnf, iterations)
        search.accept(iterations, circuit, sampler.run([circuit]).result()[0].data.c.get_counts())
    return {"solution": search.outcome().assignment, "objective": 0, "evidence": search.outcome()}

blocks.run_application(main)
"""


@pytest.mark.parametrize(
    ("source", "flags", "objective"),
    [
        (VQE, [], pytest.approx(-(2**0.5), abs=0.06)),
        (GROVER, [], 0),
        (
            (STORED / "run/app/main.py").read_text("utf-8"),
            ["--data", STORED / "data/tests.csv", "--max-blocks=2", "--start=cold"],
            pytest.approx(0.7, abs=0.3),
        ),
    ],
    ids=["vqe", "grover", "qaoa of the first release"],
)
def test_no_kernel_sends_more_than_its_estimate(ibm, monkeypatch, capsys, source, flags, objective):
    Path("main.py").write_text(source, "utf-8")
    command = monkeypatch, capsys, "main.py", "--backend", DEVICE, *flags
    agreed = by_hand(*command, "--estimate")["estimate"]
    assert "Nothing was sent" in by_hand(*command, typed="no\n")["error"]["message"]
    assert not ibm.jobs
    assert by_hand(*command, "--jobs=.", typed="yes\n")["objective"] == objective
    sent, most = ibm.sent(), (agreed["jobs"], agreed["circuits"], agreed["shots"])
    assert all(0 < count <= limit <= 3 * count for count, limit in zip(sent, most, strict=True))
    by_hand(*command, "--jobs=.", "--yes")
    assert ibm.sent() == sent


def test_a_queue_spends_none_of_the_time_limit(ibm, monkeypatch):
    real, queued = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: real() + 3600 * len(queued))
    monkeypatch.setattr("qwright.solver.clock._state", (0.0, float("inf")))
    ibm.on_poll = queued.append
    options = SearchOptions(start="cold", qubits=3, layers=1, max_blocks=3, seconds=600)
    job = Job([], options, DEVICE)
    search, sampler = job.search(selection("floor", 30)), job.sampler()
    for block in search:
        circuit = qaoa_circuit(block.cost, *search.train(block))
        counts = sampler.run([circuit], shots=block.shots).result()[0].data.meas.get_counts()
        search.accept(block, circuit, counts)
    assert (len(ibm.jobs), search.outcome().trace.stopped_by) == (3, "blocks")


def test_a_stored_run_on_a_device_is_shown_and_resumed_without_sampling_again():
    shutil.copytree(STORED.with_name("format-2") / "rounds", "rounds")
    shutil.copy(STORED / "model.json", ".")
    path = Path("rounds/record.json")
    record = json.loads(path.read_text().replace("@HERE@", Path.cwd().as_posix()))
    assert qwright.show("rounds").quantum == record["result"]["quantum"]
    kept = [stage["name"] for stage in record["stages"]].index("execution") + 1
    killed = {"status": "running", "result": None, "stages": record["stages"][:kept]}
    path.write_text(json.dumps(record | killed))
    result = qwright.resume("rounds")
    assert (result.objective, result.accepted) == (6, True)
    assert (result.quantum.backend, result.quantum.jobs) == ("fake_manila", 1)
    assert len(read_jobs(Path("rounds"))) == 1
