"""From JUnit's class name and name to the id that the test's runner knows."""

import re
from typing import NamedTuple

from qwright.suites.identity import clean_id, dotted_module

_TEST_MODULE = re.compile(r"test_\w*|\w*_test")


class Identity(NamedTuple):
    """What a testcase element says about which test it is."""

    classname: str
    name: str
    file: str
    from_pytest: bool


def runner_ids(identities: list[Identity]) -> dict[Identity, str]:
    """Node ids for pytest's tests, and "class.name" for others."""
    return {
        test: clean_id(_node_id(test) if _is_pytest(test) else _plain_id(test))
        for test in identities
    }


def _is_pytest(test: Identity) -> bool:
    if not test.classname or "::" in test.classname:
        return False
    if test.from_pytest or test.file.endswith(".py"):
        return True
    # The suite may have been renamed with junit_suite_name.
    in_test_module = any(map(_TEST_MODULE.fullmatch, test.classname.split(".")))
    return in_test_module and test.name.startswith("test")


def _node_id(test: Identity) -> str:
    # For an inherited test, `file` is where the base class is, which is no part of the id.
    module = dotted_module(test.file)
    if test.file and f"{test.classname}.".startswith(f"{module}."):
        file, classes = test.file.replace("\\", "/"), test.classname[len(module) :].split(".")[1:]
    elif re.fullmatch(r"[\w-]+\.(rst|txt|md)", test.name) and test.classname.endswith(test.name):
        # A doctest file is one test, named after the file.
        file, classes = test.classname.removesuffix(test.name).replace(".", "/") + test.name, []
    else:
        parts = test.classname.removesuffix(".py").split(".")
        length = _module_length(parts)
        file, classes = "/".join(parts[:length]) + ".py", parts[length:]
    return "::".join([file, *classes, test.name])


def _module_length(parts: list[str]) -> int:
    """How many parts of a class name are the file's path; the rest are classes."""
    length = len(parts)
    if length > 1 and _TEST_MODULE.fullmatch(parts[-1]):
        return length
    while length > 1 and parts[length - 1].lstrip("_")[:1].isupper():
        length -= 1
    return length


def _plain_id(test: Identity) -> str:
    classname, name = test.classname.strip(), test.name.strip()
    # Jest repeats the name as the class name.
    if not classname or name == classname or name.startswith((f"{classname} ", f"{classname}.")):
        return f"{test.file}::{name}" if test.file else name
    return f"{classname}.{name}" if name else classname
