"""A project in which each test depends on the code in a way of its own."""

from support.data_files import write

FILES = {
    "pytest.ini": "[pytest]\npythonpath = .\nmarkers = slow\n",
    "README.md": "A shop.\n",
    "script.py": "import os, shop.compute as c\nprint(c.for_child(), os.environ['PYTHONPATH'])\n",
    "shop/__init__.py": "",
    "shop/prices.py": """\
def price(count):
    total = count * 3
    if count > 10:
        total -= 5
    return total


def shadowed(flag):
    if flag:
        return len("ab")
    return 0
""",
    "shop/limits.py": "LIMIT = 10\n",
    "shop/derived.py": """\
from shop.limits import LIMIT
from shop.squares import squares

DOUBLE = 2 * LIMIT
TABLE = squares()
""",
    "shop/squares.py": "def squares():\n    return [n * n for n in range(4)]\n",
    "shop/compute.py": """\
def for_decorator():
    return "decorated"


def for_dictionary():
    return "stored"


def for_object():
    return "kept"


def for_brief_object():
    return "brief"


def for_fixture():
    return "shared"


def for_teardown():
    return "closed"


def for_child():
    return "child"


def for_thread():
    return "thread"


def for_hook():
    return "header"
""",
    "shop/stores.py": """\
import functools

from shop import compute

_STORE = {}


@functools.lru_cache
def decorated():
    return compute.for_decorator()


def stored():
    if "key" not in _STORE:
        _STORE["key"] = compute.for_dictionary()
    return _STORE["key"]


class Lazy:
    def __init__(self, make):
        self.make, self._value = make, None

    def value(self):
        if self._value is None:
            self._value = self.make()
        return self._value


ALIAS = decorated
LASTING = Lazy(compute.for_object)
""",
    "shop/registry.py": """\
HANDLERS = {}


def register(function):
    HANDLERS[function.__name__] = function
    return function
""",
    "shop/handlers.py": "from shop.registry import register\n@register\ndef card():\n    pass\n",
    "shop/late.py": "GREETING = 'hello'\n",
    "shop/rates.py": """\
import json
from pathlib import Path

RATES = json.loads(Path(__file__).with_name("rates.json").read_text())
""",
    "shop/rates.json": '{"eur": 2}',
    "shop/unread.bin": "x",
    "tests/cases/one.txt": "1",
    "tests/expected.txt": "3",
    "tests/conftest.py": """\
import pytest
from shop import compute


def pytest_report_header():
    return compute.for_hook()


@pytest.fixture(scope="session")
def database():
    yield compute.for_fixture()
    compute.for_teardown()
""",
    "tests/test_prices.py": """\
import pytest
from shop import prices


def test_small():
    assert prices.price(1) == 3


@pytest.mark.slow
def test_bulk():
    assert prices.price(11) == 28


def test_shadowed():
    assert prices.shadowed(True) == 2


@pytest.mark.skip
def test_skipped():
    pass
""",
    "tests/test_imports.py": """\
from shop import derived, handlers, rates, registry


def test_double():
    assert derived.DOUBLE == 20


def test_table():
    assert derived.TABLE[2] == 4


def test_rates():
    assert rates.RATES["eur"] == 2


def test_registry():
    assert list(registry.HANDLERS) == ["card"]


def test_late_first():
    import shop.late


def test_late_second():
    import shop.late

    assert shop.late.GREETING == "hello"
""",
    "tests/test_stores.py": """\
import pytest
from shop import compute, stores


@pytest.mark.parametrize("turn", [1, 2])
def test_decorated(turn):
    assert stores.ALIAS()


@pytest.mark.parametrize("turn", [1, 2])
def test_stored(turn):
    assert stores.stored()


@pytest.mark.parametrize("turn", [1, 2])
def test_lasting(turn):
    assert stores.LASTING.value()


def test_brief():
    assert stores.Lazy(compute.for_brief_object).value()


def test_database_first(database):
    assert database


def test_database_on_demand(request):
    assert request.getfixturevalue("database")
""",
    "tests/test_world.py": """\
import os
import subprocess
import sys
import threading
from pathlib import Path

from shop import compute

HERE = Path(__file__).parent


def test_file():
    assert (HERE / "expected.txt").read_text() == "3"


def test_folder():
    assert [path.name for path in (HERE / "cases").iterdir()] == ["one.txt"]


def test_variable():
    assert os.environ.get("SHOP_MODE") is None


def test_thread():
    thread = threading.Thread(target=compute.for_thread)
    thread.start()
    thread.join()


def test_child():
    said = subprocess.check_output([sys.executable, "script.py"], env={"PYTHONPATH": "."})
    assert said.split() == [b"child", b"."]


def test_shell():
    assert subprocess.call("exit 0", shell=True) == 0
""",
}


def make_project(folder):
    for name, text in FILES.items():
        write(folder / name, text)
    return folder


def edit(folder, name, old, new):
    """Replace a text in a file. With no old text, write the file; with no new text, delete it."""
    file = folder / name
    if new is None:
        file.unlink()
    elif old is None:
        write(file, new)
    else:
        assert old in file.read_text()
        write(file, file.read_text().replace(old, new, 1))
