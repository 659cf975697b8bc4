import textwrap

import pytest

from qwright.sandbox import isolation
from qwright.sandbox.execution import Sandbox

WORKS = {"bubblewrap": isolation.bubblewrap_works, "landlock": isolation.landlock_works}


@pytest.fixture(params=WORKS)
def backend(request, monkeypatch):
    if isolation.best_isolation() == "none" or not WORKS[request.param]():
        pytest.skip(f"{request.param} does not work on this machine")
    monkeypatch.setattr(isolation, "best_isolation", lambda: request.param)
    return request.param


@pytest.fixture
def run():
    def run_source(source, *args, on_progress=None, serve=None, **options):
        arguments = [str(argument) for argument in args]
        return Sandbox(**options).run(textwrap.dedent(source), arguments, {}, on_progress, serve)

    return run_source
