"""A small real pytest project, with the ids that break naive tools."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from support.data_files import write

SOURCE = """\
def price(count, member=False):
    if count < 0:
        raise ValueError(count)
    total = count * 3
    if count > 10:
        total -= 5
    if member:
        total -= 1
    return total


def label(text):
    if "::" in text:
        return "address"
    if "|" in text:
        return "choice"
    if "\\\\" in text:
        return "path"
    return "plain"


def close(basket):
    basket.clear()
"""

TESTS = """\
import pytest
import shop


@pytest.fixture
def basket():
    yield (items := [1])
    shop.close(items)


def test_price():
    assert shop.price(1) == 3


def test_price_bulk():
    assert shop.price(11) == 28


def test_basket(basket):
    assert basket


@pytest.mark.skip(reason="never")
def test_skipped():
    pass


class TestMember:
    def test_price(self):
        assert shop.price(11, member=True) == 27

    class TestErrors:
        def test_negative(self):
            with pytest.raises(ValueError):
                shop.price(-1)
"""

LABEL_TESTS = """\
import pytest
import shop


@pytest.mark.parametrize("text", ["::1", "a|run", "c:\\\\d", "two words", "é.x", "a@b"])
def test_label(text):
    assert shop.label(text)
"""


def make_project(folder):
    write(folder / "pytest.ini", "[pytest]\npythonpath = .\n")
    write(folder / "shop.py", SOURCE)
    write(folder / "tests" / "test_shop.py", TESTS)
    write(folder / "tests" / "unit" / "test_label.py", LABEL_TESTS)
    return folder


def run_pytest(folder, *arguments):
    """Run pytest in a process of its own, with only the plugins that the arguments name."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "COV"))}
    environment |= {"COVERAGE_CORE": "ctrace", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "qwright"]
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )


def record(folder, *arguments):
    """Run the tests as docs/pytest.md says, leaving junit.xml and .coverage."""
    options = ["-p", "pytest_cov", "--cov=shop", "--cov-context=test", "--junitxml=junit.xml"]
    finished = run_pytest(folder, *options, *arguments)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return [folder / "junit.xml", folder / ".coverage"]


def passed_names(report: Path):
    cases = ElementTree.parse(report).iter("testcase")
    return sorted(case.get("name") for case in cases if not len(case))
