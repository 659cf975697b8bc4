import pkgutil

import pytest

from qwright.bench import runner
from qwright.errors import QwrightError
from qwright.solver.executors import Finished


@pytest.fixture
def in_process(monkeypatch):
    """Carry out a study's runs here, in order, so that they can meet a scripted model."""

    def run_each(function, items, **_):
        yield from (Finished(index, function(item)) for index, item in enumerate(items))

    def call(request, folder, seconds):
        name, arguments, keywords = request
        try:
            pkgutil.resolve_name(name)(*arguments, **keywords)
        except QwrightError as error:
            return str(error)
        return ""

    monkeypatch.setattr(runner, "run_each", run_each)
    monkeypatch.setattr(runner, "_call", call)
