"""Runs inside the sandbox: calls a function of the given source, and prints one line a call."""

import json
import os
import pkgutil
import types
from pathlib import Path
from typing import Any

from qwright.sandbox.launcher import execute, own_traceback

_FILENAME = "<generated>"


def _plain(value: Any) -> Any:
    """The JSON form of a value that the json module does not know."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return sorted(value)
    if hasattr(value, "as_integer_ratio"):
        return float(value)
    raise TypeError(f"the result holds a {type(value).__name__}, which JSON cannot carry")


def _call(job: dict[str, Any], arguments: list[Any]) -> Any:
    # The source is run afresh, so that no call sees what an earlier one left behind.
    module = types.ModuleType("generated")
    execute(job["source"], _FILENAME, module)
    if "inspector" in job:
        return pkgutil.resolve_name(job["inspector"])(module, *arguments)
    function = getattr(module, job["function"], None)
    if not callable(function):
        raise NameError(f"the code defines no function named {job['function']}")
    return function(*arguments)


def _main() -> None:
    job = json.loads(Path("job.json").read_bytes())
    # The answers keep the real standard output; whatever the code prints goes nowhere.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        for arguments in job["calls"]:
            try:
                answer = json.dumps({"value": _call(job, arguments)}, default=_plain)
            except (Exception, SystemExit) as error:
                answer = json.dumps({"failure": own_traceback(error, _FILENAME)})
            print(answer, file=answers, flush=True)


if __name__ == "__main__":
    _main()
