import pytest
from support.circuits import described, module, named_task

import qwright
from qwright.circuits import assessment


@pytest.fixture
def checked(monkeypatch, tmp_path):
    """Makes runs of `circuit check`. These modules are the tests' own, so they skip the sandbox."""
    monkeypatch.setattr(assessment, "_describe", lambda source, *_: described(source))

    def check(name, body, task="h2"):
        path = tmp_path / f"{name}.py"
        path.write_text(module(named_task(task), body))
        qwright.circuit_check(path, task=task, out=name)
        return name

    return check
