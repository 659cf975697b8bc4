"""The work behind each tool, done in a process of its own: `python -m ... REQUEST ANSWER`."""

import json
import logging
import os
import signal
import sys
import threading
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import qwright
from qwright.errors import InputError, QwrightError
from qwright.files import write_atomically
from qwright.mcp_server.readback import read_back
from qwright.mcp_server.replies import PAGE, ToolReply, reply, shortened
from qwright.model import Model
from qwright.record.folder import default_folder
from qwright.record.schema import Result
from qwright.settings import load_settings
from qwright.wording import counted, listed

_MODEL_SUFFIXES = {".lp", ".mps"}


class ToolJobs:
    """Every path that an agent gives passes through `_inside`."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def describe_data(self, files: list[str], find: str | None) -> str:
        from qwright.blocks.data import describe_data
        from qwright.suites.describe import describe
        from qwright.suites.readers import read_suite

        paths = list(map(self._inside, files))
        if len(paths) == 1 and not _MODEL_SUFFIXES.isdisjoint(paths[0].suffixes):
            return "\n".join(read_back(qwright.read_model(paths[0])))
        try:
            suite = read_suite(paths)
        except InputError as error:
            if any(path.is_dir() for path in paths):
                raise
            return f"No test suite ({error}). A builder gets:\n{describe_data(paths)}"
        lines = [describe(suite), *(f"Note: {shortened(note)}" for note in suite.notes[:PAGE])]
        if find:
            sources = (i.rpartition(":")[0] for c in suite.coverages.values() for i in c.items)
            for noun, names in (("test", suite.ids), ("source file", dict.fromkeys(sources))):
                found = [name for name in names if fnmatchcase(name, f"*{find}*") or find in name]
                lines.append(f"Matching: {counted(len(found), noun)}. {listed(found, PAGE)}")
        return "\n".join(lines)

    def run(self, spec: dict[str, Any], data: list[str], **settings: Any) -> ToolReply:
        files, folder = list(map(self._inside, data)), self._new_folder("run")
        file = self._keep(folder, ".json", json.dumps(spec))
        return _reply(qwright.run(spec=file, data=files, out=folder, **settings))

    def solve(
        self, file: str | None, builder: str | None, data: list[str], **given: Any
    ) -> ToolReply:
        model, folder = self._model(file, builder, data), self._new_folder("solve")
        if builder:
            self._keep(folder, ".py", builder)
        return _reply(qwright.solve(model, out=folder, **given), model)

    def compile(
        self, file: str | None, builder: str | None, data: list[str], **how: Any
    ) -> ToolReply:
        model = self._model(file, builder, data)
        output = self._new_folder("compile") / f"qubo.{'qasm' if how['to'] == 'qasm' else 'json'}"
        return _reply(qwright.compile(model, output, **how), model)

    def check_circuit(self, source: str, task: str) -> ToolReply:
        from qwright.circuits.tasks import BUILTIN_TASKS, FASHION_MNIST, KernelTask, read_task

        if task not in BUILTIN_TASKS:
            file = self._inside(task)
            task, stated = str(file), read_task(file)
            if isinstance(stated, KernelTask) and stated.data != FASHION_MNIST:
                self._inside(str(file.parent / stated.data))
        folder = self._new_folder("circuit-check")
        module = self._keep(folder, ".py", source)
        return _reply(qwright.circuit_check(module, task=task, out=folder))

    def read_run(self, folder: str, start: int) -> ToolReply:
        self._inside(f"{folder}/record.json")
        result = qwright.show(self._inside(folder))
        return reply(result.model_dump(mode="json"), result.summary(), start)

    def _model(self, file: str | None, builder: str | None, data: list[str]) -> Model:
        from qwright.agents.brief import Brief
        from qwright.workflows.application.building import BuilderRunner
        from qwright.workflows.application.optimization import Optimization

        if file and not builder:
            return qwright.read_model(self._inside(file))
        if file or not builder:
            raise InputError("Give the model once: as `file`, or as `builder`.")
        brief = Brief("", list(map(self._inside, data)), load_settings())
        problem = BuilderRunner(brief, "qaoa").problem(builder)
        assert isinstance(problem, Optimization)
        return problem.model

    def _inside(self, name: str) -> Path:
        """Links count as what they lead to, in a folder too."""
        path = (self._root / name).resolve()
        if path.is_relative_to(self._root):
            links = (entry for entry in path.rglob("*") if entry.is_symlink())
            if all(link.resolve().is_relative_to(self._root) for link in links):
                return path
        raise InputError(f"{name} leads outside the folder that this server was given.")

    def _new_folder(self, command: str) -> Path:
        return self._inside(default_folder(command).as_posix())

    def _keep(self, folder: Path, suffix: str, content: str) -> Path:
        """What the agent wrote stays beside the run that it led to."""
        write_atomically(folder.with_suffix(suffix), content)
        return folder.with_suffix(suffix)


def _reply(result: Result, model: Model | None = None) -> ToolReply:
    stored = result.model_dump(mode="json")
    return reply(stored | ({"understood": read_back(model)} if model else {}), result.summary())


def _cancel_again(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops an interruption that lands in a fork's hook or in a finalizer."""
    if dropped.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(dropped)


def main(request: Path, answer: Path) -> None:
    # A cancelled job ends as after Ctrl-C. SIGINT itself is ignored under a host in the background.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _cancel_again
    progress = logging.getLogger("qwright")
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)
    root, job, arguments = json.loads(request.read_bytes())
    try:
        value = getattr(ToolJobs(Path(root)), job)(**arguments)
        ended = {"value": value if isinstance(value, str) else value.model_dump()}
    except QwrightError as error:
        ended = {"error": shortened(str(error))}
    # The agent knows files by their paths in the server's folder.
    answer.write_text(json.dumps(ended).replace(json.dumps(str(Path(root, "_")))[1:-2], ""))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
