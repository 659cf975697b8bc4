"""Ships Qwright's `pytest_plugin` package as `pytest_qwright`, so that the two share no file."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PluginSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source distribution has its own copy; the repository has the code once, in Qwright.
        packed = (root / "pytest_qwright").is_dir()
        code = root / "pytest_qwright" if packed else root.parent / "src/qwright/pytest_plugin"
        if not code.is_dir():
            raise FileNotFoundError(f"{code} is missing; build from a whole checkout of Qwright")
        for file in code.glob("*.py"):
            build_data["force_include"][str(file)] = f"pytest_qwright/{file.name}"
        licence = (root if packed else root.parent) / "LICENSE"
        if self.target_name == "sdist":
            build_data["force_include"][str(licence)] = "LICENSE"
        elif not packed:
            build_data["extra_metadata"][str(licence)] = "LICENSE"
