"""Which tests each kind of change reaches."""

import pytest
from support.recorded_project import edit

from qwright.pytest_plugin.changes import find_reach, reasons
from qwright.pytest_plugin.edits import compare
from qwright.pytest_plugin.recording import Recording

ALL = None
PRICES, COMPUTE = "shop/prices.py", "shop/compute.py"
CHANGES = {
    "a line": (PRICES, "total -= 5", "total -= 6", "bulk"),
    "a condition": (PRICES, "> 10", ">= 10", "small bulk"),
    "a new line": (PRICES, "-= 5\n", "-= 5\n        total += 1\n", "bulk"),
    "a name made local": (PRICES, "return 0", "len = 0", "shadowed"),
    "a function made a generator": (PRICES, "return 0", "yield 0", "small bulk shadowed"),
    "a constant, by way of another": ("shop/limits.py", "10", "11", "double"),
    "a function that runs at import": ("shop/squares.py", "n * n", "n + n", "table"),
    "a module imported by one test": ("shop/late.py", "hello", "bye", "late_first late_second"),
    "a cached result": (COMPUTE, '"decorated"', "0", "decorated[1] decorated[2]"),
    "a stored result": (COMPUTE, '"stored"', "0", "stored[1] stored[2]"),
    "a result on an object": (COMPUTE, '"kept"', "0", "lasting[1] lasting[2] brief"),
    "a result on a brief object": (COMPUTE, '"brief"', "0", "brief"),
    "a shared fixture": (COMPUTE, '"shared"', "0", "database_first database_on_demand"),
    "its teardown": (COMPUTE, '"closed"', "0", "database_first database_on_demand"),
    "a thread": (COMPUTE, '"thread"', "0", "thread"),
    "a child process": (COMPUTE, '"child"', "0", "child"),
    "a hook": (COMPUTE, '"header"', "0", ALL),
    "a registration removed": ("shop/handlers.py", "@register\n", "", "registry"),
    "a registration added": (
        "shop/handlers.py",
        "    pass\n",
        "    pass\n@register\ndef cash():\n    pass\n",
        "registry",
    ),
    "a data file": ("tests/expected.txt", "3", "4", "file"),
    "a data file that is gone": ("tests/expected.txt", None, None, "file"),
    "a data file read at import": ("shop/rates.json", "2", "3", "rates"),
    "a new file in a listed folder": ("tests/cases/two.txt", None, "2", "folder"),
    "a file that nothing was seen to read": ("shop/unread.bin", "x", "y", ALL),
    "a test": ("tests/test_prices.py", "== 3", "== 4", "small"),
    "a skip removed": ("tests/test_prices.py", "@pytest.mark.skip\n", "", "skipped"),
    "a test added": ("tests/test_prices.py", "prices\n", "prices\ndef test_x(): 1\n", ""),
    "a module that is gone": ("shop/late.py", None, None, "late_first late_second"),
    "a module that nothing imports": ("shop/new.py", None, "X = 1\n", ""),
    "an effect at import": ("shop/limits.py", "10\n", "10\nimport os\nos.chdir('/')\n", ALL),
    "an error in a line that never ran": (PRICES, "return 0", "break", ALL),
    "a conftest.py": ("tests/conftest.py", '"session"', '"module"', ALL),
    "a new conftest.py": ("conftest.py", None, "", ALL),
    "the settings": ("pytest.ini", "slow", "slow\nxfail_strict = true", ALL),
}


def reached(shop, **session):
    recording = Recording.load(shop / "rec")
    why = reasons(find_reach(recording, shop, **session)[0])
    if why.keys() == recording.tests.keys():
        return ALL
    return {test.rpartition("::test_")[2] for test in why}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_reaches_its_tests_and_those_that_cannot_be_followed(shop, name):
    *change, expected = CHANGES[name]
    edit(shop, *change)
    assert reached(shop) == (expected if expected is ALL else {*expected.split(), "shell"})


@pytest.mark.parametrize(
    "change",
    [
        (PRICES, "    total = count * 3", "    # Three each.\n    total = (count\n        * 3)"),
        ("README.md", "shop", "store"),
        ("junit.xml", None, "<testsuites/>"),
        (f"{PRICES}.bak", None, "total = 0"),
        ("env/pyvenv.cfg", None, ""),
    ],
)
def test_comments_prose_reports_and_environments_reach_nothing(shop, change):
    edit(shop, *change)
    assert reached(shop) == set()


def test_a_variable_reaches_its_readers_and_every_child_process(shop):
    assert reached(shop, environment={"SHOP_MODE": "x"}) == {"variable", "child", "shell"}


def test_another_version_of_a_package_reaches_everything(shop):
    setup = Recording.load(shop / "rec").setup
    assert reached(shop, setup=setup) == set()
    assert setup["the package pytest"] == pytest.__version__
    assert reached(shop, setup=setup | {"the package pytest": "1.0"}) is ALL


@pytest.mark.parametrize(
    ("old", "new", "stretch"),
    [
        # Python may leave no trace of `pass`, so the statement around it stands in.
        ("    if x:\n        pass\n", "    if x:\n        y()\n", (2, 3)),
        ("    a()\n    b()\n", "    a()\n    c()\n    b()\n", (3, 3)),
        ("    a()\n    b()\n", "    a()\n", (3, 3)),
        ("    if x:\n        a()\n", "    if x:\n        a()\n    else:\n        b()\n", (2, 3)),
        ("    try:\n        a()\n    except A:\n        b()\n",) * 2 + (None,),
        (
            "    try:\n        a()\n    except A:\n        b()\n",
            "    try:\n        a()\n    except B:\n        b()\n",
            (2, 5),
        ),
    ],
)
def test_an_edit_is_placed_on_lines_that_ran_whenever_it_would(old, new, stretch):
    edits = compare("a.py", f"def f(x):\n{old}", f"def f(x):\n{new}")
    assert edits == ([stretch] if stretch else [], [], [])
