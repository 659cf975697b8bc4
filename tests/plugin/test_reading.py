"""A recording as the data of `qwright run`."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from support.data_files import write
from support.pytest_project import run_pytest
from support.recorded_project import edit

from qwright.errors import InputError
from qwright.pytest_plugin.recording import ARCHIVE
from qwright.suites.readers import read_suite
from qwright.suites.readers.recorded import save_changes

BULK = "tests/test_prices.py::test_bulk"
SHARING = """\
import time, unittest, pytest, shop

@pytest.fixture(scope="session")
def database():
    time.sleep(0.3)

def test_first_user(database): shop.a()
def test_second_user(database): shop.a()

class TestCart:
    @classmethod
    def setup_class(cls): shop.c()
    def test_first(self): shop.a()
    def test_second(self): shop.b()

class TestParts(unittest.TestCase):
    def test_one_skipped(self):
        for part in range(2):
            with self.subTest(part=part):
                if part == 0: self.skipTest("not here")
                shop.b()
"""


def items_by_test(suite, coverage):
    rows = coverage.matrix.tolil().rows
    return {
        test.rpartition("::")[2]: [coverage.items[column] for column in row]
        for test, row in zip(suite.ids, rows, strict=True)
        if row
    }


def test_shared_setup_belongs_to_every_user_and_is_paid_once(tmp_path):
    write(tmp_path / "shop.py", "".join(f"def {name}():\n    return 1\n" for name in "abc"))
    write(tmp_path / "test_shop.py", SHARING)
    assert run_pytest(tmp_path, "--qwright-record=rec").returncode == 0
    suite = read_suite([tmp_path / "rec"])
    assert items_by_test(suite, suite.coverages["coverage"]) == {
        "test_first_user": ["shop.py:2"],
        "test_second_user": ["shop.py:2"],
        "test_first": ["shop.py:2", "shop.py:6"],
        "test_second": ["shop.py:4", "shop.py:6"],
        "test_one_skipped": ["shop.py:4"],
    }
    (database,) = (fixture for fixture in suite.fixtures if fixture.name.endswith("database"))
    assert database.users == set(suite.ids[:2])
    assert database.seconds > 0.29


def test_markers_skips_files_and_branches_are_read(shop):
    suite = read_suite([shop / "rec"])
    assert suite.headers == ("time", "failure_rate", "flaky", "failed_recently")
    assert suite.markers["slow"] == {BULK}
    assert suite.skipped == ("tests/test_prices.py::test_skipped",)
    assert items_by_test(suite, suite.opened) == {
        "test_file": ["tests/expected.txt"],
        "test_child": ["script.py"],
    }
    assert "shop/prices.py:3->5" in items_by_test(suite, suite.coverages["branches"])["test_small"]
    assert suite.change.items == []


def test_the_change_is_known_also_where_the_project_cannot_be_seen(shop, tmp_path):
    edit(shop, "shop/prices.py", "-= 5", "-= 6")
    unseen = read_suite([shutil.copytree(shop / "rec", tmp_path / "a/rec")])
    assert unseen.change is None
    save_changes([shop / "rec"])
    for folder in (shop / "rec", shutil.copytree(shop / "rec", tmp_path / "b/rec")):
        suite = read_suite([folder])
        changed = items_by_test(suite, suite.change)
        assert (changed.keys(), changed["test_bulk"]) == (
            {"test_bulk", "test_shell"},
            ["shop/prices.py:4"],
        )


def test_a_test_that_bears_a_changed_data_files_name_counts_for_more(shop):
    edit(shop, "shop/rates.json", "2", "3")
    suite = read_suite([shop / "rec"])
    assert (
        "the tests named after shop/rates.json" in items_by_test(suite, suite.change)["test_rates"]
    )


def test_a_run_selects_for_the_change_and_its_sandboxed_application_agrees(cli, shop):
    edit(shop, "shop/prices.py", "-= 5", "-= 6")
    spec = {
        "terms": [{"of": "change", "sense": "max"}],
        "constraints": [{"of": "count", "op": "<=", "value": 1}],
        "exclude": ["tests/test_world.py::test_shell"],
    }
    write(shop / "spec.json", json.dumps(spec))
    options = ["--spec", shop / "spec.json", "--data", shop / "rec", "--out", shop / "sel"]
    result = cli("run", *options, "--json").json
    assert (result["verdict"], result["selected"]) == ("cross_checked", [BULK])


def test_a_stored_recording_opens():
    suite = read_suite([Path(__file__).parents[1] / "stored/format-2/recording"])
    assert items_by_test(suite, suite.coverages["coverage"]) == {
        "test_first": ["shop/__init__.py:2", "shop/__init__.py:10"],
        "test_second": ["shop/__init__.py:2", "shop/__init__.py:6", "shop/__init__.py:10"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format": 99}', "newer format"), ("[]", "record again"), (None, "record again")],
)
def test_a_damaged_or_newer_recording_is_refused(tmp_path, content, message):
    write(tmp_path / ARCHIVE, "no archive")
    if content:
        with ZipFile(tmp_path / ARCHIVE, "w") as archive:
            archive.writestr("recording.json", content)
    with pytest.raises(InputError, match=message):
        read_suite([tmp_path])
