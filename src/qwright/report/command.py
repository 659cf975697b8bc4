"""The shell command that repeats a run, from its record."""

import json
import shlex
from pathlib import Path
from typing import Any

from qwright.record.folder import SPEC_FILE
from qwright.record.schema import Record
from qwright.settings import StoredSettings

# The settings that `run` and `solve` have flags for. Any setting can be given as a variable.
_FLAGS = ("seed", "qubits", "solver", "start", "decompose", "backend")


def repeat_command(folder: Path, record: Record) -> str | None:
    """None where only Python can say it. Consent to use a device is never part of it."""
    defaults = StoredSettings().model_dump(mode="json") | {"yes": record.settings.get("yes")}
    changed = {name: v for name, v in record.settings.items() if v != defaults.get(name, v)}
    arguments = _arguments(folder, record)
    if arguments is None or str(changed.get("sampler")).startswith("dimod:"):
        return None
    if record.command in ("run", "solve"):
        arguments += [f"--{name}={changed.pop(name)}" for name in _FLAGS if name in changed]
    variables = [f"QWRIGHT_{name.upper()}={shlex.quote(_text(v))}" for name, v in changed.items()]
    return " ".join([*variables, "qwright", record.command, shlex.join(arguments)])


def _arguments(folder: Path, record: Record) -> list[str] | None:
    given, inputs = record.arguments, [_near(file.path) for file in record.inputs]
    match record.command:
        case "run":
            kept = str(folder / SPEC_FILE) if "spec" in given else None
            asked = _option("spec", kept) or _option("text", given["text"])
            return [*asked, *(word for file in given["data"] for word in _option("data", file))]
        case "solve":
            return inputs[:1] or None
        case "formulate":
            return [inputs[0], *_option("cases", given.get("cases"))]
        case "circuit check":
            return [inputs[0], *_task(given["task"], inputs[1:])]
        case "circuit generate":
            return [*_option("text", given["request"]), *_task(given["task"], inputs)]
        case "circuit select":
            return [*map(_near, given["runs"].values()), f"--count={given['count']}"]
        case "circuit deploy":
            flags = [f"--{name}={given[name]}" for name in ("backend", "repeats")]
            return [_near(given["run"]), *flags, *(["--mitigate"] if given.get("mitigate") else [])]
    return None


def _task(task: dict[str, Any], inputs: list[str]) -> list[str]:
    file = next((p for p in inputs if p.endswith((".yaml", ".yml", ".json"))), task["name"])
    has_table = task.get("data", "fashion-mnist") != "fashion-mnist"
    seed = [] if task["seed"] is None else [f"--seed={task['seed']}"]
    return ["--task", file, *(["--data", inputs[-1]] if has_table else []), *seed]


def _option(name: str, value: str | None) -> list[str]:
    return [f"--{name}", value if name == "text" else _near(value)] if value else []


def _near(path: str) -> str:
    """Relative to the working folder, if it is in there; a name must not pass for a flag."""
    place = Path(path)
    near = str(place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place)
    return f"./{near}" if near.startswith("-") else near


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
