"""A mock of IBM Quantum's service on 127.0.0.1, for the real client to talk to.

Its one device, `ibm_mock`, has FakeManilaV2's calibration and runs its jobs without noise.
"""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

DEVICE = "ibm_mock"
INSTANCE = "crn:v1:bluemix:public:quantum-computing:us-east:a/0:0::"


class IbmService:
    """`jobs` holds each request for a job, by its id: job-0, job-1 and so on."""

    def __init__(self, fake):
        self.jobs, self._fake = {}, fake
        # By id: "failed", "cancelled", "empty", or "unanswered" for a job whose id is not returned.
        self.fates = {}
        self.quota_spent = self.listing_fails = False
        # How often each job is asked about before it leaves the queue, and a hook for that moment.
        self.polls_in_queue, self.on_poll = 0, lambda job_id: None

    def sent(self):
        """The jobs, circuits and shots that have arrived."""
        programs = [self.program(job_id) for job_id in self.jobs]
        shots = sum(p.shots * item.size() for p in programs for item in p.items)
        return len(programs), sum(len(p.items) for p in programs), shots

    def kill_while_queued(self, job_id, code):
        """Run Python code in a process of its own, and SIGKILL it when it asks about that job."""
        tests = str(Path(__file__).parents[1])
        guard = f"import socket, sys; sys.path.append({tests!r}); import support.ibm_service as s"
        guard += "; socket.getaddrinfo = s.loopback_only"
        with subprocess.Popen([sys.executable, "-c", f"{guard}\n{code}"]) as child:
            self.on_poll = lambda asked: asked == job_id and child.kill()
        self.on_poll = lambda job_id: None
        return child.returncode

    def program(self, job_id):
        from qiskit_ibm_runtime.quantum_program import params_converters

        params = self.jobs[job_id]["params"]
        converter = params_converters.QUANTUM_PROGRAM_PARAMS_CONVERTERS[params["schema_version"]]
        return converter.decoder(converter.model.model_validate(params))[0]

    def answer(self, method, path, query, body):
        match method, path.strip("/").split("/"):
            case "POST", ["iam", *_]:
                import jwt

                now = int(time.time())
                token = jwt.encode({"iat": now, "exp": now + 3600}, "mock" * 8)
                return 200, {"access_token": token, "refresh_token": "", "expires_in": 3600}
            case "POST", ["search", *_]:
                found = {"crn": INSTANCE, "name": "mock", "service_plan_unique_id": "open"}
                return 200, {"items": [found | {"doc": {"extensions": {"any": 1}}, "tags": []}]}
            case "GET", ["catalog", *_]:
                return 200, {"metadata": {"pricing": {"type": "free"}}}
            case "GET", [_, "instances", "usage"]:
                return 200, {"usage_limit_reached": self.quota_spent}
            case "GET", [_, "backends", *rest]:
                return self._backends(rest)
            case _, [_, "jobs", *rest]:
                return self._submit(json.loads(body)) if body else self._jobs(rest, query)
        return 404, {}

    def _backends(self, rest):
        if not rest:
            return (400, {}) if self.listing_fails else (200, {"devices": [{"name": DEVICE}]})
        if rest[1] == "status":
            return 200, {"state": True, "status": "active"}
        name = self._fake.props_filename if rest[1] == "properties" else self._fake.conf_filename
        stored = json.loads(Path(self._fake.dirname, name).read_text())
        return 200, stored | {"backend_name": DEVICE}

    def _submit(self, request):
        job_id = f"job-{len(self.jobs)}"
        self.jobs[job_id] = request | {"polls": 0}
        if self.fates.get(job_id) == "unanswered":
            return 408, {}
        return 200, {"id": job_id, "backend": DEVICE}

    def _jobs(self, rest, query):
        match rest:
            case []:
                found = [i for i, job in self.jobs.items() if job.get("tags") == query.get("tags")]
                return 200, {"jobs": [self._state(i) for i in found], "count": len(found)}
            case [job_id, "metrics"]:
                return 200, {"usage": {"status": "complete", "qpu_charge_time_seconds": 3}}
            case [job_id, "results"]:
                lost = self.fates.get(job_id) in ("failed", "cancelled", "empty")
                return 200, "" if lost else self._result(job_id)
        self.jobs[rest[0]]["polls"] += 1
        self.on_poll(rest[0])
        return 200, self._state(rest[0])

    def _state(self, job_id):
        state = {
            "failed": {"status": "Failed", "reason": "The device went into maintenance."},
            "cancelled": {"status": "Cancelled"},
        }.get(self.fates.get(job_id), {"status": "Completed"})
        if self.jobs[job_id]["polls"] <= self.polls_in_queue:
            state = {"status": "Queued"}
        return {"id": job_id, "backend": DEVICE, "program": {"id": "executor"}, "state": state}

    def _result(self, job_id):
        from ibm_quantum_schemas.common import CompressedTensorModel
        from ibm_quantum_schemas.executor.version_2_0 import QuantumProgramResultModel
        from qiskit_aer import AerSimulator
        from qiskit_ibm_runtime.fake_provider.executor.run_quantum_program import (
            run_quantum_program,
        )
        from qiskit_ibm_runtime.options_models.simulator import SimulatorOptions

        program, options = self.program(job_id), SimulatorOptions(seed_simulator=int(job_id[4:]))
        for item in program.items:
            if hasattr(item, "samplex"):
                item.samplex.finalize()
        data = [
            {
                "results": {k: CompressedTensorModel.from_numpy(v) for k, v in item.items()},
                "metadata": {},
            }
            for item in run_quantum_program(AerSimulator(), program, options)
        ]
        sent = self.jobs[job_id]["params"]["quantum_program"]
        return QuantumProgramResultModel(
            data=data,
            metadata={"chunk_timing": []},
            passthrough_data=sent["passthrough_data"],
            semantic_role=sent["semantic_role"],
        ).model_dump_json()


def loopback_only(host, *arguments, look_up=socket.getaddrinfo, **keywords):
    assert host == "127.0.0.1", f"IBM's client has an address that the mock lacks: {host}"
    return look_up(host, *arguments, **keywords)


@contextmanager
def serving(service):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, answer = service.answer(self.command, url.path, parse_qs(url.query), body)
            content = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def ibm(monkeypatch, tmp_path_factory):
    """The mock, with every address of IBM's client pointing at it, in child processes too."""
    fakes = pytest.importorskip("qiskit_ibm_runtime.fake_provider")
    service = IbmService(fakes.FakeManilaV2)
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    with serving(service) as url:
        others = {
            "IAM_URL": f"{url}/iam",
            "GLOBAL_SEARCH_URL": f"{url}/search",
            "GLOBAL_CATALOG_URL": f"{url}/catalog",
            "RESOURCE_CONTROLLER_URL": f"{url}/resources",
        }
        # IBM's libraries prefer such a file to the environment.
        file = tmp_path_factory.mktemp("ibm") / "ibm-credentials.env"
        file.write_text("".join(f"{name}={value}\n" for name, value in others.items()))
        environment = others | {
            # The client derives a host of its own from any address that lacks this word.
            "QISKIT_IBM_URL": f"{url}/experimental",
            "QISKIT_IBM_TOKEN": "mock",
            "QISKIT_IBM_INSTANCE": INSTANCE,
            "IBM_CREDENTIALS_FILE": str(file),
            "no_proxy": "127.0.0.1",
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield service
