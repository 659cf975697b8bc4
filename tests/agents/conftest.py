import pytest
from pydantic import BaseModel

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
            agents = Agents(run, run.settings)
            return run.stage(
                "ask", kind, lambda: agents.ask(role, request, kind, **options), agents.player(role)
            )


@pytest.fixture
def ask(tmp_path):
    return Asking(tmp_path / "run")


@pytest.fixture
def ask_elsewhere(tmp_path):
    return Asking(tmp_path / "other")
