"""The `build_model` of a generated application, which states the requirement as data."""

from typing import Any

from qwright.suites.requirement import Requirement
from qwright.suites.suite import Suite, TimeUnit

_WIDTH = 100


def model_source(requirement: Requirement, suite: Suite, time_unit: TimeUnit | None = None) -> str:
    """The text of `def build_model(suite)`, for this requirement on any data with these columns."""
    lines = [
        "def build_model(suite):",
        '    """A model with one binary variable a test, made anew from the data of each run."""',
        "    requirement = {",
    ]
    for key, value in requirement.model_dump(exclude_defaults=True).items():
        lines += _entry(key, value)
    unit = f", time_unit={time_unit!r}" if time_unit else ""
    return "\n".join([*lines, "    }", f"    return selection_model(suite, requirement{unit})", ""])


def _entry(key: str, value: Any) -> list[str]:
    line = f"        {key!r}: {value!r},"
    if len(line) <= _WIDTH or not isinstance(value, list):
        return [line]
    return [f"        {key!r}: [", *(f"            {part!r}," for part in value), "        ],"]
