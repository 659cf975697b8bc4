import json
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.ibm_service import ibm  # noqa: F401 (a fixture)

from qwright.cli.app import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
PROVIDER_VARIABLES = ("OPENAI_", "ANTHROPIC_", "QISKIT_IBM_")


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path):
    """Each test starts in an empty folder, with none of its developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith(("QWRIGHT_", *PROVIDER_VARIABLES)):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public benchmark data is not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def examples():
    return Path(str(files("qwright") / "examples"))


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("run", "--text", ...)`."""

    def invoke(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Finished(status, *capsys.readouterr())

    return invoke
