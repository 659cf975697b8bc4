"""Watches one process of a run, and sums up what it saw in plain data that xdist can send."""

from __future__ import annotations

import gc
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .inputs import Inputs
from .origins import Origins
from .project import Project
from .recording import HOOK, UNSEEN
from .tracing import Tracer


class Observer:
    """The lines, origins and inputs of each owner. Owner 0 is all that lies outside tests."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.origins = Origins(project)
        self.tracer = Tracer(project, self.origins.on_call)
        self.inputs = Inputs(project, self.origins)
        self.libraries: dict[str, set[int]] = defaultdict(set)
        # Owners in which some code of the project ran.
        self.busy: set[int] = set()
        self.untraced = sorted(filter(None, map(project.path_of, _imported_files())))
        self.tracer.start()
        self.seconds_per_call = self.tracer.calibrate()
        self.inputs.start()

    def switch(self, owner: int) -> None:
        """Credit the last stretch to its owner, and start another's."""
        origins = self.origins
        if self.tracer.credit(origins.owner):
            self.busy.add(origins.owner)
        if self.tracer.restore():
            self.inputs.unseen("replaces the tracer")
            # A controller of xdist collects nothing, and so misses nothing.
            if owner and not origins.owner:
                self.inputs.origins[f"{UNSEEN} was collected untraced"].add(HOOK)
        if origins.too_deep:
            self.inputs.unseen("recurses too deeply to be traced")
        # The tracer follows one stack a thread. The first test to load greenlet may have left it.
        if (greenlet := sys.modules.get("greenlet")) and not greenlet.gettrace():
            greenlet.settrace(lambda *_: self.inputs.unseen("switches greenlets"))
            self.inputs.unseen("switches greenlets")
        for library in origins.libraries.copy():
            if isinstance(library, str):
                self.libraries[library].add(origins.owner)
        origins.libraries.clear()
        origins.settle(lasting=False)
        origins.owner, origins.too_deep = owner, False

    def stop(self) -> dict[str, Any]:
        """Sets of owners become masks, in hexadecimal."""
        self.switch(0)
        self.tracer.stop()
        inputs = self.inputs
        inputs.stop()
        gc.collect()
        self.origins.settle(lasting=True)
        for key, libraries in inputs.through.items():
            inputs.owners[key].update(*(self.libraries[library] for library in libraries))
        imported = _imported_files()
        elsewhere = {name for name in imported if not self.project.relative(name)}
        return {
            "modules": {path: self._module(path) for path in {*self.tracer.jumps, *inputs.entered}},
            "inputs": {
                key: (_mask(inputs.owners[key]), sorted(inputs.origins[key]))
                for key in {*inputs.owners, *inputs.origins}
            },
            "written": sorted(inputs.written),
            "untraced": self.untraced,
            "foreign": sorted({imported[name].partition(".")[0] for name in elsewhere}),
            "elsewhere": sorted(name for name in elsewhere if not self.project.is_installed(name)),
        }

    def _module(self, path: str) -> dict[str, Any]:
        groups = defaultdict(list)
        owners = self.tracer.jumps.get(path, {})
        for jump, each in owners.items():
            groups[each.tobytes()].append(jump)
        file = self.origins.files.by_path.get(path)
        return {
            "jumps": [
                (_mask(owners[js[0]]), list(map(self.tracer.unpack, js))) for js in groups.values()
            ],
            "entered": [(_mask(each), [line]) for line, each in self.inputs.entered[path].items()],
            "kept": [(_mask(each), [line]) for line, each in file.kept.items()] if file else [],
            "origins": [(line, [*each]) for line, each in file.origins.items()] if file else [],
        }


def _imported_files() -> dict[str, str]:
    """The name of each imported module, by its file. A lazy module must not be woken."""
    found = {}
    for name, module in sys.modules.copy().items():
        if issubclass(type(module), type(sys)):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            found.update({file: name} if isinstance(file, str) and name != "__main__" else {})
    return found


def _mask(owners: Iterable[int]) -> str:
    owners = list(owners)
    bits = bytearray(max(owners, default=0) // 8 + 1)
    for owner in owners:
        bits[owner >> 3] |= 1 << (owner & 7)
    return bits[::-1].hex()
