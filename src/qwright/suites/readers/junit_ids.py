"""From JUnit's class name and name to the id that the test's runner knows."""

import re

from qwright.pytest_plugin.identity import clean_id, dotted_module
from qwright.suites.readers.junit_cases import Testcase

_TEST_MODULE = re.compile(r"test_\w*|\w*_test")
_GO_TEST = re.compile(r"(Test|Fuzz|Example)\w*(/\S*)?")


def runner_id(test: Testcase) -> str:
    """A node id for pytest's tests, and "class.name" for others."""
    return clean_id(_node_id(test) if is_pytest(test) else _plain_id(test))


def runner_name(test: Testcase) -> tuple[str, str] | None:
    """The runner, if it takes a filter, and the test's name there: empty if the report hides it."""
    if test.suite.maven:
        return "Maven", f"{test.classname}#{test.name}"
    if test.suite.runner == "vitest":
        return "vitest", test.name
    if test.suite.runner == "jest":
        # Only jest-junit's default templates are sure to give the whole title.
        return "jest", test.name if test.name == test.classname else ""
    return ("Go", test.name) if is_go(test) else None


def is_go(test: Testcase) -> bool:
    """Whether this is a Go test, whose class name is its package."""
    in_package = not test.suite.runner and not test.classname.rpartition(".")[2][:1].isupper()
    return in_package and bool(_GO_TEST.fullmatch(test.name))


def is_pytest(test: Testcase) -> bool:
    """Whether pytest ran the test, so that its id is a node id."""
    if not test.classname or "::" in test.classname:
        return False
    if test.suite.runner == "pytest" or test.file.endswith(".py"):
        return True
    # The suite may have been renamed with junit_suite_name.
    in_test_module = any(map(_TEST_MODULE.fullmatch, test.classname.split(".")))
    return in_test_module and test.name.startswith("test")


def _node_id(test: Testcase) -> str:
    # For an inherited test, `file` is where the base class is, which is no part of the id.
    # What stands before the module is a --junit-prefix.
    _, module, inside = f".{test.classname}.".partition(f".{dotted_module(test.file)}.")
    if test.file and module:
        file, classes = test.file.replace("\\", "/"), inside.split(".")[:-1]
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


def _plain_id(test: Testcase) -> str:
    classname, name = test.classname.strip(), test.name.strip()
    # Jest repeats the name as the class name.
    if not classname or name == classname or name.startswith((f"{classname} ", f"{classname}.")):
        return f"{test.file}::{name}" if test.file else name
    return f"{classname}.{name}" if name else classname
