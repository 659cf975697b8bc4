import shutil

import pytest
from support.pytest_project import run_pytest
from support.recorded_project import make_project


@pytest.fixture(scope="session")
def recorded_shop(tmp_path_factory):
    folder = make_project(tmp_path_factory.mktemp("shop"))
    finished = run_pytest(folder, "--qwright-record=rec")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return folder


@pytest.fixture
def shop(recorded_shop, tmp_path):
    """A recorded project, moved as a checkout in CI is."""
    return shutil.copytree(recorded_shop, tmp_path / "shop")
