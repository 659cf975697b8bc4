import textwrap

import pytest

from qwright.sandbox import isolation
from qwright.sandbox.execution import run_script

WORKS = {"bubblewrap": isolation.bubblewrap_works, "landlock": isolation.landlock_works}


@pytest.fixture(params=WORKS)
def backend(request, monkeypatch):
    if isolation.best_isolation() == "none" or not WORKS[request.param]():
        pytest.skip(f"{request.param} does not work on this machine")
    monkeypatch.setattr(isolation, "best_isolation", lambda: request.param)
    return request.param


@pytest.fixture
def run(tmp_path):
    def run_source(source, *args, **options):
        script = tmp_path / "main.py"
        script.write_text(textwrap.dedent(source))
        return run_script(script, [str(argument) for argument in args], **options)

    return run_source
