import io
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import qwright
from qwright.solver import backends

GIVENS = "qc.x(0); qc.ry(theta, 1); qc.cx(1, 0)"
QAOA = "qc.h(range(n))\nfor u, v in edges: qc.rzz(gamma, u, v)\nqc.rx(beta, range(n))"
GROUND = -1.8572750302


@pytest.fixture
def h2(checked):
    return checked("h2", GIVENS)


@pytest.fixture
def device(monkeypatch):
    """A stub of IBM's service, whose one device runs its jobs on Aer."""
    runtime = pytest.importorskip("qiskit_ibm_runtime")
    manila = backends.resolve_backend("fake_manila")
    manila.name = "ibm_stub"
    stub = SimpleNamespace(jobs={}, interrupt_at=None)

    def run(pubs):
        name = f"job-{len(stub.jobs)}"
        if stub.interrupt_at == f"sending {name}":
            raise ConnectionError("the line is down")
        stub.jobs[name] = backends.sampler("aer", len(stub.jobs)).run(pubs)
        return SimpleNamespace(job_id=lambda: name)

    def job(name):
        if stub.interrupt_at == f"waiting for {name}":
            raise KeyboardInterrupt
        return stub.jobs[name]

    service = SimpleNamespace(backend=lambda _: manila, job=job)
    monkeypatch.setattr(runtime, "QiskitRuntimeService", lambda: service)
    monkeypatch.setattr(runtime, "Sampler", lambda *_: SimpleNamespace(run=run))
    return stub


def test_a_noisy_backend_gives_an_error_a_spread_and_a_calibration(cli, h2):
    pytest.importorskip("qiskit_ibm_runtime")
    result = cli("circuit", "deploy", h2, "--backend", "FakeManilaV2", "--out", "o", "--json").json
    values = result["estimates"][0]["values"]
    assert len(set(values)) == 3
    errors = [abs(value - GROUND) for value in values]
    assert result["mean_absolute_error"] == pytest.approx(sum(errors) / 3)
    assert 0.005 < result["mean_absolute_error"] < 0.1
    assert 0 < result["spread"] < 0.05
    assert (result["size"]["circuits"], result["size"]["shots"]) == (2, 1024)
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


@pytest.mark.parametrize(("answer", "status", "jobs"), [("y\n", 0, 3), ("n\n", 2, 0), ("", 2, 0)])
def test_a_device_is_used_only_after_a_yes(cli, monkeypatch, h2, device, answer, status, jobs):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    done = cli("circuit", "deploy", h2, "--backend", "ibm_stub", "--out", "o", "--json")
    assert "6,144 shots" in done.err
    assert (done.status, len(device.jobs), len(done.json.get("job_ids", []))) == (
        status,
        jobs,
        jobs,
    )


def test_resuming_gives_no_consent(h2, device):
    with pytest.raises(qwright.InputError, match="--yes"):
        qwright.circuit_deploy(h2, backend="ibm_stub", out="o")
    with pytest.raises(qwright.InputError, match="--yes"):
        qwright.resume("o")
    assert device.jobs == {}


@pytest.mark.parametrize("moment", ["sending job-1", "waiting for job-0", "waiting for job-2"])
def test_an_interrupted_deployment_submits_nothing_twice(h2, device, moment):
    device.interrupt_at = moment
    with pytest.raises((KeyboardInterrupt, qwright.QwrightError)):
        qwright.circuit_deploy(h2, backend="ibm_stub", yes=True, out="o")
    assert all(name in Path("o/record.json").read_text() for name in device.jobs)
    device.interrupt_at = None
    result = qwright.resume("o")
    assert result.job_ids == list(device.jobs) == ["job-0", "job-1", "job-2"]
    assert result.mean_absolute_error < 0.03
