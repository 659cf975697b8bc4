import os

import pytest
from pydantic import BaseModel
from support.model_server import KEY, ModelServer

from qwright.agents.loop import Agents
from qwright.record.folder import RunFolder
from qwright.settings import load_settings


class Asking:
    """Runs `ask` inside a stage of a real run folder, reopening it when it exists."""

    def __init__(self, folder):
        self.folder = folder
        self.run = None

    def open(self, **settings):
        if (self.folder / "record.json").exists():
            self.run = RunFolder.reopen(self.folder, **settings)
        else:
            self.run = RunFolder.create(
                self.folder,
                command="test",
                arguments={},
                inputs=[],
                settings=load_settings(**settings),
            )
        return self.run

    def __call__(self, kind: type[BaseModel], settings, request="Go.", role="writer", **options):
        with self.open(**settings) as run:
            agents = Agents(run)
            return run.stage(
                "ask", kind, lambda: agents.ask(role, request, kind, **options), agents.player(role)
            )


@pytest.fixture
def ask(tmp_path):
    return Asking(tmp_path / "run")


@pytest.fixture
def ask_elsewhere(tmp_path):
    return Asking(tmp_path / "other")


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait before a retry. They pass on the run's clock alone."""
    asked, elapsed = [], RunFolder.elapsed
    monkeypatch.setattr("qwright.agents.transports.provider.sleep", asked.append)
    monkeypatch.setattr(RunFolder, "elapsed", lambda run: elapsed(run) + sum(asked))
    return asked


@pytest.fixture
def server(monkeypatch, waits):
    """Every client is pointed at it, with a dummy key and no search for other credentials."""
    server = ModelServer()
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "AZURE_"))]:
        monkeypatch.delenv(name)
    keys = ["OPENAI", "ANTHROPIC", "GOOGLE", "AZURE_OPENAI"]
    variables = {f"{name}_API_KEY": KEY for name in keys} | {
        "OPENAI_BASE_URL": f"{server.url}/v1",
        "OLLAMA_BASE_URL": f"{server.url}/v1",
        "ANTHROPIC_BASE_URL": server.url,
        "AZURE_OPENAI_ENDPOINT": server.url,
        "OPENAI_API_VERSION": "2025-04-01-preview",
        "GOOGLE_GEMINI_BASE_URL": server.url,
        "AWS_ENDPOINT_URL": server.url,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": KEY,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture(params=["openai-chat:local", "openai:gpt-6.1-sol", "anthropic:claude-sonnet-5-5"])
def model(request, server):
    return {"model": request.param}
