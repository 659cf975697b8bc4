"""The `build_model` of a generated application, which states the requirement as data."""

from typing import Any

from qwright.suites.groups import is_change
from qwright.suites.requirement import Group, Requirement
from qwright.suites.suite import Suite, TimeUnit

_WIDTH = 100


def model_source(requirement: Requirement, time_unit: TimeUnit | None = None) -> str:
    """The text of `def build_model(suite)`, for this requirement on any data with these columns."""
    lines = [
        "def build_model(suite):",
        '    """A binary variable a test, from new data; `model.selected(values)` gives ids."""',
        "    requirement = {",
    ]
    for key, value in requirement.model_dump(exclude_defaults=True).items():
        lines += _entry(key, value)
    unit = f", time_unit={time_unit!r}" if time_unit else ""
    return "\n".join([*lines, "    }", f"    return selection_model(suite, requirement{unit})", ""])


def is_plain(requirement: Requirement, suite: Suite) -> bool:
    """Whether the model is only whole totals and lists of ids, which any builder can state."""
    totals = requirement.totalled
    return not (
        any(
            part.under or is_change(suite, part.of) or suite.fixtures_of(part.of) for part in totals
        )
        or any(limit.per or limit.times > 1 for limit in requirement.constraints)
        or any(isinstance(tests, Group) for tests in [*requirement.include, *requirement.exclude])
        or requirement.dependencies
        or requirement.order
        or requirement.shards
    )


def _entry(key: str, value: Any) -> list[str]:
    line = f"        {key!r}: {value!r},"
    if len(line) <= _WIDTH or not isinstance(value, list):
        return [line]
    return [f"        {key!r}: [", *(f"            {part!r}," for part in value), "        ],"]
