import io
import json
import shutil
from pathlib import Path

import pytest
from support.ibm_service import DEVICE

import qwright

GIVENS = "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)"
QAOA = "qc.h(range(n))\nfor u, v in edges: qc.rzz(gamma, u, v)\nqc.rx(beta, range(n))"
GROUND = -1.8572750302


@pytest.fixture
def h2(checked):
    return checked("h2", GIVENS)


def test_a_noisy_backend_gives_an_error_a_spread_and_a_calibration(cli, h2):
    pytest.importorskip("qiskit_ibm_runtime")
    flags = "--backend", "FakeManilaV2", "--mitigate", "--shots", 20_000, "--out", "o", "--json"
    result = cli("circuit", "deploy", h2, *flags).json
    values = result["estimates"][0]["values"]
    assert len(set(values)) == 3
    errors = [abs(value - GROUND) for value in values]
    assert result["mean_absolute_error"] == pytest.approx(sum(errors) / 3)
    assert 0.005 < result["mean_absolute_error"] < 0.1
    assert 0 < result["spread"] < 0.05
    assert (result["size"]["circuits"], result["size"]["shots"]) == (4, 20_000)
    assert result["mitigated_error"] < result["mean_absolute_error"] / 2
    assert (result["unit"], result["within_tolerance"]) == ("Ha", False)
    assert result["backend_kind"] == "noisy simulator"
    assert len(json.loads(Path("o/calibration.json").read_text())["qubits"]) == 5


def test_each_application_is_near_its_exact_value_on_aer(checked, examples, h2):
    ring = checked("ring", QAOA, task="maxcut-ring8")
    kernel = checked("kernel", "qc = zz_feature_map(4)", task=examples / "circuits" / "builds.yaml")
    for run, reference in ((h2, GROUND), (ring, 0.75), (kernel, 1)):
        result = qwright.circuit_deploy(run, repeats=1, shots=4000)
        assert result.estimates[0].reference == pytest.approx(reference, abs=1e-6)
        assert result.mean_absolute_error < 0.01
        assert result.spread is None


def test_an_edited_module_is_refused(cli, h2):
    Path("h2/module.py").write_text(Path("h2/module.py").read_text() + "# edited\n")
    done = cli("circuit", "deploy", h2)
    assert (done.status, "SHA-256" in done.err) == (1, True)


def test_an_edited_record_is_found_out_by_running_again(checked):
    record = Path(checked("product", "qc.x(0); qc.ry(theta, 1)"), "record.json")
    with pytest.raises(qwright.QwrightError, match="no accepted circuit"):
        qwright.circuit_deploy("product")
    record.write_text(record.read_text().replace('"semantic_valid":false', '"semantic_valid":true'))
    with pytest.raises(qwright.QwrightError, match=r"Run again.*vqe\.correlation"):
        qwright.circuit_deploy("product")


def test_a_module_that_builds_another_circuit_each_time_is_refused(checked):
    run = checked("random", f"{GIVENS}; qc.ry(np.random.default_rng().random() / 1e6, 0)")
    with pytest.raises(qwright.QwrightError, match="another circuit"):
        qwright.circuit_deploy(run)


@pytest.mark.parametrize(("answer", "status", "jobs"), [("y\n", 0, 3), ("", 2, 0)])
def test_a_device_is_used_only_after_a_yes(cli, monkeypatch, h2, ibm, answer, status, jobs):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    done = cli("circuit", "deploy", h2, "--backend", DEVICE, "--out", "o", "--json")
    assert "6,144 shots" in done.err
    assert (done.status, len(ibm.jobs), len(done.json.get("job_ids", []))) == (
        status,
        jobs,
        jobs,
    )


def test_resuming_gives_consent_only_with_a_yes(h2, ibm):
    with pytest.raises(qwright.InputError, match="--yes"):
        qwright.circuit_deploy(h2, backend=DEVICE, out="o")
    with pytest.raises(qwright.InputError, match="--yes"):
        qwright.resume("o")
    assert ibm.jobs == {}
    assert qwright.resume("o", yes=True).job_ids == ["job-0", "job-1", "job-2"]


def test_an_interruption_and_a_failed_job_lose_nothing(cli, h2, ibm, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    ibm.fates["job-1"] = "failed"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr("qiskit_ibm_runtime.RuntimeJobV2.wait_for_final_state", interrupt)
        qwright.circuit_deploy(h2, backend=DEVICE, yes=True, out="o")
    stopped = cli("resume", "o")
    assert (stopped.status, "job-1 failed" in stopped.err, len(ibm.jobs)) == (1, True, 3)
    result = cli("resume", "o", "--resend", "--json").json
    assert result["job_ids"] == ["job-0", "job-3", "job-2"]
    assert result["mean_absolute_error"] < 0.03


def test_jobs_that_the_first_release_kept_as_stages_are_not_sent_again(h2, ibm):
    whole = qwright.circuit_deploy(h2, backend=DEVICE, repeats=2, yes=True, out="o")
    first = json.loads(Path("o/jobs/repeat-1.json").read_text())
    shutil.rmtree("o/jobs")
    Path("o/device.json").unlink()
    record = json.loads(Path("o/record.json").read_text())
    stages = [("submission", {"id": job}) for job in ibm.jobs]
    record["stages"][2:] = [
        {"name": name, "player": "script", "status": "done", "artifact": artifact}
        for name, artifact in [*stages, ("result", {"counts": first["counts"]})]
    ]
    del record["arguments"]["mitigate"]
    Path("o/record.json").write_text(json.dumps(record | {"status": "interrupted"}))
    assert (qwright.resume("o").estimates, len(ibm.jobs)) == (whole.estimates, 2)
